"""Where the user's own things live. REFLECTLAB_HOME moves all of them."""

import os
from pathlib import Path

import platformdirs

from reflectlab.core.lenient_paths import with_home


def _home() -> Path | None:
    home = os.environ.get("REFLECTLAB_HOME")
    return Path(with_home(home)) if home else None


def data_dir() -> Path:
    return _home() or platformdirs.user_data_path("reflectlab", appauthor=False)


def config_dir() -> Path:
    return _home() or platformdirs.user_config_path("reflectlab", appauthor=False)
