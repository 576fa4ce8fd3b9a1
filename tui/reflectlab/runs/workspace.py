"""What the bench has open: a list of tasks, and a live model or a past run to answer them."""

from collections.abc import Callable
from dataclasses import replace

import msgspec

from reflectlab.core.languages import Lang
from reflectlab.core.settings import Settings
from reflectlab.core.steps import Arm
from reflectlab.patterns.chain import Memory
from reflectlab.runs.history import Entry, PastRun, find_run, read_run, recordings
from reflectlab.runs.log import RunLog
from reflectlab.runs.records import Plan
from reflectlab.runs.setup import Setup
from reflectlab.runs.stepper import Stepper
from reflectlab.tasks.store import ID_PREFIX, TaskStore
from reflectlab.tasks.suites import load_suite
from reflectlab.tasks.task import Task

_FIRST_SUITE = "calendar"


class Workspace:
    def __init__(
        self, settings: Settings, plan: Plan, lang: Lang | None = None, seed: int | None = None
    ) -> None:
        self.settings = settings
        self.plan = plan
        self.lang = lang
        self.seed = seed
        self.live = None if settings.unfilled else Setup.live(settings, plan)
        self.past: PastRun | None = None
        self.chose_past = False
        """The past run was asked for, and is not just what opens when there is no model."""
        self.tasks: list[Task] = []
        self.place = 0
        self.arm = Arm.CRITIC

    @property
    def task(self) -> Task:
        return self.tasks[self.place]

    @property
    def replaying(self) -> PastRun | None:
        """The past run, if it holds the task in hand."""
        return self.past if self.past and self.task in self.past.tasks else None

    @property
    def arms(self) -> list[Arm]:
        past = self.replaying
        return (past and past.arms) or list(Arm)

    def suite(self) -> list[Task]:
        return load_suite(_FIRST_SUITE, self.lang or "en", self.seed)

    def start(self, what: str | None = None, replay: str | None = None) -> None:
        if replay:
            self.open_past(find_run(replay))
        elif not self.live and (shipped := recordings()):
            self.open_past(shipped[0])
            self.chose_past = False
        if not self.past or (not replay and (self.lang or self.seed is not None)):
            self.tasks = self.suite()
        if what:
            self._open_named(what)
        if self.live:
            # A faulty override is better explained now than at the first key press.
            self.live.with_prompts([self.task])

    def _open_named(self, what: str) -> None:
        if listed := next((task for task in self.tasks if task.id == what), None):
            self.open_task(listed)
        else:
            from reflectlab.tasks.lookup import find_tasks

            self.tasks, self.place = find_tasks([what], lang=self.lang, seed=self.seed), 0

    def open_past(self, entry: Entry) -> None:
        self.past, self.chose_past = read_run(entry), True
        self.tasks, self.place = self.past.tasks, 0
        if self.arm not in self.arms or self.arm is Arm.NONE:
            self.arm = self.arms[min(1, len(self.arms) - 1)]

    def open_task(self, task: Task, among: list[Task] | None = None) -> None:
        if task not in self.tasks:
            self.tasks = among or [task]
        self.place = self.tasks.index(task)

    def follow_edits(self) -> None:
        """Swap the user's own tasks for what the store now holds."""
        if not self.replaying and all(task.id.startswith(ID_PREFIX) for task in self.tasks):
            task_id, self.tasks = self.task.id, TaskStore().all() or self.suite()
            self._move_to(task_id)

    def _move_to(self, task_id: str) -> None:
        self.place = next((at for at, task in enumerate(self.tasks) if task.id == task_id), 0)

    def connect(self, settings: Settings) -> Setup | None:
        """Use other models from now on, and give back the set-up that has to be closed."""
        earlier, self.live = self.live, Setup.live(settings, self.plan)
        self.settings = settings
        return earlier

    def go_live(self) -> None:
        """Leave the replay, keeping the task."""
        self.past = None
        if self.task in (suite := self.suite()):
            self.tasks, self.place = suite, suite.index(self.task)

    def set_language(self, lang: Lang) -> None:
        self.lang = lang
        task_id, self.tasks = self.task.id, self.suite()
        self._move_to(task_id)

    def new_stepper(self, warn: Callable[[str], None]) -> Stepper:
        task = self.task
        if past := self.replaying:
            steps = (step for step in past.steps if step.address.task == task.id)
            return Stepper(task, Setup.replay(past.header), Memory(steps))
        if not self.live:
            return Stepper(task, Setup.without_model(self.plan).with_prompts([task]), Memory())
        plan = msgspec.structs.replace(self.plan, arms=(self.arm,))
        setup = replace(self.live, plan=plan).with_prompts([task])
        return Stepper(task, setup, Memory(), RunLog(task.id, [task], setup, warn))
