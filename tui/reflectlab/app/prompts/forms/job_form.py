"""Job forms: each reads what it names as that is typed, and says what starting would take."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Label, Select, Static

from reflectlab.app.bench.pickers import RunPicker
from reflectlab.app.prompts.forms.file_fields import ONLY_FOR_A_FILE, ONLY_IF_ASKED
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.inputs import FIELD_KEYS, LineInput, Menu, hint, problem, whole_number
from reflectlab.app.widgets.key_labels import KeyLabels, pressing
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.app.widgets.recalling_form import Changes, RecallingForm
from reflectlab.core.errors import UserError
from reflectlab.core.limits import MOST
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.runs.experiment.panel import Panel
from reflectlab.runs.log.history import Entry, scored_runs
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.files.faults import Undecided
from reflectlab.tasks.typed_paths import is_file, typed_path

Order = TypeVar("Order")
Field = LineInput | Menu[str]
Reader = Callable[[Warn], tuple[Order, str]]
"""Reads the files, and gives what to start with a sentence about it."""
_PAUSE_SECONDS = 0.1
_FLAG = re.compile(r"(?<!\S)--([a-z]+(?:-[a-z]+)*)")


class NothingNamed(UserError):
    """The form is not wrong, only still empty."""


class RunsKey(Static, KeyLabels):
    def render(self) -> Content:
        key = ("ctrl+r", "bold $text-primary")
        return pressing("ctrl+r", Content.assemble(key, (" " + tr("choose a run"), MUTED)))


class JobForm(RecallingForm[Order], Generic[Order]):
    AUTO_FOCUS = "LineInput"
    DEFAULT_CSS = """
    JobForm #fields { height: auto; max-height: 100%; scrollbar-size-vertical: 1; }
    JobForm #calls { dock: bottom; margin-top: 1; min-height: 2; max-height: 6; }
    JobForm RunsKey { width: auto; margin-left: 2; }
    """
    BINDINGS = [
        Binding("ctrl+s", "start", tr_later("Start")),
        Binding("ctrl+r", "choose_run", tr_later("Choose a run")),
        *FIELD_KEYS,
    ]
    TAKES_RUNS = True
    SOURCE = "file"
    """The field that names what is read."""

    def __init__(
        self, title: str, fields: Mapping[str, tuple[str, Field]], changes: Changes
    ) -> None:
        """Each field has a label. A placeholder says what an empty one means."""
        super().__init__(changes)
        self._title = title
        self._labels = {name: label for name, (label, _) in fields.items()}
        self.fields = {name: field for name, (_, field) in fields.items()}
        self.rows: dict[str, Horizontal] = {}
        self.given: Mapping[str, str] = {}
        """Values that take the place of those that the form recalls."""
        self.calls = Static(id="calls")
        self._stale = self._counting = False

    def reader(self) -> Reader[Order]:
        """For what the form names now."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        dialog = self.dialog(self._title, tr("tab next · enter start · esc cancel"))
        # Wider than other forms, for paths and for what the fields say of themselves.
        dialog.styles.width, dialog.styles.max_height = 74, "100%"
        with dialog.add_class("form"):
            for name, field in self.fields.items():
                offer = [RunsKey()] if self.TAKES_RUNS and name == self.SOURCE else []
                self.rows[name] = Horizontal(Label(self._labels[name]), field, *offer)
                self.rows[name].display = name not in (*ONLY_FOR_A_FILE, ONLY_IF_ASKED)
            yield VerticalScroll(*self.rows.values(), id="fields", can_focus=False)
            yield self.calls

    def on_mount(self) -> None:
        self.call_next(self._fill, self.given)
        self.count_calls()

    def _fill(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            (field := self.fields[name]).value = value
            if isinstance(field, LineInput):
                field.action_end()

    def text(self, name: str) -> str:
        """Nothing, for a field that is hidden or that this form lacks."""
        if name not in self.rows or not self.rows[name].display:
            return ""
        field = self.fields[name]
        if isinstance(field, Menu):
            return field.chosen
        typed = field.value.strip()
        return str(typed_path(typed)) if is_file(typed) else typed

    def number(self, name: str, least: int = 0) -> int | None:
        field = self.fields[name]
        assert isinstance(field, LineInput)
        return whole_number(field, self._labels[name], least, MOST.get(name))

    @property
    def panel(self) -> Panel:
        return Panel([self.text("rubrics")], [self.text("jury")])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.TAKES_RUNS or action != "choose_run"

    @work(exclusive=True, group="choosing")
    async def action_choose_run(self) -> None:
        sources = (it for it, field in self.fields.items() if isinstance(field, PathInput))
        name = next((it for it in sources if self.fields[it].has_focus), "file")
        runs = [*scored_runs(), *scored_runs(judged=True)]
        runs.sort(key=lambda it: (it.shipped, -it.header.started.timestamp()))
        with_replies = [it for it in runs if not (it.header.plan.pairwise or it.header.plan.probes)]
        entry = await self.app.push_screen_wait(RunPicker(with_replies, tr("Choose a run")))
        if isinstance(entry, Entry):
            self._fill({name: run_name(entry)})
            self.fields[name].focus()

    def _show_file_fields(self) -> None:
        has_file = is_file(self.text(self.SOURCE))
        for name in ONLY_FOR_A_FILE:
            self.rows[name].display = has_file
        asked = self.rows[ONLY_IF_ASKED]
        asked.display = has_file and bool(asked.display or self.fields[ONLY_IF_ASKED].value)

    def _in_field_words(self, message: str) -> str:
        """Readers name an option as the command line has it."""

        def label(flag: re.Match[str]) -> str:
            name = flag[1].replace("-", "_")
            own = self._labels.get(name) or self._labels.get(f"{name}s")
            return f"“{own}”" if own else flag[0]

        return _FLAG.sub(label, message)

    async def _read(self, tell: Warn) -> Order | None:
        self._show_file_fields()
        try:
            order, said = await asyncio.to_thread(self.reader(), tell)
        except UserError as error:
            if isinstance(error, Undecided) and error.option == ONLY_IF_ASKED:
                self.rows[ONLY_IF_ASKED].display = True
            look = hint if isinstance(error, NothingNamed) else problem
            self.calls.update(look(self._in_field_words(str(error))))
            return None
        self.calls.update(Content.styled(said, "bold"))
        return order

    @on(Input.Changed)
    @on(Select.Changed)
    def count_calls(self) -> None:
        self._stale = True
        if not self._counting:
            self._counting = True
            self.run_worker(self._count(), group="counting")

    async def _count(self) -> None:
        """One reading at a time, as a thread cannot be stopped and a file may be large."""
        try:
            while self._stale:
                await asyncio.sleep(_PAUSE_SECONDS)
                self._stale = False
                await self._read(lambda _: None)
        finally:
            self._counting = False

    @on(Input.Submitted)
    @work(exclusive=True)
    async def action_start(self) -> None:
        notes: list[str] = []
        if (order := await self._read(notes.append)) and self.is_active:
            if notes:
                self.notify(" ".join(notes), timeout=10)
            self.start(order)


def run_name(entry: Entry) -> str:
    return entry.path.stem


def line(placeholder: str) -> LineInput:
    return LineInput(placeholder=placeholder)


def usual_among(usual: str, names: Sequence[str]) -> str:
    others = [name for name in names if name not in usual.split(", ")]
    if not others:
        return tr("{usual} (or a file)", usual=usual)
    return one_line(tr("{usual} (or {others}, a file)", usual=usual, others=", ".join(others)))


def server_fields() -> dict[str, tuple[str, Field]]:
    return {
        "jury": (tr("Jury"), line(tr("MODEL or MODEL@URL, with commas between"))),
        "concurrency": (tr("At once"), line(tr("as many requests as suit the server"))),
    }
