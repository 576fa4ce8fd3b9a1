"""Saving a lesson's handout, where the teacher says."""

import asyncio
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, Static

from reflectlab.app.widgets.badges import DOUBTFUL
from reflectlab.app.widgets.inputs import FIELD_KEYS, hint, problem
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.core.errors import UserError
from reflectlab.core.outputs import FileInTheWayError, format_for, is_stream
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr, tr_later
from reflectlab.handouts import archive, packing, summary
from reflectlab.handouts.contents import Handout
from reflectlab.tasks.typed_paths import typed_path


class SaveHandoutScreen(ModalScreen[Path | None]):
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "#path"
    BINDINGS = [
        Binding("ctrl+s", "save", tr_later("Save"), tooltip=tr_later("Write the handout")),
        Binding("escape", "close", tr_later("Close"), tooltip=tr_later("Go back, writing nothing")),
        *FIELD_KEYS,
    ]

    def __init__(self, handout: Handout, usual: str) -> None:
        super().__init__()
        self._handout, self.status = handout, Static(id="status")
        self._path = PathInput(usual, placeholder=tr("Where to save it"))
        self._may_replace: Path | None = None

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = tr("Save the file for your class")
            held = [tr("It holds:"), *summary.contents(self._handout)]
            yield Static(Content(escape_controls("\n".join(held))))
            if note := summary.what_recordings_show(self._handout):
                yield Static(hint(note))
            yield HorizontalGroup(Label(tr("File")), self._path, id="file")
            yield self.status
            with HorizontalGroup(id="buttons"):
                yield Button(tr("Save (⏎)"), action="screen.save", compact=True)
                yield Button(tr("Close (esc)"), action="screen.close", compact=True)

    @property
    def _target(self) -> Path:
        return archive.with_suffix(typed_path(self._path.value)).absolute()

    @on(Input.Changed)
    def _renamed(self) -> None:
        self._may_replace = None
        self.status.update(hint(tr("Saves to {path}", path=self._target)))

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.action_save()

    @work(exclusive=True)
    async def action_save(self) -> None:
        path = self._target
        try:
            format_for(path, None, {"zip": ".zip"}, "zip")
            if await asyncio.to_thread(is_stream, path):
                raise UserError(tr("{path} is not a file. Give a file's name.", path=path))
            force = path == self._may_replace
            await asyncio.to_thread(packing.write_handout, self._handout, path, force=force)
        except FileInTheWayError:
            self._may_replace = path
            warning = tr(
                "{name} exists. Save again to replace it, or change the name.", name=path.name
            )
            self.status.update(Content.styled(escape_controls(f"! {warning}"), DOUBTFUL))
        except UserError as error:
            self.status.update(problem(str(error)))
        else:
            if self.is_active:
                self.dismiss(path)

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()
