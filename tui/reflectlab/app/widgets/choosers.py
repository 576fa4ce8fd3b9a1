"""Choosers, which are small dialogs, such as a choice from a short list."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Label

from reflectlab.app.widgets.dialog_keys import show_keys
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.translation import tr, tr_later

Choice = TypeVar("Choice")
_MOST_ROWS = 14
_USUAL_LABEL_WIDTH = 12


class Chooser(ModalScreen[Choice | None], Generic[Choice]):
    BINDINGS = [Binding("escape", "dismiss", tr_later("Cancel"))]

    def dialog(self, title: str, keys: str) -> Vertical:
        dialog = Vertical(classes="dialog chooser")
        dialog.border_title = Content(title)
        show_keys(dialog, keys)
        return dialog

    def on_mount(self) -> None:
        """A form's labels share one column, which widens for the longest."""
        labels = self.query(".form Horizontal > Label:first-child").results(Label)
        widths = {label: cell_len(str(label.content)) for label in labels}
        if (widest := max(widths.values(), default=0)) > _USUAL_LABEL_WIDTH:
            for label in widths:
                label.styles.width = widest


class ListChooser(Chooser[Choice]):
    def __init__(
        self, title: str, labels: Mapping[Choice, str], present: Choice | None = None
    ) -> None:
        super().__init__()
        self._first = (
            next((at for at, it in enumerate(labels) if it == present), 0) if present else 0
        )
        self._title, self._choices = title, list(labels)
        self.rows = RowList[Choice](lambda choice: Content(labels[choice]))

    def compose(self) -> ComposeResult:
        with self.dialog(self._title, tr("↑↓ move · enter choose · esc cancel")):
            yield self.rows

    def on_mount(self) -> None:
        self.rows.styles.height = min(len(self._choices), _MOST_ROWS)
        self.rows.show(self._choices, self._first)

    def on_row_list_selected(self) -> None:
        if self.is_active:
            self.dismiss(self.rows.current)
