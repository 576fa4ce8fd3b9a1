"""Live models, one for each role. Roles share a server, or a built-in model, where they can."""

from collections.abc import Callable, Mapping

from reflectlab.core.conversation import Request
from reflectlab.core.errors import UserError
from reflectlab.core.events import Report
from reflectlab.core.extra_body import read_extra_body
from reflectlab.core.settings import BUILT_IN, CLASS_URL, MODEL_ROLES, RoleSettings
from reflectlab.core.steps import Origin, Result, Role, ServerInfo
from reflectlab.core.translation import tr, tr_later
from reflectlab.models.model import LiveModel
from reflectlab.models.server.connection import Server
from reflectlab.models.server.model import ServedModel

_NO_SERVER: dict[str, str] = {
    Role.AUTHOR: tr_later("No server was named or found for the author."),
    Role.CRITIC: tr_later("No server was named or found for the critic."),
    Role.JUDGE: tr_later("No server was named or found for the judge."),
}

Lender = Callable[[str, RoleSettings], LiveModel | None]
_lender: Lender | None = None


def lend_models(lender: Lender | None) -> None:
    """In a class, models are shared. From now on the lender is asked first, for every slot."""
    global _lender
    _lender = lender


class Borrowed:
    """A model that whoever lent it will close."""

    origin = Origin.MODEL

    def __init__(self, model: LiveModel) -> None:
        self._model = model

    @property
    def info(self) -> ServerInfo | None:
        return self._model.info

    async def connect(self, report: Report | None = None) -> ServerInfo:
        return await self._model.connect(report)

    def renew(self) -> None:
        self._model.renew()

    async def close(self) -> None:
        pass

    async def __call__(self, request: Request, report: Report) -> Result:
        return await self._model(request, report)


def live_models(
    model_slots: Mapping[str, RoleSettings],
    keys: Mapping[str, str],
    loaded: Mapping[str, LiveModel],
) -> dict[str, LiveModel]:
    servers: dict[str, Server] = {}
    built_in = dict(loaded)
    models: dict[str, LiveModel] = {}
    for role, own in model_slots.items():
        if own.extra_body:
            # Settings may come from a log, and only here are the saved keys known.
            read_extra_body(own.extra_body, "--extra-body", keys.values())
        if lent := _lender and _lender(role, own):
            models[role] = lent
        elif own.base_url == CLASS_URL:
            raise UserError(
                tr("That run used the model of a class. Name a server that has it with --base-url.")
            )
        elif url := own.base_url:
            server = servers.setdefault(url, Server(url, keys.get(url)))
            models[role] = served = ServedModel(server, own.model, own.timeout, own.max_tokens)
            served.is_named_in_reports = role not in MODEL_ROLES
        elif own.is_filled and own.model:
            from reflectlab.models.builtin.model import BuiltInModel

            name = own.model.removeprefix(BUILT_IN)
            models[role] = built_in.setdefault(own.model, BuiltInModel(name, own.timeout))
        else:
            missing = _NO_SERVER.get(role.partition(":")[0], _NO_SERVER[Role.JUDGE])
            remedy = tr(
                "Add --base-url http://HOST:PORT, "
                "or run a model on this computer with --model local:SmolLM2-360M."
            )
            raise UserError(f"{tr(missing)} {remedy}")
    return models
