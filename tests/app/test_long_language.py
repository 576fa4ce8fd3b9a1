"""Every screen at 80x24, in a language whose texts are longer and have no Latin letters."""

import ast
import re

from textual.widgets import Input

from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.translation import use_language
from tests.app.every_screen import ROUTES, bench_after_a_run, follow
from tests.translations import PACKAGE, lengthened, write_pseudo_language

PHRASE = re.compile(r"(?<!\w)[A-Za-z]{3,}(?: [A-Za-z]+)*(?!\w)")
# What is typed or named the same in every language: keys, arms, kinds, rubrics and files.
NAMES = """
space enter esc tab ctrl none critic test retry tool vote judge number generic anchored checklist
base variant few shot check agent calendar quick sms csv http user English Polski
"""
# Words of the tasks, replies and model names on show, which the screens' code happens to have too.
DATA = """
    ANSWER Test add and answer code day days home instruct letters page plus rotate second split
    stand tasks the times weekday wrap
"""


def written_in_the_screens():
    """Other Latin words on a screen are a task's, a model's or a lesson's."""
    files = [it for folder in ("app", "reports") for it in (PACKAGE / folder).rglob("*.py")]
    nodes = [node for it in files for node in ast.walk(ast.parse(it.read_bytes()))]
    docstrings = {id(it.value) for it in nodes if isinstance(it, ast.Expr)}
    texts = (it.value for it in nodes if isinstance(it, ast.Constant) and id(it) not in docstrings)
    return {phrase for it in texts if isinstance(it, str) for phrase in PHRASE.findall(it)}


def in_view(screen):
    for widget, (region, clip) in screen._compositor.visible_widgets.items():
        if widget is not screen:
            seen = region.intersection(clip)
            rows = widget.render_lines(seen.translate(-region.offset))
            yield widget, "\n".join(row.text for row in rows), seen.height == region.height


def may_shorten(widget):
    """The rest is a scroll or a key away, or else it is only a field's example."""
    scrolls = isinstance(widget, Pane) and widget.max_scroll_y
    return scrolls or isinstance(widget, Input) or (isinstance(widget, RowList) and widget.items)


async def test_no_text_is_unmarked_or_clipped(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pseudo_language(folder := tmp_path / ".locale", lengthened)
    use_language("pl", folder)
    others = {*NAMES.split(), *DATA.split(), *PHRASE.findall(str(tmp_path))}
    ours, faults = written_in_the_screens() - others, set()
    async with bench_after_a_run(server) as pilot:
        for route in ROUTES:
            async for _ in follow(pilot, route):
                await pilot.pause()
                name = type(pilot.app.screen).__name__
                for widget, text, is_whole in in_view(pilot.app.screen):
                    # It shows the request itself.
                    if name != "InspectorScreen":
                        unmarked = ours.intersection(PHRASE.findall(text))
                        faults |= {f"{name}: unmarked: {it}" for it in unmarked}
                    if is_whole and text.count("«") > text.count("»") and not may_shorten(widget):
                        faults.add(f"{name}: clipped: {widget}")
    assert not faults, "\n".join(sorted(faults))
