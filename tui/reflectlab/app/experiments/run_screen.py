"""Run screen: what Experiments and Prompts share, such as resuming, opening and exporting."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from textual import work
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.bench.pickers import RunPicker
from reflectlab.app.experiment_runner import ExperimentRunner
from reflectlab.app.experiments.report_pane import ReportPane
from reflectlab.app.experiments.shown_run import ShownRun
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.core.errors import UserError
from reflectlab.core.languages import usual_lang
from reflectlab.core.outputs import unused_name
from reflectlab.core.steps import ArmLabel
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.export import export_report
from reflectlab.reports.kinds import AnyReport
from reflectlab.runs.authorship import name_authors
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.resume import resume
from reflectlab.runs.log.history import Entry, scored_runs
from reflectlab.tasks.task import Task

_TICK_SECONDS = 0.25
# A large run is redrawn less often, so that it takes no more than this share of the time.
_DRAWING_SHARE = 0.03
_BAR_WIDTH = 20
_WAIT_FOR_RUN_SECONDS = 0.08


class RunHost(Protocol):
    """What these screens need of the app."""

    bench_state: BenchState
    runner: ExperimentRunner

    def warn(self, message: str) -> None: ...

    async def choose_model(self) -> None: ...

    def open_result(self, entry: Entry, task: Task, sample: int, arm: ArmLabel, /) -> object: ...


_Screen = TypeVar("_Screen", bound="RunScreen")


def dialogue(action: Callable[[_Screen], Awaitable[None]]) -> Callable[[_Screen], None]:
    """For an action that may ask the user. One runs at a time, and a refusal is a warning."""

    @work(exclusive=True, group="dialogue")
    async def warning(screen: _Screen) -> None:
        try:
            await action(screen)
        except UserError as error:
            screen.host.warn(str(error))

    def start(screen: _Screen) -> None:
        warning(screen)

    return start


class RunScreen(Screen[None]):
    JUDGED: bool
    """Which kind of run it shows."""

    def __init__(self, host: RunHost, entry: Entry | None = None) -> None:
        """With no entry, it opens on the run that is going on, or was shown or made last."""
        super().__init__()
        self.host = host
        self.shown: ShownRun | None = None
        # Held and not looked up, since a timer may fire while the screen is being taken down.
        self.standing, self.report = Static(id="standing"), ReportPane()
        self.comparison: Comparison | None = None
        """While there is one, it stands in the place of the run's report."""
        self._opening = entry
        self._has_read = asyncio.Event()
        self._drawn: object = None
        self._next_drawing = 0.0

    def last_shown(self) -> Entry | None:
        raise NotImplementedError

    def report_of(self, run: ShownRun) -> AnyReport:
        raise NotImplementedError

    def shown_report(self, run: ShownRun) -> AnyReport:
        return self.report_of(run)

    def draw_results(self, run: ShownRun) -> None:
        raise NotImplementedError

    def news(self) -> str:
        """What stands under the progress bar."""
        return self.host.runner.message

    def ending(self, run: ShownRun) -> Content:
        """What stands in the place of the progress bar, when the run is not going on."""
        raise NotImplementedError

    async def on_mount(self) -> None:
        self._clock = self.set_interval(_TICK_SECONDS, self.draw, pause=True)
        runner, entry = self.host.runner, self._opening
        going = runner.experiment if runner.running and not entry else None
        if going and going.header.is_judged == self.JUDGED:
            self.show(ShownRun.live(going))
        elif entry := entry or self.last_shown() or _first_to_show(self.JUDGED):
            self.load(entry)
            # A usual run is read in about the time that a frame of empty panes would take.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_read.wait(), _WAIT_FOR_RUN_SECONDS)

    def read(self, entry: Entry) -> ShownRun:
        return ShownRun.past(entry)

    @work(exclusive=True, group="loading")
    async def load(self, entry: Entry) -> None:
        try:
            self.show(await asyncio.to_thread(self.read, entry))
        except UserError as error:
            self.host.warn(str(error))
        self._has_read.set()

    def show(self, run: ShownRun) -> None:
        self.shown = run
        self.redraw()

    @property
    def is_live(self) -> bool:
        runner = self.host.runner
        return (
            runner.running and self.shown is not None and self.shown.experiment is runner.experiment
        )

    def redraw(self) -> None:
        self._drawn, self._next_drawing = None, 0
        self.draw()

    def draw(self) -> None:
        if not (run := self.shown):
            return
        going = run.experiment if self.is_live else None
        self._clock.resume() if going else self._clock.pause()
        state = going and going.tally.done, bool(going)
        if state != self._drawn and (not going or time.monotonic() >= self._next_drawing):
            began, self._drawn = time.monotonic(), state
            self.draw_results(run)
            self._next_drawing = began + (time.monotonic() - began) / _DRAWING_SHARE
        below = self._progress(going) if going else self.ending(run)
        lines = Content.assemble(_title(run), "\n", below).rstrip()
        self.standing.update(lines)

    def _progress(self, experiment: Experiment) -> Content:
        full = _BAR_WIDTH * experiment.tally.done // experiment.tally.total
        bar = ("━" * full, "$primary"), ("┄" * (_BAR_WIDTH - full), MUTED)
        news = one_line(self.host.runner.waiting or self.news(), 400)
        return Content.assemble(*bar, f" {experiment.standing}\n", (news, MUTED))

    @property
    def open_run(self) -> ShownRun:
        if self.shown is None:
            raise UserError(tr("No run is open. Press n to run one, or h for a past one."))
        return self.shown

    def refuse_while_running(self) -> None:
        if self.host.runner.running:
            raise UserError(tr("A run is going on. Let it finish, or stop it with esc."))

    def start(
        self,
        experiment: Experiment,
        concurrency: int | None = None,
        then: Sequence[Experiment] = (),
    ) -> None:
        self.host.runner.start([experiment, *then], concurrency)
        self.show(ShownRun.live(experiment))

    @dialogue
    async def action_resume(self) -> None:
        self.refuse_while_running()
        if self.open_run.done == self.open_run.total:
            raise UserError(tr("Nothing in this run is unfinished or down."))
        bench_state = self.host.bench_state
        loaded = bench_state.live.built_in if bench_state.live else None
        asked = self.open_run.entry, bench_state.settings, self.host.warn, None, loaded
        last = self.host.runner.experiment
        agent = (last.setup.agent if last else None) or bench_state.selection.agent
        self.start(await asyncio.to_thread(resume, *asked, agent))

    @dialogue
    async def action_history(self) -> None:
        picker = RunPicker(list(scored_runs(self.JUDGED)), tr("Open a past run"))
        if isinstance(entry := await self.app.push_screen_wait(picker), Entry):
            runner = self.host.runner
            if runner.running and runner.experiment and runner.experiment.log.path == entry.path:
                self.show(ShownRun.live(runner.experiment))
            else:
                self.load(entry)

    @dialogue
    async def action_export(self) -> None:
        chooser = ListChooser(tr("Save in this folder"), self.exports())
        if export := await self.app.push_screen_wait(chooser):
            self.notify(tr("Saved {path}", path=await asyncio.to_thread(export)))

    def exports(self) -> dict[Callable[[], Path], str]:
        """What can be saved, each with its label."""
        run, comparison = self.open_run, self.comparison
        name = "comparison" if comparison else run.entry.path.stem
        report = comparison or self.shown_report(run)

        def export(extension: str) -> Path:
            path = unused_name(f"reflectlab-{name}", extension)
            export_report(path, report, extension)
            return path

        formats = {
            "html": tr("HTML, self-contained"),
            "md": "Markdown",
            "csv": "CSV",
            "json": "JSON",
        }
        if not self.JUDGED:
            formats["svg"] = tr("SVG, right answers against tokens")
        if self.comparison:
            del formats["csv"]
        return {partial(export, extension): label for extension, label in formats.items()}

    def stop_run(self) -> None:
        runner = self.host.runner
        if self.is_live:
            runner.stop()
        elif runner.running and runner.experiment:
            self.notify(
                tr("Another run is going on. To stop it, open it on the Prompts screen.")
                if runner.experiment.header.is_judged
                else tr("Another run is going on. To stop it, open it on the Experiments screen.")
            )


def _first_to_show(judged: bool) -> Entry | None:
    """The latest run, or else a recording, in the user's language if there is one."""
    runs = scored_runs(judged)
    if not ((first := next(runs, None)) and first.shipped):
        return first
    fitting = (it for it in (first, *runs) if usual_lang() in it.header.prompts)
    # With one arm, as an agent has, or a lesson's two tasks, there would be nothing to compare.
    ample = (it for it in fitting if it.header.plan.arms[1:] and it.header.task_count > 2)
    return next(ample, first)


def _title(run: ShownRun) -> Content:
    header = run.header
    label = tr("replay") if run.entry.shipped else header.id
    whose = name_authors(header, run.given, len(run.tasks)) or tr("model not yet known")
    return Content.assemble(
        (f"{one_line(header.label, 60)} ", "bold $text-primary"),
        (one_line(f"· {label} · {whose}"), MUTED),
    )
