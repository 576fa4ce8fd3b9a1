"""The first screen, and a teacher's file."""

import pytest
from textual.geometry import Offset

from reflectlab.app.language import LanguageScreen
from reflectlab.app.welcome.handout import HandoutScreen
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.cli import launch
from reflectlab.cli.main import main
from reflectlab.core.config import load_config
from reflectlab.core.languages import LANGUAGES, prefer_lang
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Arm
from reflectlab.core.translation import current_language
from reflectlab.lessons.progress import Progress, load_progress
from reflectlab.models import recording
from reflectlab.runs.bench.example import EXAMPLES
from tests.app.bench_driver import notices, run_to_end, screen_of, until, words
from tests.app.tasks.screen_host import saved_task
from tests.app.test_keys import click_in_help
from tests.handouts.school import by_hand

LESSON = """format = 1
title = "Ours"
summary = "One page."
[[step]]
open = { task = "quick-product" }
say = "Hello."
"""


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Starts the app as the command line would, and gives it to the pilot."""
    monkeypatch.setattr(recording, "_LONGEST_SECONDS", 0.001)
    monkeypatch.setattr(recording, "_FRAME_SECONDS", 0.001)
    monkeypatch.setattr("platformdirs.user_downloads_path", lambda: tmp_path / "Downloads")
    monkeypatch.setattr(launch, "_has_terminal", lambda: True)
    monkeypatch.setattr("reflectlab.cli.main.translate_argparse", lambda: None)
    monkeypatch.chdir(tmp_path)
    apps = []
    monkeypatch.setattr("reflectlab.app.app.ReflectApp.run", lambda app: apps.append(app))

    def starting(*argv):
        assert main(argv) == 0
        return apps.pop().run_test(size=(80, 24), notifications=True)

    yield starting
    prefer_lang(None)


async def click_on(pilot, text):
    welcome = pilot.app.welcome
    await pilot.pause()
    rows = welcome.render().plain.splitlines()
    y, row = next((at, row) for at, row in enumerate(rows) if text in row)
    await pilot.click(offset=welcome.content_region.offset + Offset(row.index(text), y))


@pytest.mark.parametrize("lang", LANGUAGES)
async def test_in_the_example_the_critic_passes_a_wrong_answer(start, lang):
    async with start("--lang", lang) as pilot:
        app = pilot.app
        await pilot.pause()
        assert (app.bench_state.task.lang, app.bench.session.track.arm) == (lang, Arm.CRITIC)
        assert app.welcome.has_focus and "a chosen example" in app.status.plain
        await pilot.press("space")
        await until(lambda: app.bench.view.state.calls and not app.bench.query("Welcome"))
        await run_to_end(pilot)
        assert app.bench.view.state.result.grade.outcome is Outcome.WRONG
        assert "MISSED" in words(app.bench.view.checker)
        await pilot.press("right")
        await until(lambda: "a chosen example" not in app.status.plain)
        for _ in range(5):
            await pilot.press("a")
            await run_to_end(pilot)
        assert app.screen is app.bench
        assert load_progress().lang == lang


@pytest.mark.parametrize(("name", "value"), [("REFLECTLAB_LANGUAGE", "pt"), ("LANGUAGE", "pl_PL")])
async def test_enter_starts_lesson_1_in_the_language(start, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    async with start() as pilot:
        app = pilot.app
        assert app.bench_state.task.id == EXAMPLES[value[:2]]
        await pilot.press("enter")
        await until(lambda: app.lesson_runner and app.bench_state.selection.guided)
        task = app.bench_state.task
        assert (app.lesson_runner.lesson_file.number, task.lang) == (1, value[:2])
        assert task.id != EXAMPLES[task.lang] and not app.welcome


async def test_a_click_changes_the_language_and_the_example_and_the_offer_stays(start):
    async with start() as pilot:
        app = pilot.app
        await click_on(pilot, "Português")
        await until(lambda: app.bench.session.task.lang == "pt")
        assert (current_language(), load_config().language) == ("pt", "pt")
        assert app.bench_state.task.id == EXAMPLES["pt"]
        await click_on(pilot, "espaço")
        await until(lambda: app.bench.view.state.calls)


@pytest.mark.parametrize("reason", ["task", "lesson", "named", "model"])
async def test_the_offer_is_only_for_someone_with_no_model_and_no_history(start, server, reason):
    if reason == "task":
        saved_task()
    elif reason == "lesson":
        Progress(finished={"1-who-was-right"}).save()
    argv = {"named": ["quick-letters"], "model": ["--base-url", server.url]}.get(reason, [])
    async with start(*argv) as pilot:
        await pilot.pause()
        assert not pilot.app.bench.query("Welcome")


async def test_the_offer_takes_small_letters_too_and_the_bench_then_has_them_back(start):
    async with start() as pilot:
        for key, screen in (("o", HandoutScreen), ("l", LanguageScreen)):
            await pilot.press(key)
            await screen_of(pilot, screen)
            await pilot.press("escape")
        await pilot.press("right")
        await until(lambda: not pilot.app.welcome)
        await pilot.press("l")
        await until(lambda: pilot.app.bench_state.task.lang == "pl")


async def test_a_zip_file_opens_on_its_lesson(start):
    async with start(str(by_hand(("lessons/ours.toml", LESSON)))) as pilot:
        await until(lambda: pilot.app.lesson_runner)
        assert pilot.app.lesson_runner.lesson_file.id == "own/ours"
        await until(lambda: "Opened “by hand”. Added: 1 task, 1 file." in notices(pilot))


def test_with_no_terminal_a_zip_file_is_installed_and_a_bad_option_stops_it(
    tmp_path, monkeypatch, home, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main([str(by_hand()), "--temperature", "9"]) == main(["made.zip", "--seed", "1"]) == 2
    assert main(["absent.zip"]) == 2 and not home.exists()
    assert main(["made.zip"]) == 0
    assert "Added: 1 task." in capsys.readouterr().out


@pytest.mark.parametrize("answer", "yn")
async def test_the_app_finds_a_teachers_file_and_asks_about_its_server(
    start, server, monkeypatch, answer
):
    monkeypatch.setenv("REFLECTLAB_API_KEY", "hush")
    by_hand(
        manifest=f'{{"reflectlab_handout":1,"title":"Week 1","server":{{"url":"{server.url}"}}}}'
    )
    async with start() as pilot:
        app = pilot.app
        await pilot.press("down", "enter")
        dialog = await screen_of(pilot, HandoutScreen)
        await until(lambda: dialog.rows.items)
        await pilot.press("x", "enter")
        await until(lambda: "Cannot open x.zip" in str(dialog.problem.content))
        await pilot.press("backspace", "enter")
        await screen_of(pilot, ConfirmScreen)
        assert not server.headers
        await pilot.press(answer)
        await until(lambda: app.bench.session.task.id == "one")
        assert bool(app.bench_state.live) == bool(server.headers) == (answer == "y")
        assert "hush" not in str(server.headers) and not app.welcome


async def test_a_click_in_the_help_cannot_spoil_a_prediction(start):
    async with start() as pilot:
        app = pilot.app
        await pilot.press("enter")
        await until(lambda: app.lesson_runner and app.lesson_runner.walk.pages)
        await until(lambda: not app.lesson_runner.moving)
        assert app.lesson_runner.walk.prediction_is_ahead
        await click_in_help(pilot, "Run to the end")
        await until(lambda: app.lesson_runner.walk.page.held_back)
        assert not app.bench.view.state.calls
