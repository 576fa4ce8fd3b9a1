"""The verdict: how the answer stands now, in one word and a sentence or two, across the screen."""

from typing import NamedTuple

from textual.content import Content
from textual.widget import Widget

from reflectlab.app.bench.run_state import RunState
from reflectlab.app.widgets.badges import LOOKS, badge
from reflectlab.core.outcomes import Change, CriticGrade, Outcome, compare, grade_critic
from reflectlab.core.steps import Origin, Role
from reflectlab.core.translation import tr, tr_later

# Translators: one of these and one about the critic share a row of 60 letters.
_FIRST = {
    Outcome.RIGHT: tr_later("The first answer is right."),
    Outcome.WRONG: tr_later("The first answer is wrong."),
    Outcome.NO_ANSWER: tr_later("No answer could be read."),
    Outcome.CUT_OFF: tr_later("A limit ended the reply."),
}
_AGENT = {
    Outcome.RIGHT: tr_later("The agent's work passes the check."),
    Outcome.WRONG: tr_later("The agent's work fails the check."),
}
_CHANGES = {
    Change.FIXED: tr_later("The answer was fixed."),
    Change.BROKEN: tr_later("A right answer was lost."),
}
_CRITIC = {
    CriticGrade.CAUGHT: tr_later("The critic caught the mistake."),
    CriticGrade.MISSED: tr_later("The critic missed the mistake."),
    CriticGrade.FALSE_ALARM: tr_later("The critic gave a false alarm."),
    CriticGrade.AGREED: tr_later("The critic agreed."),
    CriticGrade.NO_VERDICT: tr_later("The critic gave no verdict."),
}


class Standing(NamedTuple):
    outcome: Outcome
    sentences: tuple[str, ...]
    """The first is about the answer, and any other is about the critic."""


def verdict_of(state: RunState) -> Standing | None:
    first = state.first_grade
    if first is None or first.keyless:
        return None
    outcome = (state.result.grade if state.result else state.grades[max(state.grades)]).outcome
    change = compare(first.outcome, outcome)
    if change is None:
        return Standing(Outcome.DOWN, (tr("A step failed, so nothing is scored."),))
    if change in _CHANGES:
        about_answer = _CHANGES[change]
    elif len(state.grades) == 1:
        about_answer = (_FIRST | _AGENT if state.is_agent else _FIRST)[outcome]
    elif outcome is Outcome.RIGHT:
        about_answer = tr_later("The answer is still right.")
    else:
        about_answer = tr_later("The new answer is no better.")
    # Of several reviews, no one sentence is true. The Checker lists them.
    reviews = [call for call in state.calls if call.address.role is Role.CRITIC]
    if len(reviews) == 1 and reviews[0].reading and reviews[0].origin is not Origin.PERSON:
        about_critic = _CRITIC[grade_critic(first.outcome, reviews[0].reading.verdict)]
        return Standing(outcome, (tr(about_answer), tr(about_critic)))
    return Standing(outcome, (tr(about_answer),))


class VerdictBand(Widget):
    """It is drawn in reverse, so that it stands out with no colour too."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "VerdictBand { display: none; height: 1; padding: 0 1; text-wrap: nowrap; }"

    def __init__(self) -> None:
        super().__init__(id="verdict")
        self.standing: Standing | None = None

    def show(self, standing: Standing | None) -> None:
        if standing != self.standing:
            self.standing = standing
            self.refresh()

    def render(self) -> Content:
        if not self.standing:
            return Content()
        (outcome, sentences), (width, height) = self.standing, self.size
        word, colour = Content.styled(f" {badge(outcome)[0]}   ", "bold"), LOOKS[outcome][1]
        row = word + " ".join(sentences)
        if row.cell_length > width:
            row = word + sentences[0]
        band = row.truncate(width, ellipsis=True, pad=True).stylize(f"reverse {colour}")
        if height == 1:
            return band
        above, below = (Content.styled(half * width, colour) for half in "▄▀")
        return Content("\n").join([above, band, below])
