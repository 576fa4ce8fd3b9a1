"""Relay: what a seat is told of a model and its replies, with nothing private in it."""

import asyncio
import os
from collections.abc import Sized
from pathlib import PureWindowsPath

from msgspec.structs import replace

from reflectlab.classroom.link import Link
from reflectlab.classroom.shared_model.messages import CallDelayed, CallStreamed, ModelOffer
from reflectlab.core.conversation import Request
from reflectlab.core.events import Streamed, Update
from reflectlab.core.explanations import explain
from reflectlab.core.outcomes import Outcome
from reflectlab.core.settings import CLASS_URL, RoleSettings
from reflectlab.core.steps import Fault, Result, ServerInfo, Usage
from reflectlab.core.thinking import Piece

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.1, 1.0
_BATCHES_A_SECOND = 25 * (os.cpu_count() or 1)
"""For the whole class. Each batch wakes a seat, and has it style the new text."""
NOT_ANSWERING = Fault.because(
    Outcome.DOWN,
    explain(
        "class.model_down",
        "The class's model did not answer. Try again, or tell your teacher, who can see why.",
    ),
)


def _public_name(info: ServerInfo) -> str:
    # A model may be served under its path. This reads either sort of slash.
    path = PureWindowsPath(info.model_name)
    return path.name if path.anchor else info.model_name


def offer_of(own: RoleSettings, info: ServerInfo) -> ModelOffer:
    name = _public_name(info)
    shown = ServerInfo(info.kind, CLASS_URL, name, window=info.window, overrides=info.overrides)
    return ModelOffer(replace(own, base_url=CLASS_URL, model=name, extra_body=""), shown)


def as_allowed(request: Request, own: RoleSettings) -> Request:
    """The teacher's settings say which model answers, and at what length at most."""
    return replace(
        request,
        model=own.model,
        extra_body=own.extra_body,
        max_tokens=min(request.max_tokens, own.max_tokens),
        think=request.think and own.think,
    )


def as_told(result: Result, request: Request, info: ServerInfo) -> Result:
    """A server's own words for an outage may hold its address, or a part of an API key."""
    name, private = _public_name(info), request.extra_fields()
    sent = {field: it for field, it in (result.sent or {}).items() if field not in private}
    return replace(
        result,
        fault=NOT_ANSWERING if result.is_down else result.fault,
        model=name,
        url=None,
        sent=sent | {"model": name} if sent else None,
    )


class Relay:
    """Sends one reply's text on in batches. The first goes at once."""

    def __init__(self, link: Link, number: int, streaming: Sized) -> None:
        """The more `streaming` replies there are in the class, the larger the batches."""
        self._link, self._number, self._streaming = link, number, streaming
        self.usage: Usage | None = None
        self._pieces: list[Piece] = []
        self._unsent: Streamed | None = None
        self._pause: asyncio.TimerHandle | None = None

    def __call__(self, update: Update) -> None:
        if not isinstance(update, Streamed):
            self._link.send(CallDelayed(self._number))
            return
        self._pieces += update.pieces
        self._unsent, self.usage = update, update.usage or self.usage
        if not self._pause:
            self._send_and_pause()

    def _send_and_pause(self) -> None:
        self._pause = None
        if self._send():
            share = len(self._streaming) / _BATCHES_A_SECOND
            pause = min(max(share, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            self._pause = asyncio.get_running_loop().call_later(pause, self._send_and_pause)

    def _send(self) -> bool:
        """Whether any text went."""
        update, pieces, self._unsent, self._pieces = self._unsent, self._pieces, None, []
        if update:
            self._link.send(CallStreamed(self._number, replace(update, pieces=pieces)))
        return bool(pieces)

    def finish(self) -> None:
        if self._pause:
            self._pause.cancel()
        self._send()
