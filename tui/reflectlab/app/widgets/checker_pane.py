"""What the checker made of each answer, of the critic and of the revision."""

from collections.abc import Iterator

from reflectlab.app.badges import MUTED, badge
from reflectlab.app.prose.line import Line, Styled, our_line
from reflectlab.app.run_state import RunState
from reflectlab.app.widgets.pane import Pane
from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Change, CriticGrade, Grade, Outcome, compare, grade_critic
from reflectlab.core.steps import Arm, Role
from reflectlab.core.text import one_line
from reflectlab.tasks.task import Task

_CRITIC = {
    CriticGrade.CAUGHT: "rejected a bad answer",
    CriticGrade.MISSED: "accepted a bad answer",
    CriticGrade.FALSE_ALARM: "rejected a right answer",
    CriticGrade.AGREED: "accepted a right answer",
    CriticGrade.NO_VERDICT: "none could be read",
}
_CHANGES = {
    Change.FIXED: "now it is right",
    Change.BROKEN: "a right answer was lost",
    Change.UNCHANGED: "",
}
_LABEL_WIDTH = 9


class CheckerPane(Pane):
    def __init__(self) -> None:
        super().__init__("Checker")

    def draw(self, state: RunState) -> None:
        if 0 in state.grades:
            self.show(_findings(state))
        else:
            self.show_hint(
                "Plain code, not a model, will compare each answer with the key here, "
                "and grade the critic too."
            )


def _row(label: str, *parts: Styled | str) -> Line:
    return our_line(*parts, gutter=((label.ljust(_LABEL_WIDTH), MUTED),))


def _findings(state: RunState) -> Iterator[Line]:
    first = state.grades[0]
    yield _row("expected", _expected(state.task))
    yield from _answer("first", first)
    if first.outcome is Outcome.DOWN or state.arm is Arm.NONE:
        return
    if state.arm is Arm.CRITIC:
        yield _critic(state, first)
    label = "retried" if state.arm is Arm.RETRY else "revised"
    if revised := state.grades.get(1):
        yield from _answer(label, revised, compare(first.outcome, revised.outcome))
    elif not state.result:
        yield _row(label, ("… to come", MUTED))
    elif state.result.grade.outcome is not Outcome.DOWN:
        yield _row(label, badge(Change.UNCHANGED), ("  the first answer stands", MUTED))


def _expected(task: Task) -> str:
    from reflectlab.checks.expected import understand

    try:
        return one_line(understand(task.check, task.lang).description)
    except UserError:
        # Someone else's log may hold anything.
        return one_line(str(task.check.expected))


def _answer(label: str, grade: Grade, change: Change | None = None) -> Iterator[Line]:
    read: list[Styled] = []
    if grade.read:
        read = [("  read ", MUTED), (one_line(grade.read), "bold")]
        read += [(" (no label)", MUTED)] if grade.unlabelled else []
    yield _row(label, badge(grade.outcome), *read)
    yield _row("", (grade.detail, MUTED))
    if change:
        still = "still right" if grade.outcome is Outcome.RIGHT else "no better"
        yield _row("revision", badge(change), (f"  {_CHANGES[change] or still}", MUTED))


def _critic(state: RunState, first: Grade) -> Line:
    review = state.call(Role.CRITIC, 1)
    if review and review.result and review.result.is_down:
        return _row("critic", badge(Outcome.DOWN), ("  so this arm is not scored", MUTED))
    if 1 not in state.verdicts:
        return _row("critic", ("… to come", MUTED))
    found = grade_critic(first.outcome, state.verdicts[1])
    was_cut = review and review.result and review.result.failure
    why = "its review was cut off" if was_cut else _CRITIC[found]
    return _row("critic", badge(found), (f"  {why}", MUTED))
