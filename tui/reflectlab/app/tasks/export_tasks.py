"""Exporting the user's tasks as a file."""

import asyncio
from pathlib import Path, PureWindowsPath

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, Select, Static

from reflectlab.app.widgets.badges import DOUBTFUL
from reflectlab.app.widgets.inputs import FIELD_KEYS, Menu, hint, problem
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.core.errors import UserError
from reflectlab.core.outputs import FileInTheWayError, format_for, is_stream
from reflectlab.core.permissions import permissions
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.tasks.files.export import SUFFIXES, Format, export_to, left_out
from reflectlab.tasks.task import Task
from reflectlab.tasks.typed_paths import typed_path

_FORMATS: dict[Format, str] = {
    "csv": tr_later("CSV, for a spreadsheet"),
    "jsonl": tr_later("JSONL, a task a line"),
    "tarefas": tr_later("TAREFAS, for medir.py"),
}
_MOST_NAMED = 6
_USUAL_NAME = "my-tasks.csv"


class ExportScreen(ModalScreen[None]):
    CSS_PATH = "import_tasks.tcss"
    AUTO_FOCUS = "#path"
    BINDINGS = [
        Binding(
            "ctrl+s",
            "export",
            tr_later("Export"),
            tooltip=tr_later("Write all your tasks to the file"),
        ),
        Binding("escape", "close", tr_later("Close"), tooltip=tr_later("Go back, writing nothing")),
        *FIELD_KEYS,
    ]

    def __init__(self, tasks: list[Task]) -> None:
        super().__init__()
        self._tasks = tasks
        self._path = PathInput(_USUAL_NAME, placeholder=tr("Where to save them"))
        self._format = Menu([(tr(name), key) for key, name in _FORMATS.items()], "csv", id="format")
        self._status = Static(id="status")
        self._left_out = Static(id="left-out")
        self._may_replace: Path | None = None

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog files") as dialog:
            dialog.border_title = tr_plural(
                "Export {n:,} task", "Export {n:,} tasks", len(self._tasks)
            )
            yield HorizontalGroup(Label(tr("File")), self._path)
            yield HorizontalGroup(Label(tr("Format")), self._format)
            yield self._status
            yield self._left_out
            with HorizontalGroup(id="buttons"):
                yield Button(tr("Export (⏎)"), action="screen.export", compact=True, id="export")
                yield Button(tr("Close (esc)"), action="screen.close", compact=True, id="close")

    @property
    def _target(self) -> Path:
        if permissions().is_seat:
            # A browser takes only a name.
            return Path(PureWindowsPath(self._path.value.strip()).name or _USUAL_NAME)
        return typed_path(self._path.value).absolute()

    @on(Input.Changed)
    def _renamed(self) -> None:
        self._may_replace = None
        self._status.update(hint(tr("Saves to {path}", path=self._target)))
        for format in _FORMATS:
            if self._target.suffix.lower() == SUFFIXES[format]:
                self._format.value = format

    @on(Select.Changed)
    def _reformatted(self) -> None:
        stem, dot, suffix = self._path.value.rpartition(".")
        wanted = SUFFIXES[self._format.chosen]
        if f"{dot}{suffix.lower()}" in set(SUFFIXES.values()) - {wanted}:
            self._path.fill(stem + wanted)
        omitted = left_out(self._tasks, self._format.chosen)
        lines = [
            "! " + tr("Leaves out {id}: {why}.", id=one_line(id, 20), why=why)
            for id, why in omitted.items()
        ]
        if (more := len(lines) - _MOST_NAMED) > 0:
            lines[_MOST_NAMED:] = [
                "  " + tr("And {more:,} more; `reflectlab tasks export` names all.", more=more)
            ]
        self._left_out.update(Content.styled("\n".join(lines), DOUBTFUL))
        self._left_out.display = bool(lines)

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.action_export()

    @work(exclusive=True)
    async def action_export(self) -> None:
        path = self._target
        try:
            format = format_for(path, None, SUFFIXES, self._format.chosen)
            if await asyncio.to_thread(is_stream, path):
                raise UserError(tr("{path} is not a file. Give a file's name.", path=path))
            force = path == self._may_replace
            await asyncio.to_thread(export_to, path, self._tasks, format, force=force)
        except FileInTheWayError:
            self._may_replace = path
            warning = "! " + tr(
                "{name} exists. Export again to replace it, or change the name.", name=path.name
            )
            self._status.update(Content.styled(escape_controls(warning), DOUBTFUL))
            return
        except UserError as error:
            self._status.update(problem(str(error)))
            return
        written = len(self._tasks) - len(left_out(self._tasks, format))
        self.notify(
            tr_plural(
                "Exported {n:,} task to {path}",
                "Exported {n:,} tasks to {path}",
                written,
                path=path,
            )
        )
        self.action_close()

    def action_close(self) -> None:
        if self.app.screen is self:
            self.dismiss()
