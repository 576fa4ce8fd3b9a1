"""The teacher's end of the shared model: each seat's calls, in turn and within its tokens."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from reflectlab.classroom.learner import Learner
from reflectlab.classroom.link import Link
from reflectlab.classroom.room import Room
from reflectlab.classroom.shared_model.messages import (
    CallAsked,
    CallEnded,
    CallQueued,
    CallStopped,
    ModelsOffered,
    ModelsWanted,
    RetryWanted,
)
from reflectlab.classroom.shared_model.queue import Queue
from reflectlab.classroom.shared_model.relay import (
    NOT_ANSWERING,
    Relay,
    as_allowed,
    as_told,
    offer_of,
)
from reflectlab.core.errors import UserError
from reflectlab.core.events import Report
from reflectlab.core.explanations import explain
from reflectlab.core.outcomes import Outcome
from reflectlab.core.settings import RoleSettings, Settings, is_built_in
from reflectlab.core.steps import Fault, Result, Role, ServerInfo, Usage
from reflectlab.models.faults import ServerFault, model_changed
from reflectlab.models.line import Line
from reflectlab.models.live import Borrowed, lend_models, live_models
from reflectlab.models.model import LiveModel
from reflectlab.models.server.identity import is_same_model, name_beside
from reflectlab.models.server.model import ServedModel
from reflectlab.models.tokens import likely_tokens

TOKENS_A_SEAT = 200_000
"""Prompts and replies together. A lesson takes about 5,000."""

_NO_TOKENS_LEFT = Fault.because(
    Outcome.DOWN,
    explain("class.no_tokens", "You have too few tokens left for this. Ask your teacher for more."),
)


@dataclass
class _Shared:
    model: LiveModel
    settings: RoleSettings
    info: ServerInfo
    queue: Queue
    has_answered: bool = False

    def credited(self, result: Result) -> Result:
        """The first model to answer is kept to, whichever seat asks for another try."""
        if result.is_down or not (now := self.model.info):
            return result
        if self.has_answered and not is_same_model(self.info, now):
            fault = model_changed(name_beside(self.info, now), name_beside(now, self.info))
            return Result(fault=Fault.because(Outcome.DOWN, fault.why))
        self.info, self.has_answered = now, True
        return result


async def share_model(
    room: Room,
    settings: Settings | None,
    token_limit: int = TOKENS_A_SEAT,
    report: Report | None = None,
) -> "SharedModel":
    """With no settings, or none that fill the roles, the class runs on recordings.

    It reaches or loads each model first, and raises a UserError if it cannot.
    """
    if not settings or settings.unfilled:
        return SharedModel(room, {}, token_limit)
    slots = {str(role): own for role, own in settings.roles.items()}
    models = live_models(slots, settings.keys, {})
    queues: dict[object, Queue] = {}
    roles = {}
    try:
        for role, own in settings.roles.items():
            model = models[role]
            info = await model.connect(report if is_built_in(own.model) else None)
            line = model.throttled() if isinstance(model, ServedModel) else None
            queue = queues.setdefault(line or model, Queue(line or Line(1)))
            roles[role] = _Shared(model, own, info, queue)
    except BaseException as error:
        for model in models.values():
            await model.close()
        if isinstance(error, ServerFault):
            raise UserError(str(error)) from None
        raise
    return SharedModel(room, roles, token_limit)


class SharedModel:
    def __init__(self, room: Room, roles: Mapping[Role, _Shared], token_limit: int) -> None:
        self._room, self._roles, self.token_limit = room, roles, token_limit
        self.problem: Fault | None = None
        """Why the latest call was down. It is for the teacher alone."""
        self._offers = {role: offer_of(it.settings, it.info) for role, it in roles.items()}
        self._one_at_a_time: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._calls: dict[tuple[Link, int], asyncio.Task[None]] = {}
        self._streaming: set[Relay] = set()
        room.when_linked(self._serve)
        lend_models(self._lend_built_in)

    @property
    def info(self) -> ServerInfo | None:
        """Of the author. None on recordings."""
        return self._roles[Role.AUTHOR].info if self._roles else None

    @property
    def waiting(self) -> int:
        return sum(queue.waiting for queue in {it.queue for it in self._roles.values()})

    def tokens_left(self, learner: Learner) -> int:
        return max(self.token_limit + learner.extra_tokens - learner.tokens, 0)

    def give_tokens(self, learner: Learner) -> None:
        """As many again as they began with."""
        learner.extra_tokens += self.token_limit
        self._room.changed()

    async def close(self) -> None:
        lend_models(None)
        calls = list(self._calls.values())
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        for shared in self._roles.values():
            await shared.model.close()

    def _lend_built_in(self, slot: str, own: RoleSettings) -> LiveModel | None:
        """The teacher's own bench uses the copy that is already in memory."""
        same = (it for it in self._roles.values() if it.settings.model == own.model)
        return next((Borrowed(it.model) for it in same if is_built_in(own.model)), None)

    def _serve(self, learner: Learner, link: Link) -> None:
        def begin(asked: CallAsked) -> None:
            if (key := (link, asked.number)) not in self._calls and asked.role in self._roles:
                call = self._calls[key] = asyncio.create_task(self._answer(learner, link, asked))
                call.add_done_callback(lambda _: self._calls.pop(key))

        def stop(stopped: CallStopped | None = None) -> None:
            for (own, number), call in self._calls.items():
                if own is link and (stopped is None or number == stopped.number):
                    call.cancel()

        def renew(wanted: RetryWanted) -> None:
            if shared := self._roles.get(wanted.role):
                shared.model.renew()

        link.on(ModelsWanted, lambda _: link.send(ModelsOffered(self._offers)))
        link.on(CallAsked, begin)
        link.on(CallStopped, stop)
        link.on(RetryWanted, renew)
        link.on_close(stop)

    async def _answer(self, learner: Learner, link: Link, asked: CallAsked) -> None:
        result = Result(fault=NOT_ANSWERING)
        try:
            async with self._one_at_a_time[learner.id]:
                result = await self._ask(learner, link, asked)
        finally:
            link.send(CallEnded(asked.number, result))

    async def _ask(self, learner: Learner, link: Link, asked: CallAsked) -> Result:
        shared = self._roles[asked.role]
        request = as_allowed(asked.request, shared.settings)
        prompt = Usage(likely_tokens(request.messages), 0)
        # A reply that has begun may pass the limit. To cut it would count against the model.
        if prompt.tokens_in > self.tokens_left(learner):
            return Result(fault=_NO_TOKENS_LEFT)
        relay = Relay(link, asked.number, self._streaming)
        async with shared.queue.turn(partial(self._tell_place, link, asked.number)):
            used: Usage | None = None
            self._streaming.add(relay)
            try:
                result = await shared.model(request, relay)
                used = result.usage or Usage(0, 0)
            finally:
                self._streaming.remove(relay)
                relay.finish()
                learner.tokens += (used or relay.usage or prompt).total
                self._room.changed()
        result = shared.credited(result)
        self.problem = result.failure if result.is_down else None
        return as_told(result, request, shared.info)

    def _tell_place(self, link: Link, number: int, place: int | None) -> None:
        link.send(CallQueued(number, place))
        self._room.changed()
