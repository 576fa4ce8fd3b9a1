"""Paths: where the user's own things live, and questions about a path that a user typed.

REFLECTLAB_HOME moves all of those things. The questions use os.path, as pathlib raises on a name
that is too long, and on the home of a user who does not exist. For a seat, nothing exists
that it may not read.
"""

# ruff: noqa: PTH110, PTH111, PTH112, PTH113
import os
from pathlib import Path

import platformdirs

from reflectlab.core.permissions import permissions


def _home() -> Path | None:
    home = os.environ.get("REFLECTLAB_HOME")
    return Path(with_home(home)) if home else None


def data_dir() -> Path:
    return _home() or platformdirs.user_data_path("reflectlab", appauthor=False)


def shipped_dir() -> Path:
    """The suites, prompts, rubrics and lessons that are installed with reflectlab."""
    from importlib import resources

    return Path(str(resources.files("reflectlab_tasks")))


def config_dir() -> Path:
    return _home() or platformdirs.user_config_path("reflectlab", appauthor=False)


def config_path() -> Path:
    return config_dir() / "config.toml"


def with_home(name: str) -> str:
    # On Windows, expanduser would take ~notes.csv for another user's folder, without looking.
    if os.name == "nt" and name[1:2] not in ("", "/", "\\"):
        return name
    return os.path.expanduser(name)


def exists(name: str | Path) -> bool:
    return permissions().may_read(name) and os.path.exists(name)


def is_file(name: str | Path) -> bool:
    return permissions().may_read(name) and os.path.isfile(name)


def is_folder(name: str | Path) -> bool:
    return permissions().may_read(name) and os.path.isdir(name)
