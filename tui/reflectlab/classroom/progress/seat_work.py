"""A seat's work, read from its folder. So it is there after a restart, and with the seat closed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from reflectlab.core.errors import UserError
from reflectlab.core.handout_folders import RECEIPT, handouts_dir
from reflectlab.handouts.own_work import written_tasks
from reflectlab.lessons.progress import Progress, parse_progress, progress_path
from reflectlab.runs.log.writer import runs_dir
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task

_Version = tuple[int, int, int] | None


@dataclass(frozen=True)
class SeatWork:
    progress: Progress
    tasks: tuple[Task, ...] = ()
    logs: tuple[Path, ...] = ()
    problem: str = ""


class SeatReader:
    """Reads only what has changed. It waits for the disk, so it is for a thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._runs = folder / runs_dir().name
        self._progress, self._tasks = folder / progress_path().name, folder / TaskStore().path.name
        self._versions: dict[Path, _Version] = {}
        self.work = SeatWork(Progress())

    def read(self) -> None:
        work = self.work
        if self._has_changed(self._progress):
            try:
                work = replace(work, progress=parse_progress(self._progress.read_bytes()))
            except OSError:
                del self._versions[self._progress]
        # A handout's receipt is written after its tasks, and says that they are not the learner's.
        receipts = sorted(self._folder.glob(f"{handouts_dir().name}/*/{RECEIPT}"))
        if any([self._has_changed(path) for path in (self._tasks, *receipts)]):  # noqa: C419
            try:
                work = replace(work, tasks=tuple(written_tasks(self._folder)), problem="")
            except (UserError, OSError) as error:
                work = replace(work, problem=str(error))
        if self._has_changed(self._runs):
            work = replace(work, logs=tuple(sorted(self._runs.glob("*.jsonl"))))
        self.work = work

    def _has_changed(self, path: Path) -> bool:
        version = None
        with suppress(OSError):
            found = path.stat()
            version = found.st_ino, found.st_size, found.st_mtime_ns
        before, self._versions[path] = self._versions.get(path), version
        return version != before
