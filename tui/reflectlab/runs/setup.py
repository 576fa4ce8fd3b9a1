"""Set-up: all that a run needs besides its tasks. Who fills each role, the prompts and the plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec

from reflectlab.core.asking import build_request
from reflectlab.core.errors import UserError
from reflectlab.core.judging import Judge
from reflectlab.core.languages import Lang
from reflectlab.core.prompts import OwnPrompts, Prompts, load_prompts, shipped_templates
from reflectlab.core.settings import MODEL_ROLES, Settings, is_built_in
from reflectlab.core.steps import Address, Arm, Role, ServerInfo
from reflectlab.core.version import __version__
from reflectlab.models.model import LiveModel, Reachable
from reflectlab.models.recording import NoModel
from reflectlab.patterns.roles import Actor, Checker, missing_checker
from reflectlab.runs.log.records import FORMAT, Header, Plan, RunKind
from reflectlab.runs.model_slots import called_slots, model_slot_of, model_slots
from reflectlab.tasks.task import Task

if TYPE_CHECKING:
    from reflectlab.patterns.agent.own_agent import OwnAgent


@dataclass(frozen=True)
class Setup:
    actors: Mapping[str, Actor]
    """By slot: each role, and each model that a jury or an arm names."""
    plan: Plan
    prompts: Mapping[Lang, Prompts]
    models: Mapping[str, LiveModel] = field(default_factory=dict)
    checker: Checker | None = None
    """The user's own, in place of the tasks' checks."""
    key_sources: dict[str, str] = field(default_factory=dict)
    borrowed: tuple[LiveModel, ...] = ()
    agent: "OwnAgent | None" = None
    own_prompts: OwnPrompts | None = None

    @classmethod
    def live(
        cls,
        settings: Settings,
        plan: Plan,
        loaded: Mapping[str, LiveModel] | None = None,
        functions: Mapping[Role, LiveModel] | None = None,
    ) -> "Setup":
        """`loaded` lends built-in models by name, so that none is held in memory twice.

        A role in `functions` is filled by that, and by no server.
        """
        # A first screen on a recording does without the code for servers.
        from reflectlab.models.live import live_models

        filled = model_slots(settings.roles, plan.judges, plan.arms)
        given = {str(role): model for role, model in (functions or {}).items()}
        served = {slot: own for slot, own in filled.items() if slot not in given}
        models = given | live_models(served, settings.keys, loaded or {})
        actors = {slot: Actor(models[slot], own) for slot, own in filled.items()}
        urls = {own.base_url for own in filled.values()}
        sources = {url: name for url, name in settings.key_sources.items() if url in urls}
        borrowed = tuple((loaded or {}).values())
        setup = cls(actors, plan, {}, models, key_sources=sources, borrowed=borrowed)
        return setup.with_checker(settings)

    @classmethod
    def without_model(cls, plan: Plan) -> "Setup":
        return cls({role: Actor(NoModel()) for role in MODEL_ROLES}, plan, {})

    @classmethod
    def of_agent(cls, agent: "OwnAgent", settings: Settings, plan: Plan) -> "Setup":
        """A learner's agent reaches its own model, so it needs no server of ours."""
        code, instructions = agent.versions
        plan = msgspec.structs.replace(
            plan,
            agent=agent.name,
            agent_version=code,
            instructions_version=instructions,
            guard=True,
        )
        return replace(cls.without_model(plan), agent=agent).with_checker(settings)

    @classmethod
    def replay(cls, header: Header) -> "Setup":
        filled = model_slots(header.all_roles, header.plan.judges, header.plan.arms)
        actors = {slot: Actor(NoModel(), own) for slot, own in filled.items()}
        prompts = {
            lang: Prompts({**shipped_templates(lang), **logged})
            for lang, logged in header.prompts.items()
        }
        checker = missing_checker if header.plan.own_checker else None
        return cls(actors, header.plan, prompts, checker=checker)

    def fitted_to(self, tasks: Sequence[Task]) -> "Setup":
        """With the prompts for these tasks as they are on disk now, and only their arms."""
        prompts = {lang: load_prompts(lang) for lang in sorted({task.lang for task in tasks})}
        prompts = self.own_prompts.over(prompts) if self.own_prompts else prompts
        only_agents = all(map(self.plan.is_for_agent, tasks))
        plan = msgspec.structs.replace(self.plan, arms=(Arm.NONE,)) if only_agents else self.plan
        return replace(self, prompts=prompts, plan=plan)

    def with_judges(self, judges: tuple[Judge, ...]) -> "Setup":
        return replace(self, plan=msgspec.structs.replace(self.plan, judges=judges))

    def with_checker(self, settings: Settings) -> "Setup":
        if not settings.checker:
            return self
        from reflectlab.patterns.own_checker.command import CommandChecker

        return self.graded_by(CommandChecker(settings.checker.command, settings.checker.timeout))

    def graded_by(self, checker: Checker) -> "Setup":
        plan = msgspec.structs.replace(self.plan, own_checker=True)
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
            roles={role: self.actors[role].settings for role in MODEL_ROLES},
            servers=self.servers(),
            prompts={lang: prompts.templates for lang, prompts in self.prompts.items()},
            own_prompts=self.own_prompts.label if self.own_prompts else None,
            key_sources=self.key_sources,
            named_servers=self.named_servers(),
        )

    @property
    def models_to_call(self) -> dict[str, Reachable]:
        """Whoever the plan will call."""
        if self.agent:
            return {"agent": self.agent}
        # The replies that `judge` scores came with their rows.
        called: list[str] = [] if self.plan.kind is RunKind.JUDGE else [Role.AUTHOR]
        called += called_slots(self.plan.arms)
        # An optimisation keeps its proposer in the critic's slot.
        called += [Role.CRITIC] if self.plan.search and self.plan.search.proposer else []
        called += map(model_slot_of, self.plan.judges)
        return {slot: self.models[slot] for slot in called if slot in self.models}

    @property
    def called_models(self) -> list[str]:
        return [name for slot in self.models_to_call if (name := self.actors[slot].settings.model)]

    def refuse_unfit_settings(self) -> None:
        """Before a run, rather than in each of its calls."""
        for slot in self.models_to_call.keys() & self.actors.keys():
            if is_built_in((own := self.actors[slot].settings).model):
                from reflectlab.models.builtin.settings import why_refused

                if why := why_refused(
                    build_request(own, Address("", Arm.NONE, 0, Role.AUTHOR), ())
                ):
                    raise UserError(str(why))

    @property
    def built_in(self) -> dict[str, LiveModel]:
        names = {slot: self.actors[slot].settings.model for slot in self.models}
        return {
            name: self.models[slot] for slot, name in names.items() if name and is_built_in(name)
        }

    def servers(self) -> dict[Role, ServerInfo]:
        known: Mapping[str, Reachable] = {Role.AUTHOR: self.agent} if self.agent else self.models
        return {role: info for role in MODEL_ROLES if role in known and (info := known[role].info)}

    def named_servers(self) -> dict[str, ServerInfo]:
        named = (it for it in self.models.items() if it[0] not in MODEL_ROLES)
        return {slot: model.info for slot, model in named if model.info}

    async def close(self) -> None:
        for model in self.models.values():
            if model not in self.borrowed:
                await model.close()
