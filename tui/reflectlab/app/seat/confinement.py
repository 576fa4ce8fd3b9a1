"""Confinement: making this process a seat, which it then is for as long as it runs."""

import os
import sys
import sysconfig
import tempfile
import zoneinfo
from collections.abc import Callable
from importlib import resources
from pathlib import Path

from reflectlab.app.seat import allowed
from reflectlab.app.seat.guard import Guard
from reflectlab.app.seat.wording import REWORDED, without_folders
from reflectlab.classroom.limits import DISK_BYTES
from reflectlab.classroom.seats.uploads import uploads_in
from reflectlab.core.permissions import Permissions, is_within, restrict_to
from reflectlab.core.translation import adapt_texts

_LARGEST_UNPACKED = 25_000_000
Deliver = Callable[[str, bytes], object]
"""Sends a file of this name to the learner's browser."""


def restrict(folder: Path, deliver: Deliver) -> None:
    """What screens ask. A typed name means one of the learner's uploads."""
    folder = folder.resolve()
    uploads = uploads_in(folder)
    uploads.mkdir(parents=True, exist_ok=True)
    os.chdir(uploads)

    def download(path: Path, content: bytes) -> bool:
        """A prompt or a rubric that is saved in the seat's own library stays there."""
        if is_output := is_within(path, [uploads]) or not is_within(path, [folder]):
            deliver(path.name, content)
        return is_output

    restrict_to(
        Permissions(
            folders=(folder, *_shipped()),
            actions=allowed.ACTIONS,
            needs=allowed.NEEDS,
            largest_file=_LARGEST_UNPACKED,
            download=download,
        )
    )
    adapt_texts(REWORDED, without_folders([uploads, folder, *_shipped(), *_libraries()]))


def enforce(folder: Path) -> None:
    """What holds even if a screen does not ask. It cannot be undone."""
    folder = folder.resolve()
    (temporary := folder / "temporary").mkdir(exist_ok=True)
    tempfile.tempdir = str(temporary)
    zones = (Path(it).resolve() for it in (*zoneinfo.TZPATH, "/etc/localtime"))
    sys.addaudithook(Guard(folder, (*_shipped(), *_libraries(), *zones), DISK_BYTES))


def _shipped() -> list[Path]:
    return [_folder_of("reflectlab_tasks"), _folder_of("reflectlab_recordings")]


def _libraries() -> list[Path]:
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    return [_folder_of("reflectlab"), _folder_of("textual").parent, standard]


def _folder_of(package: str) -> Path:
    return Path(str(resources.files(package))).resolve()
