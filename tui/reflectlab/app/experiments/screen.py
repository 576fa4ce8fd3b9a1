"""Experiments screen: a run, going on or past, with its grid of results beside its report."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import msgspec
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from reflectlab.api.several_models import with_author
from reflectlab.app.experiments.keys import EXPERIMENTS_KEYS
from reflectlab.app.experiments.new_experiment import NewExperimentScreen, Order
from reflectlab.app.experiments.result_grid import FILTERS, OVERRULED, ResultGrid, short_labels
from reflectlab.app.experiments.reuse_forms import ArmsOrder, OtherArmsScreen, RegradeScreen
from reflectlab.app.experiments.review_prompt import edit_review_prompt
from reflectlab.app.experiments.run_screen import RunHost, RunScreen, dialogue
from reflectlab.app.experiments.runs_picker import RunsPicker
from reflectlab.app.experiments.shown_run import ShownRun
from reflectlab.app.experiments.watch import WatchScreen
from reflectlab.app.widgets.badges import DOUBTFUL, MUTED, outcome_badge
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Outcome
from reflectlab.core.prompts import OwnPrompts
from reflectlab.core.settings import Settings
from reflectlab.core.steps import Arm
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number, tr_plural
from reflectlab.models.model import LiveModel
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.report import Report
from reflectlab.reports.figures import amount
from reflectlab.reports.statistics import percent
from reflectlab.runs.authorship import arm_in_words, is_given
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.resume import CHECKER_NEEDED
from reflectlab.runs.experiment.reuse import FirstAnswers
from reflectlab.runs.experiment.tally import cell_of
from reflectlab.runs.log.history import Entry, scored_runs
from reflectlab.runs.log.overruling import overrule
from reflectlab.runs.setup import Setup


def _totals(report: Report) -> Content:
    """For a narrow screen, where the report is a key press away."""
    short, parts = short_labels(list(report.arms)), []
    for arm, own in report.arms.items():
        if (share := own.score.share) is not None:
            name = report.label(arm).replace(arm, short[arm])
            parts.append(f"{name} {percent(share)}%")
    down = max(own.score.down for own in report.arms.values())
    parts.append(tr("{count} down", count=amount(down)))
    if report.apart:
        parts.append(tr_plural("{n:,} given, apart", "{n:,} given, apart", report.given))
    return Content(" · ".join(parts))


class ExperimentsScreen(RunScreen):
    JUDGED = False
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "ResultGrid"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (112, "wide")]
    BINDINGS = EXPERIMENTS_KEYS

    def __init__(self, host: RunHost, entry: Entry | None = None) -> None:
        super().__init__(host, entry)
        self.grid = ResultGrid()
        self._arms, self._totals, self._cell = (Static(id=it) for it in ("arms", "totals", "cell"))
        self._frame = Vertical(self._arms, self.grid, self._totals, self._cell, id="grid")
        self._filter = 0
        self._follows_batch = False
        """A run for each of several models is going on, and the screen moves on with them."""

    def compose(self) -> ComposeResult:
        yield TopBar(active="experiments")
        yield self.standing
        yield Horizontal(self._frame, self.report, id="body")
        yield KeyBar()

    def last_shown(self) -> Entry | None:
        return self.host.runner.last_shown

    def report_of(self, run: ShownRun) -> Report:
        is_live = run.experiment is not None and self.is_live
        return Report(run.header, run.tasks, run.results.values(), run.overrules, is_live)

    def show(self, run: ShownRun) -> None:
        again = (
            self.host.runner.last_shown is not None
            and self.host.runner.last_shown.path == run.entry.path
        )
        self.comparison = None
        self.host.runner.last_shown = run.entry
        grid = self.grid
        grid.arms, grid.results, grid.active = run.arms, run.results, run.active
        grid.plan, grid.overrules = run.header.plan, run.overrules
        runner = self.host.runner
        self._follows_batch = len(runner.batch) > 1 and run.experiment in runner.batch
        grid.empty = tr("No result fits this filter. Press f for the next one.")
        self._frame.styles.min_width = grid.wanted_width + self._frame.gutter.width
        if again:
            grid.cursor, grid.column, self._filter = self.host.runner.grid_place
        self.report.scroll_home(animate=False)
        super().show(run)

    def on_unmount(self) -> None:
        self.host.runner.grid_place = self.grid.cursor, self.grid.column, self._filter

    def draw(self) -> None:
        runner = self.host.runner
        if self._follows_batch and not self.is_live and runner.experiment:
            if self.open_run.experiment is not runner.experiment:
                self.show(ShownRun.live(runner.experiment))
                return
            self._follows_batch = False
            scored = [it for it in map(ShownRun.live, runner.batch) if it.done]
            if len(scored) > 1:
                self._compare(scored)
        super().draw()
        self.grid.refresh()
        self.describe_cell()

    def draw_results(self, run: ShownRun) -> None:
        self._list_rows(run)
        self.refresh_bindings()
        report = self.report_of(run)
        self._totals.update(_totals(report))
        if not self.comparison:
            self.report.draw(report)

    def news(self) -> str:
        runner = self.host.runner
        if not (self._follows_batch and runner.experiment):
            return super().news()
        place = runner.batch.index(runner.experiment) + 1
        return f"{tr('Model {n} of {all}.', n=place, all=len(runner.batch))} {super().news()}"

    def ending(self, run: ShownRun) -> Content:
        left = run.total - run.done
        note = self.host.runner.message if run.experiment else ""
        if left and not note:
            note = tr_plural(
                "{n:,} of {total:,} results is left. r resumes.",
                "{n:,} of {total:,} results are left. r resumes.",
                left,
                total=run.total,
            )
        return Content.styled(one_line(note, 400), DOUBTFUL)

    def _list_rows(self, run: ShownRun) -> None:
        chosen = FILTERS[self._filter]
        if (jobs := run.jobs(chosen.wants)) != self.grid.items:
            self.grid.show(jobs, self.grid.cursor)
        self._frame.border_title = Content(f"{tr(chosen.title)} ({tr_number(len(jobs))})")

    def on_resize(self) -> None:
        self.call_after_refresh(self.describe_cell)

    @on(RowList.Highlighted)
    def describe_cell(self) -> None:
        grid, line = self.grid, Content()
        if job := grid.current:
            line = Content.styled(one_line(job[0].bare_prompt), MUTED)
            if result := grid.results.get((job[0].id, job[1], grid.arm)):
                why = (f" {one_line(str(result.grade.why))}", MUTED)
                whose = f"{arm_in_words(grid.arm, is_given(job[0]))}: "
                line = Content.assemble(outcome_badge(result.grade.outcome), why)
                if own := grid.overrules.get(cell_of(result)):
                    ruling = tr("Yours:"), " ", outcome_badge(own), " · ", tr("Checker:"), " "
                    line = Content.assemble(f"{OVERRULED} ", *ruling, line)
                line = Content.assemble(whose, line)
        self._arms.update(grid.heading(), layout=False)
        self._cell.update(line, layout=False)

    def on_row_list_selected(self) -> None:
        self.action_open_cell()

    @dialogue
    async def action_new(self) -> None:
        self.refuse_while_running()
        bench_state = self.host.bench_state
        form = NewExperimentScreen(bench_state, self.host.runner.form_changes[NewExperimentScreen])
        if not (order := await self.app.push_screen_wait(form)):
            return
        if not (order.agent or await self._has_server(lambda: self._settings_of(order))):
            return
        batch = []
        for settings in self._settings_of(order):
            if order.agent:
                setup = Setup.of_agent(order.agent, settings, order.plan)
            else:
                setup = Setup.live(settings, order.plan, self._loaded)
            setup = replace(setup, own_prompts=bench_state.own_prompts)
            batch.append(new := Experiment.new(order.what, order.tasks, setup, self.host.warn))
            new.header = msgspec.structs.replace(
                new.header, columns_left_out=order.columns_left_out
            )
        self.start(batch[0], order.concurrency, then=batch[1:])

    def _settings_of(self, order: Order) -> list[Settings]:
        own = self.host.bench_state.settings
        return [with_author(own, model) for model in order.models] or [own]

    @property
    def _loaded(self) -> Mapping[str, LiveModel] | None:
        return live.built_in if (live := self.host.bench_state.live) else None

    async def _has_server(self, settings: Callable[[], Sequence[Settings]]) -> bool:
        """If a role has none, the user is asked, which changes the settings."""
        if not any(it.unfilled for it in settings()):
            return True
        await self.host.choose_model()
        return self.host.bench_state.live is not None

    async def _first_answers(self, limit: int | None = None) -> FirstAnswers:
        self.refuse_while_running()
        first = await asyncio.to_thread(FirstAnswers.read, self.open_run.entry, limit)
        first.refuse_without_its_function()
        if first.past.header.plan.own_checker and not self.host.bench_state.settings.checker:
            raise UserError(tr(CHECKER_NEEDED))
        return first

    async def _reuse(
        self, first: FirstAnswers, order: ArmsOrder, prompts: OwnPrompts | None = None
    ) -> None:
        def settings() -> Settings:
            own = self.host.bench_state.settings
            return first.settings(own if order.plan.own_checker else replace(own, checker=None))

        if await self._has_server(lambda: [settings()]):
            setup = replace(Setup.live(settings(), order.plan, self._loaded), own_prompts=prompts)
            self.start(await first.experiment(setup, self.host.warn), order.concurrency)

    @dialogue
    async def action_other_arms(self) -> None:
        first = await self._first_answers()
        if order := await self.app.push_screen_wait(OtherArmsScreen(self.host.bench_state, first)):
            await self._reuse(
                await self._first_answers(order.limit) if order.limit else first, order
            )

    @dialogue
    async def action_critics_prompt(self) -> None:
        first = await self._first_answers()
        arms = [arm for arm in first.arms if arm_kind(arm).gives_verdict] or [Arm.CRITIC]
        if prompts := await edit_review_prompt(self.app, first.prompts()):
            plan = msgspec.structs.replace(first.past.header.plan, arms=(Arm.NONE, *arms))
            await self._reuse(first, ArmsOrder(plan), prompts)

    @dialogue
    async def action_regrade(self) -> None:
        if self.is_live:
            self.refuse_while_running()
        run = self.open_run
        entry = replace(run.entry, header=run.header)
        form = RegradeScreen(entry, self.host.bench_state.settings.checker)
        if regraded := await self.app.push_screen_wait(form):
            self.load(regraded[0])
            self.notify(" ".join(regraded[1]), timeout=10)

    @dialogue
    async def action_overrule(self) -> None:
        if self.is_live:
            self.refuse_while_running()
        run, job = self.open_run, self.grid.current
        if not (result := job and run.results.get((job[0].id, job[1], self.grid.arm))):
            raise UserError(tr("That cell has no grade to overrule."))
        flipped = Outcome.WRONG if result.grade.outcome is Outcome.RIGHT else Outcome.RIGHT
        own = None if cell_of(result) in run.overrules else flipped
        alike = await asyncio.to_thread(run.ending_like, result)
        overrule(run.entry, alike, own)
        for cell in map(cell_of, alike):
            run.overrules.update({cell: own}) if own else run.overrules.pop(cell, None)
        self.redraw()

    @dialogue
    async def action_compare(self) -> None:
        this = self.open_run
        others = [entry for entry in scored_runs() if entry.path != this.entry.path]
        picker = RunsPicker(others, tr("Compare with which runs?"))
        if isinstance(entry := await self.app.push_screen_wait(picker), Entry):
            earlier = [
                await asyncio.to_thread(ShownRun.past, it) for it in picker.ticked or [entry]
            ]
            self._compare([*earlier, this])

    def _compare(self, runs: Sequence[ShownRun]) -> None:
        self.comparison = Comparison(*map(self.report_of, runs))
        self.report.draw_comparison(self.comparison)
        self.report.scroll_home(animate=False)
        if not self.has_class("report-only"):
            self.action_report()

    @dialogue
    async def action_open_cell(self) -> None:
        run, grid = self.open_run, self.grid
        if not (job := grid.current):
            return
        task, sample = job
        settled = (task.id, sample, grid.arm) in run.results and (task.id, sample) not in run.active
        if self.is_live and run.experiment and not settled:
            self.app.push_screen(WatchScreen(self.host.runner, run.experiment, job, grid.arm))
        else:
            self.host.open_result(run.entry, task, sample, grid.arm)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "stop":
                return self.host.runner.running and not self.has_class("report-only")
            case "back":
                return self.has_class("report-only")
            case "resume":
                return bool(self.shown and self.shown.done < self.shown.total) and not self.is_live
        return True

    def action_back(self) -> None:
        self.action_report()

    def action_stop(self) -> None:
        self.stop_run()

    def action_filter(self) -> None:
        self._filter = (self._filter + 1) % len(FILTERS)
        self.grid.cursor = 0
        self.redraw()

    def action_report(self) -> None:
        self.toggle_class("report-only")
        (self.report if self.has_class("report-only") else self.grid).focus()
        if self.comparison and not self.has_class("report-only"):
            self.comparison = None
            self.redraw()
        self.refresh_bindings()
        self.on_resize()
