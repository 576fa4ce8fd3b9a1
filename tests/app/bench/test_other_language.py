"""The bench in a language whose every text differs from the English, and is longer."""

import pytest

from reflectlab.app.help import HelpScreen
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.core.translation import use_language
from tests.app.bench_driver import open_bench, run_to_end, screen_of, words
from tests.samples import REVIEW, RIGHT
from tests.translations import write_pseudo_language


@pytest.fixture(autouse=True)
def marked(tmp_path):
    write_pseudo_language(tmp_path)
    use_language("pl", tmp_path)
    yield
    use_language("en")


async def test_columns_follow_the_labels_and_the_obvious_still_goes_first(server):
    server.script = [RIGHT, REVIEW, RIGHT]
    async with open_bench(server.url, size=(80, 24)) as (pilot, view):
        await run_to_end(pilot)
        assert view.query_one("#checker") is view.checker and view.checker.title == "«Checker»"
        assert len({line.indent for line in view.checker.document.lines}) == 1
        assert "«revision» = «UNCHANGED»" in view.checker.text
        assert "matches" not in view.checker.text
        width = view.tokens.document.width
        assert {len(line.row_starts(width)) for line in view.tokens.document.lines} == {1}
        view.enlarge(view.checker)
        await pilot.resize_terminal(120, 36)
        await pilot.pause()
        assert "«The number matches.»" in view.checker.text


async def test_the_key_bar_the_help_and_the_palette_are_translated():
    async with open_bench() as (pilot, _):
        app = pilot.app
        assert "«space» «Step»" in app.bench.query_one(KeyBar).render().plain
        for command in app.get_system_commands(app.bench):
            assert command.title.startswith("«") and command.help.startswith("«"), command
        await pilot.press("question_mark")
        helped = words((await screen_of(pilot, HelpScreen)).query_one("#help"))
        assert "r «Run to the end»" in helped and "«MISSED» «The critic accepted" in helped
