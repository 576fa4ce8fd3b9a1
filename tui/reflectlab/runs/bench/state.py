"""Bench state: what is selected, as one frozen value, and the models that can answer for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from reflectlab.checks.spec import NO_KEY
from reflectlab.core.languages import Lang, usual_lang
from reflectlab.core.prompts import OwnPrompts
from reflectlab.core.settings import OwnChecker, Settings
from reflectlab.core.steps import MAIN_BRANCH, Arm, ArmLabel, Role
from reflectlab.models.model import Model
from reflectlab.patterns.arms.table import ARMS, arm_kind, place_in_table
from reflectlab.runs.bench.example import EXAMPLES, example_recording, is_example
from reflectlab.runs.bench.role_models import RoleModels
from reflectlab.runs.bench.session import BenchSession
from reflectlab.runs.log.history import Entry, PastRun, find_run, read_run, recordings
from reflectlab.runs.log.records import Header, Plan, RunKind
from reflectlab.runs.log.tree import RunTree, Track
from reflectlab.runs.log.writer import RunLog, Warn
from reflectlab.runs.setup import Setup
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.suites.shipped import SUITES, load_suite
from reflectlab.tasks.task import Task

if TYPE_CHECKING:
    from reflectlab.patterns.agent.own_agent import OwnAgent


@dataclass(frozen=True)
class Selection:
    """All that is chosen on the bench. To undo any later choice, keep this and put it back."""

    plan: Plan
    lang: Lang | None = None
    tasks: list[Task] = field(default_factory=list)
    place: int = 0
    sample: int = 0
    arm: ArmLabel = Arm.CRITIC
    """The arm to start in, for a task that has it."""
    own_arms: tuple[ArmLabel, ...] = ()
    """Those that the user has picked, with a count or a model."""
    past: PastRun | None = None
    chose_past: bool = False
    """The past run was asked for, and is not just what opens when there is no model."""
    agent: "OwnAgent | None" = None
    """The learner's own, which then takes every task."""
    checker: OwnChecker | None = None
    stand_ins: Mapping[Role, Model] = field(default_factory=dict)
    reply_limit: int | None = None
    """In tokens. It also turns thinking off, whatever the user's own settings say."""
    guided: bool = False
    """A lesson set the bench, and its guide says what to press."""


