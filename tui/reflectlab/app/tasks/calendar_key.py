"""Calendar key: a calculator that turns dates into a task's key and, if wanted, its question."""

import asyncio

from msgspec import Struct
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Select, Static

from reflectlab.app.keys import with_second
from reflectlab.app.widgets.inputs import FIELD_KEYS, LineInput, Menu, good, hint, problem
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.translation import tr, tr_later
from reflectlab.tasks.suites.calendar_key import CalendarEntry, CalendarKey, Incomplete, work_out
from reflectlab.tasks.suites.calendar_question import Topic

# For each topic: its name in the menu, and the fields that it needs besides the first date.
_TOPICS = {
    Topic.WORKING_DAYS: (tr_later("Add working days to a date"), ("days", "country")),
    Topic.ADD_DAYS: (tr_later("Add days to a date"), ("days",)),
    Topic.DAYS_BETWEEN: (tr_later("Days between two dates"), ("end",)),
    Topic.DAY_OF_THE_WEEK: (tr_later("Day of the week"), ()),
}


class CalendarChoice(Struct, frozen=True):
    entry: CalendarEntry
    """What was typed, so that the calculator can open on it again."""
    key: CalendarKey | None = None
    with_question: bool = False


class CalendarKeyScreen(ModalScreen[CalendarChoice | None]):
    CSS_PATH = "calendar_key.tcss"
    AUTO_FOCUS = "#start"
    BINDINGS = [
        Binding(
            with_second("ctrl+g"),
            "use(True)",
            tr_later("Answer and question"),
            tooltip=tr_later("Fill in the expected answer and the prompt"),
        ),
        Binding(
            "ctrl+s",
            "use(False)",
            tr_later("Answer only"),
            tooltip=tr_later("Fill in the expected answer; keep the prompt"),
        ),
        Binding(
            "escape",
            "close",
            tr_later("Close"),
            tooltip=tr_later("Go back, leaving the task as it is"),
        ),
        *FIELD_KEYS,
    ]

    def __init__(self, entry: CalendarEntry | None, lang: Lang, *, has_prompt: bool) -> None:
        super().__init__()
        entry = entry or CalendarEntry()
        self._lang, self._has_prompt = lang, has_prompt
        topics = [(tr(name), topic) for topic, (name, _) in _TOPICS.items()]
        self._topic = Menu(topics, entry.topic, id="topic")
        self._fields = {
            "start": LineInput(entry.start, placeholder=tr("such as 11 February 2027"), id="start"),
            "end": LineInput(entry.end, placeholder=tr("such as 2027-03-01"), id="end"),
            "days": LineInput(entry.days, placeholder=tr("such as 9"), id="days"),
            "country": LineInput(
                entry.country, placeholder=tr("none, or a country: Poland, BR"), id="country"
            ),
        }
        self._result = Static(id="key")

    def compose(self) -> ComposeResult:
        with VerticalGroup(id="calculator") as dialog:
            dialog.border_title = tr("Calendar")
            yield _row(tr("Question"), self._topic)
            for label, field in zip(
                (tr("Date"), tr("End date"), tr("Days to add"), tr("Holidays")),
                self._fields.values(),
                strict=True,
            ):
                yield _row(label, field)
            yield VerticalScroll(self._result)
            with HorizontalGroup(id="buttons"):
                yield from self._buttons()

    def _buttons(self) -> list[Button]:
        both = self.app.get_key_display(Binding("ctrl+g", "use"))
        labels = (
            {"key-only": tr("Use answer (⏎)"), "both": tr("Also replace prompt ({key})", key=both)}
            if self._has_prompt
            else {"both": tr("Use both (⏎)"), "key-only": tr("Answer only (^s)")}
        ) | {"close": tr("Close (esc)")}
        return [Button(label, id=id, compact=True) for id, label in labels.items()]

    @property
    def entry(self) -> CalendarEntry:
        typed = {name: field.value for name, field in self._fields.items()}
        return CalendarEntry(self._topic.chosen, **typed)

    def on_mount(self) -> None:
        self._changed()

    @on(Select.Changed)
    @on(Input.Changed)
    def _changed(self) -> None:
        needed = ("start", *_TOPICS[self._topic.chosen][1])
        for name in self._fields:
            self.query_one(f"#{name}-row").display = name in needed
        self._preview()

    @work(exclusive=True)
    async def _preview(self) -> None:
        await self._work_out()

    async def _work_out(self) -> CalendarKey | None:
        try:
            key = await asyncio.to_thread(work_out, self.entry, self._lang)
        except UserError as error:
            self._result.update((hint if isinstance(error, Incomplete) else problem)(str(error)))
            return None
        headline = good(tr("Expected answer: {meaning}", meaning=key.description)).stylize("bold")
        self._result.update(Content.assemble(headline, "\n\n", key.prompt))
        return key

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.action_use(not self._has_prompt)

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "close":
            self.action_close()
        else:
            self.action_use(event.button.id == "both")

    @work(exclusive=True, group="use")
    async def action_use(self, with_question: bool) -> None:
        if (key := await self._work_out()) and self.is_active:
            self.dismiss(CalendarChoice(self.entry, key, with_question))

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss(CalendarChoice(self.entry))


def _row(label: str, field: Widget) -> HorizontalGroup:
    return HorizontalGroup(Label(label), field, id=f"{field.id}-row")
