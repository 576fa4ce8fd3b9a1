"""The four panes, and what every screen that has them can do with them."""

from textual.screen import Screen

from reflectlab.app.bench.panes.run_view import RunView
from reflectlab.app.bench.panes.step_strip import StepStrip
from reflectlab.app.bench.run_state import RunState
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr_plural


class FourPanes(Screen[None]):
    AUTO_FOCUS = "#author"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (96, "wide")]
    VERTICAL_BREAKPOINTS = [(0, "short"), (32, "tall")]

    def __init__(self, state: RunState) -> None:
        super().__init__(classes="four-panes")
        self.view = RunView(state)
        self.strip = StepStrip()

    @property
    def _pane(self) -> Pane:
        return self.focused if isinstance(self.focused, Pane) else self.view.author

    def action_enlarge(self) -> None:
        self.view.enlarge(None if self.view.enlarged else self._pane)
        self.refresh_bindings()

    def action_copy(self) -> None:
        text = self.get_selected_text() or escape_controls(self._pane.text_to_copy())
        self.app.copy_to_clipboard(text)
        self.notify(
            tr_plural("Copied {n:,} character.", "Copied {n:,} characters.", len(text)), timeout=2
        )
