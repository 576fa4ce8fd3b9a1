"""The guard: an audit hook that holds a seat's process to its permissions.

Screens ask first, and say why. This stops whatever one of them forgot to ask about, at the moment
when Python opens the file, the socket or the process. It is no sandbox for a learner's code, which
only ever runs in checks/sandbox/.
"""

import errno
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import reflectlab
from reflectlab.core.permissions import Power, is_within
from reflectlab.core.translation import tr

_PACKAGE = Path(reflectlab.__file__).parent
_WORKERS = (_PACKAGE / "checks/values/math_worker.py", _PACKAGE / "tasks/files/parquet_worker.py")
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_CHANGES = "os.chmod os.chown os.mkdir os.remove os.rmdir os.truncate os.utime shutil.rmtree"
_NEVER = {
    Power.FILES: "os.chdir os.link os.symlink",
    Power.PROGRAMS: "os.exec os.fork os.forkpty os.spawn os.startfile os.system webbrowser.open",
    Power.SERVERS: "socket.bind socket.connect socket.getaddrinfo socket.gethostbyaddr "
    "socket.gethostbyname socket.getnameinfo socket.sendto",
}
_KEPT_WHEN_FULL = ("config.toml", "lesson-progress.json", "seat-place.json", "tasks.json.lock")
_SECONDS_BETWEEN_COUNTS = 2


class Guard:
    def __init__(self, folder: Path, readable: Iterable[Path], disk_bytes: int) -> None:
        """The paths are real ones. Only the folder may be written in."""
        self._folder, self._readable, self._disk_bytes = folder, (folder, *readable), disk_bytes
        self._counted_at, self._is_full = -float("inf"), False
        self._checks: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.listdir": self._read,
            "os.scandir": self._read,
            "os.rename": self._rename,
            "os.posix_spawn": self._start,
            "subprocess.Popen": self._start,
            **dict.fromkeys(_CHANGES.split(), self._change),
            **{it: _refuser(power) for power, events in _NEVER.items() for it in events.split()},
        }

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        check = self._checks.get(event)
        # Modules lie wherever they were installed, and no learner names one.
        if check and not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
            check(*arguments)

    def _open(self, path: Any, mode: str | None, flags: int) -> None:
        if isinstance(path, int) or path == os.devnull:
            return
        if not flags & _WRITES:
            self._read(path)
            return
        self._change(path)
        if not Path(os.fsdecode(path)).name.startswith(_KEPT_WHEN_FULL) and self._has_no_room():
            reason = tr(
                "your seat has used its {megabytes:,} MB. Press W to download your work, and "
                "then to clear your runs",
                megabytes=self._disk_bytes // 1_000_000,
            )
            raise OSError(errno.EDQUOT, reason)

    def _read(self, path: Any) -> None:
        _require_within(path, self._readable)

    def _change(self, path: Any, *rest: object) -> None:
        _require_within(path, (self._folder,))

    def _rename(self, source: Any, target: Any, *rest: object) -> None:
        self._change(source)
        self._change(target)

    def _start(self, program: Any, command: Any, *rest: object) -> None:
        # On Windows the command has already been joined.
        line = command if isinstance(command, str) else subprocess.list2cmdline(command)
        ours = (subprocess.list2cmdline([sys.executable, "-P", it]) for it in _WORKERS)
        if not any(f"{line} ".startswith(f"{it} ") for it in ours):
            raise _refusal(Power.PROGRAMS)

    def _has_no_room(self) -> bool:
        if self._is_full or time.monotonic() > self._counted_at + _SECONDS_BETWEEN_COUNTS:
            self._counted_at = time.monotonic()
            self._is_full = _size_of(self._folder) >= self._disk_bytes
        return self._is_full


def _size_of(folder: Path) -> int:
    size = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                size += Path(place, name).stat().st_size
    return size


def _require_within(path: Any, folders: tuple[Path, ...]) -> None:
    """A number is a file that is already open."""
    if not (isinstance(path, int) or is_within(os.fsdecode(path or "."), folders)):
        raise _refusal(Power.FILES)


def _refusal(power: Power) -> PermissionError:
    """Whoever catches it puts its reason into a sentence."""
    return PermissionError(errno.EACCES, tr(power.value).removesuffix("."))


def _refuser(power: Power) -> Callable[..., None]:
    def refuse(*arguments: object) -> None:
        raise _refusal(power)

    return refuse
