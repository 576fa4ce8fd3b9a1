"""A pane with one task of the lesson: its question, and what was recorded for it."""

from collections.abc import Iterator
from contextlib import suppress

from textual.content import Content

from reflectlab.app.lesson_maker.answers import Answer, Lack
from reflectlab.app.widgets.badges import DOUBTFUL, MUTED, badge
from reflectlab.app.widgets.pane.line import Line, Styled, our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.runs.authorship import authors
from reflectlab.tasks.summary import expected_as_understood
from reflectlab.tasks.task import Task


def standing(answer: Answer) -> Styled:
    if answer.lack is Lack.DOWN:
        return badge(Outcome.DOWN)
    if answer.lack is Lack.EDITED:
        return f"! {tr(Lack.EDITED.value)}", f"bold {DOUBTFUL}"
    if answer.lack or not answer.first:
        return f"○ {tr(Lack.UNRECORDED.value)}", MUTED
    return badge(answer.first.grade.outcome)


class AnswerPane(Pane):
    def __init__(self) -> None:
        super().__init__(tr("Question"), "answer")

    def draw(self, task: Task, answer: Answer) -> None:
        model = answer.run and not answer.lack and authors(answer.run.header, [task])
        self.retitle(tr("Question"))
        self.border_subtitle = Content(one_line(model or "", 50))
        self.show(_lines(task, answer))

    def _followed_row(self) -> int:
        """It is read from the top."""
        return 0

    def set_status(self, status: str) -> None:
        """Nothing streams here, so there is no end to follow."""

    def action_scroll_end(self) -> None:
        self.scroll_end(animate=False)


def _lines(task: Task, answer: Answer) -> Iterator[Line]:
    yield from _text(task.question, "bold")
    with suppress(UserError):
        expected = tr("Expected answer: {value}", value=expected_as_understood(task))
        yield our_line((expected, MUTED))
    if answer.lack is Lack.EDITED:
        note = tr("You edited this task after its answer was recorded. Record it again.")
        yield our_line((note, DOUBTFUL))
    elif answer.lack is Lack.DOWN and answer.result:
        note = tr("This is no fault of the model's. Recording tries it again.")
        yield our_line(badge(Outcome.DOWN), f" {answer.result.grade.why} ", (note, DOUBTFUL))
    elif not answer.lack and answer.first and answer.result:
        outcome = answer.first.grade.outcome
        yield our_line((f"{tr('Author')} ", MUTED), badge(outcome), " ", rule=True)
        yield from _text(answer.reply)
        if found := answer.result.critic_grade:
            yield our_line((f"{tr('Critic')} ", MUTED), badge(found), " ", rule=True)
            yield from _text(answer.review)


def _text(text: str, style: str = "") -> Iterator[Line]:
    return (our_line((line, style)) for line in text.splitlines() if line.strip())
