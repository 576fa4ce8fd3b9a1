"""Collecting: a folder of learners' handouts as rows. Nothing in them is installed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import count
from pathlib import Path, PurePosixPath

from reflectlab.classroom.progress.finding import Found, find_handouts
from reflectlab.classroom.progress.row import Row, by_name
from reflectlab.core.handout_receipts import digest
from reflectlab.core.steps import CallStep, Origin
from reflectlab.core.text import one_line
from reflectlab.handouts.archive import members_of
from reflectlab.handouts.contents import Handout
from reflectlab.handouts.members import within
from reflectlab.runs.log.history import recordings
from reflectlab.runs.log.records import decode_record

_COPY_MARK = re.compile(r"\s*\((?P<number>[0-9]{1,3})\)$|[ -]+(copy|kopia|cópia)$", re.IGNORECASE)
# As Moodle names the folder of each learner's files.
_PLATFORM_FOLDER = re.compile(r"(?P<name>.+?)_[0-9]+_assignsubmission_\w*")
_STEP_ID = re.compile(rb'\{"type":"call","id":"(\w+)"')
_LONGEST_NAME = 60


@dataclass
class Collection:
    rows: list[Row] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why, by the file's path."""
    other_files: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _HandedIn:
    path: PurePosixPath
    changed: float
    handout: Handout
    """Without its files."""
    origin: str
    """The same for two files only if one is a version or a copy of the other."""
    logs: dict[str, Path | None]
    tokens: dict[str, int]
    """By the step's id, as one step may be in several logs."""

    @property
    def age(self) -> tuple[float, ...]:
        """Copying changes a file's time, so what is in it counts for more."""
        progress, mark = self.handout.progress, _COPY_MARK.search(self.path.stem)
        done = len(progress.predictions) + len(progress.finished) if progress else 0
        return done, int(mark["number"] or 0) if mark else 0, self.changed


def collect(place: Path, keep_runs_in: Path | None = None) -> Collection:
    """`keep_runs_in` is an empty folder, for whoever will open the runs."""
    collection, handed_in = Collection(), list[_HandedIn]()
    for found in find_handouts(place):
        if found.handout:
            spare = keep_runs_in and keep_runs_in / str(len(handed_in))
            handed_in.append(_taken_in(found, found.handout, spare))
        elif found.problem:
            collection.unreadable[str(found.path)] = found.problem
        else:
            collection.other_files.append(str(found.path))
    versions: dict[tuple[str, str], list[_HandedIn]] = defaultdict(list)
    names = {}
    for it, name in zip(handed_in, _names(handed_in, place), strict=True):
        versions[name.casefold(), it.origin].append(it)
        names[name.casefold(), it.origin] = name
    recorded = _recorded_steps() if any(it.tokens for it in handed_in) else set()
    rows = [_row(names[key], same, recorded) for key, same in versions.items()]
    collection.rows = by_name(_told_apart(rows))
    return collection


def _taken_in(found: Found, handout: Handout, spare: Path | None) -> _HandedIn:
    logs, tokens = dict[str, Path | None](), dict[str, int]()
    for name in within("recordings", handout.files):
        tokens.update(_tokens_in(handout.files[name]))
        logs[name] = path = spare and spare / PurePosixPath(name).name
        if path:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(handout.files[name])
    origin = handout.id or digest(b"".join(members_of(handout).values()))
    return _HandedIn(found.path, found.changed, replace(handout, files={}), origin, logs, tokens)


def _tokens_in(log: bytes) -> Iterator[tuple[str, int]]:
    for step in map(decode_record, BytesIO(log)):
        if isinstance(step, CallStep) and step.origin is Origin.MODEL and step.result.usage:
            yield step.id, step.result.usage.total


def _recorded_steps() -> set[str]:
    """A run that goes on from a recording has copies of its steps, which cost nothing."""
    logs = (it.path.read_bytes() for it in recordings() if it.shipped)
    return {id.decode() for log in logs for id in _STEP_ID.findall(log)}


def _names(handed_in: Sequence[_HandedIn], place: Path) -> Iterator[str]:
    """The learner's own. Or else the file's, unless it is its folder that tells it from others."""
    homes = {(_plain(it.path).casefold(), it.path.parent) for it in handed_in}
    folders_with = Counter(stem for stem, _ in homes)
    for it in handed_in:
        marks = (_PLATFORM_FOLDER.fullmatch(part) for part in it.path.parent.parts)
        name = it.handout.learner or next((mark["name"] for mark in marks if mark), "")
        if not name.strip() and folders_with[_plain(it.path).casefold()] > 1:
            name = _plain(it.path.parent)
        name = name.strip() or _plain(it.path) or place.absolute().name
        yield one_line(unicodedata.normalize("NFC", name), _LONGEST_NAME)


def _plain(path: PurePosixPath) -> str:
    name = path.stem if path.suffix.lower() == ".zip" else path.name
    return _COPY_MARK.sub("", name).strip() or name


def _row(name: str, versions: list[_HandedIn], recorded: set[str]) -> Row:
    """The latest version has the last word, and what only an earlier one holds is kept."""
    versions = sorted(versions, key=lambda it: it.age)
    tasks = {task.id: task for it in versions for task in it.handout.tasks}
    logs = {name: path for it in versions for name, path in it.logs.items()}
    tokens = {id: used for it in versions for id, used in it.tokens.items() if id not in recorded}
    files = tuple(str(it.path) for it in versions)
    return Row(
        files[-1],
        name,
        next((it.handout.progress for it in reversed(versions) if it.handout.progress), None),
        tuple(tasks.values()),
        len(logs),
        tuple(filter(None, logs.values())),
        sum(tokens.values()),
        files,
    )


def _told_apart(rows: Sequence[Row]) -> Iterator[Row]:
    taken, seen = {row.name.casefold() for row in rows}, set()
    for row in rows:
        if row.name.casefold() in seen:
            names = (f"{row.name} #{number}" for number in count(2))
            row = replace(row, name=next(it for it in names if it.casefold() not in taken))
        taken.add(row.name.casefold())
        seen.add(row.name.casefold())
        yield row
