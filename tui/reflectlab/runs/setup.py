"""Everything that a run needs besides its tasks: who fills each role, the prompts and the plan."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import msgspec

from reflectlab import __version__
from reflectlab.core.languages import Lang
from reflectlab.core.prompts import Prompts, load_prompts
from reflectlab.core.settings import MODEL_ROLES, RoleSettings, Settings, is_built_in
from reflectlab.core.steps import Arm, Role, ServerInfo
from reflectlab.models.live import live_models
from reflectlab.models.model import LiveModel
from reflectlab.models.recording import NoModel
from reflectlab.patterns.chain import Chain, Driver
from reflectlab.patterns.roles import Actor, Checker, KeyChecker, Roles, missing_checker
from reflectlab.runs.records import FORMAT, Header, Plan
from reflectlab.tasks.task import Task


@dataclass(frozen=True)
class Setup:
    actors: Mapping[Role, Actor]
    plan: Plan
    prompts: Mapping[Lang, Prompts]
    models: Mapping[Role, LiveModel] = field(default_factory=dict)
    checker: Checker | None = None
    """The user's own, in place of the tasks' checks."""
    key_sources: dict[str, str] = field(default_factory=dict)
    borrowed: tuple[LiveModel, ...] = ()

    @classmethod
    def live(
        cls, settings: Settings, plan: Plan, loaded: Mapping[str, LiveModel] | None = None
    ) -> "Setup":
        """`loaded` lends built-in models by name, so that none is held in memory twice."""
        models = live_models(settings, loaded or {})
        actors = {role: Actor(models[role], own) for role, own in settings.roles.items()}
        urls = {own.base_url for own in settings.roles.values()}
        sources = {url: name for url, name in settings.key_sources.items() if url in urls}
        borrowed = tuple((loaded or {}).values())
        setup = cls(actors, plan, {}, models, key_sources=sources, borrowed=borrowed)
        return setup.with_checker(settings)

    @classmethod
    def without_model(cls, plan: Plan) -> "Setup":
        return cls({role: Actor(NoModel()) for role in MODEL_ROLES}, plan, {})

    @classmethod
    def replay(cls, header: Header) -> "Setup":
        actors = {
            role: Actor(NoModel(), header.roles.get(role, RoleSettings())) for role in MODEL_ROLES
        }
        prompts = {lang: Prompts(templates) for lang, templates in header.prompts.items()}
        return cls(
            actors,
            header.plan,
            prompts,
            checker=missing_checker if header.plan.own_checker else None,
        )

    def with_prompts(self, tasks: Iterable[Task]) -> "Setup":
        """The same set-up with the prompts for these tasks, as they are on disk now."""
        languages = sorted({task.lang for task in tasks})
        return replace(self, prompts={lang: load_prompts(lang) for lang in languages})

    def with_checker(self, settings: Settings) -> "Setup":
        if not settings.checker:
            return self
        from reflectlab.patterns.command_checker import CommandChecker

        plan = msgspec.structs.replace(self.plan, own_checker=True)
        checker = CommandChecker(settings.checker.command, settings.checker.timeout)
        return replace(self, plan=plan, checker=checker)

    def header(self, title: str) -> Header:
        """The log gives it its id, its time and its count of tasks."""
        return Header(
            format=FORMAT,
            id="",
            started=datetime.now(UTC),
            version=__version__,
            title=title,
            task_count=0,
            plan=self.plan,
            roles={role: actor.settings for role, actor in self.actors.items()},
            servers=self.servers(),
            prompts={lang: prompts.templates for lang, prompts in self.prompts.items()},
            key_sources=self.key_sources,
        )

    async def run(self, task: Task, arms: Iterable[Arm], driver: Driver, sample: int = 0) -> None:
        # The readers behind the pattern are not needed for the first screen.
        from reflectlab.patterns.arms import run_arms
        from reflectlab.patterns.reflection import Reflection
        from reflectlab.patterns.script import Script

        checker = self.checker or KeyChecker(self.plan.strict_answer)
        roles = Roles(self.actors[Role.AUTHOR], self.actors[Role.CRITIC], checker)
        script = Script(task, self.prompts.get(task.lang, Prompts({})))
        pattern = Reflection(roles, script, self.plan.revise_always, self.plan.rounds)
        await run_arms(pattern, Chain(driver, task, sample=sample), list(arms))

    @property
    def concurrency(self) -> int:
        return min(
            model.concurrency for model in self.models.values() if model.info or not self.servers()
        )

    @property
    def built_in(self) -> dict[str, LiveModel]:
        names = {role: self.actors[role].settings.model for role in self.models}
        return {
            name: self.models[role] for role, name in names.items() if name and is_built_in(name)
        }

    def servers(self) -> dict[Role, ServerInfo]:
        return {role: model.info for role, model in self.models.items() if model.info}

    async def close(self) -> None:
        for model in self.models.values():
            if model not in self.borrowed:
                await model.close()
