"""Our stylesheet and compositor do less than Textual's own, and must draw the very same."""

from itertools import pairwise
from typing import ClassVar

from textual._compositor import Compositor
from textual._styles_cache import StylesCache
from textual.app import App
from textual.containers import Vertical
from textual.css.stylesheet import Stylesheet
from textual.screen import Screen
from textual.strip import Strip
from textual.widgets import Input, Static

from reflectlab.app.plain_app import PlainApp
from reflectlab.app.widgets.pane.line import our_line
from reflectlab.app.widgets.pane.pane import Pane
from tests.app.every_screen import bench_after_a_run, follow


class Counted(Static):
    drawn = 0

    def render_lines(self, crop):
        self.drawn += crop.height
        return super().render_lines(crop)


class Sample(Screen[None]):
    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "narrow"), (60, "wide")]
    CSS = """
    Sample.wide #top { padding-left: 4; }
    Sample.loud #top { color: red; }
    Vertical:focus-within #top { background: blue; }
    Sample.loud Input > .input--placeholder { color: green; }
    #later { display: none; }
    #later Static { color: orange; padding-left: 2; }
    Static:last-child { text-style: bold; }
    """
    AUTO_FOCUS = ""

    def compose(self):
        yield Vertical(Static("mounted out of sight"), id="later")
        yield Vertical(
            Counted("top", id="top"), Input(placeholder="type"), Counted("low", id="low")
        )


def cells(compositor):
    return [
        [(letter, it.style.clear_meta_and_links()) for it in row for letter in it.text]
        for row in compositor.render_strips()
    ]


async def pictures(app):
    async with app.run_test() as pilot:
        await app.push_screen(screen := Sample())
        seen = []
        for change in (
            lambda: None,
            lambda: screen.add_class("loud"),
            lambda: screen.query_one(Input).focus(),
            lambda: screen.query_one("#top").parent.mount(Static("last")),
            lambda: setattr(screen.query_one("#later"), "display", True),
            lambda: setattr(app, "theme", "textual-light"),
            lambda: screen.remove_class("loud"),
        ):
            screen.query_one(Input).cursor_blink = False
            change()
            await pilot.pause()
            seen.append(cells(screen._compositor))
        return seen


async def test_each_kind_of_change_is_drawn_as_textual_draws_it():
    ours = await pictures(PlainApp())
    assert ours == await pictures(App())
    assert all(before != after for before, after in pairwise(ours))


async def test_a_class_that_no_rule_of_a_widget_names_does_not_restyle_it(monkeypatch):
    async with PlainApp().run_test() as pilot:
        await pilot.app.push_screen(screen := Sample())
        await pilot.pause()
        styled = []
        monkeypatch.setattr(Stylesheet, "apply", lambda _, node, **rest: styled.append(node))
        screen.add_class("loud")
        assert screen.query_one("#top") in styled and screen.query_one("#low") not in styled


async def test_a_frame_draws_no_widget_outside_what_has_changed():
    async with PlainApp().run_test() as pilot:
        await pilot.app.push_screen(screen := Sample())
        await pilot.pause()
        top, low = screen.query(Counted)
        top.drawn = low.drawn = 0
        top.update("other", layout=False)
        await pilot.pause()
        assert top.drawn and not low.drawn


async def test_what_lies_under_a_widget_that_draws_nothing_fills_its_place():
    async with PlainApp().run_test() as pilot:
        await pilot.app.push_screen(screen := Sample())
        await pilot.pause()
        screen.query_one("#top").render_lines = lambda crop: [Strip([])] * crop.height
        frame = screen._compositor.render_full_update().render_segments(pilot.app.console)
        assert "low" in frame and "top" not in frame


async def test_real_screens_look_the_same_once_textual_has_styled_and_drawn_them_anew(server):
    async with bench_after_a_run(server) as pilot:
        for route in ("n:EditorScreen", "m:ConnectionScreen", "4:PromptsScreen"):
            async for _ in follow(pilot, route):
                screen, sheet = pilot.app.screen, pilot.app.stylesheet
                for widget in screen._compositor.full_map:
                    ours = widget.styles.base.get_rules()
                    Stylesheet.apply(sheet, widget)
                    assert widget.styles.base.get_rules() == ours, widget
                theirs = Compositor()
                vars(theirs).update(vars(screen._compositor))
                assert cells(screen._compositor) == cells(theirs)


async def test_a_pane_that_scrolls_or_takes_the_focus_is_framed_as_textual_frames_it():
    async with PlainApp().run_test() as pilot:
        await pilot.app.mount(pane := Pane("Title", "pane"), other := Input())
        pane.styles.height = 10
        for count, focused in ((40, pane), (41, pane), (43, other)):
            pane.show(our_line(f"row {number}") for number in range(count))
            focused.focus()
            await pilot.pause()
            whole = pane.outer_size.region
            ours = pane.render_lines(whole)
            assert ours == StylesCache().render_widget(pane, whole)
            assert f"row {count - 1}" in ours[-2].text


async def test_the_palette_takes_what_is_typed_though_it_is_mounted_out_of_sight():
    async with PlainApp().run_test() as pilot:
        await pilot.press("ctrl+p")
        await pilot.pause()
        await pilot.press("a")
        assert pilot.app.screen.query_one(Input).value == "a"
