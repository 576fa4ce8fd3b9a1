"""The part of the Prompts screen that shows a run: its figures, and the view of them that is on."""

import asyncio
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.content import Content

from reflectlab.app.experiment_runner import PromptsPlace
from reflectlab.app.experiments.run_screen import RunHost, RunScreen
from reflectlab.app.experiments.shown_run import ShownRun
from reflectlab.app.prompts.judged_lists import JudgedLists
from reflectlab.app.prompts.listing import BOARD, CASES, FINDING, PARTS, REPLIES, View
from reflectlab.app.prompts.picture_pane import PicturePane, Steps
from reflectlab.app.prompts.view_strip import ViewStrip
from reflectlab.app.prompts.views.kinds import Figures
from reflectlab.app.prompts.views.optimisation import replies_of
from reflectlab.app.widgets.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.steps import Arm
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.reports.kinds import JudgedReport, judged_report
from reflectlab.reports.optimise.report import OptimiseReport
from reflectlab.runs.log.history import Entry

_WELCOME = tr_later("Press a to rate replies, j to test a judge or n to optimise a prompt.")
_VIEW_KEYS = {PARTS: "c", BOARD: "l", CASES: "d"}
_WIDE = 120
# For a list under the picture, by whether the screen is wide.
_ROWS_FOR_BOTH = {True: 32, False: 44}
# After working out the figures of a run that goes on, rest this many times as long.
_RESTS, _GLANCE_SECONDS = 10, 0.05


