"""Ticking the tasks of a lesson, among the teacher's own and those that ship."""

from collections.abc import Callable, Sequence

from textual.binding import Binding
from textual.content import Content

from reflectlab.app.bench.pickers import Picker
from reflectlab.app.lesson_maker.draft import MOST_TASKS
from reflectlab.app.widgets.badges import GOOD, MUTED
from reflectlab.app.widgets.inputs import LineInput
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later, tr_plural
from reflectlab.tasks.task import Task
from reflectlab.tasks.word_index import TaskIndex


class TickTasksScreen(Picker[Task, None]):
    """Each tick takes effect at once, so there is no wrong way to leave."""

    CSS_PATH = "../bench/pickers.tcss"
    BINDINGS = [
        Binding("space", "space", show=False, priority=True),
        Binding("escape,ctrl+s", "dismiss", tr_later("Done")),
    ]

    def __init__(
        self,
        tasks: list[Task],
        own: set[Task],
        ticked: list[Task],
        changed: Callable[[list[Task]], None],
    ) -> None:
        super().__init__("")
        self._tasks, self._own, self._ticked, self._changed = tasks, own, ticked, changed
        self._index = TaskIndex(tasks)
        self._is_typing = False

    def on_mount(self) -> None:
        self.query_one(".dialog").border_subtitle = tr("↑↓ choose · enter tick · esc done")
        self.rows.show(self._tasks)
        self._count()

    def _count(self) -> None:
        self.query_one(".dialog").border_title = tr_plural(
            "Tick the lesson's tasks: {n:,} ticked",
            "Tick the lesson's tasks: {n:,} ticked",
            len(self._ticked),
        )

    def search(self, query: str) -> Sequence[Task]:
        self._is_typing = bool(query)
        return self._index.search(query)

    async def action_rows(self, action: str) -> None:
        self._is_typing = False
        await super().action_rows(action)

    def action_space(self) -> None:
        """It ticks, unless it comes between the words of a search."""
        if self._is_typing:
            self.query_one(LineInput).insert_text_at_cursor(" ")
        else:
            self.rows.action_select()

    def describe(self, item: Task) -> Content:
        box = ("[✓] ", f"bold {GOOD}") if item in self._ticked else ("[ ] ", MUTED)
        mine = tr_in("task", "mine")
        whose = f"{mine if item in self._own else item.lang:<{len(mine)}} "
        return Content.assemble(box, (whose, MUTED), one_line(item.bare_prompt))

    def preview(self, item: Task) -> str:
        return f"{item.id}: {item.prompt}"

    def on_row_list_selected(self, event: RowList.Selected) -> None:  # type: ignore[override]
        # Any other picker closes on a choice.
        event.prevent_default()
        if (item := self.rows.current) is None:
            return
        if item in self._ticked:
            self._ticked.remove(item)
        elif len(self._ticked) < MOST_TASKS:
            self._ticked.append(item)
        else:
            self.notify(
                tr("A lesson has at most {most} tasks. Make a second lesson.", most=MOST_TASKS)
            )
        self._changed(self._ticked)
        self._count()
        self.rows.refresh()
