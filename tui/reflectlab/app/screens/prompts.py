"""A run with judges, running or past: its leaderboard, its messages and its report."""

import asyncio
import time
from typing import TYPE_CHECKING, cast

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.badges import MUTED
from reflectlab.app.judged_run import JudgedRun, read_judged, standing
from reflectlab.app.lab import PromptsPlace
from reflectlab.app.prompt_actions import PromptActions
from reflectlab.app.shown_run import ShownRun
from reflectlab.app.widgets.judged_lists import BOARD, CASES, JudgedLists
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.report_pane import ReportPane
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.app.widgets.view_strip import ViewStrip
from reflectlab.core.errors import UserError
from reflectlab.core.steps import Arm
from reflectlab.runs.history import Entry, scored_runs
from reflectlab.runs.report.kinds import JudgedReport
from reflectlab.runs.report.search_report import SearchReport
from reflectlab.runs.report.wrapped import wrap_ahead

if TYPE_CHECKING:
    from reflectlab.app.app import ReflectApp

_TICK_SECONDS = 0.25
# A large run is redrawn less often, so that it takes no more than this share of the time.
_DRAWING_SHARE = 0.03
_WELCOME = "Press n to search for a better prompt, or j to have a model judge a file of replies."


def _key(key: str, action: str, name: str, meaning: str) -> Binding:
    return Binding(key, f"do('{action}')", name, tooltip=meaning)


