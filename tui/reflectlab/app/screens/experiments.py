"""An experiment, running or past: its grid of results beside its report."""

import asyncio
import time
from typing import TYPE_CHECKING, cast

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.badges import DOUBTFUL, MUTED, outcome_badge
from reflectlab.app.experiment_actions import ExperimentActions
from reflectlab.app.shown_run import ShownRun
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.report_pane import ReportPane
from reflectlab.app.widgets.result_grid import FILTERS, ResultGrid
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.runs.history import Entry, scored_runs
from reflectlab.runs.report.figures import amount
from reflectlab.runs.report.report import Report

if TYPE_CHECKING:
    from reflectlab.app.app import ReflectApp

_TICK_SECONDS = 0.25
# A long report is redrawn less often, so that it takes no more than this share of the time.
_REPORT_SHARE = 0.03
_BAR_WIDTH = 20


def _key(key: str, action: str, name: str, meaning: str) -> Binding:
    return Binding(key, f"do('{action}')", name, tooltip=meaning)


def _totals(report: Report) -> Content:
    """For a narrow screen, where the report is a key press away."""
    scores = {arm: it.score for arm, it in report.arms.items()}
    shares = (f"{arm} {float(it.share):.0%}" for arm, it in scores.items() if it.share is not None)
    down = max(score.down for score in scores.values())
    return Content(" · ".join([*shares, f"{amount(down)} down"]))


