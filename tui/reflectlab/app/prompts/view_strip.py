"""The strip that names a run's views, each with its key."""

from collections.abc import Mapping

from textual.content import Content
from textual.widgets import Static

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.key_labels import KeyLabels, pressing


class ViewStrip(Static, KeyLabels):
    DEFAULT_CSS = "ViewStrip { height: auto; max-height: 2; padding: 0 1; }"

    def draw(self, labels: Mapping[str, tuple[str, bool]]) -> None:
        """By key: a label, and whether that view is on."""
        parts = (_label(key, name, on) for key, (name, on) in labels.items())
        strip = Content("   ").join(parts)
        # It takes a second row only in a language whose labels are long.
        self.update(strip, layout=(strip.cell_length > self.size.width) != (self.size.height > 1))


def _label(key: str, name: str, on: bool) -> Content:
    look = "bold underline" if on else MUTED
    return pressing(key, Content.assemble((key, "bold $text-primary"), " ", (name, look)))
