"""One task in a row of a list, and in full."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from reflectlab.app.widgets.inputs import hint
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.text import count, harmless, one_line
from reflectlab.tasks.task import Task

_LONGEST_SHOWN = 4000


def task_row(task: Task) -> Content:
    return Content.assemble(
        (f"{one_line(task.id, 14):<14} ", "$text-primary"),
        hint(f"{task.lang}  {task.check.kind:<8}  "),
        one_line(task.prompt),
    )


class TaskPreview(VerticalScroll):
    def __init__(self) -> None:
        super().__init__()
        self._body = Static()

    def compose(self) -> ComposeResult:
        yield self._body

    def show(self, task: Task | None) -> None:
        self.border_title = Content(one_line(task.id, 40) if task else "Preview")
        self._body.update(_in_full(task) if task else hint("The chosen task will appear here."))
        self.scroll_home(animate=False)


def _in_full(task: Task) -> Content:
    about = [f"{task.check.kind} check", LANGUAGES[task.lang], one_line(task.group)]
    hidden = len(task.prompt) - _LONGEST_SHOWN
    return Content.assemble(
        hint("Expected  "),
        (one_line(str(task.check.value)), "bold"),
        hint(f"\n{' · '.join(filter(None, about))}\n\n"),
        harmless(task.prompt[:_LONGEST_SHOWN]),
        hint(f"\n… and {count(hidden, 'more character')}; e opens it all." if hidden > 0 else ""),
    )
