import asyncio
import gc
import os
import sys
from itertools import count

import pytest
from hypothesis import settings

from reflectlab.core.translation import use_language
from reflectlab.models.live import lend_models
from reflectlab.models.server import discovery
from reflectlab.models.server import retry_policy as retry_policy
from tests.app.pilot import adapt_textual
from tests.loopback import Loopback

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

# Many tests start Python, and each would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(100_000, 20, 100)
_numbers = count()


def pytest_collection_finish():
    """What has been imported lives to the end, so the collector need not walk it."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def adaptations():
    with pytest.MonkeyPatch.context() as monkeypatch:
        adapt_textual(monkeypatch)
        # The app asks for small, frequent collections, which cost more in all.
        monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
        # A server of ours that is slow to list its models has only been short of a core.
        monkeypatch.setattr(discovery, "_PROBE_SECONDS", 60)
        monkeypatch.setattr("reflectlab.models.server.connection._LISTING_SECONDS", 60)
        yield


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Pytest's own reads the name of every earlier folder to number the next."""
    return tmp_path_factory.mktemp(f"test-{next(_numbers)}", numbered=False)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own data folder, and contacts no server that it did not start."""
    for name in list(os.environ):
        if name.startswith(("REFLECTLAB_", "OPENAI_")) or name in ("NO_COLOR", "TERM_PROGRAM"):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    monkeypatch.setenv("REFLECTLAB_HOME", str(folder))
    monkeypatch.setenv("REFLECTLAB_DISCOVER", "")
    # It comes before whatever else a system says of its language.
    monkeypatch.setenv("LANGUAGE", "en")
    yield folder
    use_language("en")
    lend_models(None)


@pytest.fixture(autouse=True)
def short_retries(monkeypatch):
    """Only its own pauses use up a server's allowance, so a slow computer gets as many tries."""
    now = 1.0

    async def sleep(seconds):
        nonlocal now
        end = now + seconds
        await asyncio.sleep(0)
        now = max(now, end)

    monkeypatch.setattr(retry_policy, "monotonic", lambda: now)
    monkeypatch.setattr(retry_policy, "sleep", sleep)
    monkeypatch.setattr(retry_policy, "_FIRST_PAUSE", 0.01)
    monkeypatch.setattr(retry_policy, "_SECONDS", 0.3)
    monkeypatch.setattr(retry_policy, "_SECONDS_IF_NEVER_SEEN", 0.05)


@pytest.fixture
def start_server():
    started = []

    def start(port=0):
        started.append(Loopback(port))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def dead_url(start_server):
    """The address of a server of ours that has just stopped."""
    server = start_server()
    server.close()
    return server.url
