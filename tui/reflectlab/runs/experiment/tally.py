"""The tally of an experiment: its results, what is still open, and its pace."""

import time
from collections.abc import Iterable

from reflectlab.core.events import Event, Progress, StepEnded, Streamed
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.steps import ArmLabel, ArmResult, CallStep
from reflectlab.core.text import duration
from reflectlab.core.translation import tr, tr_number, tr_plural

_DEFEATS = {"python.gap", "python.down", "tool.down", "math.gave_up", "regex.slow"}
Cell = tuple[str, int, ArmLabel]
"""A task's id, a repeat and an arm."""
_FEWEST_FOR_A_PACE = 3


def cell_of(result: ArmResult) -> Cell:
    return result.task, result.sample, result.arm


def defeated_the_check(grade: Grade) -> bool:
    """It is down by way of the sandbox or a built-in check, though the model did answer."""
    return any(reason.code in _DEFEATS for reason in grade.reasons)


def is_unsettled(result: ArmResult | None) -> bool:
    return result is None or result.grade.outcome is Outcome.DOWN


class Tally:
    def __init__(
        self,
        earlier: Iterable[ArmResult] = (),
        counts_tokens: bool = True,
        uncounted: ArmLabel | None = None,
    ) -> None:
        """The `uncounted` arm takes no work, as with the saved replies that a judge is given."""
        self.uncounted = uncounted
        self.done = self._counted = 0
        self.results = {cell_of(result): result for result in earlier}
        self.open: set[Cell] = set()
        self.to_come = 0
        """Results that are expected of tasks that have not been written yet."""
        self._known: set[Cell] = set()
        self._counts_tokens = counts_tokens
        self._worked = 0
        """Results that took a call. The others come at once, and say nothing of the pace."""
        self._began = time.monotonic()
        settled = (it.usage for it in self.results.values() if not is_unsettled(it))
        self._finished_tokens = sum(usage.tokens_out for usage in settled if usage)
        self._streaming: dict[object, int] = {}

    def expect(self, cells: Iterable[Cell]) -> None:
        new = set(cells) - self._known
        self._known |= new
        self.open |= {cell for cell in new if is_unsettled(self.results.get(cell))}
        counted = [cell for cell in new if cell[2] != self.uncounted]
        self._counted += len(counted)
        self.done += sum(cell not in self.open for cell in counted)
        self.to_come = max(0, self.to_come - len(new))

    def start_clock(self) -> None:
        self._began = time.monotonic()

    def take(self, event: Event) -> None:
        if isinstance(event, Progress):
            if isinstance(event.update, Streamed) and event.update.usage:
                self._streaming[event.address] = event.update.usage.tokens_out
        elif isinstance(event, ArmResult):
            self.open.remove(cell_of(event))
            self.done += event.arm != self.uncounted
            self._worked += event.calls > 0
            self.results[cell_of(event)] = event
        elif isinstance(event, StepEnded) and isinstance(event.step, CallStep):
            at, usage = event.step.address, event.step.result.usage
            self._streaming.pop(at, None)
            if usage and (at.task, at.sample, at.arm) in self.open:
                self._finished_tokens += usage.tokens_out

    @property
    def total(self) -> int:
        return self._counted + self.to_come

    @property
    def tokens_out(self) -> int:
        return self._finished_tokens + sum(list(self._streaming.values()))

    @property
    def seconds_left(self) -> float | None:
        left = self.total - self.done
        if not left or self._worked < max(_FEWEST_FOR_A_PACE, (self._worked + left) // 20):
            return None
        return (time.monotonic() - self._began) / self._worked * left

    @property
    def standing(self) -> str:
        parts = [f"{tr_number(self.done)}/{tr_number(self.total)}"]
        if self._counts_tokens:
            parts.append(tr_plural("{n:,} token out", "{n:,} tokens out", self.tokens_out))
        if (left := self.seconds_left) is not None:
            parts.append(tr("about {time} left", time=duration(left)))
        return " · ".join(parts)
