"""Contents of a handout, and the checks that both `pack` and `open` put it through."""

import re
import unicodedata
from dataclasses import dataclass
from io import BytesIO
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON, decode
from reflectlab.core.limits import MOST
from reflectlab.core.prompts import parse_overrides
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.handouts.members import (
    MOST_TASKS,
    folder_of,
    is_portable,
    languages_of,
    stem_of,
)
from reflectlab.handouts.server import Server
from reflectlab.lessons.lesson import parse_lesson
from reflectlab.lessons.progress import Progress
from reflectlab.runs.log.records import FORMAT as LOG_FORMAT
from reflectlab.runs.log.records import Header, TaskCopy, decode_record
from reflectlab.tasks.prompts.instructions import INSTRUCTIONS
from reflectlab.tasks.prompts.rubrics import RUBRICS, parse_rubric
from reflectlab.tasks.task import Task, validate

FORMAT = 1
LONGEST_TITLE = LONGEST_NAME = 60
_decode_task = msgspec.json.Decoder(Task).decode
_YEARS = range(2000, 3000)


class Manifest(Struct, frozen=True, omit_defaults=True):
    reflectlab_handout: int
    """The version of the format."""
    title: str
    server: Server | None = None
    id: Annotated[str, Meta(max_length=64)] = ""
    learner: Annotated[str, Meta(max_length=LONGEST_NAME)] = ""
    progress: msgspec.Raw = msgspec.Raw()
    """It has a format of its own, and a newer one must not make the handout unreadable."""


@dataclass(frozen=True)
class Handout:
    title: str
    server: Server | None
    tasks: list[Task]
    files: dict[str, bytes]
    """By their names in the archive, such as lessons/first.toml."""
    id: str = ""
    """The same only in the versions of one handout. One with no id has no other version."""
    learner: str = ""
    """Whose work it is, if it is handed in. Neither this nor the progress is ever installed."""
    progress: Progress | None = None


def name_of(title: str) -> str:
    """The title as a folder's name."""
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title).lower()))
    if len(title) > LONGEST_TITLE or not title.isprintable() or not is_portable(name):
        raise UserError(
            tr(
                "“{title}” cannot be a handout's title. It needs a letter or a digit, at most "
                "{most} characters, and must not be a name that Windows reserves.",
                title=one_line(title, 40),
                most=LONGEST_TITLE,
            )
        )
    return name


def read_tasks(content: bytes) -> list[Task]:
    tasks: dict[str, Task] = {}
    for number, line in enumerate(BytesIO(content), 1):
        if number > MOST_TASKS:
            raise UserError(tr("It holds more than the limit of {most:,} tasks.", most=MOST_TASKS))
        try:
            task = _decode_task(line)
        except UNREADABLE_JSON as error:
            raise UserError(
                tr("Task {number:,} is damaged: {why}.", number=number, why=one_line(str(error)))
            ) from None
        try:
            task = validate(task)
        except UserError as error:
            raise UserError(
                tr("Task {id}: {error}", id=one_line(task.id, 60), error=error)
            ) from None
        if not task.id or tasks.setdefault(task.id, task) is not task:
            raise UserError(tr("Task {number:,} has no id of its own.", number=number))
    return list(tasks.values())


def text_of(name: str, content: bytes) -> str:
    return decode(content, name)


def templates_in(name: str, content: bytes) -> dict[str, str]:
    return parse_overrides(text_of(name, content), languages_of(name)[0], name)


def check_file(name: str, content: bytes) -> None:
    match folder_of(name):
        case "recordings":
            check_recording(name, content)
        case "prompts":
            templates_in(name, content)
        case "lessons":
            parse_lesson(text_of(name, content), name)
        case _:
            _check_library_text(name, text_of(name, content))


def _check_library_text(name: str, text: str) -> None:
    try:
        if folder_of(name) == RUBRICS.folder:
            parse_rubric(stem_of(name), RUBRICS.checked(text))
        else:
            INSTRUCTIONS.checked(text)
    except UserError as error:
        raise UserError(f"{name}: {error}") from None


def check_recording(name: str, log: bytes) -> None:
    tasks = 0
    for number, line in enumerate(BytesIO(log), 1):
        try:
            record = decode_record(line)
        except UNREADABLE_JSON as error:
            why = one_line(str(error))
            raise UserError(
                tr("{name}, line {number:,}, is damaged: {why}.", name=name, number=number, why=why)
            ) from None
        if isinstance(record, Header):
            _check_header(name, record)
        elif number == 1:
            raise UserError(tr("{name} is not a run log.", name=name))
        tasks += isinstance(record, TaskCopy)
    if not tasks:
        raise UserError(tr("{name} ends before its first task.", name=name))


def _check_header(name: str, header: Header) -> None:
    if header.format > LOG_FORMAT:
        raise UserError(
            tr("{name} was recorded by a newer reflectlab. Upgrade to open it.", name=name)
        )
    plan = header.plan
    usual = 0 < plan.repeat <= MOST["repeat"] and 0 < plan.rounds <= MOST["rounds"]
    if not usual or header.started.year not in _YEARS:
        raise UserError(tr("{name} has a date, rounds or repeats that no run has.", name=name))
