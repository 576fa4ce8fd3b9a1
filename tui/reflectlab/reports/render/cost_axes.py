"""Axes of the cost chart, and the words around it, which every drawing of it shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from reflectlab.core.translation import tr, tr_in, tr_number
from reflectlab.reports.render.page import CostChart

_MOST_STEPS = 5
# Past this ratio of the dearest to the cheapest, an even scale would heap up the cheap ones.
_WIDEST_EVEN = 25
_KNOWN_PART = 0.82


@dataclass(frozen=True)
class Axis:
    title: str
    values: Sequence[float]
    labels: Sequence[str]
    is_log: bool = False
    unknown: str = ""
    """The label of a lane past the end, for points whose value is not known."""

    def place(self, value: float | None) -> float:
        """From 0 to 1."""
        if value is None:
            return 0.96 if self.values else 0.5
        scale = log10 if self.is_log else float
        low, high = scale(self.values[0]), scale(self.values[-1])
        return (scale(value) - low) / (high - low) * (_KNOWN_PART if self.unknown else 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        known = list(zip(map(self.place, self.values), self.labels, strict=True))
        return [*known, (self.place(None), self.unknown)] if self.unknown else known


def share_axis(chart: CostChart) -> Axis:
    intervals = [it.interval for it in chart.points]
    low = 100 * min((it.low for it in intervals), default=0)
    high = 100 * max((it.high for it in intervals), default=1)
    step = next(it for it in (1, 2, 5, 10, 20) if ceil(high / it) - floor(low / it) <= _MOST_STEPS)
    marks = range(floor(low / step) * step, ceil(high / step) * step + 1, step)
    title = tr("right answers, 95% intervals")
    return Axis(title, [it / 100 for it in marks], [f"{it}%" for it in marks])


def token_axis(chart: CostChart) -> Axis:
    costs = [it.tokens for it in chart.points if it.tokens is not None]
    unknown = tr_in("tokens", "unknown") if len(costs) < len(chart.points) else ""
    is_log = bool(costs) and 0 < _WIDEST_EVEN * min(costs) < max(costs)
    if not costs and unknown:
        marks: Sequence[float] = []
    elif is_log:
        powers = range(floor(log10(min(costs))), ceil(log10(max(costs))) + 1)
        steps = [it * 10.0**power for power in powers for it in (1, 3)]
        first = max(it for it in steps if it <= min(costs))
        last = min(it for it in steps if it >= max(costs))
        marks = [it for it in steps if first <= it <= last]
    else:
        most = max([1, *costs])
        sizes = (it * 10**power for power in range(20) for it in (1, 2, 5))
        step = next(it for it in sizes if most <= it * (_MOST_STEPS + 1))
        marks = range(0, ceil(most / step) * step + 1, step)
    title = tr("tokens per task, log scale") if is_log else tr("tokens per task")
    return Axis(title, marks, [tr_number(it, ",.10g") for it in marks], is_log, unknown)


def key_legend() -> str:
    return tr("uses the expected answer")


def cost_note(chart: CostChart) -> str:
    text = tr(
        "Tokens are those of the first answer and of what follows it, in and out, for every role."
    )
    if any(it.estimated for it in chart.points):
        return f"{text} {tr('~ marks tokens that the server did not count.')}"
    return text
