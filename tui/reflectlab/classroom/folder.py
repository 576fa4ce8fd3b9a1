"""The class's folder: one class at a time holds it, and finds there what the last one left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from reflectlab.core.errors import UserError
from reflectlab.core.paths import data_dir
from reflectlab.core.translation import tr


@contextmanager
def held_folder() -> Iterator[Path]:
    classes = data_dir().absolute() / "classes"
    classes.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(classes / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(
            tr("A class is already going on here. End it, or give this one a REFLECTLAB_HOME.")
        ) from None
    try:
        (folder := classes / "current").mkdir(exist_ok=True)
        yield folder
    finally:
        lock.release()


def put_away(folder: Path) -> Path | None:
    """Moves the class aside, with all its work, and says where. None if there was no class."""
    if not any(folder.iterdir()):
        return None
    kept = folder.rename(folder.with_name(time.strftime("%Y-%m-%d-%H%M%S")))
    folder.mkdir()
    return kept