class PromptsScreen(Screen[None]):
    CSS_PATH = "prompts.tcss"
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]
    VERTICAL_BREAKPOINTS = [(0, "short"), (30, "tall")]
    BINDINGS = [
        _key("n", "new", "New", "Search for a better prompt, and test the judges on the way"),
        _key("j", "judge", "Judge", "Have a model score a file of replies by a rubric"),
        Binding("escape", "back", "Stop", tooltip="Go back, or stop the run, which r resumes"),
        _key("r", "resume", "Resume", "Do what is unfinished or down, with the same settings"),
        _key("s", "save", "Save", "Keep the highlighted prompt under a name"),
        _key("e", "edit", "Edit", "Edit or add prompts, rubrics and your own examples"),
        _key("h", "history", "Runs", "Open a past run or a recording"),
        _key("x", "export", "Export", "Save the report as Markdown, HTML, CSV or JSON"),
        Binding("l", f"view('{BOARD}')", "Leaderboard", False, tooltip="Prompts by evaluators"),
        Binding("d", f"view('{CASES}')", "Disagreements", False, tooltip="Judge against check"),
        Binding("z", "report", "Report", False, tooltip="Enlarge the report, or go back"),
        Binding("w", "wrapper", "Wrapper", False, tooltip="Have code add a missing ticket number"),
        Binding("enter", "open", "Open", False, tooltip="List its messages, or open the message"),
    ]

    def __init__(self, entry: Entry | None = None) -> None:
        """With no entry, it opens on the run that is going on, or was shown or made last."""
        super().__init__()
        self.host = cast("ReflectApp", self.app)
        self.place: PromptsPlace = self.host.lab.prompts_place
        self.shown: JudgedRun | None = None
        self.figures: JudgedReport | None = None
        self.lists, self.report = JudgedLists(self.place), ReportPane()
        self._opening = entry
        self._drawn: object = None
        self._next_drawing = 0.0

    def compose(self) -> ComposeResult:
        yield TopBar(active="prompts")
        yield Static(Content.styled(_WELCOME, MUTED), id="standing")
        yield ViewStrip()
        yield Horizontal(self.lists, self.report, id="body")
        yield KeyBar()

    def on_mount(self) -> None:
        self._clock = self.set_interval(_TICK_SECONDS, self.draw, pause=True)
        self.report.show_hint("The unseen score, and which judge deserves trust, will appear here.")
        self._draw_views()
        lab = self.host.lab
        if self._opening:
            self.load(self._opening)
        elif lab.experiment and lab.running and lab.experiment.header.is_judged:
            self.show(ShownRun.live(lab.experiment))
        elif entry := self.place.entry or next(scored_runs(judged=True), None):
            self.load(entry)

    @work(exclusive=True, group="loading")
    async def load(self, entry: Entry) -> None:
        """Show a past run or a recording."""
        try:
            self.show(await asyncio.to_thread(read_judged, entry, self.place.wrapper))
        except UserError as error:
            self.host.bench.warn(str(error))

    def show(self, run: ShownRun) -> None:
        place = self.place
        if place.entry is None or place.entry.path != run.entry.path:
            place.view, place.prompt, place.cursors = BOARD, None, {}
            self.report.scroll_home(animate=False)
        place.entry = run.entry
        self.set_class(place.wrapper, "wrapped")
        self.shown = JudgedRun(run.entry, run.tasks, run.results, run.experiment, place.wrapper)
        self._drawn, self._next_drawing = None, 0
        self.draw()
        self._focus()

    @property
    def is_live(self) -> bool:
        lab = self.host.lab
        return lab.running and self.shown is not None and self.shown.experiment is lab.experiment

    def draw(self) -> None:
        if not (run := self.shown):
            return
        live = self.is_live
        self._clock.resume() if live else self._clock.pause()
        state = run.experiment and run.experiment.tally.done, live
        if state != self._drawn and (not live or time.monotonic() >= self._next_drawing):
            began, self._drawn = time.monotonic(), state
            self.figures = run.report()
            self.lists.draw(self.figures)
            self.report.draw(self.figures)
            self._draw_views()
            self._next_drawing = began + (time.monotonic() - began) / _DRAWING_SHARE
        if self.figures:
            lines = standing(run, self.figures, self.host.lab, live)
            self.query_one("#standing", Static).update(lines)

    def _draw_views(self) -> None:
        figures, view = self.figures, "" if self.has_class("report-only") else self.place.view
        search = figures is None or isinstance(figures, SearchReport)
        cases = f" ({len(figures.disagreements):,})" if figures else ""
        labels = {
            "l": ("Leaderboard" if search else "Rows", view == BOARD),
            "d": (f"Disagreements{cases}", view == CASES),
            "z": ("Report", not view),
        }
        switch = {"w": (f"[{'✓' if self.place.wrapper else ' '}] Wrapper", False)} if search else {}
        self.query_one(ViewStrip).draw(labels | switch)

    def _focus(self) -> None:
        (self.report if self.has_class("report-only") else self.lists.listed).focus()

    @work(exclusive=True, group="dialogue")
    async def action_do(self, action: str) -> None:
        try:
            await getattr(PromptActions(self), action)()
        except UserError as error:
            self.host.bench.warn(str(error))

    def action_view(self, view: str, prompt: str | None = None) -> None:
        self.remove_class("report-only")
        self.lists.switch(view, prompt)
        self._draw_views()
        self._focus()

    @on(RowList.Selected)
    def action_open(self) -> None:
        if self.shown is None or self.has_class("report-only"):
            return
        if trial := self.lists.trial:
            self.host.open_result(self.shown.entry, trial.task, 0, Arm.JUDGE)
        elif self.lists.listed is self.lists.board:
            self.action_view(BOARD, self.lists.prompt)

    def action_back(self) -> None:
        if self.has_class("report-only"):
            self.action_report()
        elif self.place.view == CASES or self.place.prompt:
            self.action_view(BOARD)
        elif self.is_live:
            self.host.lab.stop()
        elif self.host.lab.running:
            self.notify("Another run is going on. Open it with h, or on Experiments, to stop it.")

    def action_report(self) -> None:
        self.toggle_class("report-only")
        self._draw_views()
        self._focus()

    @work(exclusive=True, group="wrapping")
    async def action_wrapper(self) -> None:
        if not isinstance(figures := self.figures, SearchReport):
            return
        self.place.wrapper = not self.place.wrapper
        self._draw_views()
        if self.place.wrapper:
            await asyncio.to_thread(wrap_ahead, figures.trials)
        if self.shown:
            self.show(self.shown)
