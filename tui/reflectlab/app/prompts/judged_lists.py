"""One of a run's lists, with the highlighted item in full."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static

from reflectlab.app.prompts.leaderboard import Leaderboard
from reflectlab.app.prompts.listing import Detail, Listing
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.pane.pane import hint_line
from reflectlab.app.widgets.pane.read_pane import ReadPane
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.reports.optimise.content import STAR
from reflectlab.reports.optimise.report import OptimiseReport
from reflectlab.tasks.task import Task

_LEAST_DETAIL = 5


class JudgedLists(Container):
    def __init__(self) -> None:
        super().__init__()
        self._listing: Listing[Any] | None = None
        self._described = ""
        self.board = Leaderboard()
        self.rows = RowList[Any](
            lambda item: self._listing.row(item) if self._listing else Content(),
            empty=tr("A run's prompts or replies will appear here."),
        )
        self.listed: RowList[Any] = self.rows
        self.board.display = False
        self.detail = ReadPane(tr("Detail"), "detail")
        self._heading = Static(id="heading")
        self._frame = Vertical(self._heading, self.board, self.rows, id="list")

    def compose(self) -> ComposeResult:
        yield from (self._frame, self.detail)

    def on_mount(self) -> None:
        self._describe()

    def on_resize(self) -> None:
        self.call_after_refresh(self._describe)

    @property
    def opened_task(self) -> Task | None:
        """What the highlighted item opens on the bench."""
        item = self.listed.current
        return self._listing.task(item) if self._listing and item is not None else None

    @property
    def prompt(self) -> str | None:
        """The highlighted one, or the one that wrote the highlighted reply."""
        item = self.listed.current
        return self._listing.prompt(item) if self._listing and item is not None else None

    def draw(
        self, listing: Listing[Any], cursor: int, board: OptimiseReport | None, follow: bool
    ) -> None:
        """With `follow`, the cursor stays with its reply, as rows arrive above it during a run."""
        if follow and cursor and (task := self.opened_task):
            places = (at for at, it in enumerate(listing.items) if listing.task(it) is task)
            is_there = cursor < len(listing.items) and listing.task(listing.items[cursor]) is task
            cursor = cursor if is_there else next(places, cursor)
        self._listing, self.listed = listing, self.board if board else self.rows
        self.board.display, self.rows.display = bool(board), not board
        self.rows.empty = listing.empty
        # The list that is hidden must not keep items that this listing cannot draw.
        self.rows.show(() if board else listing.items, cursor)
        if board:
            self.board.draw(board, cursor)
        self._describe()

    @on(RowList.Highlighted)
    def _describe(self) -> None:
        listing, item = self._listing, self.listed.current
        if self.listed is self.board:
            keys = tr("{star} chosen · … unfinished · enter lists its replies", star=STAR)
            self._heading.update(self.board.heading())
        else:
            keys = tr("enter lists its replies") if self.prompt else ""
            keys = tr("enter opens it on the bench") if self.opened_task else keys
            self._heading.update(Content.styled(f"  {listing.heading}" if listing else "", MUTED))
        # Above the detail, a short list leaves it the room.
        is_above = self.listed is self.board or self.screen.has_class("narrow")
        rows = max(len(self.listed.items), 1) + (4 if self.listed is self.board else 3)
        room = self.size.height
        most = room - _LEAST_DETAIL if self.listed is self.board else room * 3 // 5
        self._frame.styles.height = min(rows, most) if is_above and most > 0 else None
        self._frame.border_title = Content(listing.title if listing else "")
        self._frame.border_subtitle = Content(keys)
        hint = hint_line(tr("The highlighted prompt or reply will appear here in full."))
        has_item = listing and item is not None
        title, lines = listing.about(item) if listing and has_item else Detail(tr("Detail"), [hint])
        self.detail.show(lines)
        if title != self._described:
            self._described = title
            self.detail.scroll_to(y=0, animate=False)
        self.detail.retitle(one_line(title, 60))
