"""Writing a run's log as it goes, and the order in which runs were started."""

import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

import msgspec
from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.events import Event, StepEnded
from reflectlab.core.outcomes import Outcome
from reflectlab.core.paths import data_dir
from reflectlab.core.steps import ArmLabel, ArmResult
from reflectlab.core.translation import tr
from reflectlab.runs.log.records import Header, Record, TaskCopy
from reflectlab.tasks.task import Task

Warn = Callable[[str], None]

_encode_lines = msgspec.json.Encoder().encode_lines
_ORDER_HEADING = "reflectlab run order, format 1"


def runs_dir() -> Path:
    return data_dir() / "runs"


def _order_path() -> Path:
    """No clock or time zone can be trusted for the order of runs."""
    return data_dir() / "run-order.txt"


def _note_started(run_id: str) -> None:
    """One short append needs no lock. A run that is missing here is placed by its header."""
    with suppress(OSError), _order_path().open("ab") as file:
        file.write(f"{'' if file.tell() else _ORDER_HEADING}\n{run_id}".encode())


def read_order() -> list[str]:
    """The ids, oldest first."""
    try:
        return _order_path().read_text(encoding="utf-8", errors="replace").splitlines()[1:]
    except OSError:
        return []


class RunLog:
    """Takes events. The file appears with the first record, and only ever grows by whole lines."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self.path = path
        self.id = path.stem
        self.header: Header | None = None
        """What the log last said that the run is. None until it has begun."""
        self.overrules: dict[tuple[str, int, ArmLabel], Outcome] = {}
        """A person's own grades, in a log that is taken up again."""
        self.failure: str | None = None
        """Why the file lacks some of the records, for as long as it does."""
        self._warn = warn
        self._opening: Callable[[], Iterable[Record]] | None = None
        self._is_new = False
        self._mended = False
        self._size = _size_of(path)
        self._unwritten = bytearray()

    @classmethod
    def new(
        cls,
        header: Callable[[], Header],
        tasks: Sequence[Task],
        warn: Warn,
        copied: Sequence[Record] = (),
    ) -> "RunLog":
        """The header is asked for late, by when the servers have said what they are."""
        started = datetime.now(UTC).replace(microsecond=0)
        id = f"{started.astimezone():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"

        def opening() -> list[Record]:
            log.header = replace(header(), id=id, started=started, task_count=len(tasks))
            return [log.header, *map(TaskCopy, tasks), *copied]

        log = cls(runs_dir() / f"{id}.jsonl", warn)
        log._opening, log._is_new = opening, True
        return log

    def restate(self, header: Header) -> None:
        """Begin the log, or say again what the run is now that more is known."""
        if self._opening:
            self.append()
        if self.header and self.header != (header := replace(header, started=self.header.started)):
            self.header = header
            self.append(header)

    @property
    def has_other_writer(self) -> bool:
        return _size_of(self.path) > self._size

    def continued_apart(self, task: Task, records: Sequence[Record]) -> "RunLog":
        """A new log that goes on from these records, and leaves this one to its other writer."""
        if not (header := self.header):
            return self
        self._warn(
            tr("{run} has gone on elsewhere, so this continues as a run of its own.", run=self.id)
        )
        return self.new(lambda: header, [task], self._warn, records)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Two processes on one experiment would make each call twice."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path.with_suffix(".lock"), blocking=False)
        with ExitStack() as held:
            try:
                held.enter_context(lock)
                held.callback(_remove, Path(lock.lock_file))
            except Timeout:
                raise UserError(
                    tr("{run} is still running elsewhere. Stop it there first.", run=self.id)
                ) from None
            except OSError:
                # The log cannot be written either, and says so itself.
                pass
            if self.has_other_writer:
                raise UserError(
                    tr("{run} has gone on elsewhere meanwhile. Resume it again.", run=self.id)
                )
            yield

    def __call__(self, event: Event) -> None:
        if isinstance(event, StepEnded) and not event.reused:
            self.append(event.step)
        elif isinstance(event, ArmResult):
            self.append(event)

    def refuse_if_unwritten(self) -> None:
        """For work that is nothing but its log."""
        if self.failure:
            raise UserError(
                tr(
                    "Cannot write the log {path}: {reason}. Make room, or set REFLECTLAB_HOME.",
                    path=self.path,
                    reason=self.failure,
                )
            )

    def append(self, *records: Record) -> None:
        if opening := self._opening:
            self._opening, records = None, (*opening(), *records)
        self._unwritten += _encode_lines(records)
        try:
            self._flush()
            self.failure = None
        except OSError as error:
            if not self.failure:
                self._warn(
                    tr(
                        "Cannot write the log {path}: {reason}. The run goes on, and "
                        "the log catches up if there is room. REFLECTLAB_HOME moves it elsewhere.",
                        path=self.path,
                        reason=error.strerror,
                    )
                )
            self.failure = error.strerror or str(error)

    def _flush(self) -> None:
        """What a full disk did not take stays queued, so a torn line is finished later."""
        if not self._mended and self.path.exists():
            _end_on_a_whole_line(self.path)
        self._mended = True
        with _open_to_append(self.path) as file:
            self._size = file.tell()
            while self._unwritten:
                written = file.write(self._unwritten)
                self._size += written
                del self._unwritten[:written]
        if self._is_new:
            _note_started(self.id)
            self._is_new = False


def _open_to_append(path: Path) -> FileIO:
    try:
        return path.open("ab", buffering=0)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("ab", buffering=0)


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _remove(path: Path) -> None:
    # Windows keeps a file that is open, and its lock removes it afterwards.
    with suppress(OSError):
        path.unlink()


def _end_on_a_whole_line(path: Path) -> None:
    """A killed writer may have left half a line, which would spoil the next one too."""
    with path.open("r+b") as file:
        last = b"".join(deque(file, maxlen=1))
        if not last or last.endswith(b"\n"):
            return
        try:
            msgspec.json.decode(last)
            file.write(b"\n")
        except (msgspec.DecodeError, UnicodeDecodeError):
            file.truncate(file.tell() - len(last))
