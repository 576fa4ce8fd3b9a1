"""Messages between a seat and the Class screen. A learner's work is read from their folder."""

from typing import Literal

from msgspec import Struct

from reflectlab.tasks.task import Task


class Activity(Struct, frozen=True):
    """From a seat, whenever it changes: what the learner's files cannot show."""

    tab: str = "bench"
    in_lesson: bool = False
    writing: bool = False
    """An editor is open."""
    waiting: bool = False
    """For the model to begin a reply, or to end it."""
    failed: Literal["model", "tokens"] | None = None
    """Why the last call on the bench was down, if it was."""


class GoTo(Struct, frozen=True):
    """To a seat: the task or the lesson that everyone is sent to. With neither, nowhere."""

    number: int = 0
    title: str = ""
    """For the teacher's screen."""
    task: Task | None = None
    lesson: str = ""
    """The name of its file."""
    handout: bytes = b""
    """With the lesson and all that it opens, if it is one of the teacher's own."""


class Arrived(Struct, frozen=True):
    """From a seat that has followed the `GoTo` of this number."""

    number: int
