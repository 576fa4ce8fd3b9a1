"""A pane's rows with their border and padding on, kept while they move up the screen.

Textual keeps them by their place, so each line that a stream adds would have it frame them all.
"""

from collections.abc import Callable
from typing import Any

from textual._styles_cache import StylesCache
from textual.cache import LRUCache
from textual.color import Color
from textual.css.styles import StylesBase
from textual.geometry import Size, Spacing
from textual.strip import Strip


class FramedRows(StylesCache):
    def __init__(self) -> None:
        super().__init__()
        self._framed: LRUCache[object, tuple[Strip, Strip]] = LRUCache(128)

    def forget(self) -> None:
        self._framed.clear()

    def render_line(
        self,
        styles: StylesBase,
        y: int,
        size: Size,
        content_size: Size,
        padding: Spacing,
        behind: Color,
        background: Color,
        draw_row: Callable[[int], Strip],
        *rest: Any,
    ) -> Strip:
        place = styles, y, size, content_size, padding, behind, background
        if not 0 <= (row := y - styles.gutter.top) < content_size.height:
            return super().render_line(*place, draw_row, *rest)
        bare = draw_row(row)
        key = id(bare), styles.border, size.width, padding, behind, background
        if (kept := self._framed.get(key)) is None:
            # The bare row is kept too, so that no other can come by its id.
            kept = self._framed[key] = bare, super().render_line(*place, lambda _: bare, *rest)
        return kept[1]
