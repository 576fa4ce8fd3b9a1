"""Arms form: what the forms that start an experiment share, such as its arms and critics."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual import events, on, work
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalGroup
from textual.suggester import Suggester
from textual.widgets import Checkbox, Input, Label, Static

from reflectlab.app.widgets.inputs import FIELD_KEYS, LineInput, Tick, hint, problem, whole_number
from reflectlab.app.widgets.recalling_form import Changes, RecallingForm
from reflectlab.core.errors import UserError
from reflectlab.core.limits import MOST
from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.core.text import first_few
from reflectlab.core.translation import tr, tr_later
from reflectlab.patterns.arms.table import (
    ARMS,
    SCORED_ARMS,
    arm_kind,
    named_model,
    plain_name,
    read_arms,
)

Order = TypeVar("Order")
_NUMBERS = {
    "limit": (tr_later("First tasks"), tr_later("all")),
    "seed": (tr_later("Seed"), tr_later("the shipped set")),
    "rounds": (tr_later("Rounds"), "1"),
    "repeat": (tr_later("Repeats"), "1"),
    "concurrency": (tr_later("At once"), tr_later("as many requests as suit the server")),
}
_VOTE = "vote"


class _NextName(Suggester):
    """Completes the last name of a list."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(case_sensitive=True)
        self._names = names

    async def get_suggestion(self, value: str) -> str | None:
        *earlier, begun = (it.lstrip() for it in value.split(","))
        fitting = (it for it in self._names if it.startswith(begun) and it not in earlier)
        return next((value + name.removeprefix(begun) for name in fitting), None)


class ModelNames(LineInput):
    """Several models, with commas between."""

    def __init__(self, names: Sequence[str], offered: Sequence[str], placeholder: str) -> None:
        super().__init__(", ".join(names), placeholder=placeholder)
        self.offered = [name for name in offered if name.isprintable()]
        self.suggester = _NextName(self.offered)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, self.value.split(",")))))


class ArmsForm(RecallingForm[Order], Generic[Order]):
    BINDINGS = [
        Binding("ctrl+s", "start", tr_later("Start")),
        Binding("enter", "start_from_tick", show=False, priority=True),
        *FIELD_KEYS,
    ]

    def __init__(
        self, changes: Changes, arms: Sequence[ArmLabel], offered: Sequence[str], numbers: str
    ) -> None:
        super().__init__(changes)
        ticked = {arm_kind(arm).name: arm for arm in arms if not named_model(arm)}
        self.arms = {
            arm: Tick(plain_name(arm), arm in ticked) for arm in SCORED_ARMS if arm != Arm.NONE
        }
        self.votes = LineInput(str(ARMS[_VOTE].count_in(ticked.get(_VOTE, _VOTE))))
        self.critics = ModelNames(
            [name for arm in arms if (name := named_model(arm))],
            offered,
            tr("no others, or NAME, NAME@URL"),
        )
        self.numbers = {it: LineInput(placeholder=tr(_NUMBERS[it][1])) for it in numbers.split()}
        self._votes_row = Horizontal(Label(tr("Votes")), self.votes)
        self._votes_row.display = _VOTE in ticked
        self._remark = Static(id="problem")

    def frame(self, title: str) -> Vertical:
        keys = tr("tab next · space tick · enter start · esc cancel")
        dialog = self.dialog(title, keys).add_class("form")
        dialog.styles.width, dialog.styles.max_height = 66, "100%"
        return dialog

    def shared_fields(self) -> ComposeResult:
        ticks = VerticalGroup(*self.arms.values())
        yield Horizontal(Label(tr("Then try")), ticks, id="arm-ticks")
        yield self._votes_row
        yield Horizontal(Label(tr("More critics")), self.critics)
        for name, field in self.numbers.items():
            yield Horizontal(Label(tr(_NUMBERS[name][0])), field)

    @on(Checkbox.Changed)
    def show_votes(self) -> None:
        self._votes_row.display = self.arms[_VOTE].value

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """The server's models are listed while they can be typed, unless a problem is."""
        if not self._remark.has_class("-problem"):
            offered = event.widget.offered if isinstance(event.widget, ModelNames) else ()
            listed = tr("→ completes a name: {names}", names=first_few(offered, 4, 30))
            self._remark.update(hint(listed) if offered else "")

    def number(self, name: str) -> int | None:
        field = self.numbers[name]
        try:
            return whole_number(field, tr(_NUMBERS[name][0]), int(name != "seed"), MOST.get(name))
        except UserError:
            field.focus()
            raise

    def chosen_arms(self) -> tuple[ArmLabel, ...]:
        labels = {arm: arm for arm, box in self.arms.items() if box.value}
        if _VOTE in labels and (count := ARMS[_VOTE].count):
            try:
                votes = whole_number(self.votes, tr("Votes"), count.least, count.most)
            except UserError:
                self.votes.focus()
                raise
            labels[_VOTE] = f"{_VOTE}:{votes or count.usual}"
        critics = [f"{Arm.CRITIC}:{it.removeprefix(f'{Arm.CRITIC}:')}" for it in self.critics.names]
        own = [labels.pop(Arm.CRITIC)] if Arm.CRITIC in labels else []
        return read_arms([Arm.NONE, *own, *critics, *labels.values()])

    async def order(self) -> Order:
        raise NotImplementedError

    def action_start_from_tick(self) -> None:
        """Left to Textual, enter would undo what space has just done."""
        if not isinstance(self.focused, Tick):
            raise SkipAction
        self.action_start()

    @on(Input.Submitted)
    @work(exclusive=True)
    async def action_start(self) -> None:
        try:
            order = await self.order()
        except UserError as error:
            self._remark.add_class("-problem").update(problem(str(error)))
        else:
            if self.is_active:
                self.start(order)
