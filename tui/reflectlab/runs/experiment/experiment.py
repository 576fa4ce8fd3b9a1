"""Experiments: many tasks through several arms, keeping the server full."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.events import Emit, Event, StepEnded, Update, Waiting, place_of
from reflectlab.core.explanations import explain
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.steps import (
    MAIN_BRANCH,
    Arm,
    ArmResult,
    CallStep,
    CheckStep,
    Origin,
    Role,
    ServerInfo,
    Usage,
)
from reflectlab.core.text import clock, one_line
from reflectlab.core.translation import tr
from reflectlab.models.faults import ServerFault, WrongModel
from reflectlab.patterns.chain import Driver, Pause, StepCache, go_on
from reflectlab.runs.authorship import is_given
from reflectlab.runs.context_window import window_warning
from reflectlab.runs.dispatch import run_task
from reflectlab.runs.experiment.tally import Cell, Tally, cell_of, defeated_the_check, is_unsettled
from reflectlab.runs.log.records import Header, RunKind, TaskCopy
from reflectlab.runs.log.writer import RunLog, Warn
from reflectlab.runs.setup import Setup
from reflectlab.runs.turns import Turns
from reflectlab.tasks.task import Task

Job = tuple[Task, int]
_NOT_TRIED = Grade.because(
    Outcome.DOWN, explain("run.not_tried", "Not tried, because the run ended early.")
)


_MOST_FAULTS = 8
_LONGEST_SECONDS = 60


class FaultStreak:
    """Tells a server or a checker that stays down from one that fails now and then."""

    def __init__(self) -> None:
        self._faults: dict[Role, list[float]] = {}
        self._unchecked: set[str | None] = set()
        """The failed calls, whose grades say nothing of the checker."""
        self.cause = ""

    def note(self, step: CallStep | CheckStep) -> None:
        if isinstance(step, CheckStep):
            if step.parent not in self._unchecked:
                # What one reply did to a check says nothing of the next.
                down = step.grade.outcome is Outcome.DOWN and not defeated_the_check(step.grade)
                self._count(Role.CHECKER, str(step.grade.why) if down else None)
            return
        result, role = step.result, step.address.role
        if failure := result.failure:
            self._unchecked.add(step.id)
        if step.origin is not Origin.MODEL:
            return
        if not (failure and result.is_down):
            self._count(role, None)
        # A crash breaks every stream at once, and says nothing of whether the server comes back.
        elif not (result.text or result.thinking):
            self._count(role, str(failure.why))

    def _count(self, role: Role, fault: str | None) -> None:
        if fault is None:
            self._faults.pop(role, None)
        else:
            self._faults.setdefault(role, []).append(time.monotonic())
            self.cause = fault

    @property
    def lasts(self) -> bool:
        return any(
            len(times) >= _MOST_FAULTS or times[-1] - times[0] >= _LONGEST_SECONDS
            for times in self._faults.values()
        )


class Experiment:
    def __init__(
        self,
        header: Header,
        tasks: Sequence[Task],
        setup: Setup,
        log: RunLog,
        earlier: Iterable[ArmResult] = (),
        step_cache: StepCache | None = None,
    ) -> None:
        self.header, self.tasks, self.setup, self.log = header, list(tasks), setup, log
        given = Arm.NONE if header.kind is RunKind.JUDGE else None
        self.tally = Tally(earlier, counts_tokens=not header.plan.agent, uncounted=given)
        self.tally.expect(cell for job in self._jobs(tasks) for cell in self._cells(job))
        self.results = self.tally.results
        if self.tally.open:
            setup.refuse_unfit_settings()
        self.active: dict[tuple[str, int], list[Event]] = {}
        """The tasks in hand, with their events so far if `keeps_events`. No others hold text."""
        self.keeps_events = False
        self.give_way: Pause = go_on
        self.fault_streak = FaultStreak()
        self._step_cache = step_cache or StepCache()
        self._known = self._model_infos()
        self._latest = "", 0.0
        """The task that was begun last, and when."""

    @classmethod
    def new(
        cls, what: Sequence[str], tasks: Sequence[Task], setup: Setup, warn: Warn
    ) -> "Experiment":
        setup = setup.fitted_to(tasks)
        log = RunLog.new(lambda: experiment.header, tasks, warn)
        title = " ".join(PurePath(name).name for name in what)
        header = replace(setup.header(one_line(title)), id=log.id, task_count=len(tasks))
        experiment = cls(header, tasks, setup, log)
        return experiment

    @property
    def standing(self) -> str:
        """A learner's agent streams nothing, so a clock shows that it is still at work."""
        agent, (task, began) = self.setup.agent, self._latest
        if not (agent and self.active):
            return self.tally.standing
        ticking = tr(
            "{taken} of {limit}", taken=clock(time.monotonic() - began), limit=clock(agent.seconds)
        )
        return f"{self.tally.standing} · {one_line(task, 32)} {ticking}"

    def _jobs(self, tasks: Iterable[Task]) -> list[Job]:
        return [(task, sample) for sample in range(self.header.plan.repeat) for task in tasks]

    def _cells(self, job: Job) -> list[Cell]:
        return [(job[0].id, job[1], arm) for arm in self.header.plan.arms_of(job[0])]

    def _unsettled(self, job: Job) -> list[Cell]:
        return [cell for cell in self._cells(job) if is_unsettled(self.results.get(cell))]

    async def run(self, watch: Emit, tell: Warn, concurrency: int | None = None) -> None:
        """Ends early if the server stays down, which `fault_streak.lasts` then says."""
        try:
            with self.log.claimed():
                await self._introduce(tell)
                self._update_header(concurrency)
                self.tally.start_clock()
                try:
                    await self._work(watch, tell)
                finally:
                    self._update_header()
                    if self.log.failure:
                        self.log.append()
        finally:
            await self.setup.close()

    async def _work(self, watch: Emit, tell: Warn) -> None:
        await self._run_tasks(self.tasks, watch)

    def _add(self, tasks: Sequence[Task]) -> None:
        """Take on tasks that the run itself has written."""
        known = {task.id for task in self.tasks}
        new = [task for task in tasks if task.id not in known]
        self.tasks += new
        self.log.append(*map(TaskCopy, new))
        self.tally.expect(cell for job in self._jobs(new) for cell in self._cells(job))

    async def _introduce(self, tell: Warn) -> None:
        def report(update: Update) -> None:
            if isinstance(update, Waiting):
                tell(update.reason)

        only_given = all(map(is_given, self.tasks)) and self.header.plan.scored_arms == [Arm.NONE]
        for slot, party in (
            self.setup.models_to_call.items() if self.tally.open and not only_given else ()
        ):
            # An optimisation has no critic, and keeps its proposer in that slot.
            name = "proposer" if self.header.plan.search and slot == Role.CRITIC else slot
            try:
                tell(f"{name}: {one_line((await party.connect(report)).summary)}")
            except WrongModel as changed:
                raise UserError(str(changed)) from None
            except ServerFault:
                # It comes again in each call, where it is scored as `down`.
                pass
        if warning := window_warning(self.setup, self.header.plan.scored_arms):
            tell(warning)

    def _model_infos(self) -> list[ServerInfo | None]:
        return [model.info for model in self.setup.models.values()]

    def _update_header(self, concurrency: int | None = None) -> None:
        """The log says again what the run is whenever a server has moved or said more."""
        now, before = self.setup.header(""), self.header
        self.header = replace(
            before,
            roles=now.roles,
            servers=before.servers | now.servers,
            named_servers=before.named_servers | now.named_servers,
            key_sources=before.key_sources | now.key_sources,
            concurrency=concurrency or before.concurrency,
        )
        self._known = self._model_infos()
        self.log.restate(self.header)

    async def _run_tasks(self, tasks: Sequence[Task], watch: Emit) -> None:
        turns = Turns(self.setup, self.header.concurrency)
        driver = Driver(
            self._emitter(watch),
            step_cache=self._step_cache,
            turn_of=turns.line_of,
            give_way=self.give_way,
            has_loop_to_itself=self.give_way is go_on,
        )
        waiting = deque(sorted(filter(self._unsettled, self._jobs(tasks)), key=self._has_failed))
        in_hand = 0

        async def work(job: Job) -> None:
            nonlocal in_hand
            await self._run_job(job, driver)
            in_hand -= 1
            turns.changed.set()

        try:
            async with asyncio.TaskGroup() as group:
                # A call still in flight may show that the server is back.
                while waiting and (in_hand or not self.fault_streak.lasts):
                    if in_hand < turns.tasks_wanted and not self.fault_streak.lasts:
                        in_hand += 1
                        group.create_task(work(waiting.popleft()))
                    else:
                        turns.changed.clear()
                        await turns.changed.wait()
        except* UserError as errors:
            raise errors.exceptions[0] from None
        self._give_up_on(waiting)

    async def _run_job(self, job: Job, driver: Driver) -> None:
        task, sample = job
        self.active[task.id, sample] = []
        self._latest = task.name, time.monotonic()
        try:
            cells = self._cells(job) if self.keeps_events else self._unsettled(job)
            await run_task(self.setup, task, [arm for *_, arm in cells], driver, sample)
        finally:
            del self.active[task.id, sample]

    def _has_failed(self, job: Job) -> bool:
        """Such tasks go last, so that a few that always fail cannot keep the others from a turn."""
        results = (self.results.get(cell) for cell in self._unsettled(job))
        # One that was never tried took no round. A learner's agent reports neither that nor tokens.
        return any(result and (result.rounds or result.usage is None) for result in results)

    def _give_up_on(self, jobs: Iterable[Job]) -> None:
        cells = (cell for job in jobs for cell in self._unsettled(job) if cell not in self.results)
        results = [_not_tried(cell) for cell in cells]
        self.results |= {cell_of(result): result for result in results}
        self.log.append(*results)

    def _emitter(self, watch: Emit) -> Callable[[Event], None]:
        def emit(event: Event) -> None:
            if self.keeps_events:
                self.active.get(job_of(event), []).append(event)
            if isinstance(event, ArmResult) and cell_of(event) not in self.tally.open:
                return
            self.tally.take(event)
            step = event.step if isinstance(event, StepEnded) and not event.reused else None
            if step:
                self.fault_streak.note(step)
            if isinstance(step, CallStep) and self._model_infos() != self._known:
                self._update_header()
            self.log(event)
            watch(event)

        return emit


def job_of(event: Event) -> tuple[str, int]:
    place = place_of(event)
    return place.task, place.sample


def _not_tried(cell: Cell) -> ArmResult:
    task, sample, arm = cell
    return ArmResult(
        task=task,
        arm=arm,
        sample=sample,
        branch=MAIN_BRANCH,
        origin=Origin.MODEL,
        first=Outcome.DOWN,
        grade=_NOT_TRIED,
        reviewed=False,
        verdict=None,
        rounds=0,
        calls=0,
        usage=Usage(0, 0),
        seconds=0,
    )
