"""A titled pane of text that follows its end until the reader scrolls back."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Offset, Region, Size
from textual.scroll_view import ScrollView
from textual.scrollbar import ScrollBar
from textual.selection import Selection
from textual.strip import Strip

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.pane.document import Document
from reflectlab.app.widgets.pane.framed_rows import FramedRows
from reflectlab.app.widgets.pane.line import WRAPPED, Line, our_line, shown
from reflectlab.core.translation import tr

SELECTED = "selected"
_BEHIND_CODE = " on $surface"
_FRAME = Size(4, 2)
"""What the border, the padding and the scrollbar take."""
_WIDEST_CENTRED = 68
_MOVED_BY_HAND = (-1, -1)


def paint_row(
    line: Line,
    index: int,
    bounds: tuple[int, int],
    width: int,
    selected: tuple[int, int] | None,
    resolve: Callable[[str], Style],
) -> Strip:
    """Each segment carries its place in the line, which is how the mouse selects text."""
    start, end = bounds
    margin = line.gutter if start == 0 else ((line.hang[0].ljust(line.indent), line.hang[1]),)
    segments = [Segment(text, resolve(style)) for text, style in margin if text]
    behind = _BEHIND_CODE if line.is_code else ""
    if line.is_code:
        segments[-1] = Segment(margin[-1][0], resolve(margin[-1][1] + behind))
        if start:
            segments.append(Segment(" " * line.lead(width) + WRAPPED, resolve(MUTED + behind)))
    low, high = selected or (0, 0)
    at = 0
    for source, style, _ in line.runs:
        first, at = at, at + len(shown(source))
        first, last = max(first, start), min(at, end)
        cuts = sorted({first, last, *(cut for cut in (low, high) if first < cut < last)})
        for left, right in pairwise(cuts) if first < last else ():
            look = resolve(SELECTED if low <= left < high else style + behind)
            place = Style.from_meta({"offset": (left, index)})
            segments.append(Segment(line.text[left:right], look + place))
    if line.rule:
        segments.append(Segment("─" * width, resolve(f"dim {MUTED}")))
    return Strip(segments).adjust_cell_length(width, resolve(behind))


def hint_line(hint: str) -> Line:
    return our_line((hint, MUTED))


class _Row(NamedTuple):
    """All that decides what one row of a pane shows."""

    line: Line
    place: int
    row_of_line: int
    width: int
    left: int


class Pane(ScrollView, can_focus=True):
    ALLOW_SELECT = True
    ALLOW_MAXIMIZE = False
    DEFAULT_CSS = """
    Pane {
        border: round $foreground 25%;
        border-title-color: $text;
        border-title-style: bold;
        border-subtitle-color: $text-muted;
        background: $background;
        padding: 0 0 0 1;
        overflow: hidden scroll;
        scrollbar-size-vertical: 1;
        scrollbar-background: $background;
        &:focus { border: round $primary; border-title-color: $text-primary; }
        &:focus:nocolor { border: heavy $primary; }
        &.folded { height: 1; border: none; border-top: blank; }
        &.folded:focus { border: none; border-top: solid $primary; }
    }
    """

    def __init__(self, title: str, id: str) -> None:
        super().__init__(id=id)
        self.title = ""
        self._hint: str | None = None
        self.centres_hint = False
        self._inset = Offset()
        self.retitle(title)
        self.document = Document()
        self.following = True
        self._status = ""
        self._subtitle = ""
        self._rows: LRUCache[object, Strip] = LRUCache(512)
        self._row_starts: LRUCache[tuple[Line, int], list[int]] = LRUCache(256)
        self._styles_cache = self._framed = FramedRows()
        self._drawn: dict[int, _Row | None] = {}
        self._looks: dict[str, Style] = {}
        self._thumb: tuple[int, int] | None = None
        self._fitting = False
        self._fitted_to: tuple[int, int] = (0, 0)

    def retitle(self, title: str) -> None:
        if title != self.title:
            self.title = title
            self._draw_title()

    def _draw_title(self) -> None:
        title = Content(self.title)
        if self._hint and self.has_class("folded"):
            title += Content.styled(f"  {self._hint}", f"not bold {MUTED}")
        if title.markup != self.border_title:
            self.border_title = title

    @property
    def is_empty(self) -> bool:
        """It has only a hint of what it will hold."""
        return self._hint is not None

    def fold(self, folded: bool) -> None:
        """Folded, it is one row: its title, and its hint."""
        if folded != self.has_class("folded"):
            self.set_class(folded, "folded")
            self._draw_title()

    def rows_needed(self, width: int, most: int, terse: bool = False) -> int:
        """With its border, at this width. Counting stops past `most`, so any length is quick."""
        rows = _FRAME.height
        for line in self._lines_that_matter(width - _FRAME.width, terse):
            rows += len(line.row_starts(width - _FRAME.width))
            if rows > most:
                break
        return rows

    def _lines_that_matter(self, width: int, terse: bool) -> Iterable[Line]:
        """`terse` asks for the least that it can make do with."""
        return self.document.lines

    @property
    def text(self) -> str:
        """What the pane shows, unwrapped."""
        return "\n".join(
            ("".join(part for part, _ in line.gutter) + line.text).rstrip()
            for line in self.document.lines
            if not line.hidden
        )

    def text_to_copy(self) -> str:
        return self.text

    def show(self, lines: Iterable[Line], hint: str | None = None) -> None:
        self._set_hint(hint)
        if (lines := list(lines)) != self.document.lines:
            self.document.replace_from(0, lines)
            self.fit()

    def show_hint(self, hint: str) -> None:
        self.following = True
        style = "" if self.centres_hint else MUTED
        self.show([our_line((part, style)) for part in hint.split("\n")], hint)

    def _set_hint(self, hint: str | None) -> None:
        if hint != self._hint:
            self._hint = hint
            self._draw_title()

    def set_status(self, status: str) -> None:
        self._status = status
        subtitle = status if self.following else tr("↓ End follows again")
        if subtitle != self._subtitle:
            self._subtitle = subtitle
            self.border_subtitle = Content(subtitle)

    def fit(self) -> None:
        """Draw the document as it now is. A few more tokens seldom change more than one row."""
        self._place_rows()
        width, height = self.size

        def is_stale(y: int) -> bool:
            return self._row_at(y) != self._drawn.get(y, ())

        if (first := next(filter(is_stale, range(height)), None)) is not None:
            last = next(filter(is_stale, reversed(range(height))))
            self.refresh(Region(0, first, width, last - first + 1))

    def _row_at(self, y: int) -> _Row | None:
        left, top = self._inset
        place = self.document.locate(y - top + self.scroll_offset.y) if y >= top else None
        return place and _Row(self.document.lines[place[0]], *place, self.document.width, left)

    def _place_rows(self) -> None:
        self._fitted_to = self.scrollable_content_region.size
        width = self._fitted_to[0]
        if width <= 0:
            return
        if is_centred := self.centres_hint and self.is_empty:
            longest = max((cell_len(line.text) for line in self.document.lines), default=0)
            width = min(width, _WIDEST_CENTRED, longest + 1)
        top = self.document.locate(self.scroll_offset.y) if width != self.document.width else None
        height = self.document.measure(width)
        spare = self._fitted_to[0] - width, max(0, self._fitted_to[1] - height)
        self._inset = Offset(spare[0] // 2, spare[1] // 2) if is_centred else Offset()
        # Assigning virtual_size would lay the whole screen out again for each new row.
        self.set_reactive(Pane.virtual_size, Size(0, height))
        row = self.document.first_row(top[0]) if top else self.scroll_offset.y
        row = min(self._followed_row() if self.following else row, self.max_scroll_y)
        self._place_thumb(row, height)
        if row != self.scroll_offset.y:
            self._fitting = True
            self.scroll_to(y=row, animate=False, force=True)
            self._fitting = False

    def _place_thumb(self, row: int, height: int) -> None:
        """The scrollbar is costly to draw, so it waits until its thumb has moved by a cell."""
        bar, rows = self.vertical_scrollbar, self._fitted_to[1]
        bar.set_reactive(ScrollBar.window_virtual_size, height)
        bar.set_reactive(ScrollBar.position, row)
        thumb = (rows * row // height, rows * rows // height) if height > rows else None
        if thumb != self._thumb:
            self._thumb = thumb
            bar.refresh()

    def _followed_row(self) -> int:
        return self.max_scroll_y

    def render_lines(self, crop: Region) -> list[Strip]:
        # Waiting for the resize event would draw a frame of the old rows first.
        if self.scrollable_content_region.size != self._fitted_to:
            self._place_rows()
        return super().render_lines(crop)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._fitting:
            self._thumb = _MOVED_BY_HAND
            self.following = max(new_value, self.scroll_target_y) >= self.max_scroll_y
            self.set_status(self._status)

    def action_scroll_end(self) -> None:
        self.following = True
        self.set_status(self._status)
        self.fit()

    def action_scroll_home(self) -> None:
        self.scroll_to(y=0, animate=False)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._rows.clear()
        self._looks.clear()
        self._framed.forget()

    def _look(self, name: str) -> Style:
        if (look := self._looks.get(name)) is None:
            if name == SELECTED:
                look = self._look("") + Style(reverse=True)
            else:
                look = (
                    self.visual_style + self.app.stylesheet.parse_style(name.strip())
                ).rich_style
            self._looks[name] = look
        return look

    def render_line(self, y: int) -> Strip:
        self._drawn[y] = wanted = self._row_at(y)
        if wanted is None:
            return Strip.blank(self.size.width, self._look(""))
        line, index, row, width, left = wanted
        key = (line, index, row, width, selected := self._selected_in(index, line))
        if (strip := self._rows.get(key)) is None:
            if (starts := self._row_starts.get((line, width))) is None:
                starts = self._row_starts[line, width] = [*line.row_starts(width), len(line.text)]
            bounds = starts[row], starts[row + 1]
            strip = self._rows[key] = paint_row(line, index, bounds, width, selected, self._look)
        if left:
            strip = Strip.join([Strip.blank(left, self._look("")), strip])
            return strip.extend_cell_length(self.size.width, self._look(""))
        return strip

    def _selected_in(self, index: int, line: Line) -> tuple[int, int] | None:
        span = (selection := self.text_selection) and selection.get_span(index)
        return (span[0], len(line.text) if span[1] == -1 else span[1]) if span else None

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        spans = (
            (line, self._selected_in(index, line)) for index, line in enumerate(self.document.lines)
        )
        return "\n".join(line.text[slice(*span)] for line, span in spans if span), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()
