"""Browsing tasks: a searchable list beside a preview of the chosen one."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from reflectlab.app.tasks.turns import role_name, titled, turn_in_full
from reflectlab.app.widgets.inputs import LineInput, hint
from reflectlab.app.widgets.row_list import RowList
from reflectlab.checks.kinds.table import EXTRAS, find_kind
from reflectlab.core.conversation import Message
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.shipped_names import tr_name
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.tasks.summary import agent_in_brief, expected_in_brief, typed_extras
from reflectlab.tasks.task import Task
from reflectlab.tasks.word_index import TaskIndex

_LONGEST_SHOWN = 4000
_MOST_LISTED = 20
_LONGEST_TURN = 1000


def task_row(task: Task) -> Content:
    return Content.assemble(
        (f"{one_line(task.id, 14):<14} ", "$text-primary"),
        hint(f"{task.lang}  {task.check.kind:<8}  "),
        (tr("agent") + " " if task.is_agent else "", "italic $text-primary"),
        one_line(task.prompt),
    )


class TaskPreview(VerticalScroll):
    def __init__(self) -> None:
        super().__init__()
        self._body = Static()

    def compose(self) -> ComposeResult:
        yield self._body

    def show(self, task: Task | None) -> None:
        self.border_title = Content(one_line(task.id, 40) if task else tr("Preview"))
        self._body.update(_in_full(task) if task else hint(tr("The chosen task will appear here.")))
        self.scroll_home(animate=False)


def _in_full(task: Task) -> Content:
    check, extras = task.check, typed_extras(task.check)
    is_code = find_kind(check.kind).key_is_code
    tests = {tr("Visible tests"): str(check.value)} | {
        tr(EXTRAS[name].label): text for name, text in extras.items()
    }
    turns = [Message("system", task.system)] if task.system else []
    about = [
        tr("{kind} check", kind=check.kind),
        *(
            f"{tr(EXTRAS[name].label)}: {one_line(text)}"
            for name, text in extras.items()
            if not is_code
        ),
        agent_in_brief(task),
        LANGUAGES[task.lang],
        one_line(tr_name(task.group)),
        "" if task.temperature is None else tr("temperature {value:g}", value=task.temperature),
    ]
    hidden = len(task.prompt) - _LONGEST_SHOWN
    more = tr_plural(
        "… and {n:,} more character; e opens it all.",
        "… and {n:,} more characters; e opens it all.",
        max(hidden, 0),
    )
    return Content.assemble(
        hint(tr("Expected") + "  "),
        (expected_in_brief(task, 200), "bold"),
        hint(f"\n{' · '.join(filter(None, about))}\n\n"),
        *(
            turn_in_full(turn, _LONGEST_TURN) + "\n\n"
            for turn in [*turns, *task.history[-_MOST_LISTED:]]
        ),
        titled(role_name("user"), "") if turns or task.history else "",
        escape_controls(task.prompt[:_LONGEST_SHOWN]),
        hint(f"\n{more}" if hidden > 0 else ""),
        *(Content("\n\n") + titled(*it) for it in tests.items() if is_code),
        _section(tr("Fact"), [(tr_name(it.name), str(it.value)) for it in check.facts]),
        _section(tr("Decoy"), [(tr_name(it.name), str(it.value)) for it in check.decoys]),
        _section(tr("File"), list((task.files or {}).items())),
        _section(tr("Memory"), [("", memory) for memory in task.memories or ()]),
    )


def _section(title: str, items: list[tuple[str, str]]) -> Content:
    if not items:
        return Content()
    lines = [Content()]
    for name, text in items[:_MOST_LISTED]:
        named = (f"{one_line(name)}  " if name else "", "$text-primary")
        lines.append(Content.assemble(hint(f"{title:<7} "), named, one_line(text)))
    if items[_MOST_LISTED:]:
        lines.append(hint(tr("… and {more:,} more", more=len(items) - _MOST_LISTED)))
    return Content("\n").join(lines)


class TaskBrowser(Container):
    BINDINGS = [
        Binding(
            "up",
            "move(-1)",
            tr_later("Previous task"),
            show=False,
            tooltip=tr_later("Also while searching"),
        ),
        Binding(
            "down",
            "move(1)",
            tr_later("Next task"),
            show=False,
            tooltip=tr_later("Also while searching"),
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._index = TaskIndex([])
        self.search = LineInput(
            placeholder=tr("/ Search ids, groups, prompts, files and facts"), id="search"
        )
        self.rows = RowList(task_row, empty=tr("No task has all those words. Esc shows them all."))
        self._preview = TaskPreview()
        self._panel = Vertical(self.search, self.rows, id="list")
        self._panel.border_title = tr("Your tasks")

    def compose(self) -> ComposeResult:
        yield self._panel
        yield self._preview

    @property
    def tasks(self) -> list[Task]:
        """All of them, whatever the search."""
        return self._index.tasks

    def show(self, tasks: list[Task], choose: Task | None = None) -> None:
        """List the tasks, with the cursor on `choose` or else where it was."""
        self._index = TaskIndex(tasks)
        if choose and choose not in self._index.search(self.search.value):
            self.search.clear()
        self._filter(choose or self.rows.current, self.rows.cursor)

    def _filter(self, choose: Task | None, otherwise: int) -> None:
        found, total = self._index.search(self.search.value), len(self._index.tasks)
        places = (place for place, task in enumerate(found) if choose and task.id == choose.id)
        self.rows.show(found, next(places, otherwise))
        self._panel.border_subtitle = (
            tr_plural(
                "{found:,} of {n:,} task", "{found:,} of {n:,} tasks", total, found=len(found)
            )
            if len(found) < total
            else tr_plural("{n:,} task", "{n:,} tasks", total)
        )

    def action_move(self, rows: int) -> None:
        self.rows.action_move(rows)

    @on(Input.Changed)
    def _searched(self) -> None:
        self._filter(self.rows.current, 0)
        self.screen.refresh_bindings()

    @on(Input.Submitted)
    def _to_results(self) -> None:
        self.rows.focus()

    @on(RowList.Highlighted)
    def _show_chosen(self) -> None:
        self._preview.show(self.rows.current)
