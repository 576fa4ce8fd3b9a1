"""Where the user's own things live. REFLECTLAB_HOME moves all of them."""

import os
from pathlib import Path

import platformdirs


def _home() -> Path | None:
    home = os.environ.get("REFLECTLAB_HOME")
    # Path.expanduser raises on the name of an unknown user.
    return Path(os.path.expanduser(home)) if home else None  # noqa: PTH111


def data_dir() -> Path:
    return _home() or platformdirs.user_data_path("reflectlab", appauthor=False)


def config_dir() -> Path:
    return _home() or platformdirs.user_config_path("reflectlab", appauthor=False)
