"""Many tasks through several arms, keeping the server full. The app and `run` both drive this."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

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
    ServerInfo,
    Usage,
)
from reflectlab.core.text import duration, one_line
from reflectlab.models.faults import ServerFault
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
        self.arms = list(dict.fromkeys((Arm.NONE, *header.plan.arms)))
        self.results = {(it.task, it.sample, it.arm): it for it in earlier}
        self.total = len(tasks) * len(self.arms) * header.plan.repeat
        self.active: dict[tuple[str, int], list[Event]] = {}
        """The tasks in hand, with their events so far if `keeps_events`. No others hold text."""
        self.keeps_events = False
        self.outage = Outage()
        self._memory = memory or Memory()
        self._open = {cell for job in self._jobs() for cell in self._unsettled(job)}
        self._at_start = len(self._open)
        self._began = time.monotonic()
        self._finished_tokens = sum(it.usage.tokens_out for it in self._settled())
        self._streaming: dict[object, int] = {}

    @classmethod
    def new(cls, title: str, tasks: Sequence[Task], setup: Setup, warn: Warn) -> "Experiment":
        setup = setup.with_prompts(tasks)
        log = RunLog.new(lambda: experiment.header, tasks, warn)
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
        ended = self._at_start - len(self._open)
        if ended < max(len(self.arms), self._at_start // 20):
            return None
        return (time.monotonic() - self._began) / ended * len(self._open)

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
                await self._introduce(tell)
                await self._run_jobs(watch, concurrency or self.setup.concurrency)
        finally:
            await self.setup.close()

    async def _introduce(self, tell: Warn) -> None:
        def report(update: Update) -> None:
            if isinstance(update, Waiting):
                tell(update.reason)

        for role, model in self.setup.models.items() if self._open else ():
            if role is Role.AUTHOR or Arm.CRITIC in self.arms:
                # A fault here comes again in each call, where it is scored as `down`.
                with suppress(ServerFault):
                    tell(f"{role}: {one_line((await model.connect(report)).summary)}")
        servers = self.setup.servers()
        _refuse_other_models(self.header, servers)
        if warning := window_warning(self.setup, self.arms):
            tell(warning)
        newly_known = servers.keys() - self.header.servers.keys()
        self.header = replace(self.header, servers=servers | self.header.servers)
        self.log.append(*([self.header] if newly_known and self.log.path.exists() else []))

    async def _run_jobs(self, watch: Emit, concurrency: int) -> None:
        driver = Driver(
            self._emitter(watch), memory=self._memory, in_flight=asyncio.Semaphore(concurrency)
        )
        waiting = deque(job for job in self._jobs() if self._unsettled(job))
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


def _refuse_other_models(header: Header, servers: Mapping[Role, ServerInfo]) -> None:
    for role, now in servers.items():
        then = header.servers.get(role)
        if then and then.model_name != now.model_name:
            raise UserError(
                f"The run's {role} was {then.model_name}, and the server now has {now.model_name}. "
                "Serve the same model again, or start a new run."
            )
