import os

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own data folder, and contacts no server that it did not start."""
    for name in list(os.environ):
        if name.startswith(("REFLECTLAB_", "OPENAI_")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    monkeypatch.setenv("REFLECTLAB_HOME", str(folder))
    monkeypatch.setenv("REFLECTLAB_DISCOVER", "")
    return folder
