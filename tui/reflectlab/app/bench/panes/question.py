"""The question bar: the task in hand, and the controls beside it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.pane.code import text_lines
from reflectlab.app.widgets.pane.line import Line, shown
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number, tr_plural
from reflectlab.tasks.task import Task

_LONGEST_SHOWN = 20_000
_OPTION = re.compile(r"\(?[A-Z][.)] ")
_GAP = 3
_WIDE = 96
_BESIDE = 19
"""The margins, and the place in the list with its arrows."""


class Link(Static):
    """A few words that run an action of the screen when clicked."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    Link { width: auto; &:hover { background: $primary 25%; } }
    """

    def __init__(self, action: str, label: str = "", id: str | None = None) -> None:
        super().__init__(Content(label), id=id)
        self._action = action

    def show(self, label: Content) -> None:
        if label != self.content:
            self.update(label)

    async def on_click(self) -> None:
        await self.app.run_action(self._action, self.screen)


class QuestionBar(Horizontal):
    DEFAULT_CSS = """
    QuestionBar {
        #beside, #turning { width: auto; height: auto; }
        #task-id { color: $text-muted; padding-left: 2; }
        #task-id.crowded { display: none; }
        #whole { display: none; padding-left: 1; }
    }
    """

    def __init__(self) -> None:
        super().__init__(classes="unasked")
        self._task_id, self._place = Link("pick_task", id="task-id"), Link("pick_task", id="place")
        self._whole = Link("whole_question", id="whole")
        self._text = Static()
        self._scroll = VerticalScroll(self._text, id="prompt", can_focus=False)
        self._lines: list[Line] = []
        self._id_width = 0
        self._before = self._laid_out = Content()

    def compose(self) -> ComposeResult:
        yield from (self._scroll, self._task_id)
        turning = Link("move(-1)", " ‹ "), self._place, Link("move(1)", " › ")
        yield Vertical(Horizontal(*turning, id="turning"), self._whole, id="beside")

    def show(self, task: Task, place: int, total: int) -> None:
        more = "…" if len(task.question) > _LONGEST_SHOWN else ""
        lines = text_lines(task.question[:_LONGEST_SHOWN].strip() + more)
        self._lines, self._before = [it for it in lines if not it.hidden], _context(task)
        # Code, options and a chat need their rows, so blank ones give way.
        has_parts = bool(self._before) or any(it.is_code or _is_option(it) for it in lines)
        if has_parts:
            self._lines = [line for line in self._lines if line.text.strip()]
        self.set_class(has_parts, "has-parts")
        self._task_id.update(task_id := Content(one_line(task.id, 20)))
        self._id_width = task_id.cell_length
        self._place.update(f"{tr_number(place + 1)}/{tr_number(total)}")
        self._whole.show(Content.assemble(("q", "bold $text-primary"), (f" {tr('more')}", MUTED)))
        self._scroll.scroll_home(animate=False)
        self._lay_out()
        self.on_resize()

    def set_asked(self, asked: bool) -> None:
        if asked == self.has_class("unasked"):
            self.set_class(not asked, "unasked")
            self.on_resize()

    def _lay_out(self) -> None:
        self._task_id.set_class(not self._has_room_for_id(), "crowded")
        # One column is kept for a scrollbar, so that its coming changes nothing.
        width = (self._scroll.size.width or self.app.size.width) - 1
        rows = [self._before.truncate(max(width, 1), ellipsis=True)] if self._before else []
        for are_options, group in groupby(self._lines, _is_option):
            lines = list(group)
            rows += _in_columns(lines, width) if are_options and lines[1:] else map(_content, lines)
        if not (text := Content("\n").join(rows)).is_same(self._laid_out):
            self._laid_out = text
            self._text.update(text)
        self.call_after_refresh(self._offer_the_rest)

    def _has_room_for_id(self) -> bool:
        """On a narrow screen, it must not cost the question a row."""
        width = self.app.size.width
        taken = sum(cell_len(line.text) for line in self._lines) + self._id_width + _BESIDE
        return width >= _WIDE or (len(self._lines) == 1 and taken <= width)

    def on_resize(self) -> None:
        # A text that changes in the middle of a layout keeps its old height.
        self.call_after_refresh(self._lay_out)

    def _offer_the_rest(self) -> None:
        # A long question is a stop for the tab key, so that it can be scrolled without a mouse.
        self._scroll.can_focus = self._scroll.max_scroll_y > 0
        self._whole.display = self._scroll.can_focus or bool(self._before)


def _context(task: Task) -> Content:
    """What comes before the prompt, in one row."""
    parts = []
    if turns := len(task.history):
        parts.append(tr_plural("after {n:,} earlier turn", "after {n:,} earlier turns", turns))
    if task.system:
        parts.append(tr("system: {prompt}", prompt=one_line(task.system)))
    return Content.styled(" · ".join(parts), f"not bold italic {MUTED}")


def _is_option(line: Line) -> bool:
    return not line.is_code and bool(_OPTION.match(line.text))


def _content(line: Line) -> Content:
    return Content.assemble(*((shown(text), style) for text, style, _ in line.runs))


def _in_columns(lines: Sequence[Line], width: int) -> Iterator[Content]:
    options = [
        Content(line.text).stylize("bold $text-primary", 0, line.text.index(" ")) for line in lines
    ]
    widest = max(option.cell_length for option in options) + _GAP
    across = max(1, (width + _GAP) // widest)
    for first in range(0, len(options), across):
        *others, last = options[first : first + across]
        yield Content.assemble(*(it.pad_right(widest - it.cell_length) for it in others), last)
