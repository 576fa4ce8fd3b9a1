"""Reusing a run's first answers: a new experiment whose step cache has them from the start."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.prompts import OwnPrompts, Prompts, load_prompts
from reflectlab.core.settings import Layer, RoleSettings, Settings, is_built_in
from reflectlab.core.steps import Arm, ArmLabel, ArmResult, CallStep, Origin, Role, ServerInfo
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.models.function import FUNCTION
from reflectlab.models.server.identity import could_be
from reflectlab.models.server.model import ServedModel
from reflectlab.patterns.chain import StepCache
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.replay import replay
from reflectlab.runs.experiment.resume import refuse_lost_tasks
from reflectlab.runs.experiment.tally import cell_of, is_unsettled
from reflectlab.runs.log.history import Entry, PastRun, is_own_reply, read_run
from reflectlab.runs.log.records import RunKind
from reflectlab.runs.log.writer import RunLog, Warn
from reflectlab.runs.model_slots import arm_slots, called_slots
from reflectlab.runs.setup import Setup
from reflectlab.tasks.task import Task

_MAY_CHANGE = {"base_url", "timeout", "model"}
"""Of the author's settings. The model may only be the same one under another name."""
_change = msgspec.structs.replace


def refuse_unless_experiment(entry: Entry) -> None:
    if entry.header.kind is not RunKind.EXPERIMENT:
        raise UserError(
            tr(
                "{run} was made by hand, or by judge or optimize. Name a run of `reflectlab run`.",
                run=one_line(entry.header.id),
            )
        )


