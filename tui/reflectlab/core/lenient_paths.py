"""Questions about a path that a user gave, which may be no path at all.

pathlib raises on a name that is too long, and on the home of a user who does not exist.
"""

# ruff: noqa: PTH110, PTH111, PTH112, PTH113
import os
from pathlib import Path


def with_home(name: str) -> str:
    return os.path.expanduser(name)


def exists(name: str | Path) -> bool:
    return os.path.exists(name)


def is_file(name: str | Path) -> bool:
    return os.path.isfile(name)


def is_folder(name: str | Path) -> bool:
    return os.path.isdir(name)
