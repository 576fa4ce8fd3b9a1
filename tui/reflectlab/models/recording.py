"""Recording: a logged call, played again."""

import asyncio
from dataclasses import dataclass
from typing import NoReturn

from reflectlab.core.conversation import Request
from reflectlab.core.errors import UserError
from reflectlab.core.events import Report, Streamed
from reflectlab.core.steps import CallStep, Origin, Result, Usage
from reflectlab.core.text import one_line
from reflectlab.core.thinking import Piece
from reflectlab.core.translation import tr
from reflectlab.models.fixed import report_whole

_FRAME_SECONDS = 0.05
_CHARACTERS_A_SECOND = 400
_LONGEST_SECONDS = 3.0


@dataclass(frozen=True)
class Recording:
    step: CallStep
    paced: bool = False
    """Stream at a reading pace, rather than all at once."""

    @property
    def origin(self) -> Origin:
        return self.step.origin

    async def __call__(self, request: Request, report: Report) -> Result:
        result = self.step.result
        if not self.paced:
            return report_whole(result, report)
        length = len(result.thinking) + len(result.text)
        seconds = min(length / _CHARACTERS_A_SECOND, _LONGEST_SECONDS)
        stride = max(1, length // max(1, round(seconds / _FRAME_SECONDS)))
        shown = 0
        for text, thinking in ((result.thinking, True), (result.text, False)):
            for start in range(0, len(text), stride):
                piece = Piece(text[start : start + stride], thinking)
                shown += len(piece.text)
                report(Streamed([piece], _share(result.usage, shown / length), result.limit))
                await asyncio.sleep(_FRAME_SECONDS)
        return result


def _share(usage: Usage | None, share: float) -> Usage | None:
    """Only the final count was logged, so the counts on the way are estimates."""
    return usage and Usage(usage.tokens_in, round(usage.tokens_out * share), estimated=True)


class NotRecorded(UserError):
    def __init__(self) -> None:
        super().__init__(tr("No replay has this step, so it needs a live model."))


@dataclass(frozen=True)
class NoModel:
    """Fills the roles of a replay, so that opening a log contacts nothing."""

    wanted: str | None = None
    """A model that a branch names, and that none of the user's servers has."""
    origin: Origin = Origin.MODEL

    def refuse(self) -> NoReturn:
        if self.wanted is None:
            raise NotRecorded
        raise UserError(
            tr(
                "This branch uses {model}, which you are not connected to. "
                "Press m to connect it, or i, → and f to take the step with another model.",
                model=one_line(self.wanted),
            )
        )

    async def __call__(self, request: Request, report: Report) -> Result:
        self.refuse()
