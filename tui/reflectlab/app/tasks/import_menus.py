"""The import's menus: what a person says of a file, in place of what would be inferred."""

import re
from collections.abc import Sequence
from typing import Literal

from textual import on
from textual.app import ComposeResult
from textual.containers import Grid, HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Label, Select

from reflectlab.app.widgets.inputs import LineInput, Menu
from reflectlab.checks.kinds.table import KINDS
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.store.merging import Clash

_CLASHES: list[tuple[str, Clash]] = [
    (tr_later("keep both"), "both"),
    (tr_later("keep mine"), "skip"),
    (tr_later("replace mine"), "replace"),
]
_MENUS = {
    "template": tr_later("Prompt"),
    "expected-from": tr_later("Expected"),
    "reply-from": tr_later("Reply"),
    "choices-from": tr_later("Options"),
    "first-index": tr_later("First index"),
    "kind": tr_later("Check"),
    "labels": tr_later("Labels"),
}
_FLAG = re.compile(rf"--({'|'.join(_MENUS)})(?: ([01]|{'|'.join(KINDS)}|\w+(?:,\w+)+)\b)?")
_INFER, _TYPED = -1, -2
_MOST_COLUMNS = 500


class ColumnMenu(Menu[int]):
    """With `typed`, its last option stands for a line of input."""

    def __init__(self, id: str, typed: str = "") -> None:
        self._columns: Sequence[str] = ()
        self._last = [(typed, _TYPED)] if typed else []
        super().__init__([(tr("infer"), _INFER), *self._last], _INFER, id=id)

    def offer(self, columns: Sequence[str]) -> None:
        """A column that was chosen stays so, if the file still has it."""
        if columns != self._columns:
            column, is_typed, self._columns = self.column, self.is_typed, columns
            names = [(Content(one_line(name, 60)), at) for at, name in enumerate(columns)]
            self.set_options([(tr("infer"), _INFER), *names, *self._last])
            if column in columns:
                self.value = columns.index(column)
            elif is_typed:
                self.value = _TYPED

    @property
    def column(self) -> str | None:
        return self._columns[self.chosen] if self.chosen >= 0 else None

    @property
    def is_typed(self) -> bool:
        return self.chosen == _TYPED


class ImportMenus(VerticalGroup):
    """A field's id is its option in `FileOptions`."""

    def __init__(self) -> None:
        super().__init__()
        inferred = [(tr("infer"), None)]
        self._prompt = ColumnMenu("template", tr("template…"))
        self._key, self._reply = ColumnMenu("expected_from"), ColumnMenu("reply_from")
        self._choices = ColumnMenu("choices_from", tr("several…"))
        self._first = Menu[Literal[0, 1] | None](
            [*inferred, ("0", 0), ("1", 1)], None, id="first_index"
        )
        self.skip_bad = Menu([(tr("stop"), False), (tr("skip"), True)], False, id="skip_bad")
        self.kind = Menu[str | None]([*inferred, *((it, it) for it in KINDS)], None, id="kind")
        self.lang = Menu[Lang | None](
            [*inferred, *((name, lang) for lang, name in LANGUAGES.items())], None, id="lang"
        )
        self.clash = Menu[Clash]([(tr(label), it) for label, it in _CLASHES], "both", id="clash")
        self._template = LineInput(
            placeholder=tr("Text with columns in braces, and \\n for a new line"),
            id="template-text",
        )
        self._several = LineInput(
            placeholder=tr("A column for each option, with commas between them"), id="several"
        )
        self._labels = LineInput(
            placeholder=tr("Optional: all the labels in order, with commas"), id="labels"
        )

    def compose(self) -> ComposeResult:
        with Grid():
            yield _labelled(tr("Prompt"), self._prompt)
            yield _labelled(tr("Expected"), self._key).add_class("wide")
            yield _labelled(tr("Reply"), self._reply)
            yield _labelled(tr("Options"), self._choices)
            yield _labelled(tr("First index"), self._first).add_class("wide")
            yield _labelled(tr("Bad rows"), self.skip_bad)
            yield _labelled(tr("Check"), self.kind)
            yield _labelled(tr("Language"), self.lang).add_class("wide")
            yield _labelled(tr("Same id"), self.clash).add_class("clash")
        yield _labelled(tr("Template"), self._template).add_class("template")
        yield _labelled(tr("Columns"), self._several).add_class("several")
        yield _labelled(tr("Labels"), self._labels).add_class("labels")

    @property
    def options(self) -> FileOptions:
        template = self._prompt.column and f"{{{self._prompt.column}}}"
        choices = (self._choices.column,) if self._choices.column else ()
        return FileOptions(
            template=(self._template.value or None) if self._prompt.is_typed else template,
            expected_from=self._key.column,
            reply_from=self._reply.column,
            choices_from=_names(self._several) if self._choices.is_typed else choices,
            first_index=self._first.chosen,
            labels=_names(self._labels),
            skip_bad=self.skip_bad.chosen,
        )

    def offer_columns(self, columns: Sequence[str]) -> None:
        with self.prevent(Select.Changed):
            for menu in self.query(ColumnMenu):
                menu.offer(columns[:_MOST_COLUMNS])

    def ask_for(self, option: str | None, *, labels: bool) -> None:
        """Mark the field that has to be filled in. Only some files have a use for `labels`."""
        self.query(".-asked").remove_class("-asked")
        for field in self.query(f"#{option}") if option else ():
            field.query_ancestor(HorizontalGroup).add_class("-asked")
        in_use = self._labels.has_focus or bool(self._labels.value)
        self.set_class(labels or option == "labels" or in_use, "-labels")

    def focus_asked(self) -> bool:
        return bool(self.query(".-asked Menu, .-asked LineInput").focus())

    def forget(self) -> None:
        """What was chosen for one file must not pass unseen to the next."""
        with self.prevent(Select.Changed, LineInput.Changed):
            for menu in self.query(ColumnMenu):
                menu.value = _INFER
            for line in self.query(LineInput):
                line.value = ""
            self._first.value, self.skip_bad.value, self.clash.value = None, False, "both"
        self.remove_class("-template", "-several", "-labels", "-clashing")

    @on(Select.Changed, "#template, #choices_from")
    def _show_lines(self, event: Select.Changed) -> None:
        self.set_class(self._prompt.is_typed, "-template")
        self.set_class(self._choices.is_typed, "-several")
        for menu, line in (self._prompt, self._template), (self._choices, self._several):
            if event.control is menu and menu.is_typed:
                self.call_after_refresh(line.focus)


def in_menu_words(message: str) -> str:
    """The reader of files names options as the command line has them."""

    def menu(flag: re.Match[str]) -> str:
        name = tr(_MENUS[flag[1]])
        return f"“{name}: {flag[2]}”" if flag[2] else f"“{name}”"

    return _FLAG.sub(menu, message)


def _labelled(label: str, field: Widget) -> HorizontalGroup:
    return HorizontalGroup(Label(label), Label("?", classes="mark"), field)


def _names(line: LineInput) -> tuple[str, ...]:
    return tuple(name.strip() for name in line.value.split(",") if name.strip())
