"""The pane with a view's one picture, and the pane with the order of work."""

from textual.content import Content
from textual.widgets import Static

from reflectlab.app.experiments.report_pane import block_lines
from reflectlab.app.prompts.listing import Picture
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.key_labels import KeyLabels, pressing
from reflectlab.app.widgets.pane.line import Line
from reflectlab.app.widgets.pane.read_pane import ReadPane
from reflectlab.core.translation import tr, tr_later

_STEPS = {
    "a": (tr_later("Rate replies"), tr_later("Say what good is, from 1 to 5.")),
    "j": (tr_later("Test a judge"), tr_later("See if a model agrees with you.")),
    "n": (tr_later("Optimise a prompt"), tr_later("By a check, or by that judge.")),
}


class PicturePane(ReadPane):
    def __init__(self) -> None:
        super().__init__(tr("Finding"), "picture")
        self._picture: Picture | None = None
        self.show_hint(tr("A run's finding, and its picture, will appear here."))

    def draw(self, picture: Picture) -> None:
        if picture.title != self.title:
            self.scroll_to(y=0, animate=False)
        self._picture = picture
        self.retitle(picture.title)
        self.lay_out()

    def lines_at(self, width: int) -> list[Line] | None:
        return block_lines(self._picture.blocks, width) if self._picture else None


class Steps(Static, KeyLabels):
    def on_mount(self) -> None:
        self.border_title = tr("The order of work")

    def render(self) -> Content:
        """With little width, what a step is for goes under its name."""
        width = max(len(tr(name)) for name, _ in _STEPS.values()) + 2
        stacked = self.size.width < 56
        steps = (
            pressing(
                key,
                Content.assemble(
                    (f"{number}. ", MUTED),
                    (key, "bold $text-primary"),
                    (f" {tr(name):<{width}}", "bold"),
                    ("\n   " * stacked + tr(purpose), MUTED),
                ),
            )
            for number, (key, (name, purpose)) in enumerate(_STEPS.items(), 1)
        )
        return Content("\n\n" if stacked else "\n").join(steps)
