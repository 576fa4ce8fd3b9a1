"""Overruling: adding a person's own grade to a log, beside the checker's."""

from collections.abc import Sequence
from datetime import UTC, datetime

from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import ArmResult
from reflectlab.core.translation import tr
from reflectlab.runs.log.history import Entry
from reflectlab.runs.log.records import Overrule
from reflectlab.runs.log.writer import RunLog, runs_dir


def overrule(entry: Entry, results: Sequence[ArmResult], outcome: Outcome | None) -> None:
    """None takes an earlier one back."""
    if entry.path.resolve().parent != runs_dir().resolve():
        raise UserError(
            tr("A replay is never changed. Press g for a copy of your own, and overrule that.")
        )
    if any(result.grade.outcome is Outcome.DOWN for result in results):
        raise UserError(tr("That result is down, so it has no grade to overrule. r resumes."))
    log = RunLog(entry.path, lambda _: None)
    with log.claimed():
        now = datetime.now(UTC)
        log.append(*(Overrule(it.task, it.sample, it.arm, outcome, now) for it in results))
    log.refuse_if_unwritten()
