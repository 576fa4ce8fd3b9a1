"""Many tasks through several arms, keeping the server full. The app and `run` both drive this."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.events import Emit, Event, Progress, StepEnded, Update, Waiting, place_of
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.steps import (
    MAIN_BRANCH,
    Arm,
    ArmResult,
    CallStep,
    Origin,
    Role,
    Usage,
)
from reflectlab.core.text import duration, one_line
from reflectlab.models.faults import ModelChanged, ServerFault
from reflectlab.patterns.chain import Driver, Memory
from reflectlab.runs.log import RunLog, Warn
from reflectlab.runs.outage import Outage
from reflectlab.runs.records import Header
from reflectlab.runs.report.report import Report
from reflectlab.runs.room import window_warning
from reflectlab.runs.setup import Setup
from reflectlab.tasks.task import Task

Cell = tuple[str, int, Arm]
"""A task's id, a repeat and an arm."""
Job = tuple[Task, int]
_NOT_TRIED = Grade(Outcome.DOWN, "Not tried, because the server stayed down.")


class Experiment:
    def __init__(
        self,
        header: Header,
        tasks: Sequence[Task],
        setup: Setup,
        log: RunLog,
        earlier: Iterable[ArmResult] = (),
        memory: Memory | None = None,
    ) -> None:
        self.header, self.tasks, self.setup, self.log = header, tasks, setup, log
        self.arms = header.plan.scored_arms
        self.results = {(it.task, it.sample, it.arm): it for it in earlier}
        self.total = len(tasks) * len(self.arms) * header.plan.repeat
        self.active: dict[tuple[str, int], list[Event]] = {}
        """The tasks in hand, with their events so far if `keeps_events`. No others hold text."""
        self.keeps_events = False
        self.outage = Outage()
        self._memory = memory or Memory()
        self._open = {cell for job in self._jobs() for cell in self._unsettled(job)}
        self._at_start = len(self._open)
        self._worked = 0
        """Results that took a call. The others come at once, and say nothing of the pace."""
        self._began = time.monotonic()
        self._finished_tokens = sum(it.usage.tokens_out for it in self._settled())
        self._streaming: dict[object, int] = {}

    @classmethod
    def new(
        cls, what: Sequence[str], tasks: Sequence[Task], setup: Setup, warn: Warn
    ) -> "Experiment":
        setup = setup.with_prompts(tasks)
        log = RunLog.new(lambda: experiment.header, tasks, warn)
        title = " ".join(PurePath(name).name for name in what)
        header = replace(setup.header(one_line(title)), id=log.id, task_count=len(tasks))
        experiment = cls(header, tasks, setup, log)
        return experiment

    @property
    def done(self) -> int:
        return self.total - len(self._open)

    @property
    def tokens_out(self) -> int:
        return self._finished_tokens + sum(list(self._streaming.values()))

    @property
    def seconds_left(self) -> float | None:
        if self._worked < max(len(self.arms), self._at_start // 20):
            return None
        return (time.monotonic() - self._began) / self._worked * len(self._open)

    @property
    def standing(self) -> str:
        left = self.seconds_left if self._open else None
        parts = [f"{self.done:,}/{self.total:,}", f"{self.tokens_out:,} tokens out"]
        return " · ".join(parts + ([] if left is None else [f"about {duration(left)} left"]))

    def report(self) -> Report:
        return Report(self.header, self.tasks, self.results.values())

    def _jobs(self) -> list[Job]:
        return [(task, sample) for sample in range(self.header.plan.repeat) for task in self.tasks]

    def _settled(self) -> list[ArmResult]:
        return [result for cell, result in self.results.items() if cell not in self._open]

    def _unsettled(self, job: Job) -> list[Cell]:
        cells = ((job[0].id, job[1], arm) for arm in self.arms)
        return [cell for cell in cells if is_unsettled(self.results.get(cell))]

    async def run(self, watch: Emit, tell: Warn, concurrency: int | None = None) -> None:
        """Ends early if the server stays down, which `outage.lasts` then says."""
        try:
            with self.log.claimed():
                try:
                    await self._introduce(tell)
                finally:
                    self._update_header(concurrency or self.header.concurrency)
                await self._run_jobs(watch, self.header.concurrency or self.setup.concurrency)
                self._update_header(self.header.concurrency)
        finally:
            await self.setup.close()

    async def _introduce(self, tell: Warn) -> None:
        def report(update: Update) -> None:
            if isinstance(update, Waiting):
                tell(update.reason)

        for role, model in self.setup.models.items() if self._open else ():
            try:
                if role is Role.AUTHOR or Arm.CRITIC in self.arms:
                    tell(f"{role}: {one_line((await model.connect(report)).summary)}")
            except ModelChanged as changed:
                raise UserError(str(changed)) from None
            except ServerFault:
                # It comes again in each call, where it is scored as `down`.
                pass
        if warning := window_warning(self.setup, self.arms):
            tell(warning)

    def _update_header(self, concurrency: int | None) -> None:
        """The log says again what the run is whenever a server has moved or said more."""
        now, before = self.setup.header(""), self.header
        self.header = replace(
            before,
            roles=now.roles,
            servers=before.servers | now.servers,
            key_sources=before.key_sources | now.key_sources,
            concurrency=concurrency,
        )
        self.log.append(
            *([self.header] if self.header != before and self.log.path.exists() else [])
        )

    async def _run_jobs(self, watch: Emit, concurrency: int) -> None:
        driver = Driver(
            self._emitter(watch), memory=self._memory, in_flight=asyncio.Semaphore(concurrency)
        )
        waiting = deque(sorted(filter(self._unsettled, self._jobs()), key=self._has_failed))
        self._began = time.monotonic()

        async def work() -> None:
            while waiting and not self.outage.lasts:
                job = task, sample = waiting.popleft()
                self.active[task.id, sample] = []
                try:
                    arms = [arm for *_, arm in self._unsettled(job)]
                    await self.setup.run(
                        task, self.arms if self.keeps_events else arms, driver, sample
                    )
                finally:
                    del self.active[task.id, sample]

        # A call still in flight may show that the server is back, and then the workers return.
        while waiting and not self.outage.lasts:
            async with asyncio.TaskGroup() as group:
                # Twice the limit leaves no slot idle while a task is being checked.
                for _ in range(min(len(waiting), 2 * concurrency if concurrency > 1 else 1)):
                    group.create_task(work())
        self._give_up_on(waiting)

    def _has_failed(self, job: Job) -> bool:
        """Such tasks go last, so that a few that always fail cannot keep the others from a turn."""
        results = (self.results.get(cell) for cell in self._unsettled(job))
        return any(result and result.grade != _NOT_TRIED for result in results)

    def _give_up_on(self, jobs: Iterable[Job]) -> None:
        cells = (cell for job in jobs for cell in self._unsettled(job) if cell not in self.results)
        results = [_not_tried(cell) for cell in cells]
        self.results |= {(it.task, it.sample, it.arm): it for it in results}
        self.log.append(*results)

    def _emitter(self, watch: Emit) -> Callable[[Event], None]:
        def emit(event: Event) -> None:
            if self.keeps_events:
                self.active.get(job_of(event), []).append(event)
            if isinstance(event, Progress):
                if not isinstance(event.update, Waiting) and event.update.usage:
                    self._streaming[event.address] = event.update.usage.tokens_out
            elif isinstance(event, ArmResult):
                if (cell := (event.task, event.sample, event.arm)) not in self._open:
                    return
                self._open.remove(cell)
                self._worked += event.calls > 0
                self.results[cell] = event
            elif isinstance(event, StepEnded) and isinstance(event.step, CallStep):
                self._count(event.step, event.reused)
            self.log(event)
            watch(event)

        return emit

    def _count(self, step: CallStep, reused: bool) -> None:
        at, usage = step.address, step.result.usage
        self._streaming.pop(at, None)
        if usage and (at.task, at.sample, at.arm) in self._open:
            self._finished_tokens += usage.tokens_out
        if not reused:
            self.outage.note(step)


def is_unsettled(result: ArmResult | None) -> bool:
    return result is None or result.grade.outcome is Outcome.DOWN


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
