"""A seat's end of the shared model: a model that answers over the link."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import get_args

from reflectlab.classroom.link import Link
from reflectlab.classroom.shared_model.messages import (
    CallAsked,
    CallDelayed,
    CallEnded,
    CallQueued,
    CallStopped,
    CallStreamed,
    ModelOffer,
    ModelsOffered,
    ModelsWanted,
    RetryWanted,
)
from reflectlab.core.conversation import Request
from reflectlab.core.errors import UserError
from reflectlab.core.events import Report, Waiting
from reflectlab.core.explanations import explain
from reflectlab.core.outcomes import Outcome
from reflectlab.core.settings import CLASS_URL, MODEL_ROLES, RoleSettings, Settings
from reflectlab.core.steps import Fault, Origin, Result, Role, ServerInfo
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.models.live import lend_models

OnPlace = Callable[[int | None], None]
_News = CallQueued | CallDelayed | CallStreamed | CallEnded

_ENDED = Result(
    fault=Fault.because(
        Outcome.DOWN, explain("class.ended", "The class has ended, and its model with it.")
    )
)


async def use_shared_model(link: Link, on_place: OnPlace = lambda place: None) -> Settings:
    """From now on, this process has no other model. The link must already be listening."""
    offers = await _offers(link)
    calls = _Calls(link, on_place)

    def lend(slot: str, own: RoleSettings) -> ClassModel:
        # Two roles may have models of one name, so a role's own comes first.
        for role in sorted(offers, key=lambda it: it != slot):
            if own.base_url == CLASS_URL and own.model == offers[role].settings.model:
                return ClassModel(calls, role, offers[role].info)
        if not offers:
            raise UserError(tr("This class runs on recordings, and has no model to ask."))
        names = ", ".join(dict.fromkeys(one_line(it.info.model) for it in offers.values()))
        raise UserError(tr("A class has only its teacher's models: {names}.", names=names))

    lend_models(lend)
    return Settings({it: offers[it].settings if offers else RoleSettings() for it in MODEL_ROLES})


async def _offers(link: Link) -> dict[Role, ModelOffer]:
    heard: asyncio.Queue[ModelsOffered] = asyncio.Queue()
    link.on(ModelsOffered, heard.put_nowait)
    link.on_close(lambda: heard.put_nowait(ModelsOffered({})))
    link.send(ModelsWanted())
    return {} if link.closed else (await heard.get()).roles


@dataclass
class _Call:
    report: Report
    ended: asyncio.Future[Result] = field(default_factory=asyncio.Future)
    is_queued: bool = False

    def end(self, result: Result) -> None:
        with suppress(asyncio.InvalidStateError):
            self.ended.set_result(result)


class _Calls:
    """Those that are out, by number."""

    def __init__(self, link: Link, on_place: OnPlace) -> None:
        self.link, self._on_place = link, on_place
        self._numbers = count()
        self._out: dict[int, _Call] = {}
        for kind in get_args(_News):
            link.on(kind, self._hear)
        link.on_close(self._end_all)

    async def ask(self, role: Role, request: Request, report: Report) -> Result:
        if self.link.closed:
            return _ENDED
        number = next(self._numbers)
        call = self._out[number] = _Call(report)
        self.link.send(CallAsked(number, role, request))
        try:
            return await call.ended
        except asyncio.CancelledError:
            self.link.send(CallStopped(number))
            raise
        finally:
            del self._out[number]
            if call.is_queued:
                self._on_place(None)

    def _hear(self, message: _News) -> None:
        if not (call := self._out.get(message.number)):
            return
        match message:
            case CallStreamed():
                call.report(message.update)
            case CallEnded():
                call.end(message.result)
            case CallDelayed():
                call.report(Waiting(tr("Waiting for the class's model.")))
            case CallQueued(place=place):
                call.is_queued = place is not None
                self._on_place(place)
                call.report(Waiting(_place_in_words(place)))

    def _end_all(self) -> None:
        for call in self._out.values():
            call.end(_ENDED)


def _place_in_words(place: int | None) -> str:
    if place is None:
        return tr("It is your turn. The model is reading.")
    return tr("You are number {place} in the queue for the model.", place=place)


class ClassModel:
    origin = Origin.MODEL

    def __init__(self, calls: _Calls, role: Role, info: ServerInfo) -> None:
        self._calls, self._role, self.info = calls, role, info

    async def connect(self, report: Report | None = None) -> ServerInfo:
        return self.info

    def renew(self) -> None:
        self._calls.link.send(RetryWanted(self._role))

    async def close(self) -> None:
        pass

    async def __call__(self, request: Request, report: Report) -> Result:
        return await self._calls.ask(self._role, request, report)
