"""Importing a file: choose it, see how it reads, and take it in."""

import asyncio
from pathlib import Path

from msgspec.structs import replace
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, Select, Static

from reflectlab.app.tasks.import_menus import ImportMenus
from reflectlab.app.tasks.import_preview import ImportPreview
from reflectlab.app.widgets.inputs import FIELD_KEYS, good, hint, problem
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.permissions import Power, permissions
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.tasks import import_summary as account
from reflectlab.tasks.files.faults import Undecided, skipped_notes
from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.files.reading import TaskFile, open_for, read_file
from reflectlab.tasks.files.rows import RowError, Source
from reflectlab.tasks.store.merging import Clash, Merge, plan_merge
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task
from reflectlab.tasks.typed_paths import completions, is_file, typed_path

Imported = tuple[str, Task | None]
"""What was done, in words, and the first task that it changed."""

_ADVICE = tr_later(
    "Questions and answers in CSV, JSON, JSONL, a workbook or Parquet, or a medir.py with TAREFAS."
)
_PAUSE_IN_TYPING = 0.25


class ImportScreen(ModalScreen[Imported | None]):
    CSS_PATH = "import_tasks.tcss"
    AUTO_FOCUS = "#path"
    BINDINGS = [
        Binding(
            "ctrl+s",
            "import",
            tr_later("Import"),
            tooltip=tr_later("Add the file's new tasks to yours"),
        ),
        # With priority, it would overtake the letters that it is meant to complete.
        Binding(
            "tab", "complete", tr_later("Complete"), tooltip=tr_later("Complete the path, or go on")
        ),
        Binding(
            "up",
            "move(-1)",
            tr_later("Previous file"),
            show=False,
            tooltip=tr_later("Go up the list of files"),
        ),
        Binding(
            "down",
            "move(1)",
            tr_later("Next file"),
            show=False,
            tooltip=tr_later("Go down the list of files"),
        ),
        Binding(
            "escape", "close", tr_later("Close"), tooltip=tr_later("Go back, importing nothing")
        ),
        FIELD_KEYS[1],
    ]

    def __init__(self, file: str = "") -> None:
        super().__init__()
        self._path = PathInput(file, placeholder=tr("Type a path; tab completes it"))
        self._menus = ImportMenus()
        self._preview = ImportPreview()
        self._outcome = Static(id="outcome")
        self._button = Button(tr("Import (⏎)"), action="screen.import", compact=True, id="import")
        self._skip = Button(action="screen.skip", compact=True, id="skip")
        self._ready: TaskFile | None = None
        self._saving = False
        self._result: Imported | None = None

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog files") as dialog:
            dialog.border_title = tr("Import tasks")
            yield HorizontalGroup(Label(tr("File")), self._path)
            yield self._menus
            yield self._preview
            with HorizontalGroup(id="buttons"):
                yield from (self._outcome, self._skip, self._button)
                if permissions().is_seat:
                    yield Button(tr("Upload"), action="app.upload", compact=True, id="upload")
                yield Button(tr("Close (esc)"), action="screen.close", compact=True, id="close")

    async def on_mount(self) -> None:
        self._changed()
        if permissions().is_seat and not self._path.value:
            await self.app.run_action("upload")

    @on(Input.Changed, "#path")
    def _retyped(self) -> None:
        self._menus.forget()
        self._changed()

    @on(Input.Changed, "ImportMenus LineInput")
    def _option_typed(self) -> None:
        self._offer(None, Content())
        self._look(self._path.value, _PAUSE_IN_TYPING)

    @on(Select.Changed)
    def _changed(self) -> None:
        self._offer(None, Content())
        self._look(self._path.value)

    def _offer(self, file: TaskFile | None, outcome: Content, *, bad_rows: int = 0) -> None:
        self._ready, self._button.disabled = file, file is None
        self._outcome.update(outcome)
        self._skip.label = tr_plural("Skip {n:,} row (⏎)", "Skip {n:,} rows (⏎)", bad_rows)
        self._skip.display, self._button.display = bool(bad_rows), not bad_rows

    @work(exclusive=True)
    async def _look(self, typed: str, pause: float = 0) -> None:
        await asyncio.sleep(pause)
        menus = self._menus
        menus.display = await asyncio.to_thread(is_file, typed)
        if not menus.display:
            paths = await asyncio.to_thread(completions, typed)
            advice = (
                tr(_ADVICE) if paths or not typed else tr("No task file or folder has such a name.")
            )
            if not permissions().may_read(typed_path(typed)):
                advice = tr(Power.FILES.value)
            self._preview.show_paths(advice, paths)
            return
        self._outcome.update(hint(tr("Reading…")))
        if self._preview.lists_paths:
            self._preview.show_paths("", [])
        path = typed_path(typed)
        try:
            source, columns = await asyncio.to_thread(_open, path, menus.options)
            menus.offer_columns(columns)
            choices = menus.options, menus.kind.chosen, menus.lang.chosen, menus.clash.chosen
            file, facts, merge = await asyncio.to_thread(_plan, path, source, *choices)
        except UserError as error:
            self._show_problem(error)
            return
        menus.ask_for(None, labels=bool(file.tasks[0].check.labels))
        if file.skipped and not menus.skip_bad.chosen:
            self._preview.show_problem("\n".join(skipped_notes(file.skipped)[1:]))
            rest = tr_plural(
                "{n:,} other row is sound.", "{n:,} other rows are sound.", len(file.tasks)
            )
            self._offer(None, hint(rest), bad_rows=len(file.skipped))
            return
        self._preview.show_file(file, facts, [*account.clash_notes(merge), *file.notes])
        menus.set_class(merge.clashes > 0, "-clashing")
        outcome = account.outcome(merge, done=False)
        self._offer(*((file, good(outcome)) if merge.changes else (None, hint(outcome))))

    def _show_problem(self, error: UserError) -> None:
        self._menus.ask_for(error.option if isinstance(error, Undecided) else None, labels=False)
        self._preview.show_problem(error.located if isinstance(error, RowError) else str(error))
        remedy = (
            tr("Enter goes to the field marked ? above.")
            if isinstance(error, Undecided)
            else tr("Use the menus, or mend it and press enter.")
        )
        self._offer(None, hint(remedy))

    def action_skip(self) -> None:
        self._menus.skip_bad.value = True
        self._path.focus()

    async def action_complete(self) -> None:
        if not (self.focused is self._path and await self._path.complete()):
            self.focus_next()

    def action_move(self, rows: int) -> None:
        self._preview.move(rows)

    @on(Input.Submitted)
    @on(RowList.Selected)
    def _entered(self) -> None:
        path = self._preview.chosen_path
        if self._ready:
            self.action_import()
        elif self._skip.display:
            self.action_skip()
        # After fast typing or a paste, the list may still be that of an earlier text.
        elif path and path.lower().startswith(self._path.value.lower()):
            self._path.fill(path)
            self._path.focus()
        elif not (self.focused is self._path and self._menus.focus_asked()):
            self._changed()

    def action_import(self) -> None:
        if self._ready and not self._saving:
            self._saving = True
            self._save(self._ready)

    @work(group="save")
    async def _save(self, file: TaskFile) -> None:
        self._outcome.update(hint(tr("Importing…")))
        try:
            merge = await asyncio.to_thread(TaskStore().take_in, file, self._menus.clash.chosen)
        except UserError as error:
            self._preview.show_problem(str(error))
            self._outcome.update(problem(tr("Nothing was imported.")))
            self._saving = False
            return
        self._result = account.outcome(merge, done=True), next(iter(merge.changes), None)
        self.on_screen_resume()

    def on_screen_resume(self) -> None:
        # The help screen or the palette may be on top when the import ends.
        if self._result and self.app.screen is self:
            self.dismiss(self._result)

    def action_close(self) -> None:
        if self.is_active and not self._saving:
            self.dismiss(None)


def _open(path: Path, options: FileOptions) -> tuple[Source, list[str]]:
    """The file is read anew for each choice, so that a row mended meanwhile is seen."""
    source = open_for(path, options)
    layouts = dict.fromkeys(row.headers for row in source.rows)
    return source, list(dict.fromkeys(name for it in layouts for name in it if name.strip()))


def _plan(
    path: Path,
    source: Source,
    options: FileOptions,
    kind: str | None,
    lang: Lang | None,
    clash: Clash,
) -> tuple[TaskFile, dict[str, str], Merge]:
    """Bad rows are set aside in any case, so that skipping them can be offered."""
    options = replace(options, skip_bad=True)
    file = read_file(path, kind=kind, lang=lang, options=options, source=source)
    account.require_tasks(file, path)
    return file, account.how_read(file), plan_merge(TaskStore().all(), file, clash)
