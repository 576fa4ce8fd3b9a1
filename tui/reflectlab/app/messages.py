"""Messages: what one screen tells the app, for the sake of another."""

from collections.abc import Sequence

from textual.message import Message

from reflectlab.core.events import Event, StepEnded
from reflectlab.core.steps import CallStep
from reflectlab.tasks.task import Task


class RunTask(Message):
    """Open the task on the bench, and run it to the end if `start`. `→` then goes `among` these."""

    def __init__(self, task: Task, start: bool, among: Sequence[Task] = ()) -> None:
        super().__init__()
        self.task = task
        self.start = start
        self.among = among


class TasksChanged(Message):
    """The user's own tasks are no longer what they were."""


class ServerHeard(Message):
    """A live call ended, or the bench opened something else, so the status may have changed."""

    def __init__(self, step: CallStep | None = None) -> None:
        super().__init__()
        self.step = step

    @classmethod
    def of(cls, event: Event) -> "ServerHeard | None":
        step = event.step if isinstance(event, StepEnded) and not event.reused else None
        return cls(step) if isinstance(step, CallStep) else None


class ViewChanged(Message):
    """Another screen is in front, or this one shows something else. A lesson follows these."""


class ModelWanted(Message):
    """The bench has reached a step that no log holds, and has no model to ask."""
