import io
import sys

import pytest

from reflectlab.core.config import load_config
from tests.samples import task_file

KEY = "sk-the-learners-own"


@pytest.fixture
def opening(teacher, learner, server, monkeypatch):
    teacher.ok("pack", "class.zip", "--server", server.url, "--model", "stand-in")

    def answering(typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed or "y\n"))
        monkeypatch.setattr(sys.stdin, "isatty", lambda: typed is not None, raising=False)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: typed is not None, raising=False)
        said = learner.ok("open", "class.zip")
        assert server.url in said
        assert server.headers == []
        return said

    return answering


@pytest.mark.parametrize("typed", ["\n", "n\n", "yesterday\n", None])
def test_without_a_yes_at_a_terminal_it_is_not_used(opening, learner, server, typed):
    assert f"reflectlab --base-url {server.url} --model stand-in" in opening(typed)
    assert not (learner.home / "config.toml").exists()


def test_once_confirmed_it_is_used_and_gets_no_saved_key(
    opening, learner, server, dead_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    own = f'base_url = "{dead_url}"\ntemperature = 0.5\n[critic]\nmodel = "big"\n'
    learner.write("config.toml", f'{own}[keys]\n"{dead_url}" = "{KEY}"\n')
    assert f"replace your saved choice: {dead_url}" in opening("y\n")
    assert "already your saved server" in opening("n\n")
    learner.ok("run", task_file(tmp_path), "--arms", "critic")
    assert {(it["model"], it["temperature"]) for it in server.requests} == {("stand-in", 0.5)}
    assert KEY not in str(server.headers)
    assert load_config().choices.keys == {dead_url: KEY}


def test_it_is_not_offered_while_a_key_would_follow(opening, learner, monkeypatch):
    monkeypatch.setenv("REFLECTLAB_API_KEY", KEY)
    for typed in ("y\n", None):
        said = opening(typed)
        assert "your key in REFLECTLAB_API_KEY would be sent" in said
        assert "--base-url" not in said
    assert not (learner.home / "config.toml").exists()


def test_a_key_with_its_own_server_stays_there(opening, dead_url, monkeypatch):
    monkeypatch.setenv("REFLECTLAB_API_KEY", KEY)
    monkeypatch.setenv("REFLECTLAB_BASE_URL", dead_url)
    assert f"variables come first, and give: {dead_url}" in opening("y\n")
