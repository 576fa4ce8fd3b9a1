"""The arm picker: any arm, with the count or the model that its label takes."""

from collections.abc import Callable, Sequence

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.suggester import SuggestFromList
from textual.widgets import Label, Static

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.choosers import Chooser
from reflectlab.app.widgets.inputs import LineInput, problem
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.errors import UserError
from reflectlab.core.steps import ArmLabel
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import arm_kind, plain_words, read_arms

_MOST_ROWS = 10
_NAME_WIDTH = 28


class ArmPicker(Chooser[ArmLabel]):
    DEFAULT_CSS = """
    ArmPicker #about { height: 3; margin-top: 1; }
    """
    # With priority, the field is ready before the next key is routed, so fast typing lands in it.
    BINDINGS = [
        Binding("up", "move(-1)", show=False, priority=True),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("enter", "choose", show=False, priority=True),
    ]

    def __init__(
        self,
        arms: Sequence[ArmLabel],
        current: ArmLabel,
        models: Sequence[str],
        vet: Callable[[ArmLabel], None],
    ) -> None:
        """`vet` raises a UserError for an arm that cannot be used."""
        super().__init__()
        self._arms, self._current, self._models, self._vet = arms, current, models, vet
        self.rows = RowList[ArmLabel](_describe)
        self.rows.can_focus = False
        self.argument, self._label, self._about = LineInput(), Label(), Static(id="about")
        self._field = Horizontal(self._label, self.argument)
        self._shown: ArmLabel | None = None

    def compose(self) -> ComposeResult:
        with self.dialog(
            tr("What happens after the answer"), tr("↑↓ move · enter choose · esc cancel")
        ):
            yield from (self.rows, self._field, self._about)

    def on_mount(self) -> None:
        self.rows.styles.height = min(len(self._arms), _MOST_ROWS)
        self.rows.show(self._arms, self._arms.index(self._current))

    def action_move(self, by: int) -> None:
        self.rows.action_move(by)
        self._show_arm()

    @on(RowList.Highlighted)
    def _show_arm(self) -> None:
        if (label := self.rows.current or self._current) == self._shown:
            return
        self._shown, kind, field = label, arm_kind(label), self.argument
        field.value = label.partition(":")[2]
        field.cursor_position = len(field.value)
        field.suggester = SuggestFromList(self._models) if kind.model_role else None
        about = Content.styled(tr(kind.summary), MUTED)
        if kind.uses_key:
            about += Content.styled(f" {tr('It relies on knowing the expected answer.')}", MUTED)
        if count := kind.count:
            self._label.update(tr(kind.pane_title))
            field.placeholder = tr("{usual}, or any from {least} to {most}", **count._asdict())
        elif kind.model_role:
            self._label.update(tr("Model"))
            field.placeholder = tr("the usual one, or NAME, or NAME@URL")
            if self._models:
                listed = tr("You have {models}.", models=first_few(self._models, 3, 30))
                about += Content.styled(f" {listed}", MUTED)
        self._about.update(about)
        self._field.visible = field.can_focus = bool(count or kind.model_role)
        self.set_focus(field if field.can_focus else None)

    @on(RowList.Selected)
    def action_choose(self) -> None:
        name = arm_kind(self.rows.current or self._current).name
        typed = self.argument.value.strip() if self._field.visible else ""
        try:
            self._vet(label := read_arms([f"{name}:{typed}"])[0] if typed else name)
        except UserError as error:
            self._about.update(problem(str(error)))
            return
        if self.is_active:
            self.dismiss(label)


def _describe(label: ArmLabel) -> Content:
    return Content.assemble(f"{plain_words(label):<{_NAME_WIDTH}} ", (one_line(label, 60), MUTED))
