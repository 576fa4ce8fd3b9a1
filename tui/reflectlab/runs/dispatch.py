"""Dispatch: handing a task, and the roles of a set-up, to the pattern that the task calls for."""

from collections.abc import Sequence

from reflectlab.core.optimise_settings import PROPOSAL
from reflectlab.core.prompts import Prompts
from reflectlab.core.steps import ArmLabel, Role
from reflectlab.patterns.agent.built_in import Agent
from reflectlab.patterns.agent.measure import Worker, measure
from reflectlab.patterns.agent.own_agent import OwnWorker
from reflectlab.patterns.chain import Chain, Driver
from reflectlab.patterns.reflection import Reflection
from reflectlab.patterns.roles import KeyChecker, Roles
from reflectlab.patterns.run_arms import run_arms
from reflectlab.patterns.script import Script
from reflectlab.runs.model_slots import arm_slots, model_slot_of
from reflectlab.runs.setup import Setup
from reflectlab.tasks.task import Task


async def run_task(
    setup: Setup, task: Task, arms: Sequence[ArmLabel], driver: Driver, sample: int = 0
) -> None:
    plan, actors = setup.plan, setup.actors
    chain = Chain(driver, task, sample=sample, needs_key=not plan.own_checker)
    checker = setup.checker or KeyChecker(plan.strict_answer, driver.has_loop_to_itself)
    script = Script(task, setup.prompts.get(task.lang, Prompts({})))
    if plan.is_for_agent(task):
        built_in = Agent(actors[Role.AUTHOR], script, plan.guard)
        versions = plan.agent_version, plan.instructions_version
        worker: Worker = OwnWorker(setup.agent, script, versions) if plan.agent else built_in
        await measure(worker, checker, chain)
        return
    # An optimisation has no critic, and keeps its proposer in that slot.
    proposes = plan.search and plan.search.proposer and task.group == PROPOSAL
    roles = Roles(actors[Role.CRITIC if proposes else Role.AUTHOR], actors[Role.CRITIC], checker)
    jury = [(it, actors.get(model_slot_of(it), actors[Role.JUDGE])) for it in plan.judges]
    named = {
        arm: Roles(actors[arm], roles.critic, checker)
        if role is Role.AUTHOR
        else Roles(roles.author, actors[arm], checker)
        for arm, role in arm_slots(arms).items()
    }
    pattern = Reflection(
        roles, script, plan.revise_always, plan.rounds, jury, named, plan.strict_answer
    )
    keep_reply = plan.search is not None or (bool(plan.probes) and task.reply is None)
    await run_arms(pattern, chain, arms, keep_reply)
