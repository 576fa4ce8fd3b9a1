"""Textual's compositor, but it asks a widget only for rows that will reach the terminal.

Textual has every widget draw all its rows for each frame, though most of them are containers that
their children cover, or lie outside the part of the screen that has changed.
"""

from collections.abc import Callable, Iterator
from typing import Any

from rich.console import RenderableType
from textual._compositor import Compositor, ReflowResult
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget


class SparingCompositor(Compositor):
    def __init__(self, before_layout: Callable[[], None]) -> None:
        super().__init__()
        self._before_layout = before_layout

    def reflow(self, parent: Widget, size: Size) -> ReflowResult:
        self._before_layout()
        return super().reflow(parent, size)

    def render_update(self, *args: Any, **options: Any) -> RenderableType | None:
        """During a batch of updates, as at the start, Textual would draw a frame and drop it."""
        if self.root and self.root.app._batch_count:
            return None
        return super().render_update(*args, **options)

    def _get_renders(
        self, crop: Region | None = None
    ) -> Iterator[tuple[Region, Region, list[Strip]]]:
        crop = crop or self.size.region
        # For each row, the cells that no widget has covered yet. The front widgets come first.
        bare = dict.fromkeys(crop.line_range, _columns(crop))
        for widget, (region, clip) in self.visible_widgets.items():
            area = region.intersection(clip)
            columns = _columns(area)
            if rows := [y for y in area.line_range if bare.get(y, 0) & columns]:
                seen = Region(area.x, rows[0], area.width, rows[-1] - rows[0] + 1)
                strips = widget.render_lines(seen.translate(-region.offset))
                for y, strip in zip(seen.line_range, strips, strict=False):
                    # A widget that is being removed draws empty rows, and covers nothing.
                    if strip.cell_length >= seen.width:
                        bare[y] &= ~columns
                yield seen, seen, strips


def _columns(region: Region) -> int:
    """A bit for each."""
    return (1 << region.right) - (1 << region.x)