class ExperimentsScreen(Screen[None]):
    CSS_PATH = "experiments.tcss"
    AUTO_FOCUS = "ResultGrid"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (112, "wide")]
    BINDINGS = [
        _key("n", "new", "New", "Run a suite, your own tasks or a file through the arms"),
        Binding("escape", "stop", "Stop", tooltip="Stop the experiment, which r resumes"),
        _key("r", "resume", "Resume", "Do what is unfinished or down, with the same settings"),
        Binding("f", "filter", "Filter", tooltip="Only fixed, broken, missed, cut off or down"),
        Binding("z", "report", "Report", tooltip="Enlarge the report, or go back to the grid"),
        _key("h", "history", "Runs", "Open a past experiment"),
        _key("c", "compare", "Compare", "Compare this run with an earlier one, task by task"),
        _key("x", "export", "Export", "Save the report as Markdown, HTML, CSV or JSON"),
        Binding("enter", "do('open_cell')", "Open", False, tooltip="Open the cell in four panes"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.host = cast("ReflectApp", self.app)
        self.shown: ShownRun | None = None
        self.grid, self.report = ResultGrid(), ReportPane()
        self.comparing = False
        self._filter = "all"
        self._drawn: object = None
        self._next_report = 0.0

    def compose(self) -> ComposeResult:
        yield TopBar(active="experiments")
        yield Static(id="standing")
        with Horizontal(id="body"):
            totals, cell = Static(id="totals"), Static(id="cell")
            yield Vertical(Static(id="arms"), self.grid, totals, cell, id="grid")
            yield self.report
        yield KeyBar()

    def on_mount(self) -> None:
        self._clock = self.set_interval(_TICK_SECONDS, self.draw, pause=True)
        lab = self.host.lab
        if lab.experiment and lab.running and not lab.experiment.header.is_judged:
            self.show(ShownRun.live(lab.experiment))
        elif entry := lab.last_shown or next(scored_runs(), None):
            self.load(entry)

    @work(exclusive=True, group="loading")
    async def load(self, entry: Entry) -> None:
        try:
            self.show(await asyncio.to_thread(ShownRun.past, entry))
        except UserError as error:
            self.host.bench.warn(str(error))

    def show(self, run: ShownRun) -> None:
        again = (
            self.host.lab.last_shown is not None and self.host.lab.last_shown.path == run.entry.path
        )
        self.shown, self.comparing, self._drawn, self._next_report = run, False, None, 0
        self.host.lab.last_shown = run.entry
        grid = self.grid
        grid.arms, grid.results, grid.active = run.arms, run.results, run.active
        grid.plan = run.header.plan
        if again:
            grid.cursor, grid.column, self._filter = self.host.lab.grid_place
        self.report.scroll_home(animate=False)
        self.draw()

    def on_unmount(self) -> None:
        self.host.lab.grid_place = self.grid.cursor, self.grid.column, self._filter

    @property
    def is_live(self) -> bool:
        lab = self.host.lab
        return lab.running and self.shown is not None and self.shown.experiment is lab.experiment

    def draw(self) -> None:
        if not (run := self.shown):
            return
        running = self.is_live
        self._clock.resume() if running else self._clock.pause()
        self.query_one("#standing", Static).update(self._standing(run))
        self.grid.refresh()
        self.describe_cell()
        state = (run.done, self._filter, running)
        if state != self._drawn and (not running or time.monotonic() >= self._next_report):
            began, self._drawn = time.monotonic(), state
            self._list_rows(run)
            report = run.report()
            self.query_one("#totals", Static).update(_totals(report))
            if not self.comparing:
                self.report.draw(report)
            self._next_report = began + (time.monotonic() - began) / _REPORT_SHARE

    def _list_rows(self, run: ShownRun) -> None:
        self.grid.empty = f"No result is {self._filter}. Press f for the next filter."
        if (jobs := run.jobs(FILTERS[self._filter])) != self.grid.items:
            self.grid.show(jobs, self.grid.cursor)
        self.query_one("#grid").border_title = f"Tasks: {self._filter} ({len(jobs):,})"

    def _standing(self, run: ShownRun) -> Content:
        lab, header = self.host.lab, run.header
        label = "RECORDING" if run.entry.shipped else header.id
        title = Content.assemble(
            (f"{one_line(header.label, 40)} ", "bold $text-primary"),
            (one_line(f"{label} · {header.model_name() or 'model not yet known'}"), MUTED),
        )
        if not (self.is_live and run.experiment):
            left = run.total - run.done
            note = lab.message if run.experiment else ""
            note = note or (
                f"{left:,} of {run.total:,} results are left. r resumes." if left else ""
            )
            return Content.assemble(title, "\n", (one_line(note, 400), DOUBTFUL)).rstrip()
        full = _BAR_WIDTH * run.done // run.total
        bar = ("━" * full, "$primary"), ("┄" * (_BAR_WIDTH - full), MUTED)
        news = (f"\n{one_line(lab.waiting or lab.message, 400)}", MUTED)
        return Content.assemble(title, "\n", *bar, f" {run.experiment.standing}", news)

    def on_resize(self) -> None:
        self.call_after_refresh(self.describe_cell)

    @on(RowList.Highlighted)
    def describe_cell(self) -> None:
        grid, line = self.grid, Content()
        if job := grid.current:
            line = Content.styled(one_line(job[0].prompt), MUTED)
            if result := grid.results.get((job[0].id, job[1], grid.arm)):
                why = (f" {one_line(result.grade.detail)}", MUTED)
                line = Content.assemble(outcome_badge(result.grade.outcome), why)
        self.query_one("#arms", Static).update(grid.heading(), layout=False)
        self.query_one("#cell", Static).update(line, layout=False)

    def on_row_list_selected(self) -> None:
        self.action_do("open_cell")

    @work(exclusive=True, group="dialogue")
    async def action_do(self, action: str) -> None:
        try:
            await getattr(ExperimentActions(self), action)()
        except UserError as error:
            self.host.bench.warn(str(error))

    def action_stop(self) -> None:
        if self.has_class("report-only"):
            self.action_report()
        elif self.is_live:
            self.host.lab.stop()
        elif self.host.lab.running:
            self.notify("Another experiment is running. Open it with h to stop it.")

    def action_filter(self) -> None:
        names = list(FILTERS)
        self._filter = names[(names.index(self._filter) + 1) % len(names)]
        self._next_report = self.grid.cursor = 0
        self.draw()

    def action_report(self) -> None:
        self.toggle_class("report-only")
        (self.report if self.has_class("report-only") else self.grid).focus()
        if self.comparing and not self.has_class("report-only"):
            self.comparing, self._drawn = False, None
            self.draw()
        self.on_resize()
