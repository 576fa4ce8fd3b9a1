"""Room: how the four panes share the screen, by how much text each has.

It is worked out when a step begins or ends, and never for a token, so streaming text stays put.
"""

from typing import NamedTuple

from textual.geometry import Size

from reflectlab.app.widgets.pane.pane import Pane

_WIDE, _TALL, _CRAMPED = 96, 24, 16
_TOKENS_WIDTH, _TOKENS_WIDTH_BESIDE_TESTS = 36, 46
_FEWEST_ROWS = 4


class Panes(NamedTuple):
    author: Pane
    critic: Pane
    checker: Pane
    tokens: Pane


class Room(NamedTuple):
    folded: frozenset[Pane] = frozenset()
    """Each of these is one row: its title, and what it will hold."""
    verdict_rows: int = 0
    findings_rows: int | None = None
    """The replies take the rest. With None, one pane has the whole view."""
    narrow: tuple[tuple[Pane, int], ...] = ()
    """Panes with their widths. The one beside each takes the rest."""


def share_room(
    panes: Panes,
    size: Size,
    growing: set[Pane],
    featured: Pane | None,
    has_verdict: bool,
    lists_tests: bool,
) -> Room:
    """A pane that is `growing` is having a reply streamed into it, and so wants every row."""
    author, critic, checker, tokens = panes
    width, height = size
    folded = {critic} if critic.is_empty else set()
    if checker.is_empty and tokens.is_empty:
        folded |= {checker, tokens}
    if featured and height < _CRAMPED:
        if featured in (author, critic):
            folded |= {checker, tokens}
        elif featured is checker and width < _WIDE:
            folded.add(tokens)
    folded -= {featured}
    verdict_rows = (3 if height >= _TALL else 1) if has_verdict and checker not in folded else 0
    rows = height - verdict_rows

    def need(pane: Pane, width: int) -> int:
        return rows if pane in growing else pane.rows_needed(width, rows, height < _TALL)

    def need_of_row(left: Pane, right: Pane, right_width: int) -> int:
        if left in folded or right in folded:
            return sum(1 if it in folded else need(it, width) for it in (left, right))
        return max(need(left, width - right_width), need(right, right_width))

    half, third = width // 2, width // 3
    tokens_width = (
        _TOKENS_WIDTH if width < _WIDE else _TOKENS_WIDTH_BESIDE_TESTS if lists_tests else half
    )
    spare = rows - need_of_row(author, critic, half)
    fair = rows - _FEWEST_ROWS if featured in (checker, tokens) else rows // 2
    findings_rows = min(need_of_row(checker, tokens, tokens_width), max(spare, fair, _FEWEST_ROWS))
    narrow = [] if folded & {checker, tokens} else [(tokens, tokens_width)]
    if critic not in folded:
        left = rows - findings_rows
        narrow += [
            (short, third)
            for short, long in ((critic, author), (author, critic))
            if need(short, third) <= left < need(long, half)
        ]
    return Room(frozenset(folded), verdict_rows, findings_rows, tuple(narrow))
