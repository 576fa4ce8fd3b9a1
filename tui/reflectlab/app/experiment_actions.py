"""Starting, resuming, opening, comparing and exporting, from the Experiments screen."""

import asyncio
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from reflectlab.app.screens.choosers import ListChooser
from reflectlab.app.screens.new_experiment import NewExperimentScreen
from reflectlab.app.screens.pickers import RunPicker
from reflectlab.app.screens.watch import WatchScreen
from reflectlab.app.shown_run import ShownRun
from reflectlab.core.errors import UserError
from reflectlab.core.text import harmless
from reflectlab.runs.experiment import Experiment
from reflectlab.runs.history import Entry, scored_runs
from reflectlab.runs.report.comparison import Comparison
from reflectlab.runs.report.export import render
from reflectlab.runs.resume import resume
from reflectlab.runs.setup import Setup

if TYPE_CHECKING:
    from reflectlab.app.screens.experiments import ExperimentsScreen

_FORMATS = {"html": "HTML, self-contained", "md": "Markdown", "csv": "CSV", "json": "JSON"}


class ExperimentActions:
    def __init__(self, screen: "ExperimentsScreen") -> None:
        self._screen = screen
        self._app = screen.host
        self._workspace = screen.host.workspace

    @property
    def _shown(self) -> ShownRun:
        if self._screen.shown is None:
            raise UserError("No experiment is open. Press n to run one, or h for a past one.")
        return self._screen.shown

    def _refuse_while_running(self) -> None:
        if self._app.lab.running:
            raise UserError("An experiment is running. Let it finish, or stop it with esc.")

    def _start(self, experiment: Experiment, concurrency: int | None = None) -> None:
        self._app.lab.start(experiment, concurrency)
        self._screen.show(ShownRun.live(experiment))

    async def new(self) -> None:
        self._refuse_while_running()
        workspace = self._workspace
        if not (order := await self._app.push_screen_wait(NewExperimentScreen(workspace))):
            return
        if not (order.agent or workspace.live):
            await self._app.connection.choose()
        if order.agent:
            setup = Setup.of_agent(order.agent, workspace.settings, order.plan)
        elif workspace.live:
            setup = Setup.live(workspace.settings, order.plan, workspace.live.built_in)
        else:
            return
        experiment = Experiment.new(order.what, order.tasks, setup, self._app.bench.warn)
        self._start(experiment, order.concurrency)

    async def resume(self) -> None:
        self._refuse_while_running()
        if self._shown.done == self._shown.total:
            raise UserError("Nothing in this run is unfinished or down.")
        workspace = self._workspace
        loaded = workspace.live.built_in if workspace.live else None
        asked = self._shown.entry, workspace.settings, self._app.bench.warn, None, loaded
        last = self._app.lab.experiment
        agent = (last.setup.agent if last else None) or workspace.agent
        self._start(await asyncio.to_thread(resume, *asked, agent))

    async def _pick(self, heading: str) -> Entry | None:
        entry = await self._app.push_screen_wait(RunPicker(list(scored_runs()), heading))
        return entry if isinstance(entry, Entry) else None

    async def history(self) -> None:
        if entry := await self._pick("Open an experiment"):
            lab = self._app.lab
            if lab.running and lab.experiment and lab.experiment.log.path == entry.path:
                self._screen.show(ShownRun.live(lab.experiment))
            else:
                self._screen.load(entry)

    async def compare(self) -> None:
        screen, after = self._screen, self._shown
        if entry := await self._pick("Compare with which earlier run?"):
            before = await asyncio.to_thread(ShownRun.past, entry)
            screen.comparing = True
            screen.report.draw_comparison(Comparison(before.report(), after.report()))
            screen.report.scroll_home(animate=False)
            if not screen.has_class("report-only"):
                screen.action_report()

    async def export(self) -> None:
        report = self._shown.report()
        chooser = ListChooser("Save the report in this folder", _FORMATS)
        if extension := await self._app.push_screen_wait(chooser):
            text = await asyncio.to_thread(render, report, extension)
            path = _save_new(f"reflectlab-{self._shown.entry.path.stem}", extension, text)
            self._app.notify(harmless(f"Saved {path}"), markup=False)

    async def open_cell(self) -> None:
        run, grid = self._shown, self._screen.grid
        if not (job := grid.current):
            return
        task, sample = job
        settled = (task.id, sample, grid.arm) in run.results and (task.id, sample) not in run.active
        if self._screen.is_live and run.experiment and not settled:
            self._app.push_screen(WatchScreen(self._app.lab, run.experiment, job, grid.arm))
        else:
            self._app.open_result(run.entry, task, sample, grid.arm)


def _save_new(stem: str, extension: str, text: str) -> Path:
    for number in count(1):
        path = Path(f"{stem}{f'-{number}' if number > 1 else ''}.{extension}").absolute()
        try:
            with path.open("xb") as file:
                file.write(text.encode("utf-8", "replace"))
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}. Use `runs export`.") from None
    return path
