"""The reveal: how the first answer did, in letters that fill the screen."""

from collections.abc import Iterator
from contextlib import suppress

from textual.content import Content
from textual.widget import Widget

from reflectlab.app.bench.presenter_letters import large
from reflectlab.app.bench.run_state import CallState, RunState
from reflectlab.app.widgets.badges import BADGE_WORDS, LOOKS, badge
from reflectlab.checks.kinds.table import find_kind
from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Grade, Outcome, Verdict, grade_critic
from reflectlab.core.steps import Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.tasks.summary import expected_as_understood

_VERDICTS = {
    Verdict.CORRECT: tr_later("The critic said that it was right."),
    Verdict.INCORRECT: tr_later("The critic said that it was wrong."),
    None: tr_later("The critic gave no verdict."),
}
_GAP = "   "


def first_review(state: RunState) -> CallState | None:
    """The critic's last word on the first answer, unless its server failed."""
    reviews = [it for it in state.calls_of(Role.CRITIC, 1) if it.reading and it.result]
    return next((it for it in reversed(reviews) if it.result and not it.result.is_down), None)


class Reveal(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._state: RunState | None = None

    def show(self, state: RunState) -> None:
        self._state = state
        self.refresh()

    def render(self) -> Content:
        if not (self._state and (grade := self._state.first_grade)):
            return Content()
        width, height = self.size
        lines = [it.truncate(width, ellipsis=True) for it in _lines(self._state, grade, width)]
        # The letters keep their size when the review and the revision add their lines.
        room = height - max(len(lines), 3) - 1
        rows = large(tr(BADGE_WORDS[grade.outcome]), width, room)
        word = [Content.styled(row, LOOKS[grade.outcome][1]) for row in rows]
        above = [*word, Content()] if word else []
        return Content("\n").join(
            it.pad_left((width - it.cell_length) // 2) for it in [*above, *lines]
        )


def _lines(state: RunState, grade: Grade, width: int) -> Iterator[Content]:
    yield Content.assemble(
        badge(grade.outcome), _GAP, (one_line(_why(state, grade, width // 4)), "bold")
    )
    if (review := first_review(state)) and review.reading and grade.outcome is not Outcome.DOWN:
        verdict = review.reading.verdict
        found = grade_critic(grade.outcome, verdict)
        yield Content.assemble(tr(_VERDICTS[verdict]), _GAP, badge(found))
    if scores := [f"{one_line(it.judge, 24)} {it.shown}" for it in state.judgements]:
        yield Content(f"{tr('judge')}: {' · '.join(scores)}")
    if len(state.grades) > 1:
        last = state.grades[max(state.grades)]
        read = f"{_GAP}{one_line(last.read, 30)}" if last.read and not last.tests else ""
        yield Content.assemble(f"{tr('latest answer')}{_GAP}", badge(last.outcome), (read, "bold"))


def _why(state: RunState, grade: Grade, longest: int) -> str:
    """The two values side by side where they are short, or else the checker's own words."""
    has_value = not (state.plan.own_checker or find_kind(state.task.check.kind).key_is_code)
    if has_value and grade.read and not grade.faults[1:] and not state.is_agent:
        # Someone else's log may hold anything.
        with suppress(UserError):
            read, expected = one_line(grade.read), expected_as_understood(state.task)
            if len(read) + len(expected) <= 2 * longest:
                return tr("It said {answer}. Expected: {expected}", answer=read, expected=expected)
    return str(grade.why)
