"""The Tokens pane: what each step cost, and how near the current one is to its limit."""

from collections.abc import Iterator, Sequence

from reflectlab.app.bench.run_state import CallState, RunState, has_named_parts
from reflectlab.app.widgets.badges import DOUBTFUL, MUTED
from reflectlab.app.widgets.pane.line import Line, Styled, our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.steps import Arm, Role, Usage, total_usage
from reflectlab.core.text import clock, one_line
from reflectlab.core.translation import tr, tr_in, tr_number, tr_plural

_NEAR_LIMIT = 0.9
_SHORTEST_SAMPLE = 0.05
_SHORTEST_NAME = 8
_COLUMNS_KEPT = 3
_UNKNOWN = "–"


class TokensPane(Pane):
    def __init__(self) -> None:
        super().__init__(tr("Tokens"), "tokens")
        self._state: RunState | None = None
        self.warning: str | None = None
        """Shown until the run begins."""

    def draw(self, state: RunState) -> None:
        self._state = state
        calls = _counted(state)
        if agent := state.plan.agent:
            self.show(_not_reported(agent, calls[-1] if calls else None))
        elif calls:
            self.show(_lines(calls, state.rounds, *self.scrollable_content_region.size))
        elif self.warning:
            self.show([our_line((self.warning, DOUBTFUL), gutter=(("! ", DOUBTFUL),))])
        else:
            self.show_hint(tr("The text sent and received will be counted here."))
        estimated = any(call.usage and call.usage.estimated for call in calls)
        self.set_status(tr("~ estimate") if estimated else "")

    def on_resize(self) -> None:
        if self._state:
            self.draw(self._state)

    def _lines_that_matter(self, width: int, terse: bool) -> list[Line]:
        if (state := self._state) and not state.plan.agent and (calls := _counted(state)):
            # The headings, the total and the gauge. The last two can share a row by turns.
            return [our_line()] * (len(calls) + (2 if terse else 3))
        return self.document.lines


def _counted(state: RunState) -> list[CallState]:
    return [call for call in state.calls if call.address.role is not Role.TOOL]


def _not_reported(agent: str, call: CallState | None) -> Iterator[Line]:
    why = tr("{agent} calls its model by itself.", agent=one_line(agent))
    yield our_line((tr("Not reported:"), "bold"), f" {why}")
    if call and (timings := call.timings):
        rounds = call.result.rounds if call.result else None
        time = clock(timings.total)
        parts = [
            tr("at work for {time}", time=time) if call.is_open else tr("took {time}", time=time)
        ]
        parts += [] if rounds is None else [tr_plural("{n:,} round", "{n:,} rounds", rounds)]
        yield our_line()
        yield our_line(" · ".join(parts))


def _lines(calls: Sequence[CallState], rounds: int, width: int, height: int) -> Iterator[Line]:
    counts = [call.usage for call in calls if call.usage]
    heading, *rows, footing = _align(
        [
            [
                "",
                tr_in("tokens", "in"),
                tr_in("tokens", "out"),
                tr("tok/s"),
                tr_in("seconds until the first token", "first"),
            ],
            *(
                [_label(call, calls, rounds), *_counts(call.usage), *_speeds(call)]
                for call in calls
            ),
            [tr("total"), *_counts(total_usage(counts) if counts else None), "", ""],
        ],
        width,
    )
    yield our_line((heading, MUTED))
    most = max([usage.tokens_out for usage in counts], default=0) or 1
    for call, row in zip(calls, rows, strict=True):
        cells = (width - len(row) - 2) * (call.usage.tokens_out if call.usage else 0) / most
        bar = f"  {'■' * round(cells)}" if width - len(row) > 7 else ""
        yield our_line(row, (bar, "$primary" if call.is_open else "$primary 55%"))
    last, gauge = next((call for call in calls if call.is_open), calls[-1]), []
    if last.usage and last.limit and last.address.role is not Role.JUDGE:
        gauge = [our_line(*_gauge(last.usage, last.limit, width))]
    if gauge and height == len([heading, *rows, footing]):
        is_near = last.usage and last.limit and last.usage.tokens_out >= _NEAR_LIMIT * last.limit
        if last.is_open or is_near or not calls[1:]:
            yield from gauge
            return
        gauge = []
    heading_is_hidden = 0 < height < len([heading, *rows, footing, *gauge])
    legend = f"  {tr_in('tokens', 'in, out')}" if heading_is_hidden else ""
    yield our_line((footing.rstrip(), "bold"), (legend, MUTED))
    yield from gauge


