"""Unused options: refusing one that would do nothing, before any call is made.

`grade` imports this and has no models, so those are imported where they are used.
"""

from __future__ import annotations

import argparse
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from reflectlab.api.options import read_flags
from reflectlab.checks.kinds.table import wants_answer_line
from reflectlab.core.errors import UserError
from reflectlab.core.steps import Arm, Role
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.tasks.task import Task

if TYPE_CHECKING:
    from reflectlab.core.settings import RoleSettings
    from reflectlab.runs.log.records import Plan
    from reflectlab.runs.setup import Setup


def was_given(args: argparse.Namespace, option: str) -> bool:
    value = getattr(args, option.removeprefix("--").replace("-", "_"))
    return value is not None and value is not False and value != []


def refuse(args: argparse.Namespace, options: Sequence[str], why: str) -> None:
    """`why` is a whole sentence."""
    for option in options:
        if was_given(args, option):
            raise does_nothing(option, why)


def does_nothing(option: str, why: str) -> UserError:
    return UserError(
        tr("{option} would do nothing here. {why} Leave out {option}.", option=option, why=why)
    )


def refuse_unused_in_plan(args: argparse.Namespace, plan: Plan, tasks: Sequence[Task]) -> None:
    arms = {arm for task in tasks for arm in plan.arms_of(task)}
    if arms == {Arm.NONE}:
        if args.arms != (Arm.NONE,):
            refuse(args, ["--arms"], tr("Agent tasks are answered only once."))
        refuse(args, ["--rounds"], tr("A first answer alone has no rounds."))
    if not any(arm_kind(arm).most_rounds(2) > 1 for arm in arms):
        refuse(args, ["--rounds"], tr("None of these approaches has rounds."))
    if not any(arm_kind(arm).gives_verdict for arm in arms):
        refuse(args, ["--revise"], tr("This run has no critic."))
    if not any(task.is_agent for task in tasks):
        refuse(args, ["--no-guard"], tr("None of these tasks is an agent task."))
    if all(task.reply is not None for task in tasks):
        refuse(args, ["--prompt"], tr("Every first answer is given in the file."))
    refuse_unused_strictness(args, tasks)


def refuse_unused_strictness(args: argparse.Namespace, tasks: Sequence[Task]) -> None:
    if not any(wants_answer_line(task.check.kind) for task in tasks):
        refuse(args, ["--strict-answer"], tr("None of these checks looks for an answer label."))


def refuse_unused_in_setup(args: argparse.Namespace, setup: Setup) -> None:
    from reflectlab.models.function import FunctionModel
    from reflectlab.runs.model_slots import role_of_slot

    if not setup.agent:
        called = setup.models_to_call
        refuse_unused_models(args, {slot: setup.actors[slot].settings for slot in called})
        for option, role, name, _ in _model_flags(args):
            models = [it for slot, it in called.items() if role in (None, role_of_slot(slot))]
            if models and all(
                isinstance(it, FunctionModel) and not it.function.takes(name) for it in models
            ):
                why = tr("A function gets only what its parameters name, with no default.")
                raise does_nothing(option, why)
        return
    for option, role, name, _ in _model_flags(args):
        if role or name != "timeout":
            raise does_nothing(option, tr("Your agent reaches its own model, in its own way."))


def refuse_unused_models(args: argparse.Namespace, called: Mapping[str, RoleSettings]) -> None:
    """`called` has the settings in force for each role, or judge of a jury, that gets calls."""
    from reflectlab.runs.model_slots import role_of_slot

    for option, role, name, value in _model_flags(args):
        slots: Collection[str] = [it for it in called if role in (None, role_of_slot(it))]
        if role is Role.AUTHOR and name in ("base_url", "model"):
            # A judge with no server of its own has the author's.
            slots = called
        if not slots:
            raise does_nothing(option, tr("This run makes no call in that role."))
        if all(getattr(called[slot], name) != value for slot in slots):
            raise does_nothing(
                option, tr("Each model that is called has a setting of its own, or needs none.")
            )


def _model_flags(args: argparse.Namespace) -> list[tuple[str, Role | None, str, object]]:
    flags = read_flags(args)
    return [
        (_as_typed(role, name, value), role, name, value)
        for role, given in ((None, flags.shared), *flags.roles.items())
        for name, value in given.items()
    ]


def _as_typed(role: Role | None, name: str, value: object) -> str:
    words = "no" if value is False else None, role, name.replace("_", "-")
    return "--" + "-".join(filter(None, words))
