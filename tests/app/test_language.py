"""The app starts in the interface's language, and `L` changes it."""

import pytest
from textual.command import CommandList, CommandPalette

from reflectlab.app.bench.pickers import RunPicker
from reflectlab.app.lessons.pages import worded
from reflectlab.app.lessons.screen import LessonsScreen
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.widgets.badges import badge
from reflectlab.core.config import load_config
from reflectlab.core.outcomes import CriticGrade
from reflectlab.core.settings import Layer, resolve
from reflectlab.core.translation import current_language, tr, use_language
from reflectlab.lessons.progress import load_progress
from reflectlab.models import recording
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan
from tests.app.bench_driver import open_bench, run_to_end, screen_of, until, words
from tests.loopback import says
from tests.samples import WRONG


@pytest.fixture(autouse=True)
def no_reading_pace(monkeypatch):
    monkeypatch.setattr(recording, "_LONGEST_SECONDS", 0.001)
    monkeypatch.setattr(recording, "_FRAME_SECONDS", 0.001)


def started(what=None, lang=None):
    state = BenchState(resolve(Layer(), {}), Plan(), lang)
    state.start(what)
    state.open_session(print)
    return state


@pytest.mark.parametrize("lang", ["pl", "pt"])
def test_with_no_model_every_first_task_is_recorded_in_the_language(lang):
    asked = started(lang=lang)
    use_language(lang)
    for state in (asked, started(), started("quick"), started("quick-sisters")):
        assert state.replaying
        assert {(it.lang, it in state.replaying.tasks) for it in state.selection.tasks} == {
            (lang, True)
        }
    assert started(lang="en").task.lang == "en"


def test_a_file_in_another_language_opens_whole(tmp_path):
    (file := tmp_path / "quiz.csv").write_text(
        "question,expected,lang\nA?,1,en\nB?,2,pt\n", "utf-8"
    )
    use_language("pl")
    assert [it.lang for it in started(str(file)).selection.tasks] == ["en", "pt"]


async def choose(pilot, *keys):
    before = current_language()
    await pilot.press("L")
    await until(lambda: type(pilot.app.screen).__name__ == "LanguageScreen")
    await pilot.press(*keys, "enter")
    await until(lambda: current_language() != before)
    await until(lambda: not any(it.group in ("language", "leaving") for it in pilot.app.workers))
    await pilot.pause()


async def test_a_change_reaches_the_recording_the_editor_and_the_lessons(home):
    async with open_bench() as (pilot, view):
        assert "Polski · Português" in view.author.border_subtitle
        await choose(pilot, "end")
        assert (load_config().language, pilot.app.bench_state.task.lang) == ("pt", "pt")
        assert view.checker.title == tr("Checker") != "Checker"
        assert str(pilot.app.bench.query("Tab")[1].content) == f"2 {tr('Tasks')}"
        await run_to_end(pilot)
        assert pilot.app.screen is pilot.app.bench and not view.author.border_subtitle
        await pilot.press("n")
        editor = await screen_of(pilot, EditorScreen)
        assert editor.form.draft.language == "pt"
        await pilot.press("escape", "5")
        assert (await screen_of(pilot, LessonsScreen)).progress.lang == "pt"
        await choose(pilot, "up")
        assert (await screen_of(pilot, LessonsScreen)).progress.lang == "pl"


async def test_work_on_the_bench_survives_a_change(server):
    server.script = [lambda body: says(WRONG)]
    async with open_bench(server.url) as (pilot, view):
        await run_to_end(pilot)
        session, asked = pilot.app.bench.session, len(server.requests)
        await choose(pilot, "down")
        await until(lambda: view.state.result)
        await pilot.pause()
        assert (pilot.app.bench.session, len(server.requests)) == (session, asked)
        assert badge(view.state.result.grade.outcome)[0] in words(view.checker)
        assert "WRONG" not in words(view.checker)


async def test_the_palette_says_in_the_language_that_nothing_matches():
    use_language("pl")
    async with open_bench() as (pilot, _):
        await pilot.press("ctrl+p", *"qqq")
        found = (await screen_of(pilot, CommandPalette)).query_one(CommandList)
        await until(lambda: found.option_count == 1 and found.options[0].disabled)
        assert found.options[0].prompt.renderable.plain == tr("No matches found")
        assert tr("No matches found") != "No matches found"


def test_a_lessons_own_language_holds_until_the_interface_changes():
    progress = load_progress()
    progress.lang = "pt"
    progress.save()
    assert load_progress().lang == "pt"
    use_language("pl")
    assert load_progress().lang == "pl"


def test_a_lesson_quotes_what_the_screen_shows():
    use_language("pt")
    word = badge(CriticGrade.MISSED)[0].removeprefix("✗ ")
    assert word != "MISSED"
    assert worded("`MISSED`, `none`, **MISSED**", "pt", {}).plain == f"{word}, none, MISSED"


async def test_the_replays_in_the_language_are_listed_first():
    use_language("pt")
    async with open_bench() as (pilot, _):
        await pilot.press("h")
        listed = (await screen_of(pilot, RunPicker)).rows.items
        speaks = ["pt" in it.header.prompts for it in listed]
        assert speaks == sorted(speaks, reverse=True) and set(speaks) == {True, False}
