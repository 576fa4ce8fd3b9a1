"""What the bench shows first: the verdict, the panes that have text, and the keys that matter."""

import threading

import pytest

from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.core.translation import use_language
from tests.app.bench_driver import open_bench, run_to_end, strip, until, visible
from tests.loopback import refuses, says
from tests.samples import REVIEW, RIGHT, WRONG

SMALL = (80, 24)
ACCEPTS = "VERDICT: CORRECT"


def band(view):
    return " ".join(view.verdict.render().plain.strip("▄▀\n").split())


def footer(pilot):
    return pilot.app.bench.query_one(KeyBar).render().plain


def on_screen(pilot):
    """From what Textual has been told to draw, and not from the panes' own rows."""
    return "\n".join(row.text for row in pilot.app.screen._compositor.render_strips())


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ([WRONG, REVIEW, RIGHT], "✓ RIGHT The answer was fixed. The critic caught the mistake."),
        (
            [WRONG, ACCEPTS, WRONG],
            "✗ WRONG The new answer is no better. The critic missed the mistake.",
        ),
        ([RIGHT, REVIEW, WRONG], "✗ WRONG A right answer was lost. The critic gave a false alarm."),
        ([RIGHT, "Hm.", RIGHT], "✓ RIGHT The answer is still right. The critic gave no verdict."),
        ([RIGHT, refuses(400, "No.")], "↯ DOWN A step failed, so nothing is scored."),
    ],
)
async def test_the_verdict_tells_how_the_run_ended(server, script, said):
    server.script = script
    async with open_bench(server.url, SMALL) as (pilot, view):
        assert not view.verdict.display
        await run_to_end(pilot)
        assert view.verdict.display
        assert band(view) == said
        assert footer(pilot).startswith("space Try it again" if "DOWN" in said else "→ Next task")


async def test_the_verdict_waits_for_a_guess(server):
    server.script = [WRONG]
    async with open_bench(server.url, SMALL) as (pilot, view):
        await pilot.press("g", "space")
        await until(lambda: view.state.awaits_guess)
        await pilot.pause()
        assert "WRONG" not in on_screen(pilot)
        assert footer(pilot).startswith("y Guess right")
        await pilot.press("y")
        await until(lambda: view.verdict.display)
        await pilot.pause()
        assert band(view) == "✗ WRONG The first answer is wrong."


async def test_empty_panes_fold_and_nothing_moves_while_text_streams(server):
    more, end = threading.Event(), threading.Event()
    lines = "".join(f"line {n}\n" for n in range(40))
    server.script = [says("One", more, " two\n", lines, end, RIGHT), ACCEPTS]
    async with open_bench(server.url, SMALL) as (pilot, view):
        panes = view.author, view.critic, view.checker, view.tokens
        assert [it.region.height for it in panes] == [17, 1, 1, 1]
        assert all(it.title in on_screen(pilot) for it in panes)
        await pilot.press("space")
        await until(lambda: "One" in view.author.text)
        await pilot.pause()
        places = [it.region for it in panes]
        assert footer(pilot).startswith("esc Stop")
        more.set()
        await until(lambda: "line 39" in view.author.text)
        await pilot.pause()
        assert "line 39" in on_screen(pilot)
        assert [it.region for it in panes] == places
        end.set()
        await until(lambda: "▷review" in strip(pilot))
        await pilot.press("space")
        await until(lambda: "▷revise" in strip(pilot))
        await pilot.pause()
        # A review of one line leaves its columns to the long answer.
        assert view.critic.region.height == view.author.region.height
        assert view.author.region.width > 1.5 * view.critic.region.width


async def test_a_featured_pane_takes_the_rows_of_a_cramped_screen(server):
    server.script = [WRONG, REVIEW, RIGHT]
    async with open_bench(server.url, (80, 19)) as (pilot, view):
        await run_to_end(pilot)
        view.feature(view.critic)
        await pilot.pause()
        assert (view.checker.region.height, view.verdict.display) == (1, False)
        view.feature(view.checker)
        await pilot.pause()
        assert (view.checker.region.width, view.checker.max_scroll_y) == (80, 0)


async def test_the_tokens_pane_has_whole_words_in_polish(server):
    use_language("pl")
    server.script = [WRONG, REVIEW, RIGHT]
    async with open_bench(server.url, SMALL) as (pilot, view):
        await run_to_end(pilot)
        assert "odpowiedź" in visible(view.tokens)
        assert "…" not in visible(view.tokens)
