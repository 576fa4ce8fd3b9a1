"""Report pane: a run's report, or a comparison of runs, with its bars in characters."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import cycle, dropwhile, groupby

from reflectlab.app.widgets.badges import BAD, DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.read_pane import ReadPane
from reflectlab.core.translation import in_english, tr
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.comparison_content import comparison_page
from reflectlab.reports.kinds import AnyReport, page_of
from reflectlab.reports.render.layout import Layout
from reflectlab.reports.render.page import (
    Block,
    CostChart,
    Interval,
    Note,
    Page,
    Parts,
    Stack,
    Table,
    part_names,
)

# Each part of a bar has a shape of its own as well as a colour.
_PARTS = {
    "right": ("■", GOOD),
    "wrong": ("×", BAD),
    "no_answer": ("?", DOUBTFUL),
    "cut_off": ("✂", "$text-secondary"),
    "down": ("↯", MUTED),
    "in": ("□", "$primary 70%"),
    "out": ("■", "$primary"),
}
_STYLES = {
    **{name: style for name, (_, style) in _PARTS.items()},
    "bar": "$primary 55%",
    "interval": "$text-primary",
    "track": "$foreground 25%",
    "plain": "",
    "muted": MUTED,
    "good": GOOD,
    "bad": BAD,
    "warning": DOUBTFUL,
    "title": "bold $text-primary",
    "label": "bold",
    "lead": "bold",
    "point": "bold $text-primary",
    "keyed": DOUBTFUL,
}
_NARROWEST = 16
_BLOCK_BAR = re.compile("([█▉▊▋▌▍▎▏]+)(·*)")


def draw_bar(bar: Interval | Stack, width: int) -> Parts:
    return _interval(bar, width) if isinstance(bar, Interval) else _stack(bar, width)


def draw_legend(part: str) -> Parts:
    return [(_PARTS[part][0], part), (f" {part_names()[part]}", "muted")]


def _interval(bar: Interval, width: int) -> Parts:
    low, share, high = (round(it * (width - 1)) for it in (bar.low, bar.share, bar.high))
    cells = ["━" if at < share else "─" if at < high else "┄" for at in range(width)]
    cells[low], cells[high], cells[share] = "[", "]", "●"
    kinds = ["bar" if at < low else "interval" if at <= high else "track" for at in range(width)]
    runs = groupby(zip(cells, kinds, strict=True), key=lambda cell: cell[1])
    return [("".join(char for char, _ in run), kind) for kind, run in runs]


def _stack(bar: Stack, width: int) -> Parts:
    """However small a part is, it gets a cell, which the largest gives up."""
    sizes = {name: max(1, round(share * width)) for name, share in bar.parts.items() if share}
    if not sizes:
        return []
    length = max(len(sizes), round(sum(bar.parts.values()) * width))
    sizes[max(sizes, key=sizes.__getitem__)] += length - sum(sizes.values())
    return [(_PARTS[name][0] * size, name) for name, size in sizes.items()]


class ReportPane(ReadPane):
    def __init__(self) -> None:
        super().__init__(tr("Report"), "report")
        self._page: Page | None = None
        self._make_page: Callable[[], Page] | None = None
        self._section_lines: list[int] = []
        self.show_hint(tr("A run's scores, with their intervals and their cost, will appear here."))

    def draw(self, report: AnyReport, page: Page | None = None) -> None:
        """`page` is the report's brief one, if that has been made already."""
        self._draw(partial(page_of, report, brief=True), page)

    def draw_comparison(self, comparison: Comparison) -> None:
        self._draw(partial(comparison_page, comparison))

    def _draw(self, make_page: Callable[[], Page], page: Page | None = None) -> None:
        self._make_page, self._page = make_page, page or make_page()
        self.lay_out()

    def section_line(self, english: str) -> int | None:
        """Where the section begins whose title starts so in English, whatever it is shown in."""
        if not (self._page and self._make_page):
            return None
        with in_english():
            sections = zip(self._make_page().sections, self._section_lines, strict=False)
        return next((line for it, line in sections if it.title.startswith(english)), None)

    def show_hint(self, hint: str) -> None:
        self._page = None
        super().show_hint(hint)

    def lines_at(self, width: int) -> Iterable[Line] | None:
        if not self._page:
            return None
        layout = Layout(max(width, _NARROWEST), draw_bar, draw_legend)
        rows = list(dropwhile(lambda row: not row, layout.page(_chart_first(self._page))))
        self._section_lines = [
            at for at, it in enumerate(rows) if _is_title(it) and not (at and rows[at - 1])
        ]
        return map(_line, rows)


def block_lines(blocks: Iterable[Block], width: int) -> list[Line]:
    """Each table has an empty row above and below it."""
    layout, rows = Layout(max(width, _NARROWEST), draw_bar, draw_legend), list[Parts]()
    last = None
    for block in blocks:
        if last and Table in (type(last), type(block)):
            rows.append([])
        rows += layout.block(last := block)
    return [_line([it for part in row for it in _with_coloured_bars(*part)]) for row in rows]


def _with_coloured_bars(text: str, kind: str) -> Parts:
    """A table may draw a bar in a cell's text, so that every format has it."""
    return list(zip(_BLOCK_BAR.split(text), cycle((kind, "bar", "track"))))


def _chart_first(page: Page) -> Page:
    """The screen already names the run, and in 24 rows the chart needs the room."""
    if not (page.sections and isinstance((first := page.sections[0]).blocks[-1], CostChart)):
        return page
    first = replace(first, blocks=[*first.blocks, Note(f"{page.title} · {page.subtitle}")])
    return Page("", "", page.notices, [first, *page.sections[1:]])


def _is_title(parts: Parts) -> bool:
    return bool(parts) and parts[0][1] == "title"


def _line(parts: Parts) -> Line:
    if _is_title(parts):
        return our_line((f"{parts[0][0]} ", _STYLES["title"]), rule=True)
    return our_line(*((text, _STYLES[kind]) for text, kind in parts))
