"""A pane for a text that is whole, such as a report."""

from collections.abc import Iterable

from textual.geometry import Region
from textual.strip import Strip

from reflectlab.app.widgets.pane.line import Line
from reflectlab.app.widgets.pane.pane import Pane


class ReadPane(Pane):
    """Unlike a stream, this is read from the top, and stays where the reader left it."""

    _laid_out_for = 0

    def lines_at(self, width: int) -> Iterable[Line] | None:
        """For a pane whose lines depend on its width. With None, it keeps those that it has."""
        return None

    def lay_out(self) -> None:
        width = self._laid_out_for = self.scrollable_content_region.width
        if width > 0 and (lines := self.lines_at(width)) is not None:
            self.show(lines)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._laid_out_for:
            self.lay_out()

    def render_lines(self, crop: Region) -> list[Strip]:
        # The resize event comes only after the first frame.
        self.on_resize()
        return super().render_lines(crop)

    def fit(self) -> None:
        self.following = False
        super().fit()

    def set_status(self, status: str) -> None:
        """There is no stream to follow, so nothing is said of it."""

    def action_scroll_end(self) -> None:
        self.scroll_to(y=self.max_scroll_y, animate=False)
