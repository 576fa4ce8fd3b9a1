"""Tasks screen: find, add, change, delete and run the user's own tasks."""

import asyncio

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical, VerticalGroup
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Button, Static

from reflectlab.app.messages import RunTask, TasksChanged
from reflectlab.app.tasks.browser import TaskBrowser
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.widgets.inputs import hint, problem
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.tasks.store.file import DamagedStoreError
from reflectlab.tasks.store.store import Removed, TaskStore
from reflectlab.tasks.task import Task


class TaskNotice(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.trouble: UserError | None = None
        self.border_title = tr("Your tasks")
        self._text = Static(_welcome(), id="notice")
        self._new = Button(tr("Write a task (n)"), action="screen.new", compact=True, id="new")
        self._import = Button(
            tr("Import a file (i)"), action="screen.import", compact=True, id="import"
        )
        self._recover = Button(
            tr("Recover from the backup (b)"), action="screen.recover", compact=True, id="recover"
        )
        self._new.can_focus = self._import.can_focus = self._recover.can_focus = False

    def compose(self) -> ComposeResult:
        yield VerticalGroup(self._text, HorizontalGroup(self._new, self._import, self._recover))

    @property
    def recoverable(self) -> bool:
        return isinstance(self.trouble, DamagedStoreError) and self.trouble.recoverable

    def show(self, trouble: UserError | None) -> None:
        self.trouble = trouble
        self._new.display = self._import.display = trouble is None
        self._recover.display = self.recoverable
        self._text.update(_welcome() if trouble is None else _explain(trouble))


def _welcome() -> Content:
    about = tr(
        "A task is a question and a check that can tell a right answer from a wrong one. "
        "Write one that you think the model will get wrong, and see whether the critic notices. "
        "Or import yours from a spreadsheet, JSONL or JSON."
    )
    return Content.assemble(
        (tr("No tasks of your own yet"), "bold"),
        f"\n\n{about}\n\n",
        hint(tr("From a shell: reflectlab tasks --help")),
    )


def _explain(trouble: UserError) -> Content:
    heading = problem(tr("Your tasks cannot be opened")).stylize("bold")
    return Content.assemble(heading, "\n\n", escape_controls(str(trouble)))


class TasksScreen(Screen[None]):
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    BINDINGS = [
        Binding("n", "new", tr_later("New"), tooltip=tr_later("Write a new task")),
        Binding("e", "edit", tr_later("Edit"), tooltip=tr_later("Change the chosen task")),
        Binding(
            "c",
            "duplicate",
            tr_later("Copy"),
            tooltip=tr_later("Write a new task, starting from this one"),
        ),
        Binding(
            "d,delete",
            "delete",
            tr_later("Delete"),
            tooltip=tr_later("Delete the chosen task; u undoes it"),
        ),
        Binding(
            "u,ctrl+z",
            "undo",
            tr_later("Undo"),
            tooltip=tr_later("Bring back the task deleted last"),
        ),
        Binding("r", "run", tr_later("Run"), tooltip=tr_later("Run the chosen task on the bench")),
        Binding(
            "enter",
            "open",
            tr_later("Open"),
            show=False,
            tooltip=tr_later("Put the chosen task on the bench"),
        ),
        Binding(
            "slash",
            "search",
            tr_later("Search"),
            tooltip=tr_later("Find tasks by the words in them"),
        ),
        Binding(
            "i",
            "import",
            tr_later("Import"),
            tooltip=tr_later("Add tasks from JSONL, JSON, CSV or medir.py"),
        ),
        Binding(
            "x",
            "export",
            tr_later("Export"),
            tooltip=tr_later("Save your tasks as JSONL, CSV or TAREFAS"),
        ),
        Binding(
            "escape",
            "show_all",
            tr_later("Show all"),
            show=False,
            tooltip=tr_later("Clear the search"),
        ),
        Binding(
            "b",
            "recover",
            tr_later("Recover"),
            tooltip=tr_later("Replace a damaged store with its backup"),
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._store = TaskStore()
        self._writing = asyncio.Lock()
        self._deleting: set[str] = set()
        self._removed: list[Removed] = []
        self.browser = TaskBrowser()
        self._notice = TaskNotice()

    def compose(self) -> ComposeResult:
        yield TopBar(active="tasks")
        yield self.browser
        yield self._notice
        yield KeyBar()

    def on_screen_resume(self) -> None:
        self._reload()

    def _reload(self, choose: Task | None = None) -> None:
        try:
            tasks = [task for task in self._store.all() if task.id not in self._deleting]
            trouble = None
        except UserError as error:
            tasks, trouble = [], error
        self._notice.show(trouble)
        self._notice.display, self.browser.display = not tasks, bool(tasks)
        self.browser.show(tasks, choose)
        if not tasks:
            self.set_focus(None)
        elif self.focused is None:
            self.set_focus(self.browser.rows)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("edit", "duplicate", "delete", "run", "open"):
            return self.browser.rows.current is not None
        available = {
            "new": self._notice.trouble is None,
            "import": self._notice.trouble is None,
            "export": self.browser.display,
            "undo": bool(self._removed or self._deleting),
            "search": self.browser.display,
            "show_all": self.browser.display,
            "recover": self._notice.recoverable,
        }
        return available.get(action, True)

    def action_new(self) -> None:
        self._open_editor(None)

    def action_edit(self) -> None:
        self._open_editor(self.browser.rows.current)

    def action_duplicate(self) -> None:
        self._open_editor(self.browser.rows.current, copy=True)

    def _open_editor(self, task: Task | None, copy: bool = False) -> None:
        if self.is_active:
            self.app.push_screen(EditorScreen(task, copy=copy, to_bench=False), self._reload)

    def action_import(self, file: str = "") -> None:
        # The reader brings the checker with it, which this screen can open without.
        from reflectlab.app.tasks.import_tasks import ImportScreen

        if self.is_active:
            self.app.push_screen(ImportScreen(file), self._imported)

    def _imported(self, imported: tuple[str, Task | None] | None) -> None:
        if imported:
            self._report(imported[0])
            self._reload(imported[1])

    def action_export(self) -> None:
        from reflectlab.app.tasks.export_tasks import ExportScreen

        if self.is_active:
            self.app.push_screen(ExportScreen(self.browser.tasks))

    def action_run(self, start: bool = True) -> None:
        if task := self.browser.rows.current:
            self.post_message(RunTask(task, start, self.browser.rows.items))

    @on(RowList.Selected)
    def action_open(self) -> None:
        self.action_run(start=False)

    def action_search(self) -> None:
        self.set_focus(self.browser.search)

    def action_show_all(self) -> None:
        self.browser.search.clear()
        self.set_focus(self.browser.rows)

    def action_delete(self) -> None:
        # The row goes at once, so that a second press means the next task however slow the disk.
        if task := self.browser.rows.current:
            self._deleting.add(task.id)
            self._reload()
            self._delete(task)

    @work
    async def _delete(self, task: Task) -> None:
        async with self._writing:
            try:
                self._removed.append(await asyncio.to_thread(self._store.remove, task.id))
                self._report(tr("Deleted {id}. Press u to undo.", id=one_line(task.id)))
            except UserError as error:
                self._complain(error)
            self._deleting.discard(task.id)
            self._reload()

    @work
    async def action_undo(self) -> None:
        async with self._writing:
            if not self._removed:
                return
            try:
                task = await asyncio.to_thread(self._store.restore, self._removed[-1])
            except UserError as error:
                self._complain(error)
                return
            self._removed.pop()
            self._report(tr("Restored {id}.", id=one_line(task.id)))
            self._reload(task)

    @work
    async def action_recover(self) -> None:
        try:
            kept = await asyncio.to_thread(self._store.recover)
            self._report(tr("Recovered. The damaged file is kept as {name}.", name=kept.name))
        except UserError as error:
            self._complain(error)
        self._reload()

    def _report(self, change: str) -> None:
        self.app.post_message(TasksChanged())
        self.app.clear_notifications()
        self.notify(change)

    def _complain(self, error: UserError) -> None:
        self.notify(str(error), title="✗ " + tr("Not done"), severity="error")
