"""Thinking room, for a judge that thinks even when told not to, and so needs more tokens."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec.structs import replace

from reflectlab.core.conversation import Request
from reflectlab.core.events import Report, Streamed
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.settings import RoleSettings
from reflectlab.core.steps import Result
from reflectlab.core.thinking import Piece
from reflectlab.models.fixed import report_whole

USUAL_ROOM = RoleSettings().max_tokens
_TRIALS = 3
_Call = Callable[[Request, Report], Awaitable[Result]]
_COUNTED = ContextVar("counted", default=False)


@contextmanager
def counting_calls(counted: bool) -> Iterator[None]:
    """Within this no request is made twice, as a budget allows for one call a step."""
    token = _COUNTED.set(counted)
    try:
        yield
    finally:
        _COUNTED.reset(token)


class ThinkingRoom:
    def __init__(self, tokens: int = USUAL_ROOM) -> None:
        self._tokens = tokens
        self._is_needed = False
        self._trials_left = _TRIALS
        self._trying = asyncio.Lock()

    async def ask(self, call: _Call, request: Request, report: Report) -> Result:
        # Only a judge asks for logprobs.
        if request.think or not request.logprobs or request.max_tokens >= self._tokens:
            return await call(request, report)
        roomy = replace(request, max_tokens=self._tokens)
        if self._is_needed:
            return await call(roomy, report)
        if _COUNTED.get():
            return await self._ask_once(call, request, roomy, report)
        brief = await call(request, report)
        if not _ran_out_before_a_score(brief):
            return brief
        self._is_needed |= brief.has_thought
        # Thinking with no opening tag looks like any other text until it ends.
        async with self._trying:
            if self._trials_left and not self._is_needed:
                trial = await call(roomy, lambda update: None)
                if not (trial.is_down or self._shows_thinking(brief, trial)):
                    return brief
                report(_SET_ASIDE)
                return report_whole(trial, report)
        if not self._is_needed:
            return brief
        report(_SET_ASIDE)
        return await call(roomy, report)

    async def _ask_once(
        self, call: _Call, request: Request, roomy: Request, report: Report
    ) -> Result:
        """With no call to spare, the first one has the room, and shows whether the rest need it."""
        async with self._trying:
            if self._trials_left and not self._is_needed:
                trial = await call(roomy, report)
                if not trial.is_down:
                    spent = trial.usage.tokens_out if trial.usage else 0
                    hidden = spent > request.max_tokens + len(trial.text)
                    self._is_needed = trial.has_thought or hidden
                    self._trials_left = self._trials_left - 1 if trial.failure else 0
                return trial
        result = await call(roomy if self._is_needed else request, report)
        self._is_needed |= result.has_thought
        return result

    def _shows_thinking(self, brief: Result, trial: Result) -> bool:
        hidden = bool(trial.text.strip()) and not brief.text.strip()
        self._is_needed |= trial.has_thought or hidden
        self._trials_left = self._trials_left - 1 if trial.failure else 0
        return self._is_needed


_SET_ASIDE = Streamed([Piece("", rethink=True)])


def _ran_out_before_a_score(result: Result) -> bool:
    from reflectlab.checks.reviews.rating import read_digit, read_yes_no

    if result.fault:
        said = (str(reason.values.get("words", "")) for reason in result.fault.reasons)
        return result.is_down and any("max_" in words for words in said)
    if result.is_down or not result.failure:
        return False
    ratings = [read_digit(result.text, ()), *(read_yes_no(result.text, (), it) for it in LANGUAGES)]
    return all(rating.value is None for rating in ratings)
