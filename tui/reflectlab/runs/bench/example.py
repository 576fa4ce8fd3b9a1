"""The example: the recorded task that the bench opens on when there is no model."""

from reflectlab.core.languages import Lang
from reflectlab.runs.log.history import Entry, PastRun, shipped_recording
from reflectlab.tasks.task import Task

EXAMPLES: dict[Lang, str] = {"en": "quick-letters", "pl": "quick-letters", "pt": "quick-leap"}
"""In each, the critic passes an answer that anyone can see is wrong. No lesson asks about it."""


def _name(lang: Lang) -> str:
    return f"quick-{lang}-granite-3.3-2b"


def example_recording(lang: Lang) -> Entry:
    return shipped_recording(_name(lang))


def is_example(past: PastRun | None, task: Task) -> bool:
    is_its_run = past is not None and past.shipped and past.path.stem == _name(task.lang)
    return is_its_run and task.id == EXAMPLES[task.lang]
