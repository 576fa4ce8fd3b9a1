"""The Checker pane: what the checker made of each answer, of the critic and of each revision."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reflectlab.app.bench.branch_labels import cost
from reflectlab.app.bench.guesses import Guesses
from reflectlab.app.bench.panes.grade_lines import (
    first_error,
    lines_of_faults,
    lines_of_tests,
    tests_in_brief,
)
from reflectlab.app.bench.run_state import CallState, RunState
from reflectlab.app.widgets.badges import BAD, GOOD, MUTED, badge
from reflectlab.app.widgets.pane.line import Line, Styled, our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.checks.spec import NO_KEY
from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Change, CriticGrade, Grade, Outcome, compare, grade_critic
from reflectlab.core.steps import Origin, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later
from reflectlab.tasks.summary import expected_as_understood
from reflectlab.tasks.task import Task

_CRITIC = {
    CriticGrade.CAUGHT: tr_later("rejected a bad answer"),
    CriticGrade.MISSED: tr_later("accepted a bad answer"),
    CriticGrade.FALSE_ALARM: tr_later("rejected a right answer"),
    CriticGrade.AGREED: tr_later("accepted a right answer"),
    CriticGrade.NO_VERDICT: tr_later("no verdict could be read"),
}
_CHANGES = {
    Change.FIXED: tr_later("now it is right"),
    Change.BROKEN: tr_later("a right answer was lost"),
}
_NARROWEST_LABEL = 8
_MATCHES_IN_AN_OLD_LOG = re.compile(r"The \w+ matches\.")


class _Row(NamedTuple):
    label: str
    parts: tuple[Styled | str, ...]
    is_obvious: bool = False
    """The first to go when room is short, since another row says as much."""
    is_answer: bool = False
    is_to_come: bool = False
    aside: tuple[Styled, ...] = ()
    """Where room is short, it is left out rather than given a row of its own."""


class CheckerPane(Pane):
    def __init__(self) -> None:
        super().__init__(tr("Checker"), "checker")
        self.guesses = Guesses()
        self.hint: str | None = None
        """What to say in place of the usual, while there is no finding to show."""
        self._followed_line: int | None = None
        self._findings: tuple[list[_Row | Line], list[Line]] | None = None

    def draw(self, state: RunState) -> None:
        guesses, self._followed_line, self._findings = self.guesses, None, None
        self.set_status(guesses.score if guesses.on else "")
        if state.awaits_guess:
            right, wrong = tr("it is right"), tr("it is wrong")
            keys = ("y", f"bold {GOOD}"), f" {right}    ", ("w", f"bold {BAD}"), f" {wrong}"
            self.show(
                [our_line((tr("Is this answer right?"), "bold")), our_line(), our_line(*keys)]
            )
        elif first := state.first_grade:
            rows = list(_findings(state, first, guesses))
            parts = _parts(state, failures_first=False)
            self._findings = rows, parts
            if not self._holds(_aligned(rows) + parts):
                rows = _without_the_obvious(rows)
            if not self._holds(_aligned(rows) + parts):
                rows = _terse(rows, self.scrollable_content_region.width)
                parts = _parts(state, failures_first=True)
                # The strip says what is to come, and the list needs the rows.
                while parts and (isinstance(last := rows[-1], Line) or last.is_to_come):
                    rows.pop()
                if not self._holds(_aligned(rows)):
                    rows = [it for it in rows if isinstance(it, Line) or not it.is_to_come]
            if parts:
                heads = (at for at, it in enumerate(rows) if isinstance(it, _Row) and it.is_answer)
                self._followed_line = max(heads, default=0)
            self.show(_aligned(rows) + parts)
        elif self.hint:
            self.show_hint(self.hint)
        elif guesses.on:
            self.show_hint(tr("The check stays hidden until you have guessed."))
        elif state.is_agent:
            self.show_hint(tr("Plain code will check what the agent really did."))
        else:
            self.show_hint(tr("Plain code, not a model, will check the answer."))

    def _lines_that_matter(self, width: int, terse: bool) -> list[Line]:
        if not self._findings:
            return self.document.lines
        rows, parts = self._findings
        rows = _without_the_obvious(rows)
        return _aligned(_terse(rows, width) if terse else rows) + parts

    def _followed_row(self) -> int:
        """A long list of tests must not push its own answer's outcome out of sight."""
        if self._followed_line is None:
            return super()._followed_row()
        return self.document.first_row(self._followed_line)

    def action_scroll_end(self) -> None:
        self._followed_line = None
        super().action_scroll_end()

    def _holds(self, lines: list[Line]) -> bool:
        width, height = self.scrollable_content_region.size
        return sum(len(line.row_starts(width)) for line in lines) <= height


def _parts(state: RunState, failures_first: bool) -> list[Line]:
    """Each test of the latest answer, or each thing that was amiss in it."""
    grade = state.grades[max(state.grades)]
    if grade.tests:
        heading, lines = tr("tests"), lines_of_tests(grade.tests, failures_first)
    elif grade.own_faults:
        heading, lines = tr("what differs"), lines_of_faults(grade)
    else:
        return []
    if len(state.grades) > 1:
        heading = f"{heading} · {tr('latest answer')}"
    return [our_line((f"{heading} ", f"bold {MUTED}"), rule=True), *lines]


def _row(label: str, *parts: Styled | str) -> _Row:
    return _Row(label, parts)


def _to_come(label: str) -> _Row:
    return _Row(label, ((tr("… to come"), MUTED),), is_to_come=True)


def _aside(text: str) -> Styled:
    return f"  {text}", MUTED