class ViewsScreen(RunScreen):
    JUDGED = True
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (_WIDE, "wide")]
    VERTICAL_BREAKPOINTS = [(0, "short"), (30, "tall")]

    def __init__(self, host: RunHost, entry: Entry | None = None) -> None:
        super().__init__(host, entry)
        self.place: PromptsPlace = self.host.runner.prompts_place
        self.figures: Figures | None = None
        self.lists, self.picture, self._strip = JudgedLists(), PicturePane(), ViewStrip()
        self._read: tuple[ShownRun, Figures] | None = None
        self._listed = ""
        """The view whose list is drawn."""
        self._drawn_cursor = 0
        self._stale = self._working = False

    def compose(self) -> ComposeResult:
        yield TopBar(active="prompts")
        yield from (self.standing, self._strip)
        yield Container(self.picture, Steps(id="steps"), id="lead")
        yield Horizontal(self.lists, self.report, id="body")
        yield KeyBar()

    async def on_mount(self) -> None:
        self.standing.update(Content.styled(tr(_WELCOME), MUTED))
        self.report.show_hint(tr("Every figure of a run will appear here."))
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def last_shown(self) -> Entry | None:
        return self.place.entry

    def read(self, entry: Entry) -> ShownRun:
        run = super().read(entry)
        self._read = run, Figures.of(self.report_of(run))
        return run

    def report_of(self, run: ShownRun) -> JudgedReport:
        # Copies, since a thread may do this while the run adds to both.
        results, tasks = list(run.results.values()), list(run.tasks)
        wrapper = self.place.wrapper and any(task.check.facts for task in tasks)
        return judged_report(run.header, tasks, results, wrapper)

    def shown_report(self, run: ShownRun) -> JudgedReport:
        return self._report or self.report_of(run)

    @property
    def _report(self) -> JudgedReport | None:
        return self.figures.report if self.figures else None

    def show(self, run: ShownRun) -> None:
        place = self.place
        if place.entry is None or place.entry.path != run.entry.path:
            place.view, place.prompt, place.cursors = None, None, {}
            self.figures, self._listed = None, ""
            self.remove_class("report-only")
            self.report.scroll_home(animate=False)
        place.entry = run.entry
        super().show(run)

    def draw_results(self, run: ShownRun) -> None:
        read, self._read = self._read, None
        if read and read[0] is run:
            self._take(read[1])
        elif run.experiment:
            self._work_out()
        else:
            self._take(Figures.of(self.report_of(run)))

    def _work_out(self) -> None:
        self._stale = True
        if not self._working:
            self._working = True
            self.run_worker(self._catch_up())

    async def _catch_up(self) -> None:
        """In a thread and one at a time, so that no key waits for the figures of a large run."""
        clock = asyncio.get_running_loop().time
        try:
            while self._stale and (run := self.shown):
                self._stale, began = False, clock()
                figures = await asyncio.to_thread(lambda it: Figures.of(self.report_of(it)), run)
                if self.shown is run:
                    self._take(figures)
                rested = clock() + _RESTS * (clock() - began)
                while self.is_live and self.shown is run and clock() < rested:
                    await asyncio.sleep(_GLANCE_SECONDS)
        except UserError as error:
            self.host.warn(str(error))
        finally:
            self._working = False
        self.draw()

    def _take(self, figures: Figures) -> None:
        if not self.figures:
            self.set_focus(None)
        self.figures = figures
        self.report.draw(figures.report, figures.page)
        self._arrange()

    def news(self) -> str:
        report = self._report
        if not isinstance(report, OptimiseReport):
            return super().news()
        if report.trained:
            return tr("The search has chosen. Now the unseen examples give the score to report.")
        return tr("Training. The unseen examples wait until the search has chosen.")

    def ending(self, run: ShownRun) -> Content:
        if not self.figures or (self._working and not self.figures.report.finished):
            return Content.styled(tr("Working out the figures…"), MUTED)
        report, runner = self.figures.report, self.host.runner
        if not report.finished:
            state = (
                tr_plural(
                    "Not finished, with {n:,} task down. r resumes.",
                    "Not finished, with {n:,} tasks down. r resumes.",
                    report.down,
                )
                if report.down
                else tr("Not finished. r resumes.")
            )
            why = runner.message if run.experiment and run.experiment is runner.experiment else ""
            return Content.styled(one_line(why or state, 400), DOUBTFUL)
        found = self.figures.views.finding
        return Content.styled(found.text, f"bold {GOOD}" if found.tone == "good" else "bold")

    @property
    def view(self) -> str:
        if not self.figures:
            return FINDING
        views = self.figures.views
        return (
            self.place.view
            if self.place.view in (FINDING, *views.others) and self.place.view
            else views.opens_on
        )

    def _arrange(self) -> None:
        """Show the view, and as much of it as has room."""
        name, report, prompt = self.view, self._report, self.place.prompt
        view = self.figures.views.view(name) if self.figures else View("")
        listed = self.figures.views.main if self.figures and name == FINDING else name
        if prompt and isinstance(report, OptimiseReport):
            name, listed, view = REPLIES, REPLIES, View("", replies_of(report, prompt))
        board = report if listed == BOARD and isinstance(report, OptimiseReport) else None
        if view.picture:
            self.picture.draw(view.picture)
        if view.listing:
            cursor, follow = (
                self.place.cursors.get(listed, view.listing.first),
                listed == self._listed,
            )
            self._listed, self._drawn_cursor = listed, cursor
            self.lists.draw(view.listing, cursor, board, follow)
        width, height = self.size if self.size.area else self.app.size
        has_room = height >= _ROWS_FOR_BOTH[width >= _WIDE]
        has_list = bool(view.listing) and (has_room or not view.picture)
        classes = {
            "no-list": not has_list,
            "no-picture": bool(view.listing and not view.picture),
            "no-steps": name != FINDING,
            "on-board": bool(board),
        }
        # Each change of its classes restyles the whole screen, so they change together.
        wanted = self.classes - classes.keys() | {it for it, on in classes.items() if on}
        if wanted != self.classes:
            self.set_classes(wanted)
        self._draw_strip()
        self.refresh_bindings()
        shown: list[Any] = [self.lists.listed, self.lists.detail] * has_list
        shown += [] if classes["no-picture"] else [self.picture]
        shown = [self.report] if self.has_class("report-only") else shown
        if self.focused not in shown:
            self.set_focus(shown[0])

    def _draw_strip(self) -> None:
        now = "" if self.has_class("report-only") else self.view
        others = self.figures.views.others if self.figures else {}
        labels = {"f": (tr("Finding"), now == FINDING)}
        labels |= {_VIEW_KEYS[name]: (it.label, now == name) for name, it in others.items()}
        labels["z"] = tr("Report"), not now
        self._strip.draw(labels)

    @property
    def _is_home(self) -> bool:
        """There is no view to go back from."""
        opens_on = self.figures.views.opens_on if self.figures else FINDING
        return self.view in (opens_on, FINDING) and not (
            self.place.prompt or self.has_class("report-only")
        )

    def action_view(self, view: str | None, prompt: str | None = None) -> None:
        self.remove_class("report-only")
        self.place.view, self.place.prompt = view, prompt
        self.place.cursors.pop(REPLIES, None)
        self.set_focus(None)
        self._arrange()

    @on(RowList.Highlighted)
    def _moved(self) -> None:
        if self._listed and (cursor := self.lists.listed.cursor) != self._drawn_cursor:
            self.place.cursors[self._listed] = self._drawn_cursor = cursor
            # The end of the run does not take the view from someone who is reading it.
            self.place.view = self.view

    @on(RowList.Selected)
    def action_open(self) -> None:
        if not (self.shown and self.figures) or self.has_class("report-only"):
            return
        if self.has_class("no-list"):
            self.action_view(self.figures.views.main)
        elif task := self.lists.opened_task:
            arm = Arm.JUDGE if self.shown.header.plan.judges else Arm.NONE
            self.host.open_result(self.shown.entry, task, 0, arm)
        elif prompt := self.lists.prompt:
            self.action_view(self.view, prompt)

    def action_back(self) -> None:
        if self.has_class("report-only"):
            self.action_report()
        else:
            self.action_view(self.place.view if self.place.prompt else None)

    def action_report(self) -> None:
        self.toggle_class("report-only")
        self._arrange()

    def action_wrapper(self) -> None:
        self.place.wrapper = not self.place.wrapper
        self.action_view(BOARD)
        self._work_out()
