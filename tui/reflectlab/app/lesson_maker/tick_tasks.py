"""Ticking the tasks of a lesson, among the teacher's own and those that ship."""

from collections.abc import Callable

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from reflectlab.app.lesson_maker.draft import MOST_TASKS
from reflectlab.app.widgets.badges import GOOD, MUTED
from reflectlab.app.widgets.inputs import LineInput
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later
from reflectlab.tasks.task import Task
from reflectlab.tasks.word_index import TaskIndex

_MOVES = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}


class _Search(LineInput):
    """It takes the list's keys itself, so that they keep their order among the letters."""

    def __init__(self, rows: RowList[Task], tasks: list[Task], tick: Callable[[], None]) -> None:
        super().__init__(placeholder=tr("Type to search"))
        self._rows, self._index, self._tick = rows, TaskIndex(tasks), tick
        self._searched = ""
        self._is_typing = False

    def on_key(self, event: events.Key) -> None:
        if event.key in _MOVES:
            self._search()
            self._rows.action_move(_MOVES[event.key])
        elif event.key == "enter" or (
            event.key == "space" and not (self._is_typing and self.value)
        ):
            self._search()
            self._tick()
        else:
            self._is_typing = True
            return
        self._is_typing = False
        event.stop().prevent_default()

    @on(LineInput.Changed)
    def _search(self) -> None:
        if self.value != self._searched:
            self._searched = self.value
            self._rows.show(self._index.search(self.value))


class TickTasksScreen(ModalScreen[None]):
    """Each tick takes effect at once, so there is no wrong way to leave."""

    CSS_PATH = "../bench/pickers.tcss"
    BINDINGS = [Binding("escape,ctrl+s", "dismiss", tr_later("Done"))]

    def __init__(
        self,
        tasks: list[Task],
        own: set[Task],
        ticked: list[Task],
        changed: Callable[[list[Task]], None],
    ) -> None:
        super().__init__()
        self._tasks, self._own, self._ticked, self._changed = tasks, own, ticked, changed
        self.rows = RowList(self._row, empty=tr("Nothing matches. Try fewer words."))
        self.rows.can_focus = False
        self._dialog, self._preview = Vertical(classes="dialog picker"), Static(id="preview")

    def compose(self) -> ComposeResult:
        with self._dialog:
            yield from (_Search(self.rows, self._tasks, self._tick), self.rows, self._preview)

    def on_mount(self) -> None:
        self._dialog.border_subtitle = tr("↑↓ choose · enter tick · esc done")
        self.rows.show(self._tasks)
        self._count()

    def _count(self) -> None:
        self._dialog.border_title = tr("Tick the lesson's tasks ({n})", n=len(self._ticked))

    def _row(self, task: Task) -> Content:
        box = ("[✓] ", f"bold {GOOD}") if task in self._ticked else ("[ ] ", MUTED)
        mine = tr_in("task", "mine")
        whose = f"{mine if task in self._own else task.lang:<{len(mine)}} "
        return Content.assemble(box, (whose, MUTED), one_line(task.bare_prompt))

    def on_row_list_highlighted(self) -> None:
        task = self.rows.current
        self._preview.update(Content(one_line(f"{task.id}: {task.prompt}", 600) if task else ""))

    def on_click(self, event: events.Click) -> None:
        """The list has just put its cursor on the row."""
        row = event.screen_y - self.rows.content_region.y + self.rows.scroll_offset.y
        if event.widget is self.rows and event.chain == 1 and row == self.rows.cursor:
            self._tick()

    def _tick(self) -> None:
        if (task := self.rows.current) is None:
            return
        if task in self._ticked:
            self._ticked.remove(task)
        elif len(self._ticked) < MOST_TASKS:
            self._ticked.append(task)
        else:
            self.notify(
                tr("A lesson has at most {most} tasks. Make a second lesson.", most=MOST_TASKS)
            )
        self._changed(self._ticked)
        self._count()
        self.rows.refresh()
