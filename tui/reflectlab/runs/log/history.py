"""History of runs: finding and reading the user's, and recordings that ship or are handed out."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import resources
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.handout_folders import handed_out, handouts_dir
from reflectlab.core.outcomes import Outcome
from reflectlab.core.paths import is_file
from reflectlab.core.steps import (
    MAIN_BRANCH,
    Address,
    ArmLabel,
    ArmResult,
    CallStep,
    CheckStep,
    Origin,
    Result,
    Role,
    ServerInfo,
)
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.models.server.identity import credited
from reflectlab.patterns.arms.table import ARMS, place_in_table
from reflectlab.runs.log.records import (
    FORMAT,
    HANDED_OUT_MARK,
    Fork,
    Header,
    Overrule,
    Record,
    RunKind,
    TaskCopy,
    decode_record,
)
from reflectlab.runs.log.writer import read_order, runs_dir
from reflectlab.tasks.task import Task

_LISTED_FIRST = "calendar-en-smollm2-1.7b"
EXPERIMENTS_OPEN_ON = "arms-en-granite-3.3-2b"
_HANDED_OUT = "recordings/*.jsonl"
_LONGEST_LINE = 256_000_000
_ENTRIES_KEPT = 2048
_BLOCK = 1 << 18
_HEADER_START = b'{"type":"run"'
_STEP_STARTS = (b'{"type":"call"', b'{"type":"check"')


class _Stamp(msgspec.Struct):
    type: str
    format: int


@dataclass(frozen=True)
class Entry:
    """A past run, known by its header alone."""

    path: Path
    header: Header
    shipped: bool = False


@dataclass
class PastRun:
    path: Path
    header: Header
    shipped: bool = False
    forks: list[Fork] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    steps: list[CallStep | CheckStep] = field(default_factory=list)
    results: dict[tuple[str, int, ArmLabel], ArmResult] = field(default_factory=dict)
    """Those of the main branch. An arm that was retried ends again, and the later result counts."""
    overrules: dict[tuple[str, int, ArmLabel], Outcome] = field(default_factory=dict)
    """The grades that a person gave in place of the checker's, which `results` still has."""
    forked_results: list[ArmResult] = field(default_factory=list)
    first_replies: dict[tuple[Role, str | None], Result] = field(default_factory=dict)
    """By role and the model that was asked for. They show which model really answered."""

    @property
    def is_own(self) -> bool:
        return self.path.resolve().parent == runs_dir().resolve()

    @property
    def names_own_servers(self) -> bool:
        """Whether it was the user who chose the servers and models that the header names."""
        return self.is_own and not self.header.foreign_servers

    @property
    def answering_models(self) -> dict[Role, ServerInfo]:
        """For each role that has answered, the model that did."""
        header, models = self.header, {}
        for role, own in header.all_roles.items():
            if first := self.first_replies.get((role, own.model)):
                listed = header.servers.get(role) or ServerInfo("", "", own.model or "")
                models[role] = credited(listed, first.model)
        return models

    def records_of(self, task: str, sample: int) -> list[Record]:
        results = (*self.results.values(), *self.forked_results)
        return [
            *(it for it in self.forks if (it.task, it.at.sample) == (task, sample)),
            *(it for it in self.steps if (it.address.task, it.address.sample) == (task, sample)),
            *(it for it in results if (it.task, it.sample) == (task, sample)),
        ]

    @property
    def arms(self) -> list[ArmLabel]:
        ran = {step.address.arm for step in self.steps} | {arm for *_, arm in self.results}
        return sorted(ran, key=place_in_table)


def _shipped_dir() -> Path:
    return Path(str(resources.files("reflectlab_recordings")))


def shipped_recording(name: str) -> Entry:
    return read_entry(_shipped_dir() / f"{name}.jsonl", shipped=True)


