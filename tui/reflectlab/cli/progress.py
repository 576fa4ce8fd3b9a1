"""How far a headless run has got: a bar on a terminal, and plain lines in a pipe."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from reflectlab.cli.output import say
from reflectlab.core.events import Emit, Event, Progress, Waiting
from reflectlab.core.steps import ArmResult
from reflectlab.core.text import one_line
from reflectlab.runs.experiment import Experiment


class Messages:
    """Each is said once, however many calls wait for the same reason."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            say(message)


@contextmanager
def progress(experiment: Experiment, tell: Messages) -> Iterator[Emit]:
    on_terminal = sys.stderr.isatty()
    id_width = min(32, max(len(task.id) for task in experiment.tasks))
    total = str(experiment.total)

    def watch(event: Event) -> None:
        if isinstance(event, Progress):
            if isinstance(event.update, Waiting):
                tell(event.update.reason)
        elif isinstance(event, ArmResult) and not on_terminal:
            grade = event.grade
            found = grade.detail if grade.answer is None else grade.answer
            say(
                f"{experiment.done:>{len(total)}}/{total}  {one_line(event.task, 32):<{id_width}}  "
                f"{event.arm:<6}  {grade.outcome:<9}  {one_line(found, 400)}"
            )

    with _bar(experiment) if on_terminal else nullcontext():
        yield watch


def _bar(experiment: Experiment) -> AbstractContextManager[object]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def draw() -> Table:
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(experiment.total, experiment.done, width=24), experiment.standing)
        return row

    return Live(get_renderable=draw, console=Console(stderr=True), redirect_stdout=False)
