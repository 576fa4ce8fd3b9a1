import pytest
from msgspec.structs import replace
from textual.app import App

from reflectlab.app.experiments.report_pane import ReportPane, draw_bar
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.report import Report
from reflectlab.reports.render.page import Interval, Stack
from tests.reports.arms.test_report import NASTY, header, report, results, tasks


class Host(App):
    def compose(self):
        yield ReportPane()


def grouped(first="rwncdr"):
    named = [replace(task, group=NASTY * (n % 2)) for n, task in enumerate(tasks(6))]
    return Report(header("critic", "test"), named, results(first, critic="rrrcdw", test="rrrrdr"))


async def test_the_report_fits_any_width_with_its_charts():
    async with Host().run_test(size=(200, 24)) as pilot:
        pane = pilot.app.query_one(ReportPane)
        assert "will appear here" in pane.text
        pane.draw(grouped())
        for width in (38, 60, 200):
            await pilot.resize_terminal(width, 24)
            await pilot.pause()
            assert pane.virtual_size.height == len(pane.document.lines)
            assert all(text in pane.text for text in ("2/5", "●", "✂ cut off", "[/x]"))
            assert "\x1b" not in pane.text


async def test_a_redraw_stays_where_the_reader_is():
    async with Host().run_test(size=(80, 12)) as pilot:
        pane = pilot.app.query_one(ReportPane)
        for row in (0, 7):
            pane.scroll_to(y=row, animate=False, immediate=True)
            for first in ("rwncdr", "rrrrdr"):
                pane.draw(grouped(first))
                await pilot.pause()
                assert pane.scroll_y == row
        await pilot.press("end")
        await pilot.pause()
        assert pane.scroll_y == pane.max_scroll_y > 7


async def test_a_comparison_takes_the_reports_place():
    async with Host().run_test() as pilot:
        pane = pilot.app.query_one(ReportPane)
        pane.draw(grouped())
        pane.draw_comparison(Comparison(report("ww"), report("rw")))
        assert "1 gained, 0 lost" in pane.text
        assert "per net fix" not in pane.text


@pytest.mark.parametrize(
    ("bar", "drawn"),
    [
        (Interval(0.5, 0.2, 0.8), "━━[━━●──]┄┄"),
        (Stack({"right": 0.998, "wrong": 0, "cut_off": 0.001, "down": 0.001}), "■■■■■■■■■✂↯"),
    ],
)
def test_bars_read_without_colour(bar, drawn):
    assert "".join(text for text, _ in draw_bar(bar, 11)) == drawn


async def test_seven_arms_with_both_axes_fit_the_pane_of_a_small_screen():
    arms = ["critic", "critic:org/granite-3.3-8b-instruct@http://a.test/v1", "vote:5", "tool"]
    own = report("rw" * 9, **dict.fromkeys([*arms, "test", "retry"], "r" * 18))
    async with Host().run_test(size=(80, 21)) as pilot:
        pane = pilot.app.query_one(ReportPane)
        pane.draw(own)
        await pilot.pause()
        shown = "\n".join(pane.text.splitlines()[: pane.scrollable_content_region.height])
        assert all(
            it in shown for it in ("What helped", "retry", "first answer only", "tokens per task")
        )
        assert pane.section_line("At a glance") == 0
        assert "Tokens" in pane.text.splitlines()[pane.section_line("Tokens")]
