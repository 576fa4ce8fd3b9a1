"""The dialog that asks what a fork changes: the model, or the temperature."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Label, Static

from reflectlab.app.widgets.choosers import Chooser
from reflectlab.app.widgets.inputs import LineInput, problem
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.conversation import Request
from reflectlab.core.errors import UserError
from reflectlab.core.settings import check_option
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.runs.log.records import ForkChanges


class ForkScreen(Chooser[ForkChanges]):
    AUTO_FOCUS = "LineInput"
    BINDINGS = [
        Binding("up", "model(-1)", show=False),
        Binding("down", "model(1)", show=False),
    ]

    def __init__(self, step: str, request: Request, models: Sequence[str]) -> None:
        super().__init__()
        self._step = step
        self._models: list[str | None] = [None, *models]
        self.rows = RowList[str | None](
            lambda name: Content(one_line(name or tr("the same model")))
        )
        self.rows.can_focus = False
        self.temperature = LineInput(
            placeholder=tr("{temperature:g}, as before", temperature=request.temperature)
        )

    def compose(self) -> ComposeResult:
        with self.dialog(
            tr("Fork at this step ({step})", step=self._step),
            tr("↑↓ model · enter fork · esc cancel"),
        ):
            yield self.rows
            yield Horizontal(Label(tr("Temperature")), self.temperature)
            yield Static(id="problem")

    def on_mount(self) -> None:
        self.rows.show(self._models)

    def action_model(self, by: int) -> None:
        self.rows.action_move(by)

    @on(Input.Submitted)
    @on(RowList.Selected)
    def fork(self) -> None:
        typed = self.temperature.value.strip().replace(",", ".")
        try:
            temperature = check_option("temperature", typed) if typed else None
        except UserError as error:
            self.query_one("#problem", Static).update(problem(str(error)))
            return
        if self.is_active:
            self.dismiss(ForkChanges(model=self.rows.current, temperature=temperature))
