"""Paths as people type them, or drop them on a terminal."""

import os
from pathlib import Path

from reflectlab.core import paths
from reflectlab.tasks.files.formats import SUFFIXES


def typed_path(text: str) -> Path:
    """Terminals put a dropped file's name in quotes, or escape its spaces."""
    name = text.strip().strip("\"'")
    if os.sep == "/":
        name = name.replace("\\ ", " ")
    return Path(paths.with_home(name))


def is_file(text: str) -> bool:
    return paths.is_file(typed_path(text))


def completions(text: str) -> list[str]:
    """The task files, then the folders, that the text could go on to name."""
    start = os.path.basename(text)  # noqa: PTH119
    folder = text.removesuffix(start)
    if not paths.is_folder(typed_path(folder)):
        return []
    try:
        with os.scandir(typed_path(folder)) as entries:
            names = [
                entry.name + (os.sep if entry.is_dir() else "")
                for entry in entries
                if entry.name.lower().startswith(start.lower())
                and (start or not entry.name.startswith("."))
            ]
    except (OSError, ValueError):
        return []
    fitting = [name for name in names if name.lower().endswith((os.sep, *SUFFIXES))]
    fitting.sort(key=lambda name: (name.endswith(os.sep), name.lower()))
    return [folder + name for name in fitting]
