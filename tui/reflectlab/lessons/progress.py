"""Progress: how far the learner has got. Losing it loses nothing else, so it never blocks."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from reflectlab.core.files import UNREADABLE_JSON, replace_file
from reflectlab.core.languages import Lang, usual_lang
from reflectlab.core.paths import data_dir
from reflectlab.lessons.lesson import Lesson

FORMAT = 1
_Step = Annotated[int, Meta(ge=0, le=1_000_000)]


class Spot(Struct, frozen=True):
    """A page of a lesson. Steps count from 1."""

    lesson: str
    step: _Step
    steps: _Step


class Progress(Struct):
    format: int = FORMAT
    lang: Lang = "en"
    finished: set[str] = set()
    reached: dict[str, _Step] = {}
    """For each lesson that was left part-way, the step to carry on from."""
    interface: Lang = "en"
    """The interface's language when `lang` was chosen. When that changes, the lessons follow."""
    editions: dict[str, int] = {}
    """Of each lesson when `reached` was noted."""
    at: Spot | None = None
    """The page last shown, until its lesson is finished."""
    predictions: dict[str, bool] = {}
    """Whether the first try was right, by `LESSON:STEP`, with the step counted from 0."""

    def resume_at(self, id: str, lesson: Lesson) -> int:
        """From the start, if the lesson has been rewritten since, or the progress by hand."""
        step, same = self.reached.get(id, 0), self.editions.get(id, 1) == lesson.edition
        return step if same and step < len(lesson.steps) and lesson.steps[step].open else 0

    def save(self) -> None:
        if self.format <= FORMAT:
            with suppress(OSError, UnicodeError):
                replace_file(progress_path(), msgspec.json.encode(self))


class _Stamp(Struct):
    format: int


def progress_path() -> Path:
    return data_dir() / "lesson-progress.json"


def load_progress() -> Progress:
    progress = _read()
    if progress.interface != usual_lang():
        progress.lang = progress.interface = usual_lang()
    return progress


def _read() -> Progress:
    try:
        return parse_progress(progress_path().read_bytes())
    except OSError:
        return Progress()


def parse_progress(content: bytes) -> Progress:
    """A damaged file is no progress. So is a newer release's, which is then left as it is."""
    try:
        version = msgspec.json.decode(content, type=_Stamp).format
        return (
            Progress(version) if version > FORMAT else msgspec.json.decode(content, type=Progress)
        )
    except UNREADABLE_JSON:
        return Progress()