def _aligned(rows: Sequence[_Row | Line]) -> list[Line]:
    width = 1 + max([_NARROWEST_LABEL, *(len(it.label) for it in rows if isinstance(it, _Row))])
    return [
        it
        if isinstance(it, Line)
        else our_line(*it.parts, *it.aside, gutter=((it.label.ljust(width), MUTED),))
        for it in rows
    ]


def _without_the_obvious(rows: Sequence[_Row | Line]) -> list[_Row | Line]:
    return [it for it in rows if isinstance(it, Line) or not it.is_obvious]


def _terse(rows: Sequence[_Row | Line], width: int) -> list[_Row | Line]:
    return [
        row._replace(aside=()) if isinstance(row, _Row) and line.row_starts(width)[1:] else row
        for row, line in zip(rows, _aligned(rows), strict=True)
    ]


def _says_only_right(grade: Grade) -> bool:
    if grade.reasons:
        return all(it.code.endswith(".right") and not it.values for it in grade.reasons)
    return bool(_MATCHES_IN_AN_OLD_LOG.fullmatch(grade.detail))


def _findings(state: RunState, first: Grade, guesses: Guesses) -> Iterator[_Row | Line]:
    if state.task.check == NO_KEY and not state.plan.own_checker:
        yield our_line(tr("This question has no expected answer, so nothing is checked."))
        yield our_line((tr("Press d to give it one and save it as a task."), MUTED))
        return
    if not (state.plan.own_checker or state.asks_for_code):
        yield _row(tr("expected"), _expected(state.task))
    label = tr("result") if state.is_agent else tr_in("the first answer", "first")
    yield from _answer(label, first, is_latest=len(state.grades) == 1)
    for place, evidence in enumerate(() if first.own_faults else first.seen):
        yield _row("" if place else tr("evidence"), str(evidence))
    for found in state.judgements:
        yield _row(tr("judge"), (found.shown, "bold"), _aside(one_line(found.judge, 60)))
    if guesses.on and (guess := guesses.current) and guess.is_right is not None:
        hit = guess.says_right == guess.is_right
        word = f"✓ {tr('GUESSED IT')}" if hit else f"✗ {tr('MISJUDGED')}"
        said = tr("you said right") if guess.says_right else tr("you said wrong")
        yield _row(tr("you"), (word, f"bold {GOOD if hit else BAD}"), _aside(said))
    if first.outcome is not Outcome.DOWN and state.kind.answers_again:
        last = first
        for round in range(1, max(state.round, 1) + 1):
            yield from _round(state, round, last)
            last = state.grades.get(round, last)
    if any(call.by_hand for call in state.calls):
        yield _row(tr("by hand"), (tr("so no model's score counts it"), MUTED))


def _round(state: RunState, round: int, before: Grade) -> Iterator[_Row | Line]:
    if state.rounds > 1:
        results = [call.result for call in state.calls if call.address.round == round]
        spent = f" · {cost(results)}" if results and all(results) else ""
        yield our_line((f"{tr('round {n}', n=round)}{spent} ", f"bold {MUTED}"), rule=True)
    if state.kind.gives_verdict:
        reviews = state.calls_of(Role.CRITIC, round)
        yield from [_critic(it, before) for it in reviews] or [_to_come(tr("critic"))]
    label = tr(state.kind.second_try.finding)
    if revised := state.grades.get(round):
        change = compare(before.outcome, revised.outcome)
        is_as_before = revised.why == before.why
        yield from _answer(label, revised, round == max(state.grades), change, is_as_before)
    elif not state.result:
        yield _to_come(label)
    elif state.result.grade.outcome is not Outcome.DOWN:
        yield _row(label, badge(Change.UNCHANGED), _aside(tr("the answer stands")))


def _expected(task: Task) -> str:
    try:
        return expected_as_understood(task)
    except UserError:
        # Someone else's log may hold anything.
        return one_line(str(task.check.value))


def _answer(
    label: str,
    grade: Grade,
    is_latest: bool,
    change: Change | None = None,
    is_as_before: bool = False,
) -> Iterator[_Row]:
    read: list[Styled] = []
    aside: tuple[Styled, ...] = ()
    if grade.tests:
        read = tests_in_brief(grade.tests)
    elif grade.read and not (grade.own_faults or "\n" in grade.read.strip()):
        read = [
            (f"  {tr_in('what the checker read', 'read')} ", MUTED),
            (one_line(grade.read), "bold"),
        ]
        aside = ((f" {tr('(no label)')}", MUTED),) if grade.unlabelled else ()
    yield _Row(label, (badge(grade.outcome), *read), is_answer=True, aside=aside)
    if not grade.tests or grade.outcome is Outcome.DOWN:
        is_listed_below = is_latest and bool(grade.own_faults)
        is_obvious = is_as_before or is_listed_below or _says_only_right(grade)
        yield _Row("", ((str(grade.why), MUTED),), is_obvious)
    elif not is_latest and (error := first_error(grade.tests)):
        yield _row("", (error, MUTED))
    if change:
        still = tr_later("still right") if grade.outcome is Outcome.RIGHT else tr_later("no better")
        meaning = _aside(tr(_CHANGES.get(change, still)))
        yield _Row(tr("revision"), (badge(change),), aside=(meaning,))


def _critic(review: CallState, reviewed: Grade) -> _Row:
    failure = review.failure
    label = tr("you") if review.origin is Origin.PERSON else tr("critic")
    if failure and failure.outcome is Outcome.DOWN:
        return _row(label, badge(Outcome.DOWN), _aside(tr("so this is not scored")))
    if not review.reading:
        return _to_come(label)
    found = grade_critic(reviewed.outcome, review.reading.verdict)
    if failure:
        return _row(label, badge(found), _aside(tr("its review was cut off")))
    return _Row(label, (badge(found),), aside=(_aside(tr(_CRITIC[found])),))
