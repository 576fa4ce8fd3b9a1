"""The table of learners, with what a live class and a collected folder have in common."""

import asyncio
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.classroom.table import Column, columns_for, line
from reflectlab.app.classroom.work import LearnerRunScreen, WorkPicker, runs_of
from reflectlab.app.messages import RunTask
from reflectlab.app.widgets.badges import DOUBTFUL, MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.classroom.progress import words
from reflectlab.classroom.progress.export import export
from reflectlab.classroom.progress.row import Row
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang, usual_lang
from reflectlab.core.outputs import unused_name
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.lessons.lesson import in_language
from reflectlab.lessons.library import all_lessons
from reflectlab.runs.log.history import read_run
from reflectlab.tasks.task import Task, validate

OPEN = Binding(
    "enter",
    "open",
    # Translators: opens a learner's tasks and runs.
    tr_later("Their work"),
    priority=True,
    tooltip=tr_later("Open one of this learner's tasks or runs"),
)
EXPORT = Binding(
    "e",
    "export",
    tr_later("Export"),
    tooltip=tr_later("Save the table and everyone's tasks as a spreadsheet"),
)
_AROUND_A_ROW = 4
"""The cursor, a space and the scrollbar."""
BETWEEN = Content.styled("  ·  ", MUTED)


@cache
def _lesson_titles(lang: Lang) -> dict[str, str]:
    lessons = ((it.id, it.lesson) for it in all_lessons() if it.lesson)
    return {id: in_language(it.title, it.nearest(lang)) for id, it in lessons}


def show(widget: Static, text: Content) -> None:
    """Its size is fixed, so the screen need not be laid out again."""
    if not (isinstance(widget.content, Content) and text.is_same(widget.content)):
        widget.update(text, layout=False)


class TableScreen(Screen[None]):
    CSS_PATH = "table_screen.tcss"
    AUTO_FOCUS = "RowList"
    VERTICAL_BREAKPOINTS = [(0, "short"), (30, "tall")]
    is_live = False

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList[Row](self._line)
        self.summary, self.about = Static(id="summary"), Static(id="about")
        self._headings = Static(id="headings")
        self._columns: list[Column] = []
        self._titles: dict[str, str] = {}

    def current_rows(self) -> list[Row]:
        raise NotImplementedError

    def summary_lines(self) -> list[Content]:
        raise NotImplementedError

    def facts_of(self, row: Row) -> Iterator[Content]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (TopBar(active="class"), self.summary, self._headings)
        yield from (self.rows, self.about, KeyBar())

    def on_mount(self) -> None:
        self.on_resize()
        self._learn_titles()

    @work
    async def _learn_titles(self) -> None:
        self._titles = await asyncio.to_thread(_lesson_titles, usual_lang())
        self.on_row_list_highlighted()

    def on_resize(self) -> None:
        self._columns = columns = columns_for(self.app.size.width - _AROUND_A_ROW, self.is_live)
        show(self._headings, line(columns, (Content(it.heading) for it in columns)))
        self.rows.refresh()
        self.draw()

    def _line(self, row: Row) -> Content:
        return line(self._columns, (it.cell(row, it.width) for it in self._columns))

    def draw(self) -> None:
        """The cursor stays on its learner, whoever comes or goes."""
        rows, before = self.current_rows(), self.rows.items
        if [it.id for it in rows] != [it.id for it in before]:
            ids, chosen = [it.id for it in rows], self.rows.current
            stays = chosen and chosen.id in ids
            self.rows.show(rows, ids.index(chosen.id) if chosen and stays else self.rows.cursor)
        elif rows != before:
            # `show` would scroll back to the cursor, from wherever the mouse has gone.
            self.rows.items = rows
            self.rows.refresh()
        show(self.summary, Content("\n").join(self.summary_lines()))
        self.on_row_list_highlighted()

    def on_row_list_highlighted(self) -> None:
        if not (row := self.rows.current):
            show(self.about, Content())
            return
        heading = [Content.styled(one_line(row.name), "bold")]
        if row.progress and (at := row.progress.at):
            title = one_line(self._titles.get(at.lesson, ""))
            heading.append(Content.assemble(words.short_spot(at), "  ", (title, MUTED)))
        facts = [*self.facts_of(row)]
        if row.finished:
            facts.append(
                Content(tr("Lessons finished: {names}", names=words.finished_lessons(row)))
            )
        facts.append(Content(tr_plural("{n:,} run", "{n:,} runs", row.runs)))
        if row.problem:
            facts.insert(0, Content.styled(one_line(row.problem), DOUBTFUL))
        show(self.about, Content("\n").join([BETWEEN.join(heading), BETWEEN.join(facts)]))

    def on_row_list_selected(self) -> None:
        self.action_open()

    @work(exclusive=True, group="dialogue")
    async def action_open(self) -> None:
        if not (row := self.rows.current):
            return
        runs = await asyncio.to_thread(runs_of, row)
        if not (runs or row.tasks):
            self.notify(tr("{name} has no task or run to show yet.", name=row.name))
            return
        chosen = await self.app.push_screen_wait(WorkPicker(row, runs))
        try:
            if isinstance(chosen, Task):
                # Under the learner's name, it cannot be taken for a task of the teacher's.
                task = replace(validate(chosen), id=one_line(f"{row.name[:12]}/{chosen.id}", 60))
                self.app.post_message(RunTask(task, start=False))
            elif chosen:
                run = await asyncio.to_thread(read_run, chosen)
                self.app.push_screen(LearnerRunScreen(row.name, run))
        except UserError as error:
            self.notify(str(error), severity="warning", timeout=10)

    @work(group="export")
    async def action_export(self) -> None:
        path = unused_name("reflectlab-class", "xlsx")
        try:
            await asyncio.to_thread(export, path, self.current_rows())
        except UserError as error:
            self.notify(str(error), severity="warning", timeout=10)
        else:
            self.notify(tr("Wrote {path}.", path=path), timeout=10)
