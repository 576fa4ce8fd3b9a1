"""A row of the views of one screen, each with the key that shows it."""

from collections.abc import Mapping

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from reflectlab.app.badges import MUTED


class ViewStrip(Static):
    ALLOW_SELECT = False
    DEFAULT_CSS = "ViewStrip { height: 1; padding: 0 1; text-wrap: nowrap; }"

    def draw(self, labels: Mapping[str, tuple[str, bool]]) -> None:
        """By key: a label, and whether that view is on."""
        parts = (
            Content.assemble(
                (key, "bold $text-primary"), " ", (label, "bold underline" if on else MUTED)
            ).stylize(Style.from_meta({"key": key}))
            for key, (label, on) in labels.items()
        )
        self.update(Content("   ").join(parts), layout=False)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
