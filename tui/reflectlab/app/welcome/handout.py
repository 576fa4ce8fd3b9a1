"""Opening a teacher's file in the app: finding it, and asking about the server that it names."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, Static

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.choosers import Chooser
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.inputs import LineInput, hint, problem
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.handouts.archive import title_in
from reflectlab.handouts.opening import Opening, ServerOffer
from reflectlab.tasks.typed_paths import typed_path

_MOST_LOOKED_INTO = 30
_WIDTH = 72


def handouts_nearby() -> list[tuple[Path, str]]:
    """Each with its title, newest first."""
    changed: dict[Path, float] = {}
    for folder in (Path(), platformdirs.user_downloads_path()):
        with suppress(OSError):
            for path in folder.absolute().glob("*.[zZ][iI][pP]"):
                with suppress(OSError):
                    changed[path] = path.stat().st_mtime
    newest = sorted(changed, key=changed.__getitem__, reverse=True)[:_MOST_LOOKED_INTO]
    return [(path, title) for path in newest if (title := title_in(path))]


def _describe(found: tuple[Path, str]) -> Content:
    path, title = found
    place = f"{path.parent.name}/{path.name}"
    return Content.assemble(one_line(title, 40), (f"  {one_line(place)}", MUTED))


class HandoutScreen(Chooser[Opening]):
    """Gives one that has been read and found sound, and is not yet installed."""

    AUTO_FOCUS = "LineInput"
    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList(_describe, empty=tr("Looking…"))
        self.rows.can_focus = False
        self.path = LineInput(placeholder=tr("Or type the file's path, or drag the file here"))
        self.problem = Static()

    def compose(self) -> ComposeResult:
        keys = tr("↑↓ move · enter open · esc cancel")
        with self.dialog(tr("Open a teacher's file"), keys) as dialog:
            dialog.styles.width = _WIDTH
            yield Static(hint(tr("In this folder and in Downloads:")))
            yield from (self.rows, self.path, self.problem)

    def on_mount(self) -> None:
        self._look()

    @work
    async def _look(self) -> None:
        found = await asyncio.to_thread(handouts_nearby)
        self.rows.empty = tr("No teacher's file is here. Its name ends in .zip.")
        self.rows.show(found)

    def action_move(self, by: int) -> None:
        self.rows.action_move(by)

    @on(RowList.Selected)
    def take_found(self) -> None:
        if found := self.rows.current:
            self._read(found[0])

    @on(Input.Submitted)
    def take_typed(self) -> None:
        if self.path.value.strip():
            self._read(typed_path(self.path.value))
        else:
            self.take_found()

    @work(exclusive=True, group="reading")
    async def _read(self, path: Path) -> None:
        try:
            opening = await asyncio.to_thread(Opening, path)
        except (UserError, OSError) as error:
            self.problem.update(problem(str(error)))
        else:
            if self.is_active:
                self.dismiss(opening)


async def agrees_to(app: App[Any], offer: ServerOffer) -> bool:
    lines = [tr("The handout suggests this server:"), "", f"  {offer.server.url}", ""]
    question = "\n".join([*lines, *offer.consequences()])
    title = tr("Use this server from now on?")
    return await app.push_screen_wait(ConfirmScreen(title, question, yes=tr("Yes"), no=tr("No")))
