"""Page: what a report says, apart from how a format draws it. Each text is plain and one line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from reflectlab.core.outcomes import Outcome
from reflectlab.core.translation import tr, tr_in, tr_number

Tone = Literal["plain", "muted", "good", "bad", "warning", "lead"]
Part = tuple[str, str]
"""A text, and what it is: a tone, `title`, `label`, or a part of a chart."""
Parts = list[Part]


@dataclass(frozen=True)
class Note:
    text: str
    tone: Tone = "muted"


@dataclass(frozen=True)
class Interval:
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Stack:
    """Parts of a bar by code, each as a share of the longest bar that there could be."""

    parts: dict[str, float]


OUTCOME_PARTS = tuple(outcome.value for outcome in Outcome)
TOKEN_PARTS = ("in", "out")


def part_names() -> dict[str, str]:
    """The word for each part's code, in a heading or a legend. Colours go by the code."""
    return {
        Outcome.RIGHT: tr_in("outcome", "right"),
        Outcome.WRONG: tr_in("outcome", "wrong"),
        Outcome.NO_ANSWER: tr_in("outcome", "no answer"),
        Outcome.CUT_OFF: tr_in("outcome", "cut off"),
        Outcome.DOWN: tr_in("outcome", "down"),
        "in": tr_in("tokens", "in"),
        "out": tr_in("tokens", "out"),
    }


def part_headings(parts: Iterable[str]) -> list[str]:
    return list(map(part_names().__getitem__, parts))


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    bar: Interval | Stack | None = None
    """Shows nothing that the cells do not say, so a format may leave it out."""
    group: str = ""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Row]
    labels: int = 1
    """How many of the first columns are words, and not figures."""
    grouped_by: str = ""
    legend: Sequence[str] = ()
    """The codes of the bars' parts."""

    def flat(self) -> "Table":
        """The same with the groups as a column, each named on its first row."""
        if not self.grouped_by:
            return self
        above = [None, *(row.group for row in self.rows)]
        rows = [
            replace(row, cells=["" if row.group == last else row.group, *row.cells])
            for row, last in zip(self.rows, above, strict=False)
        ]
        return Table([self.grouped_by, *self.headings], rows, self.labels + 1, "", self.legend)


@dataclass(frozen=True)
class Quote:
    """What a model wrote or was told, under a line of ours."""

    heading: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    mark: str
    """One character."""
    name: str


@dataclass(frozen=True)
class Scatter:
    """A judge's scores, upwards, against the check's."""

    title: str
    points: Sequence[Point]
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    def place(self, point: Point) -> tuple[float, float]:
        """From 0 to 1 along each axis."""
        (left, right), (bottom, top) = self.x_range, self.y_range
        return (point.x - left) / (right - left), (point.y - bottom) / (top - bottom)


@dataclass(frozen=True)
class Plots:
    plots: Sequence[Scatter]


@dataclass(frozen=True)
class CostPoint:
    name: str
    series: int
    """Which of the chart's runs it is from."""
    interval: Interval
    tokens: float | None
    """For one task. None if they are not known."""
    estimated: bool = False
    uses_key: bool = False

    @property
    def cost(self) -> str:
        return (
            "?"
            if self.tokens is None
            else f"{'~' * self.estimated}{tr_number(self.tokens, ',.0f')}"
        )


@dataclass(frozen=True)
class CostChart:
    """Right answers, upwards, against tokens."""

    points: Sequence[CostPoint]
    series: Sequence[str]
    """The name of each run."""
    tasks: int
    notes: Sequence[Note] = ()


Block = Note | Table | Quote | Plots | CostChart
Blocks = Iterator[Block]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def sections_of(parts: Iterable[tuple[str, Blocks]]) -> list[Section]:
    """Each comes with its title. Those are kept that have something to say."""
    sections = [(title, blocks) for title, part in parts if (blocks := list(part))]
    # A newcomer meets the heading once with its meaning, under the first table that has it.
    places = (
        (blocks, at)
        for _, blocks in sections
        for at, block in enumerate(blocks, 1)
        if isinstance(block, Table) and tr("95% CI") in block.headings
    )
    for blocks, at in islice(places, 1):
        blocks.insert(at, interval_note())
    return [Section(*it) for it in sections]


def interval_note() -> Note:
    return Note(tr("95% CI is the range that the true value is likely in."))


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    notices: Sequence[Note]
    sections: Sequence[Section]
