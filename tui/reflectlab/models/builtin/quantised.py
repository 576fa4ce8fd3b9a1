"""Quantising a model once, and keeping the result for later starts."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from reflectlab.models.builtin.catalogue import WEIGHTS, engine_version, models_dir
from reflectlab.models.builtin.messages import Load

Runner = TypeVar("Runner")

# Small models suffer most from four bits, and least need them.
_LARGEST_AT_EIGHT_BITS = 2_000_000_000


def plan_load(folder: Path) -> Load:
    """Other weights or another engine get another folder, so nothing stale is ever loaded."""
    weights = [path.stat() for path in sorted(folder.glob(WEIGHTS))]
    small = sum(file.st_size for file in weights) <= _LARGEST_AT_EIGHT_BITS
    quantisation = "Q8_0" if small else "Q4K"
    files = [(file.st_size, file.st_mtime_ns) for file in weights]
    saved = models_dir() / "quantised" / _digest(folder) / _digest(engine_version(), files)
    return Load(str(folder), quantisation, f"{saved}-{quantisation}")


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode("utf-8")).hexdigest()[:12]


def load_saved(
    saved: Path, write: Callable[[str], object], read: Callable[[list[str]], Runner]
) -> Runner | None:
    """Read the quantised files, writing them first if need be. None if they cannot be kept."""
    from filelock import FileLock

    # The engine's panics are not Exceptions. Saving is a short cut, so it may fail in any way.
    with suppress(BaseException), FileLock(f"{saved.parent}.lock"):
        if saved.is_dir():
            with suppress(BaseException):
                return read(_shards(saved))
        _save(saved, write)
        return read(_shards(saved))
    return None


def _shards(saved: Path) -> list[str]:
    return sorted(map(str, saved.glob("*.uqff")))


def _save(saved: Path, write: Callable[[str], object]) -> None:
    shutil.rmtree(saved.parent, ignore_errors=True)
    draft = saved.with_name("draft")
    draft.mkdir(parents=True)
    try:
        write(str(draft / "model.uqff"))
        draft.rename(saved)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