class BenchState:
    def __init__(
        self,
        settings: Settings,
        plan: Plan,
        lang: Lang | None = None,
        seed: int | None = None,
        agent: "OwnAgent | None" = None,
        own_prompts: OwnPrompts | None = None,
    ) -> None:
        self.own_prompts = own_prompts
        """No recording was made with these, so none stands in for a model."""
        self.settings = settings
        self.seed = seed
        live = None if settings.unfilled else Setup.live(settings, plan)
        self.role_models = RoleModels(live, settings.keys)
        self._selection = Selection(plan, lang, agent=agent, checker=settings.checker)
        self.own: set[Task] = set()
        self.class_recordings: list[Entry] = []
        """Those of the handout that the seats have, which the teacher need not have opened."""
        self.found: list[Task] = []
        """What the latest search for a task found."""
        self._named: tuple[str, list[Task]] = "", []
        """What the app was started on, and its tasks."""
        self.offered_agent: Path | None = None
        """One that lies beside the task file. It runs only if the user says so."""

    @property
    def selection(self) -> Selection:
        return self._selection

    @selection.setter
    def selection(self, chosen: Selection) -> None:
        before, self._selection = self._selection, chosen
        self.role_models.stand_ins, self.role_models.own_arms = chosen.stand_ins, chosen.own_arms
        if (chosen.checker, chosen.reply_limit) != (before.checker, before.reply_limit):
            self.settings = replace(self.settings, checker=chosen.checker)
            self.role_models.live = self.live and self._limited(self.live)

    def _limited(self, live: Setup) -> Setup:
        """The checker is left out, since each session adds the one that is selected."""
        actors = dict(live.actors)
        for role, own in self.settings.roles.items():
            if limit := self.selection.reply_limit:
                own = msgspec.structs.replace(own, max_tokens=limit, think=False)
            actors[role] = replace(actors[role], settings=own)
        return replace(live, actors=actors, checker=None)

    @property
    def live(self) -> Setup | None:
        return self.role_models.live

    @property
    def lang(self) -> Lang:
        """Of the suites. Only one that was asked for also picks among the user's own tasks."""
        return self.selection.lang or usual_lang()

    def lang_for(self, what: str) -> Lang | None:
        """The language in which to look up a suite, a task or a file."""
        suites = (it for it in SUITES if what.startswith(f"{it}-"))
        ids = (task.id for it in suites for task in load_suite(it, self.lang, self.seed))
        return self.lang if what in SUITES or what in ids else self.selection.lang

    @property
    def task(self) -> Task:
        return self.selection.tasks[self.selection.place]

    @property
    def replaying(self) -> PastRun | None:
        """The past run, if it holds the task in hand."""
        past = self.selection.past
        return past if past and self.task in past.tasks else None

    @property
    def arms(self) -> list[ArmLabel]:
        """Without a key, nothing can choose what to redo."""
        past = self.replaying
        if self.task.is_agent or (past.header.plan.agent if past else self.selection.agent):
            return [Arm.NONE]
        keyless = self.task.check == NO_KEY and not self.settings.checker
        given = {*self.selection.own_arms, *(past.header.plan.arms if past else ())}
        given.update(past.arms if past and past.header.by_hand else ())
        # An arm's usual count is offered only until another has been chosen.
        counted = {arm_kind(it).name for it in given if arm_kind(it).count}
        labels = sorted({*ARMS} - counted | given, key=place_in_table)
        return [arm for arm in labels if not (keyless and arm_kind(arm).uses_key)]

    def add_arm(self, arm: ArmLabel) -> None:
        own = tuple(dict.fromkeys([*self.selection.own_arms, arm]))
        self.selection = replace(self.selection, own_arms=own)

    def suites(self) -> list[list[Task]]:
        return [load_suite(name, self.lang, self.seed) for name in SUITES]

    @property
    def suite_name(self) -> str:
        """The suite that has the task in hand, or else the first."""
        ids = [self.task.id] if self.selection.tasks else []
        return next((it for it in SUITES for id in ids if id.startswith(f"{it}-")), SUITES[0])

    @property
    def source_name(self) -> str:
        """What `run` would call the tasks that are open."""
        name, tasks = self._named
        return (
            name
            if tasks is self.selection.tasks
            else "agent"
            if self.selection.agent
            else self.suite_name
        )

    def suite(self) -> list[Task]:
        return load_suite(self.suite_name, self.lang, self.seed)

    def start(
        self,
        what: str | None = None,
        replay: str | None = None,
        prompt: str | None = None,
        options: FileOptions = INFERRED,
    ) -> None:
        if replay:
            self.open_past(find_run(replay))
        elif self.selection.agent:
            what = what or "agent"
        elif not (self.live or self.own_prompts):
            self._open_example()
        if not self.selection.past:
            self.selection = replace(self.selection, tasks=self.suite())
        if what:
            self._open_named(what, options)
        else:
            options.refuse_without_a_file()
        if prompt and not replay:
            from reflectlab.tasks.prompts.instructions import under_prompt

            self.selection = replace(
                self.selection, tasks=under_prompt(self.selection.tasks, prompt)
            )
        if self.own_prompts:
            self.own_prompts.refuse_unless_for(task.lang for task in self.selection.tasks)
        if self.live:
            # A faulty override is better explained now than at the first key press.
            self.live.fitted_to([self.task])

    def _open_example(self) -> None:
        """Only generated suites have a seed, and the example is not from one."""
        if self.seed is None:
            self.open_past(example_recording(self.lang))
            place = [task.id for task in self.selection.tasks].index(EXAMPLES[self.lang])
            self.selection = replace(self.selection, place=place, chose_past=False)

    def _open_named(self, what: str, options: FileOptions) -> None:
        if listed := next((task for task in self.selection.tasks if task.id == what), None):
            options.refuse_without_a_file()
            self.open_task(listed)
        else:
            from reflectlab.tasks.lookup import agent_beside, find_tasks

            own = self.selection.agent is not None
            tasks = find_tasks(
                [what], lang=self.lang_for(what), seed=self.seed, for_own_agent=own, options=options
            )
            self.selection = replace(self.selection, tasks=tasks, place=0)
            self._named = what, tasks
            self.offered_agent = None if own else agent_beside([what], tasks)
            if self.task.id == what and self.task in (suite := self.suite()):
                self._relist(suite)

    def open_past(self, entry: Entry) -> None:
        past, arm = read_run(entry), self.selection.arm
        sample = min((step.address.sample for step in past.steps), default=0)
        ran = [it for it in past.arms if it != Arm.NONE]
        # A run by hand plans only the arm that it began in, which it may never have taken.
        if not (ran and past.header.by_hand):
            ran += [it for it in past.header.plan.arms if it != Arm.NONE]
        if arm not in ran and not all(map(past.header.plan.is_for_agent, past.tasks)):
            arm = ran[0] if ran else Arm.NONE
        self.selection = replace(
            self.selection,
            past=past,
            chose_past=True,
            tasks=past.tasks,
            place=0,
            sample=sample,
            arm=arm,
        )

    def open_task(self, task: Task, among: Sequence[Task] = ()) -> None:
        """`among` is the list that it came from. A task from none joins the list that is open."""
        tasks, place = self.selection.tasks, self.selection.place
        if task in among and list(among) != tasks:
            tasks = list(among)
        elif task not in tasks:
            tasks = [*tasks[:place], task, *tasks[place:]]
        self.selection = replace(self.selection, tasks=tasks, place=tasks.index(task))

    def move(self, by: int) -> None:
        self.selection = replace(
            self.selection, place=(self.selection.place + by) % len(self.selection.tasks)
        )

    def set_plan(self, plan: Plan) -> None:
        self.selection = replace(self.selection, plan=plan)

    def set_stand_in(self, role: Role, stand_in: Model | None) -> None:
        """With None, the role's model answers again."""
        chosen = {**self.selection.stand_ins, role: stand_in}
        stand_ins = {it: model for it, model in chosen.items() if model}
        self.selection = replace(self.selection, stand_ins=stand_ins)

    def follow_edits(self) -> None:
        """Swap the user's own tasks for what the store now holds."""
        now = {task.id: task for task in TaskStore().all()}
        listed = (now.get(task.id) if task in self.own else task for task in self.selection.tasks)
        if not self.replaying:
            self._relist([task for task in listed if task] or self.suite())
        self.own = set(now.values())

    def note_own(self) -> None:
        """Call before the store may change, so that `follow_edits` knows what came from it."""
        self.own = set(TaskStore().all())

    def _relist(self, tasks: list[Task]) -> None:
        task_id = self.task.id
        place = next((at for at, task in enumerate(tasks) if task.id == task_id), 0)
        self.selection = replace(self.selection, tasks=tasks, place=place)

    async def connect(self, settings: Settings) -> None:
        self.settings = settings
        live = Setup.live(settings, self.selection.plan)
        live = self._limited(live) if self.selection.reply_limit else live
        await self.role_models.change(live, settings.keys)

    def go_live(self) -> None:
        """Leave the replay, keeping the task and any list that the user chose."""
        was = self.selection
        self.selection = replace(was, past=None)
        came_with_it = was.past and was.tasks == was.past.tasks
        is_unchosen = came_with_it and not (was.chose_past and was.tasks[1:])
        if is_unchosen and self.task in (suite := self.suite()):
            self._relist(suite)

    def set_language(self, lang: Lang) -> None:
        self.selection = replace(self.selection, lang=lang)
        self._relist(self.suite())

    def follow_language(self) -> bool:
        """Turn a shipped suite to the interface's language. Gives whether the task has changed."""
        before, chosen = self.task, self.selection
        is_shipped = before in load_suite(self.suite_name, before.lang, self.seed)
        self.selection = replace(chosen, lang=None)
        if not is_shipped or (chosen.past and chosen.chose_past):
            return False
        listed = {task.id for task in chosen.tasks}
        self._relist([task for task in self.suite() if task.id in listed] or self.suite())
        if chosen.past and not self.live:
            self._turn_to_recording()
            if is_example(chosen.past, before) or not self.replaying:
                self._open_example()
        return self.task != before

    def open_session(self, warn: Warn) -> BenchSession:
        """A session at the task in hand. It writes nothing until it takes a new step."""
        is_own = self.live or self.selection.agent or self.own_prompts
        if not (is_own or (self.replaying and self.selection.chose_past)):
            self._turn_to_recording()
        past = self.replaying
        session = self._replay(past, warn) if past else self._afresh(warn)
        session.track = Track(MAIN_BRANCH, self._first_arm(session.setup.plan))
        return session

    def _first_arm(self, plan: Plan) -> ArmLabel:
        arms = [arm for arm in self.arms if plan.judges or not arm_kind(arm).has_judges]
        return next(arm for arm in (self.selection.arm, Arm.CRITIC, Arm.NONE) if arm in arms)

    def _turn_to_recording(self) -> None:
        """With no model, a task is answered by whichever recording holds it."""

        def fits(run: PastRun) -> bool:
            guarded_alike = (
                run.header.plan.guard == self.selection.plan.guard or not self.task.is_agent
            )
            return self.task in run.tasks and guarded_alike

        if not (self.selection.past and fits(self.selection.past)):
            every = [*recordings(), *self.class_recordings]
            entries = (it for it in every if self.task.lang in it.header.prompts)
            runs = (read_run(entry) for entry in entries if not entry.header.is_judged)
            if found := next(filter(fits, runs), None):
                self.selection = replace(self.selection, past=found, sample=0, chose_past=False)
            elif self.replaying:
                self.selection = replace(self.selection, past=None)

    def _afresh(self, warn: Warn) -> BenchSession:
        plan = msgspec.structs.replace(
            self.selection.plan, arms=(self._first_arm(self.selection.plan),)
        )
        setup = replace(self.live, plan=plan) if self.live else Setup.without_model(plan)
        setup = (
            Setup.of_agent(self.selection.agent, self.settings, plan)
            if self.selection.agent
            else setup
        )
        log = RunLog.new(
            lambda: _by_hand(session.setup.header(""), session.task), [self.task], warn
        )
        setup = replace(setup.with_checker(self.settings), own_prompts=self.own_prompts)
        session = BenchSession(self.task, setup, self.role_models, RunTree(), log)
        return session

    def _replay(self, past: PastRun, warn: Warn) -> BenchSession:
        task, header = self.task, past.header
        setup = Setup.replay(header)
        if past.is_own and header.kind is RunKind.BENCH:
            # It may have grown since it was read.
            log = RunLog(past.path, warn)
            past = read_run(Entry(past.path, header))
            self.selection = replace(self.selection, past=past)
            log.header = past.header
        else:
            # An experiment, a recording and someone else's file stay as they are.
            copy = _by_hand(msgspec.structs.replace(header, prompts=setup.header("").prompts), task)
            log = RunLog.new(
                lambda: copy, [task], warn, past.records_of(task.id, self.selection.sample)
            )
        tree = RunTree(past.records_of(task.id, self.selection.sample))
        if self.selection.agent and self.selection.agent.name == header.plan.agent and past.is_own:
            setup = replace(setup, agent=self.selection.agent)
        # One run has one checker, or its grades could not be compared.
        setup = setup.with_checker(self.settings) if header.plan.own_checker else setup
        session = BenchSession(task, setup, self.role_models, tree, log, self.selection.sample)
        session.models = dict([*past.header.named_servers.items(), *past.answering_models.items()])
        session.is_replay = True
        return session


def _by_hand(header: Header, task: Task) -> Header:
    plan = msgspec.structs.replace(header.plan, repeat=1)
    return msgspec.structs.replace(header, title=task.id, plan=plan, by_hand=True)
