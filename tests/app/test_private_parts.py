"""The private parts of Textual and Rich that the app uses. An upgrade that moves one fails here."""

import ast
import asyncio
import inspect
from pathlib import Path

import pytest
from textual.app import App
from textual.screen import Screen
from textual.widgets import Label, TextArea
from textual.worker import WorkerFailed

import reflectlab.app
from reflectlab.app.plain_app import PlainApp
from reflectlab.app.widgets.inputs import LanguageChoice
from reflectlab.app.widgets.pane.line import our_line

REASONS = {
    "rich._wrap": "Public wrapping drops spaces, and with them the places that selection needs.",
    "textual._compositor": "It draws every widget whole for each frame, and has no setting.",
    "textual._styles_cache": "It keeps closed screens alive, and forgets a row that has moved.",
    "textual._xterm_parser": "Textual's own input loop holds the escape key for up to 100 ms.",
    "textual.widgets._select": "A closed menu has no public way to say other than its option.",
}


def test_each_private_import_has_its_reason():
    files = Path(reflectlab.app.__file__).parent.rglob("*.py")
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_bytes())))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name for name in modules if "._" in name} == REASONS.keys()


def test_rich_says_where_rows_of_wide_characters_start():
    assert our_line("日本語 日本語  日本語").row_starts(8) == [0, 4, 9]


def test_textual_reads_keys_through_the_method_that_we_replace():
    usual = pytest.importorskip("textual.drivers.linux_driver", exc_type=ImportError).LinuxDriver
    from reflectlab.app.posix_driver import PromptEscapeDriver

    assert PlainApp().get_driver_class() is PromptEscapeDriver
    assert "self.run_input_thread()" in inspect.getsource(usual)
    theirs = inspect.getsource(usual.run_input_thread)
    used = "XTermParser(", ".feed", ".tick", ".process_message", ".exit_event", ".fileno"
    assert [name for name in used if name not in theirs] == []


async def test_a_closed_screen_is_dropped_from_the_watchers_and_the_cache_of_rows():
    from textual._styles_cache import StylesCache

    assert inspect.iscoroutinefunction(App._replace_screen)
    assert StylesCache.get_inner_outer.cache_info().maxsize
    async with PlainApp().run_test() as pilot:
        app, box = pilot.app, TextArea()

        def watching():
            return [node for nodes in getattr(app, "__watchers").values() for node, _ in nodes]

        await app.push_screen(Screen())
        await app.screen.mount(box)
        assert box in watching()
        await app.pop_screen()
        assert box not in watching()


async def test_a_closed_menu_takes_other_words_and_shows_its_focus():
    async with PlainApp().run_test() as pilot:
        await pilot.app.mount(menu := LanguageChoice(None))
        menu.focus()
        await pilot.pause()
        menu.show_unchosen("Polish, it seems")
        label = menu.query_one("#label")
        assert label.content == "Polish, it seems" and label.styles.text_style.reverse


async def test_only_the_worker_of_a_closing_screen_may_miss_a_widget():
    closing, woken = asyncio.Event(), asyncio.Event()

    class SlowToGo(TextArea):
        async def on_unmount(self):
            closing.set()
            await woken.wait()

    async def wake_too_late(screen):
        await closing.wait()
        woken.set()
        screen.query_one(Label)

    async with PlainApp().run_test() as pilot:
        await pilot.app.push_screen(screen := Screen())
        await screen.mount(SlowToGo())
        screen.run_worker(wake_too_late(screen))
        await pilot.app.pop_screen()
        assert pilot.app.return_code is None
    with pytest.raises(WorkerFailed):
        async with PlainApp().run_test() as pilot:
            pilot.app.screen.run_worker(wake_too_late(pilot.app.screen))
            await pilot.pause()