def recordings() -> list[Entry]:
    """A task that several of them hold is replayed from the first."""
    found = _shipped_dir().glob("*.jsonl")
    paths = sorted(found, key=lambda it: (it.stem != _LISTED_FIRST, it.stem))
    shipped = (read_entry(path, shipped=True) for path in paths)
    # Probes are mostly of altered replies, so no screen or lesson should come to them first.
    return [*sorted(shipped, key=lambda it: bool(it.header.plan.probes)), *_handed_out_recordings()]


def _handed_out_recordings() -> Iterator[Entry]:
    """One that has been damaged is passed over here, and explained when named."""
    if paths := handed_out(_HANDED_OUT):
        from reflectlab.core.handout_receipts import as_installed

        for path in as_installed(paths):
            with suppress(UserError):
                yield read_entry(path)


def is_handed_out(path: Path) -> bool:
    return path.absolute().is_relative_to(handouts_dir().absolute())


def _labelled(header: Header, path: Path) -> Header:
    """The title goes into every list, screen and report, so it says where the run came from."""
    title = HANDED_OUT_MARK + header.title if is_handed_out(path) else header.title
    return msgspec.structs.replace(header, title=title)


def own_runs() -> Iterator[Entry]:
    """Newest first. A log that cannot be read is passed over here, and explained when named."""
    paths = {path.stem: path for path in runs_dir().glob("*.jsonl")}
    yield from _readable([paths.pop(id) for id in reversed(read_order()) if id in paths])
    # The others were copied in or written by an earlier release, and their headers are in UTC.
    yield from sorted(_readable(paths.values()), key=_started, reverse=True)


def _readable(paths: Iterable[Path]) -> Iterator[Entry]:
    for path in paths:
        with suppress(UserError):
            yield read_entry(path)


def experiments() -> Iterator[Entry]:
    return (entry for entry in own_runs() if entry.header.kind is not RunKind.BENCH)


def scored_runs(judged: bool = False) -> Iterator[Entry]:
    """The experiments and then the recordings: those of judges, or all the others."""
    shipped = sorted(recordings(), key=lambda entry: entry.path.stem != EXPERIMENTS_OPEN_ON)
    entries = chain(experiments(), shipped)
    return (entry for entry in entries if entry.header.is_judged == judged)


def _started(entry: Entry) -> tuple[float, float]:
    return entry.header.started.timestamp(), entry.path.lstat().st_mtime


def find_run(name: str, experiments_only: bool = False) -> Entry:
    """The run with this id or start of an id, the `last` one, a recording, or a log file."""
    if name == "last":
        if latest := next(experiments() if experiments_only else own_runs(), None):
            return latest
        raise UserError(
            tr("There are no runs yet. Start one with: reflectlab run calendar --limit 4")
        )
    if is_file(name):
        return read_entry(Path(name))
    paths = [path for path in runs_dir().glob("*.jsonl") if path.stem.startswith(name)]
    is_own = any(path.stem == name for path in paths)
    for entry in recordings():
        if name in (entry.path.stem, entry.header.id) and (entry.shipped or not is_own):
            return entry
    if len(paths) == 1:
        return read_entry(paths[0])
    if any(path.stem == name for path in handed_out(_HANDED_OUT)):
        raise UserError(
            tr("The recording {name} is damaged. Open its handout again.", name=one_line(name))
        )
    if paths:
        raise UserError(
            tr_plural(
                "{n} run starts with {name}. See their ids with: reflectlab runs list",
                "{n} runs start with {name}. See their ids with: reflectlab runs list",
                len(paths),
                name=one_line(name),
            )
        )
    raise UserError(
        tr("No run is called {name}. See their ids with: reflectlab runs list", name=one_line(name))
    )


