"""Pickers: searchable lists over the bench: of tasks, and of past runs."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.inputs import LineInput
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.errors import UserError
from reflectlab.core.languages import usual_lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_date, tr_in, tr_later, tr_plural
from reflectlab.runs.authorship import authors_in_log
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.history import Entry, is_handed_out
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task
from reflectlab.tasks.word_index import TaskIndex

Item = TypeVar("Item")
Choice = TypeVar("Choice")


def matching(query: str, items: Iterable[Item], text: Callable[[Item], str]) -> list[Item]:
    """Those whose text has every word of the query."""
    words = query.casefold().split()
    return [it for it in items if all(word in text(it).casefold() for word in words)]


class Picker(ModalScreen[Choice | None], Generic[Item, Choice]):
    CSS_PATH = "pickers.tcss"
    BINDINGS = [
        Binding("escape", "dismiss", tr_later("Close")),
        Binding("up", "rows('move(-1)')", show=False),
        Binding("down", "rows('move(1)')", show=False),
        Binding("pageup", "rows('page(-1)')", show=False),
        Binding("pagedown", "rows('page(1)')", show=False),
    ]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading
        self.rows = RowList(self.describe, empty=tr("Nothing matches. Try fewer words."))
        self.rows.can_focus = False

    def search(self, query: str) -> Sequence[Item]:
        raise NotImplementedError

    def describe(self, item: Item) -> Content:
        raise NotImplementedError

    def preview(self, item: Item) -> str:
        raise NotImplementedError

    def choice(self, item: Item) -> Choice:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog picker") as dialog:
            dialog.border_title = self._heading
            dialog.border_subtitle = tr("↑↓ choose · enter open · esc close")
            yield LineInput(placeholder=tr("Type to search"))
            yield self.rows
            yield Static(id="preview")

    def on_input_changed(self, event: Input.Changed) -> None:
        self.rows.show(self.search(event.value))

    def on_input_submitted(self) -> None:
        self.rows.action_select()

    async def action_rows(self, action: str) -> None:
        await self.app.run_action(action, self.rows)

    def on_row_list_highlighted(self) -> None:
        item = self.rows.current
        text = "" if item is None else one_line(self.preview(item), 600)
        self.query_one("#preview", Static).update(Content(text))

    def on_row_list_selected(self) -> None:
        if (item := self.rows.current) is not None and self.is_active:
            self.dismiss(self.choice(item))


class TaskPicker(Picker[Task, tuple[Task, list[Task]]]):
    """Gives a task, and the list that it came from."""

    def __init__(self, bench_state: BenchState) -> None:
        super().__init__(tr("Open a task"))
        self._bench_state = bench_state
        self._lists: list[list[Task]] = []
        self._mine: set[Task] = set()
        self._index = TaskIndex([])

    def on_mount(self) -> None:
        try:
            mine = TaskStore().all()
        except UserError as error:
            mine = []
            self.notify(str(error), severity="error", timeout=15)
        self._mine = set(mine)
        self._lists = [mine, self._bench_state.selection.tasks, *self._bench_state.suites()]
        tasks = list(dict.fromkeys(task for listed in self._lists for task in listed))
        self._index = TaskIndex(tasks)
        self.rows.show(tasks, tasks.index(self._bench_state.task))

    def search(self, query: str) -> Sequence[Task]:
        return self._index.search(query)

    def describe(self, item: Task) -> Content:
        mine = tr_in("task", "mine")
        return Content.assemble(
            (f"{one_line(item.id, 18):<19}", "$text-primary"),
            (f"{mine if item in self._mine else item.lang:<{len(mine)}} ", MUTED),
            one_line(item.bare_prompt),
        )

    def preview(self, item: Task) -> str:
        return item.prompt

    def choice(self, item: Task) -> tuple[Task, list[Task]]:
        """A search that found several tasks is a list too."""
        found = list(self.rows.items) if self.query_one(LineInput).value.strip() else []
        if found[1:]:
            self._bench_state.found = found
            return item, found
        homes = [listed for listed in self._lists if item in listed]
        # Otherwise there would be no way out of an earlier search.
        return item, next((it for it in homes if it != self._bench_state.found), homes[0])


def _is_shipped_for_others(entry: Entry | str) -> bool:
    """A recording in another language goes last."""
    return isinstance(entry, Entry) and entry.shipped and usual_lang() not in entry.header.prompts


class RunPicker(Picker[Entry | str, Entry | str]):
    """Gives a past run. An entry that is only words is the way back to the live model."""

    def __init__(self, entries: Sequence[Entry | str], heading: str) -> None:
        # The reports are not needed for the first screen.
        from reflectlab.reports.run_settings import what_differs

        super().__init__(heading)
        self._entries = sorted(entries, key=_is_shipped_for_others)
        self._when_width = max(map(len, ("YYYY-MM-DD hh:mm", tr("replay"), tr("handed out"))))
        self._authors: dict[Path, str] = {}
        runs = [it for it in entries if isinstance(it, Entry)]
        marks = what_differs([it.header for it in runs])
        self._differs = {it.path: mark for it, mark in zip(runs, marks, strict=True)}

    def on_mount(self) -> None:
        self.rows.show(self._entries)

    def search(self, query: str) -> Sequence[Entry | str]:
        return matching(query, self._entries, self._row)

    def _row(self, item: Entry | str) -> str:
        if isinstance(item, str):
            return item
        header = item.header
        started = header.started.astimezone()
        when = tr("replay") if item.shipped else f"{tr_date(started)} {started:%H:%M}"
        when = tr("handed out") if is_handed_out(item.path) else when
        if item.path not in self._authors:
            self._authors[item.path] = one_line(authors_in_log(header, item.path) or "")
        label = one_line(header.label, 30)
        who = " · ".join(filter(None, (self._authors[item.path], self._differs[item.path])))
        return f"{when:<{self._when_width}}  {label:<32}{who}"

    def describe(self, item: Entry | str) -> Content:
        return Content(self._row(item))

    def preview(self, item: Entry | str) -> str:
        if isinstance(item, str):
            return tr("Leave the replay, and keep the task.")
        header = item.header
        about = tr_plural(
            "Run {id}, of {n:,} task.", "Run {id}, of {n:,} tasks.", header.task_count, id=header.id
        )
        return f"{about}\n{self._differs[item.path]}".rstrip()

    def choice(self, item: Entry | str) -> Entry | str:
        return item
