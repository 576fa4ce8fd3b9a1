"""The whole question, over the bench: its system prompt, its earlier turns and the prompt."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen

from reflectlab.app.widgets.pane.code import text_lines
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.tasks.task import Task
from reflectlab.tasks.transcript import earlier_turns


class WholeQuestionScreen(ModalScreen[None]):
    DEFAULT_CSS = """
    WholeQuestionScreen Pane { width: 92%; max-width: 110; height: 88%; }
    """
    BINDINGS = [Binding("escape,q", "dismiss", tr_later("Close"))]

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.pane = Pane(one_line(task.id, 60), "question")
        self.pane.document.replace_from(0, _lines(task))
        self.pane.set_status(tr("↑↓ scroll · esc close"))
        self.pane.following = False

    def compose(self) -> ComposeResult:
        yield self.pane


def _lines(task: Task) -> Iterator[Line]:
    turns = earlier_turns(task)
    for role, text in turns:
        yield from (_heading(role), *text_lines(text), our_line())
    if turns:
        yield _heading(tr("the question"))
    yield from text_lines(task.question)


def _heading(text: str) -> Line:
    return our_line((f"{text} ", "bold $text-primary"), rule=True)
