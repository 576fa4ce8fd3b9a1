"""A stand-in that gives the same reply to anything."""

from dataclasses import dataclass

from reflectlab.core.events import Report
from reflectlab.core.steps import Origin, Request, Result
from reflectlab.core.thinking import split_thinking
from reflectlab.models.recording import report_whole


def given_result(reply: str, finish_reason: str | None = None) -> Result:
    text, thinking = split_thinking(reply)
    return Result(text, thinking, finish_reason or "stop")


@dataclass(frozen=True)
class FixedReply:
    reply: str
    finish_reason: str | None = None
    origin: Origin = Origin.FIXED

    async def __call__(self, request: Request, report: Report) -> Result:
        return report_whole(given_result(self.reply, self.finish_reason), report)