@contextmanager
def _open(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise UserError(
            tr("Cannot read {path}: {reason}. Check the path.", path=path, reason=error.strerror)
        ) from None


def read_entry(path: Path, shipped: bool = False) -> Entry:
    with _open(path) as file:
        state = os.fstat(file.fileno())
    return _entry(path, shipped, (state.st_ino, state.st_size, state.st_mtime_ns))


@lru_cache(_ENTRIES_KEPT)
def _entry(path: Path, shipped: bool, state: object) -> Entry:
    """Screens list the runs again and again. With another `state`, the file is read anew."""
    with _open(path) as file:
        line = file.readline(_LONGEST_LINE)
        latest = _latest_header(file) if line.startswith(_HEADER_START) else None
    try:
        if msgspec.json.decode(line, type=_Stamp).format > FORMAT:
            raise UserError(
                tr("{path} was written by a newer reflectlab. Upgrade to open it.", path=path)
            )
        header = latest or msgspec.json.decode(line, type=Header)
        return Entry(path, _labelled(header, path), shipped)
    except UNREADABLE_JSON:
        raise UserError(
            tr("{path} is not a run log. See the runs with: reflectlab runs list", path=path)
        ) from None


def _latest_header(file: BinaryIO) -> Header | None:
    """A run says again what it is when it learns more, such as which model really answers."""
    # Not mmap: when a writer cuts off a torn line, Windows would refuse, and Linux would kill us.
    mark = b"\n" + _HEADER_START
    with suppress(OSError, *UNREADABLE_JSON):
        for block in reversed(range(0, file.seek(0, os.SEEK_END), _BLOCK)):
            file.seek(block)
            if start := file.read(_BLOCK + len(mark)).rfind(mark) + 1:
                file.seek(block + start)
                return msgspec.json.decode(file.readline(_LONGEST_LINE), type=Header)
    return None


def read_run(entry: Entry, steps: bool | Callable[[Address], bool] = True) -> PastRun:
    """The texts are in the steps, so leaving them out, or most of them, saves the memory."""
    run = PastRun(entry.path, entry.header, entry.shipped)
    for record in _records(entry.path, skip=() if steps else _STEP_STARTS):
        if isinstance(record, TaskCopy):
            run.tasks.append(record.task)
        elif isinstance(record, Header):
            run.header = _labelled(record, entry.path)
        elif isinstance(record, Fork):
            run.forks.append(record)
        elif isinstance(record, Overrule):
            cell = record.task, record.sample, record.arm
            run.overrules.pop(cell, None)
            if record.outcome and cell in run.results:
                run.overrules[cell] = record.outcome
        elif isinstance(record, ArmResult) and record.branch == MAIN_BRANCH:
            run.results[record.task, record.sample, record.arm] = record
        elif isinstance(record, ArmResult):
            run.forked_results.append(record)
        else:
            if isinstance(record, CallStep) and is_own_reply(record):
                asked = record.address.role, record.request.model
                run.first_replies.setdefault(asked, record.result)
            if steps(record.address) if callable(steps) else steps:
                run.steps.append(record)
    if not run.tasks:
        raise UserError(
            tr("{path} ends before its first task, so there is nothing to open.", path=entry.path)
        )
    arms = {
        *run.header.plan.arms,
        *(it.arm for it in run.forks),
        *(it.arm for it in run.forked_results),
    }
    arms |= {it.address.arm for it in run.steps} | {it.arm for it in run.results.values()}
    if unknown := next((arm for arm in arms if arm.partition(":")[0] not in ARMS), None):
        raise UserError(
            tr(
                "{path} has the approach “{arm}”, which this reflectlab lacks. Upgrade to open it.",
                path=entry.path,
                arm=one_line(unknown, 60),
            )
        )
    return run


def is_own_reply(step: CallStep) -> bool:
    """Whether the run's own model for the role gave it."""
    return step.origin is Origin.MODEL and not (step.override_model or step.result.is_down)


def _records(path: Path, skip: tuple[bytes, ...]) -> Iterator[Record]:
    with _open(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            try:
                if not (line.startswith(skip) or line.isspace()):
                    yield decode_record(line)
            except UNREADABLE_JSON as error:
                torn = not line.endswith(b"\n") and len(line) < _LONGEST_LINE
                if not torn:
                    raise UserError(
                        tr(
                            "{path}, line {line}, is damaged: {reason}. "
                            "Delete that line to open the rest.",
                            path=path,
                            line=number,
                            reason=one_line(str(error)),
                        )
                    ) from None
