from importlib import import_module
from inspect import isclass
from pkgutil import walk_packages

import pytest
from textual.binding import Binding
from textual.command import CommandPalette
from textual.widgets import Input, TextArea

import reflectlab.app
from reflectlab.app.help import HelpScreen
from reflectlab.app.keys import SECOND_KEYS
from reflectlab.app.lessons.screen import LessonsScreen
from reflectlab.app.prompts.screen import PromptsScreen
from reflectlab.app.tasks.calendar_key import CalendarKeyScreen
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.tasks.screen import TasksScreen
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.pane.pane import Pane
from tests.app.bench_driver import notices, open_bench, screen_of, until, visible


def actions_of(kind):
    return {it.key: it.action for it in Binding.make_bindings(kind.BINDINGS)}


def test_each_key_that_vs_code_takes_has_a_second_that_nothing_else_uses():
    found = set()
    for module in walk_packages(reflectlab.app.__path__, "reflectlab.app."):
        if module.name.endswith(("posix_driver", "__main__")):
            continue
        for kind in vars(import_module(module.name)).values():
            if isclass(kind) and kind.__module__ == module.name and "BINDINGS" in vars(kind):
                actions = actions_of(kind)
                found |= actions.keys() & SECOND_KEYS.keys()
                for first, others in SECOND_KEYS.items():
                    assert {actions.get(it) for it in others} == {actions.get(first)}, (kind, first)
    assert found == SECOND_KEYS.keys()
    seconds = {key for others in SECOND_KEYS.values() for key in others}
    assert {*actions_of(Input), *actions_of(TextArea)} & seconds == {"f7"}


async def test_the_second_keys_work_while_typing():
    screens = {
        "f7": CommandPalette,
        "ctrl+n": CommandPalette,
        "shift+f2": TasksScreen,
        "ctrl+l": CalendarKeyScreen,
        "f12": HelpScreen,
        "shift+f5": PromptsScreen,
        "f9": LessonsScreen,
    }
    async with open_bench() as (pilot, _):
        for key, kind in screens.items():
            await pilot.press("n")
            await screen_of(pilot, EditorScreen)
            await pilot.press(key)
            await screen_of(pilot, kind)
            await pilot.app.run_worker(pilot.app.back_to_bench()).wait()
        await pilot.press("n")
        await screen_of(pilot, EditorScreen)
        await pilot.press("f10")
        await until(lambda: pilot.app.return_code == 0)


@pytest.mark.parametrize(
    ("terminal", "shown", "in_help", "quits"),
    [
        ("vscode", ("^l Calendar", "f12 Help", "f7 Palette"), "\nf10 ", "f10"),
        ("tmux", ("^g Calendar", "f1 Help", "^p Palette"), "\n^q f10 ", "ctrl+q"),
    ],
)
async def test_the_keys_that_are_shown_work_in_this_terminal(
    terminal, shown, in_help, quits, monkeypatch
):
    monkeypatch.setenv("TERM_PROGRAM", terminal)
    async with open_bench() as (pilot, _):
        await pilot.press("ctrl+c", "n")
        assert f"To quit, press ctrl+c again, or {quits}." in notices(pilot)
        footer = (await screen_of(pilot, EditorScreen)).query_one(KeyBar).render().plain
        assert all(label in footer for label in shown), footer
        await pilot.press("f1")
        assert in_help in (await screen_of(pilot, HelpScreen)).query_one(Pane).text


async def test_ctrl_c_quits_only_when_it_is_pressed_twice():
    async with open_bench() as (pilot, _):
        await pilot.press("ctrl+c")
        assert pilot.app.return_code is None
        await pilot.press("ctrl+c")
        await until(lambda: pilot.app.return_code == 0)


async def click_in_help(pilot, words):
    await pilot.press("question_mark")
    pane = (await screen_of(pilot, HelpScreen)).query_one(Pane)
    row = next(at for at, row in enumerate(visible(pane).splitlines()) if words in row)
    await pilot.click(pane, offset=(20, row + 1))


async def test_the_palette_and_quitting_are_a_click_away_in_the_help():
    async with open_bench(size=(80, 24)) as (pilot, _):
        await click_in_help(pilot, "Find any action")
        await screen_of(pilot, CommandPalette)
        await pilot.press("escape")
        await click_in_help(pilot, "Leave reflectlab")
        await until(lambda: pilot.app.return_code == 0)


@pytest.mark.parametrize("tab", "12345")
async def test_the_help_of_each_screen_starts_with_a_few_first_steps(tab):
    async with open_bench() as (pilot, _):
        await pilot.press(tab)
        await until(lambda: tab == "1" or pilot.app.screen is not pilot.app.bench)
        await pilot.press("f1")
        text = (await screen_of(pilot, HelpScreen)).query_one(Pane).text
    first, always, *_ = (section.splitlines() for section in text.split("\n\n"))
    assert (first[0], always[0]) == ("First steps", "On every screen")
    assert 2 <= len(first) <= 9
    assert "Go to the class" not in text
