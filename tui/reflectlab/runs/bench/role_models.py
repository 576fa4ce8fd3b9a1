"""Role models: who answers a step on the bench, be it a live model, a fixed reply or the user."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from reflectlab.core.asking import build_request
from reflectlab.core.settings import BUILT_IN, MODEL_ROLES, RoleSettings, is_built_in
from reflectlab.core.steps import Address, ArmLabel, Origin, Role, ServerInfo
from reflectlab.models.builtin.catalogue import downloaded
from reflectlab.models.faults import ServerFault
from reflectlab.models.fixed import FixedReply
from reflectlab.models.model import LiveModel, Model
from reflectlab.models.recording import NoModel
from reflectlab.patterns.chain import Call
from reflectlab.runs.log.records import ForkChanges
from reflectlab.runs.model_slots import arm_slots, model_slots
from reflectlab.runs.setup import Setup

# A first screen on a recording does without the code for servers.
if TYPE_CHECKING:
    from reflectlab.models.server.model import ServedModel


def by_hand(call: Call, changes: ForkChanges) -> Call:
    """The call with what a person wrote for it: its reply, or else its prompt."""
    if changes.text is not None:
        return replace(call, model=FixedReply(changes.text, origin=Origin.PERSON))
    messages = changes.messages or call.request.messages
    return replace(call, request=msgspec.structs.replace(call.request, messages=messages))


def slot_of(at: Address) -> str:
    """An arm that names a model has its own, in place of the role's."""
    return at.arm if arm_slots([at.arm]).get(at.arm) is at.role else at.role


def settings_for(arm: ArmLabel, setup: Setup) -> RoleSettings:
    """Of the model that the arm names."""
    return model_slots({role: setup.actors[role].settings for role in MODEL_ROLES}, (), [arm])[arm]


class RoleModels:
    def __init__(self, live: Setup | None, keys: Mapping[str, str] | None = None) -> None:
        self.live = live
        self._keys = keys or {}
        self.own_arms: Collection[ArmLabel] = ()
        """Those that the user typed. The label of any other may be from someone else's log."""
        self._arm_models: dict[ArmLabel, LiveModel] = {}
        self.stand_ins: Mapping[Role, Model] = {}
        """Set by the bench's selection."""
        self._override_models: dict[str, LiveModel] = {}

    def fill(
        self, call: Call, logged_as: RoleSettings, changes: ForkChanges, fork: ForkChanges | None
    ) -> Call:
        """The call as it will be made, given what its branch and its own fork have changed."""
        role = call.address.role
        if changes.text is not None:
            return by_hand(call, changes)
        # A reply that came with the task stands, unless this very step is being redone.
        if call.model.origin is Origin.FIXED and not fork:
            return call
        own = self.live.actors[role].settings if self.live else logged_as
        # What the pattern set for this one call stands, and the rest follows the live settings.
        temperature, limit = call.request.temperature, call.request.max_tokens
        temperature = own.temperature if temperature == logged_as.temperature else temperature
        limit = own.max_tokens if limit == logged_as.max_tokens or own.think else limit
        slot = slot_of(call.address)
        is_named = slot != role or call.request.model != logged_as.model
        named = changes.model or (call.request.model if is_named else None)
        temperature = temperature if changes.temperature is None else changes.temperature
        now = msgspec.structs.replace(
            own, model=named or own.model, max_tokens=limit, temperature=temperature
        )
        # The rest stays as the run had it, but for extra fields: a log's must reach no server.
        unset = (it for it in ("top_p", "stop", "sampling_seed") if getattr(own, it) in (None, ()))
        now = msgspec.structs.replace(now, **{it: getattr(logged_as, it) for it in unset})
        asked, messages = call.request, changes.messages or call.request.messages
        request = build_request(now, call.address, messages, asked.tools, asked.logprobs)
        stand_in = None if fork and fork.model else self.stand_ins.get(role)
        model = stand_in or (None if changes.model else self._arm_model(slot))
        return replace(call, request=request, model=model or self._model(role, named))

    def vet(self, arm: ArmLabel) -> None:
        """Raises a UserError for a label whose model is miswritten."""
        model_slots({role: RoleSettings() for role in MODEL_ROLES}, (), [arm])

    def _arm_model(self, slot: str) -> LiveModel | None:
        if self.live and slot in self.own_arms and slot not in self._arm_models:
            from reflectlab.models.live import live_models

            wanted = {slot: settings_for(slot, self.live)}
            self._arm_models |= live_models(wanted, self._keys, self.live.built_in)
        return self._arm_models.get(slot)

    def _model(self, role: Role, name: str | None) -> Model:
        if name is None:
            return self.live.models[role] if self.live else NoModel()
        # A name may come from someone else's log, so it can only choose among the user's own.
        if name not in self._override_models and name in self.offered():
            self._override_models[name] = self._open(name)
        return self._override_models.get(name) or NoModel(name if self.live else None)

    def info_of(self, model: Model, name: str | None) -> ServerInfo | None:
        """The model that last answered or will answer, as far as its server has said."""
        from reflectlab.models.server.model import ServedModel

        info = next((live.info for live in self._models() if live is model), None)
        if not info and isinstance(model, ServedModel) and (listing := model.server.listing):
            with suppress(ServerFault):
                return listing.choose(name)
        return info

    def _served(self) -> dict[str, "ServedModel"]:
        """Each model on the user's servers, with a role's model that is on the same server."""
        from reflectlab.models.server.model import ServedModel

        models = self.live.models.values() if self.live else ()
        return {
            info.model: model
            for model in reversed(list(models))
            if isinstance(model, ServedModel) and model.server.listing
            for info in model.server.listing.models
        }

    def offered(self) -> list[str]:
        return [*self._served(), *(BUILT_IN + name for name in downloaded())]

    def _open(self, name: str) -> LiveModel:
        for role, actor in self.live.actors.items() if self.live else ():
            if self.live and actor.settings.model == name:
                return self.live.models[role]
        timeout = (self.live.actors[Role.AUTHOR].settings if self.live else RoleSettings()).timeout
        if is_built_in(name):
            from reflectlab.models.builtin.model import BuiltInModel

            return BuiltInModel(name.removeprefix(BUILT_IN), timeout)
        from reflectlab.models.server.model import ServedModel

        return ServedModel(self._served()[name].server, name, timeout)

    def renew(self) -> None:
        for model in self._models():
            model.renew()

    def _models(self) -> list[LiveModel]:
        own = self.live.models.values() if self.live else ()
        return [*own, *self._override_models.values(), *self._arm_models.values()]

    async def change(self, live: Setup | None, keys: Mapping[str, str] | None = None) -> None:
        """Use other models from now on, and let go of the present ones."""
        leaving, self.live, self._override_models = self._models(), live, {}
        self._keys, self._arm_models = keys or {}, {}
        for model in leaving:
            await model.close()
