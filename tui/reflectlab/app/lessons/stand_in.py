"""Replies that a lesson file wrote. Their origin keeps them out of every model's score."""

from collections.abc import Sequence

from reflectlab.core.conversation import Request
from reflectlab.core.events import Report
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Fault, Origin, Result
from reflectlab.models.fixed import FixedReply

_DOWN = Fault(Outcome.DOWN, "No reply came: this stand-in is acting out an outage.")


class Scripted:
    """Each new request gets the next reply, and the last is repeated."""

    origin = Origin.FIXED

    def __init__(self, replies: Sequence[str], fault: str | None = None) -> None:
        self._replies, self._fault = replies, fault
        self._turns: dict[Request, int] = {}

    async def __call__(self, request: Request, report: Report) -> Result:
        fault, self._fault = self._fault, None
        if fault == Outcome.DOWN:
            return Result(fault=_DOWN)
        turn = self._turns.setdefault(request, len(self._turns))
        reply = self._replies[min(turn, len(self._replies) - 1)]
        return await FixedReply(reply, "length" if fault else None)(request, report)
