"""New experiment: the form that chooses its tasks, models, arms and limits."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from reflectlab.api.downloads import refuse_unless_downloaded
from reflectlab.app.bench.agent_choice import AgentChoice, AgentFields
from reflectlab.app.bench.evaluators import wants_own_agent
from reflectlab.app.experiments.arms_form import ArmsForm, ModelNames
from reflectlab.app.widgets.inputs import LanguageChoice, LineInput
from reflectlab.app.widgets.recalling_form import Changes
from reflectlab.core.errors import UserError
from reflectlab.core.languages import usual_lang
from reflectlab.core.paths import exists, with_home
from reflectlab.core.translation import tr
from reflectlab.patterns.agent.own_agent import OwnAgent
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan
from reflectlab.tasks.lookup import MINE, agent_beside, find_tasks
from reflectlab.tasks.prompts.instructions import under_prompt
from reflectlab.tasks.suites.shipped import SUITES
from reflectlab.tasks.task import Task


@dataclass(frozen=True)
class Order:
    what: list[str]
    tasks: list[Task]
    plan: Plan
    concurrency: int | None
    agent: OwnAgent | None
    models: list[str]
    """A run for each. With none, there is one run, on the bench's model."""
    columns_left_out: tuple[str, ...]


def names_in(typed: str) -> list[str]:
    """A path may have spaces in it, and otherwise spaces part the names."""
    title = typed.strip().strip("\"'")
    if title and exists(path := with_home(title)):
        return [path]
    return title.split()


class NewExperimentScreen(ArmsForm[Order]):
    def __init__(self, bench_state: BenchState, changes: Changes) -> None:
        selection, offered = bench_state.selection, bench_state.role_models.offered()
        self._plan = plan = selection.plan
        arms = () if selection.agent else plan.arms
        super().__init__(changes, arms, offered, "limit seed rounds repeat concurrency")
        self.what = LineInput(
            bench_state.source_name,
            placeholder=tr("{names}, a file", names=", ".join((*SUITES, MINE))),
        )
        self.models = ModelNames((), offered, tr("the bench's, or NAME, NAME@URL"))
        self.agent = AgentFields(AgentChoice(selection.agent, plan.guard))
        self.agent.display = bool(selection.agent)
        self.prompt = LineInput(placeholder=tr("no instruction, or a saved one's name"))
        self.lang = LanguageChoice(selection.lang)

    def compose(self) -> ComposeResult:
        with self.frame(tr("New experiment")):
            yield Horizontal(Label(tr("Tasks")), self.what)
            yield Horizontal(Label(tr("Language")), self.lang)
            yield Horizontal(Label(tr("Models")), self.models)
            yield from self.shared_fields()
            yield Horizontal(Label(tr("Prompt")), self.prompt)
            yield from (self.agent, self._remark)

    @on(Input.Changed)
    def follow_the_tasks(self, event: Input.Changed) -> None:
        if event.input is self.what:
            self._show_agent_fields()

    @work(exclusive=True, group="tasks")
    async def _show_agent_fields(self) -> None:
        """An agent that is named takes any task, so it stays in view."""
        tasks: list[Task] = []
        with suppress(UserError):
            if what := names_in(self.what.value):
                tasks = await asyncio.to_thread(find_tasks, what)
        self.agent.display = bool(self.agent.path.value) or any(task.is_agent for task in tasks)

    def _note(self, note: str) -> None:
        self.notify(note, timeout=10)

    async def order(self) -> Order:
        arms, models = self.chosen_arms(), self.models.names
        limit, seed, rounds, repeat, concurrency = map(self.number, self.numbers)
        what, left_out = names_in(self.what.value) or ["calendar"], list[str]()
        choice, prompt = self.agent.chosen(), self.prompt.value.strip() or None
        own = choice.own
        # A suite is written in every language, and then follows the interface.
        usual = usual_lang() if set(what) <= set(SUITES) else None
        tasks = await asyncio.to_thread(
            find_tasks,
            what,
            lang=self.lang.code or usual,
            seed=seed,
            tell=self._note,
            for_own_agent=bool(own),
            limit=limit,
            left_out=left_out.extend,
        )
        beside = None if own or models or not choice.guard else agent_beside(what, tasks)
        if beside and await wants_own_agent(self.app, str(beside)):
            own = OwnAgent(str(beside), self.agent.python.value.strip())
        if own and models:
            raise UserError(tr("Your agent reaches its own model. Empty Models, or Agent."))
        await asyncio.to_thread(refuse_unless_downloaded, [*models, *self.critics.names])
        guard = choice.guard or not any(task.is_agent for task in tasks)
        plan = replace(self._plan, arms=arms, rounds=rounds or 1, repeat=repeat or 1)
        plan = replace(plan, guard=guard, judges=(), prompt=prompt and Path(prompt).name)
        tasks = under_prompt(tasks[:limit], prompt)
        return Order(what, tasks, plan, concurrency, own, models, tuple(dict.fromkeys(left_out)))