@dataclass(frozen=True)
class FirstAnswers:
    past: PastRun

    @classmethod
    def read(cls, entry: Entry, limit: int | None = None) -> "FirstAnswers":
        refuse_unless_experiment(entry)
        past = read_run(entry, lambda at: at.arm == Arm.NONE)
        refuse_lost_tasks(past)
        past.tasks = past.tasks[:limit]
        if all(map(past.header.plan.is_for_agent, past.tasks)):
            raise UserError(
                tr(
                    "{run} has only agent tasks, which are answered only once. Name another run.",
                    run=one_line(past.header.id),
                )
            )
        return cls(past)

    @cached_property
    def author(self) -> ServerInfo | None:
        """The model that made them. None if every one was given or down."""
        made = any(isinstance(it, CallStep) and is_own_reply(it) for it in self.past.steps)
        return self.past.answering_models.get(Role.AUTHOR) if made else None

    @property
    def arms(self) -> tuple[ArmLabel, ...]:
        """The run's own. A label can name a server, so someone else's is never taken unasked."""
        arms = self.past.header.plan.arms
        named = () if self.past.names_own_servers else arm_slots(arms)
        return tuple(arm for arm in arms if arm not in named)

    @property
    def are_all_there(self) -> bool:
        cells = (
            (it.id, n, Arm.NONE)
            for it in self.past.tasks
            for n in range(self.past.header.plan.repeat)
        )
        return not any(is_unsettled(self.past.results.get(cell)) for cell in cells)

    def refuse_without_its_function(self) -> None:
        if self.author and self.author.kind == FUNCTION:
            raise UserError(
                tr(
                    "These first answers are by the Python function {name}. Give it again, from "
                    'Python: reflectlab.run(from_run="{id}", model=…)',
                    name=one_line(self.author.model),
                    id=self.past.header.id,
                )
            )

    def settings(self, own: Settings, flags: Layer | None = None) -> Settings:
        """The run's roles, under the flags. `own` has the user's keys, and servers where needed."""
        flags = flags or Layer()
        author = self._author(own.author, {**flags.shared, **flags.roles.get(Role.AUTHOR, {})})
        named = flags.roles.get(Role.CRITIC, {})
        place = self._critics_place(own, author, named)
        critic = _change(
            self.past.header.all_roles[Role.CRITIC], **{**flags.shared, **named, **place}
        )
        if self.past.names_own_servers:
            own = own.with_keys_as_before(self.past.header.key_sources, os.environ)
        return replace(own, roles={Role.AUTHOR: author, Role.CRITIC: critic, Role.JUDGE: author})

    def _critics_place(
        self, own: Settings, author: RoleSettings, named: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The run's critic, unless another is named or the run had none that can be called."""
        header, now = self.past.header, own.roles[Role.CRITIC]
        then, was = header.all_roles[Role.AUTHOR], header.all_roles[Role.CRITIC]
        is_apart = _place(was) != _place(then)
        if is_apart and was.is_filled and self.past.names_own_servers and "base_url" not in named:
            # On the author's server, it moves with the author.
            base = was if was.base_url != then.base_url else _change(was, base_url=None)
        elif is_apart or "base_url" in named or Role.CRITIC not in called_slots(header.plan.arms):
            base = now if _place(now) != _place(own.author) else author
        else:
            base = author
        model = named.get("model", base.model)
        url = named.get("base_url") or base.base_url or author.base_url or now.base_url
        return {"model": model, "base_url": None if is_built_in(model) else url}

    def _author(self, own: RoleSettings, given: dict[str, Any]) -> RoleSettings:
        logged = self.past.header.all_roles[Role.AUTHOR]
        is_trusted = self.past.names_own_servers and logged.is_filled
        if not self.author:
            is_named = given.keys() & {"base_url", "model"}
            place = _place(own if is_named or not is_trusted else logged)
            if is_trusted and not own.is_filled:
                place["base_url"] = logged.base_url
            return _change(logged, **given | place)
        for name in sorted(given.keys() - _MAY_CHANGE):
            if given[name] != getattr(logged, name):
                option = name.replace("_", "-")
                raise UserError(
                    tr(
                        "{option} would change the first answers, which this run reuses. "
                        "Leave it out, or give {other} for the critic alone.",
                        option=f"--{option}",
                        other=f"--critic-{option}",
                    )
                )
        if "model" in given and not self._could_be(given["model"]):
            raise self.another_author(given["model"])
        if is_trusted:
            place = _place(logged) | {it: given[it] for it in given.keys() & {"base_url", "model"}}
        elif own.model and self._could_be(own.model):
            place = _place(own)
        elif is_built_in(logged.model):
            # Someone else's log must not choose what is downloaded or loaded.
            raise self.another_author(own.model or "?")
        else:
            place = {"base_url": own.base_url, "model": logged.model}
        if is_built_in(place["model"]):
            place["base_url"] = None
        return _change(logged, **given | place)

    def _could_be(self, name: str) -> bool:
        """Only a first look. A server is asked what it serves before any call."""
        logged = self.past.header.all_roles[Role.AUTHOR].model
        if name == logged or not self.author:
            return True
        if is_built_in(name) or is_built_in(logged):
            return False
        return could_be(name, self.author) or self.author.model_name.casefold() in name.casefold()

    def another_author(self, name: str) -> UserError:
        header = self.past.header
        return UserError(
            tr(
                "These first answers are by {then}, and only that model may revise them, not "
                "{now}. Use {then}, or name the other as a critic: critic:MODEL.",
                then=one_line(header.model_name() or "?"),
                now=one_line(name),
            )
        )

    def prompts(self, own: OwnPrompts | None = None) -> dict[Lang, Prompts]:
        """The run's own, with today's for any that it lacks."""
        logged = self.past.header.prompts
        prompts = {
            lang: Prompts(load_prompts(lang).templates | logged.get(lang, {}))
            for lang in sorted({task.lang for task in self.past.tasks})
        }
        return own.over(prompts) if own else prompts

    async def experiment(self, setup: Setup, warn: Warn) -> Experiment:
        """Every answer is graded anew, so that one checker has judged both it and its revision."""
        past, tasks = self.past, self.past.tasks
        setup = replace(setup, prompts=self.prompts(setup.own_prompts))
        steps = await self._steps(setup)
        log = RunLog.new(lambda: experiment.header, tasks, warn, steps)
        header = setup.header(past.header.title)
        answers = {
            (it.address.task, it.address.sample) for it in steps if it.origin is Origin.MODEL
        }
        header = _change(
            header,
            id=log.id,
            task_count=len(tasks),
            servers=header.servers | ({Role.AUTHOR: self.author} if self.author else {}),
            columns_left_out=past.header.columns_left_out,
            answers_from=past.header.id,
            reused_answers=len(answers),
            own_prompts=header.own_prompts or past.header.own_prompts,
            # With no model to call, the roles are still those of the other log.
            foreign_servers=not (setup.models or past.names_own_servers),
        )
        if self.author and isinstance(model := setup.models.get(Role.AUTHOR), ServedModel):
            asked = Role.AUTHOR, past.header.all_roles[Role.AUTHOR].model
            model.identity.keep_to(past.header.servers.get(Role.AUTHOR), past.first_replies[asked])
        experiment = Experiment(header, tasks, setup, log, step_cache=StepCache(steps))
        return experiment

    async def _steps(self, setup: Setup) -> list[CallStep]:
        """Those that the new run will find. None that was settled may have to be made again."""
        past, name = self.past, setup.actors[Role.AUTHOR].settings.model
        # The name that was asked for is part of a request. What answered stays in the result.
        logged = (
            _change(step, request=_change(step.request, model=name))
            if step.address.role is Role.AUTHOR
            else step
            for step in past.steps
            if isinstance(step, CallStep) and not step.result.is_down
        )
        trial = replace(setup, plan=_change(setup.plan, arms=(Arm.NONE,)), checker=_not_graded)
        records = await replay(trial, past.tasks, logged)
        found = {cell_of(it) for it in records if isinstance(it, ArmResult)}
        ids = {task.id for task in past.tasks}
        for cell, result in past.results.items():
            is_first = result.arm == Arm.NONE and result.task in ids
            if is_first and cell not in found and not is_unsettled(result):
                raise UserError(
                    tr(
                        "These templates would change the first answers, which this run reuses. "
                        "Keep only those that come later, such as review and revise."
                    )
                    if setup.own_prompts
                    else tr(
                        "The log lacks the first answer to {task}, so it cannot be reused. "
                        "Start a new run.",
                        task=one_line(result.task),
                    )
                )
        return [record for record in records if isinstance(record, CallStep)]


async def _not_graded(task: Task, reply: str) -> Grade:
    return Grade(Outcome.NO_ANSWER, "")


def _place(own: RoleSettings) -> dict[str, Any]:
    return {"base_url": own.base_url, "model": own.model}