def _label(call: CallState, calls: Sequence[CallState], rounds: int) -> str:
    at = call.address
    if at.role is Role.JUDGE:
        return f"{call.name} {at.part + 1}" if at.part else call.name
    others = (it.address for it in calls)
    if has_named_parts(at.arm):
        return f"{call.name} {at.round}" if at.round > 1 else call.name
    if any(it.part and (it.role, it.round) == (at.role, at.round) for it in others):
        return f"{call.name} {f'{at.round}.' if rounds > 1 else ''}{at.part + 1}"
    return f"{call.name} {at.round}" if at.round > 1 and at.arm != Arm.NONE else call.name


def _align(rows: list[list[str]], width: int) -> list[str]:
    """The first row has the headings. The speeds give way before a name is cut or a row wraps."""
    # Columns start wide enough for the usual counts, so that they do not jump while ticking.
    sizes = _sizes(rows, least=5)
    if _span(sizes) > width:
        sizes = _sizes(rows, least=4)
    while _span(sizes) > width and len(sizes) > _COLUMNS_KEPT:
        sizes.pop()
    if _span(sizes) > width:
        name, *figures = _sizes(rows[1:], least=4)[:_COLUMNS_KEPT]
        sizes = [min(name, max(_SHORTEST_NAME, width - _span(figures) - 1)), *figures]
    gap = " " * (2 if sum(sizes) + 2 * len(sizes) <= width else 1)
    cut = (list(map(_cut, row, sizes)) for row in rows)
    return [
        gap.join([name.ljust(sizes[0]), *map(str.rjust, cells, sizes[1:])]) for name, *cells in cut
    ]


def _sizes(rows: list[list[str]], least: int) -> list[int]:
    return [max(least, *map(len, column)) for column in zip(*rows, strict=True)]


def _span(sizes: list[int]) -> int:
    return sum(sizes) + len(sizes[1:])


def _cut(label: str, width: int) -> str:
    """A number at its end stays."""
    if len(label) <= width:
        return label
    number = label[len(label.rstrip("0123456789. ")) :]
    return f"{label[: max(1, width - len(number) - 1)]}…{number}"


def _counts(usage: Usage | None) -> list[str]:
    if usage is None:
        return [_UNKNOWN, _UNKNOWN]
    return [
        f"{usage.about}{tr_number(usage.tokens_in)}",
        f"{usage.about}{tr_number(usage.tokens_out)}",
    ]


def _speeds(call: CallState) -> list[str]:
    timings, usage = call.timings, call.usage
    if not timings or timings.first_token is None:
        return [_UNKNOWN, _UNKNOWN]
    first = tr_number(timings.first_token, ".2f" if timings.first_token < 10 else ".0f") + "s"
    seconds = timings.total - timings.first_token
    # A server holds a tool call back until it has parsed it, so its pace says nothing.
    held_back = call.result and call.result.tool_calls and not call.result.prompted
    if held_back or not usage or usage.tokens_out < 2 or seconds < _SHORTEST_SAMPLE:
        return [_UNKNOWN, first]
    rate = (usage.tokens_out - 1) / seconds
    return [usage.about + tr_number(rate, ",.1f" if rate < 10 else ",.0f"), first]


def _gauge(usage: Usage, limit: int, width: int) -> list[Styled]:
    figures = f" {_counts(usage)[1]}/{tr_number(limit)}"
    share = min(1, usage.tokens_out / limit)
    label = f"{tr('limit')}  "
    cells = max(0, width - len(label) - len(figures))
    full = max(round(cells * share), min(cells, usage.tokens_out, 1))
    colour = DOUBTFUL if share >= _NEAR_LIMIT else "$primary"
    return [
        (label, MUTED),
        ("━" * full, colour),
        ("┄" * (cells - full), MUTED),
        (figures, DOUBTFUL if share >= _NEAR_LIMIT else ""),
    ]
