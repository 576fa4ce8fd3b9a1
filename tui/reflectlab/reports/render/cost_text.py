"""The cost chart in characters. A point carries one letter, so no two labels can collide."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from string import ascii_letters

from rich.cells import cell_len, chop_cells, set_cell_size

from reflectlab.core.steps import Arm
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import plain_words
from reflectlab.reports.render.cost_axes import key_legend, share_axis, token_axis
from reflectlab.reports.render.folding import fold
from reflectlab.reports.render.page import CostChart, CostPoint, Parts
from reflectlab.reports.statistics import percent

KEYLESS, KEYED, BOTH = "●", "◇", "◈"
_WIDEST = 72
_GUTTER = 2
_NARROWEST_NAME, _LONGEST_NAME = 20, 28
_USUAL_ROWS = 10
_MARGIN = 6
_SLOT = 2
"""Columns for a mark and its letter."""


def draw_chart(chart: CostChart, width: int) -> Iterator[Parts]:
    """The key stands beside the plot where both have room, and else below it."""
    first = plain_words(Arm.NONE)
    points = [replace(it, name=first) if it.name == Arm.NONE else it for it in chart.points]
    chart = replace(chart, points=points)
    needed = min(_WIDEST, max(34, 4 * len(chart.points)))
    below = _Plot(chart, width)
    longest = max(_NARROWEST_NAME, *(cell_len(it.name) for it in chart.points))
    key_width = min(below.key_width, width - needed - _GUTTER)
    if key_width < min(below.key_width, below.figures_width + _NARROWEST_NAME):
        yield from (*below.lines(), *below.key(min(width, below.figures_width + longest)))
        return
    # A long key leaves room for a finer scale.
    rows = min(2 * _USUAL_ROWS, max(_USUAL_ROWS, len(chart.points)))
    plot, blank = _Plot(chart, width - key_width - _GUTTER, rows), Parts()
    for left, right in zip_longest(plot.lines(), plot.key(key_width), fillvalue=blank):
        gap = plot.width + _GUTTER - sum(cell_len(text) for text, _ in left)
        yield [*left, (" " * gap, "plain"), *right]


class _Plot:
    """Points that fall in one place share a letter, and the key lists each with its figures."""

    def __init__(self, chart: CostChart, width: int, rows: int = _USUAL_ROWS) -> None:
        self._chart, self._x, self._y = chart, token_axis(chart), share_axis(chart)
        self.width = max(_MARGIN + 2 * _SLOT, min(width, _WIDEST))
        self._columns = self.width - _MARGIN
        # Each tick of the scale has a row of its own.
        steps = len(self._y.values) - 1
        self._rows = steps * (rows // steps) + 1
        self._spots: dict[tuple[int, int], list[CostPoint]] = {}
        for point in chart.points:
            self._spots.setdefault(self._spot(point), []).append(point)
        self._letters = dict(zip(self._spots, ascii_letters, strict=False))
        shares = [tr("share"), *(f"{percent(it.interval.share)}%" for it in chart.points)]
        costs = [tr("tokens"), *(it.cost for it in chart.points)]
        sizes = [max(map(len, column)) for column in (shares, costs)]
        self._figures = [
            f" {share:>{sizes[0]}} {cost:>{sizes[1]}}"
            for share, cost in zip(shares, costs, strict=True)
        ]
        self.figures_width = _SLOT + 1 + len(self._figures[0])
        """All of a line of the key but the name."""
        names = (line for it in chart.points for line in _name_lines(it.name, _LONGEST_NAME))
        self.key_width = self.figures_width + max(12, *map(cell_len, names))

    def _row(self, share: float) -> int:
        return round((1 - self._y.place(share)) * (self._rows - 1))

    def _column(self, place: float) -> int:
        return round(place * (self._columns - _SLOT))

    def _spot(self, point: CostPoint) -> tuple[int, int]:
        """One that would cover another's mark or letter joins it."""
        row, column = self._row(point.interval.share), self._column(self._x.place(point.tokens))
        near = (it for it in self._spots if it[0] == row and abs(it[1] - column) < _SLOT)
        return next(near, (row, column))

    def _letter(self, point: CostPoint) -> str:
        return self._letters.get(self._spot(point), " ")

    def lines(self) -> Iterator[Parts]:
        grid = [[(" ", "plain")] * self._columns for _ in range(self._rows)]
        for point in self._chart.points:
            top, bottom = self._row(point.interval.high), self._row(point.interval.low)
            column = self._spot(point)[1]
            for row in range(top, bottom + 1):
                stem = "┊" if point.uses_key else "│"
                line = "┬" if row == top else "┴" if row == bottom else stem
                # Where two intervals share a column, the end of either still shows.
                if (under := grid[row][column][0]) not in (" ", line):
                    line = stem if {under, line} == {"┊", "│"} else "┼"
                grid[row][column] = (line, "bar")
        for (row, column), points in self._spots.items():
            keyed = {it.uses_key for it in points}
            mark = BOTH if len(keyed) > 1 else KEYED if True in keyed else KEYLESS
            tone = "keyed" if mark == KEYED else "point"
            grid[row][column : column + _SLOT] = (mark, tone), (self._letter(points[0]), tone)
        yield from self._words("↑ ", self._y.title, self.width)
        ticks = dict(zip(map(self._row, self._y.values), self._y.labels, strict=True))
        for number, cells in enumerate(grid):
            yield [(f"{ticks[number]:>4} ┤" if number in ticks else "     │", "muted"), *cells]
        yield from ([(line, "muted")] for line in self._foot())
        yield from self._words("     → ", self._x.title, self.width)

    def _foot(self) -> tuple[str, str]:
        rule, labels = ["─"] * self._columns, ""
        # From the right, so that the end of the scale is always named.
        edge = self.width + 1
        for place, label in reversed(self._x.ticks):
            column = self._column(place)
            start = min(_MARGIN + column - (len(label) - 1) // 2, self.width - len(label))
            if start >= 0 and start + len(label) < edge:
                rule[column] = "┬"
                labels, edge = label.ljust(edge - start) + labels, start
        return f"     └{''.join(rule)}", (" " * edge + labels).rstrip()

    def key(self, width: int) -> Iterator[Parts]:
        room, series = width - self.figures_width, self._chart.series
        heading, *figures = self._figures
        if room < _SLOT:
            room, heading, figures = width - _SLOT - 1, "", [""] * len(figures)
        yield [(" " * (_SLOT + 1 + room) + heading, "muted")]
        last = None if series[1:] else 0
        for point, own in zip(self._chart.points, figures, strict=True):
            if point.series != last:
                last = point.series
                yield from self._words(f"({last + 1}) ", series[last], width, "label")
            mark, tone = (KEYED, "keyed") if point.uses_key else (KEYLESS, "point")
            first, *rest = _name_lines(point.name, room)
            name = f" {set_cell_size(first, room)}{own}"
            yield [(mark + self._letter(point), tone), (name, "plain")]
            yield from ([(" " * (_SLOT + 1) + line, "plain")] for line in rest)
        if any(it.uses_key for it in self._chart.points):
            yield from self._words(f"{KEYED}  ", key_legend(), width, "keyed")

    @staticmethod
    def _words(lead: str, text: str, width: int, tone: str = "muted") -> Iterator[Parts]:
        for number, line in enumerate(fold(text, max(2, width - len(lead)))):
            yield [((" " * len(lead) if number else lead) + line, tone)]


def _name_lines(name: str, room: int) -> list[str]:
    """One that is too long breaks at its colon if that is enough."""
    kind, colon, model = name.partition(":")
    if cell_len(name) > room >= max(cell_len(kind + colon), cell_len(model)):
        return [kind + colon, model]
    return chop_cells(name, room)
