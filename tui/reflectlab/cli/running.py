"""What `run` starts: a new experiment, or one that is taken up again."""

import argparse
from collections.abc import Mapping

from msgspec.structs import replace

from reflectlab.cli import exits
from reflectlab.cli.download import fetch_built_in
from reflectlab.cli.headless import carry_out, with_a_server
from reflectlab.cli.options import read_agent, read_flags, read_plan, read_settings
from reflectlab.cli.output import say
from reflectlab.core.errors import UserError
from reflectlab.core.settings import MODEL_ROLES
from reflectlab.core.steps import Arm, Role
from reflectlab.runs.experiment import Experiment
from reflectlab.runs.history import find_run
from reflectlab.runs.records import Header
from reflectlab.runs.report.report import Report
from reflectlab.runs.resume import resume
from reflectlab.runs.setup import Setup
from reflectlab.tasks.instructions import under_prompt
from reflectlab.tasks.lookup import agent_beside, find_tasks

_PART_OF_THE_PLAN = (
    "what",
    "arms",
    "limit",
    "lang",
    "seed",
    "repeat",
    "rounds",
    "revise",
    "prompt",
)
_MAY_CHANGE = {"base_url", "timeout"}
Given = Mapping[Role, Mapping[str, object]]


def run(args: argparse.Namespace) -> int:
    experiment = _resumed(args) if args.resume else _new(args)
    code = carry_out(experiment, args)
    if code != exits.FINISHED or args.min_score is None:
        return code
    report = Report(experiment.header, experiment.tasks, experiment.results.values())
    below = (report.share(report.header.plan.arms[-1]) or 0) < args.min_score
    return exits.BELOW_MIN_SCORE if below else exits.FINISHED


def _new(args: argparse.Namespace) -> Experiment:
    if not args.what:
        raise UserError("Name what to run, such as calendar or a task file, or give --resume last.")
    settings, agent = read_settings(args), read_agent(args)
    tasks = find_tasks(
        args.what, lang=args.lang, seed=args.seed, tell=say, for_own_agent=bool(agent)
    )
    tasks = under_prompt(tasks[: args.limit], args.prompt)
    plan = replace(read_plan(args), repeat=args.repeat or 1)
    plan = replace(plan, arms=tuple(map(Arm, args.arms or plan.arms)))
    if not agent and (beside := agent_beside(args.what, tasks)):
        say(f"This measures the built-in agent. To measure yours, add: --agent {beside}")
    if args.arms and args.arms != (Arm.NONE,) and (agent or any(it.is_agent for it in tasks)):
        say("Agent tasks have only the arm none.")
    if not agent and 0 < (plain := sum(not task.is_agent for task in tasks)) < len(tasks):
        say(
            f"Not agent tasks, and so not in the agent's score: {plain:,}. "
            "To make one, press ctrl+o in the editor, or give --agent-task to `tasks add`."
        )
    if agent:
        return Experiment.new(args.what, tasks, Setup.of_agent(agent, settings, plan), say)
    experiment = Experiment.new(args.what, tasks, Setup.live(with_a_server(settings), plan), say)
    fetch_built_in(experiment.setup.called_models, args.yes)
    return experiment


def _resumed(args: argparse.Namespace) -> Experiment:
    entry, flags = find_run(args.resume, experiments_only=True), read_flags(args)
    given = {role: {**flags.shared, **flags.roles[role]} for role in MODEL_ROLES}
    _refuse_changes(args, entry.header, given)
    roles, moved = entry.header.all_roles, {}
    for role, own in given.items():
        # A role on a server of its own does not move with the author.
        apart = roles[role].base_url != roles[Role.AUTHOR].base_url
        stays = {"base_url"} if apart and "base_url" not in flags.roles[role] else set()
        moved[role] = {it: own[it] for it in own.keys() & (_MAY_CHANGE - stays)}
    return resume(entry, read_settings(args), say, moved, agent=read_agent(args))


def _refuse_changes(args: argparse.Namespace, header: Header, given: Given) -> None:
    plan = header.plan
    changed = [name for name in _PART_OF_THE_PLAN if getattr(args, name) not in (None, [])]
    changed += ["strict_answer"] if args.strict_answer and not plan.strict_answer else []
    changed += ["no_guard"] if args.no_guard and plan.guard else []
    changed += ["agent"] if args.agent and not plan.agent else []
    for role, own in header.roles.items():
        same = {name for name, value in given[role].items() if value == getattr(own, name)}
        changed += sorted(given[role].keys() - same - _MAY_CHANGE)
    if changed:
        flag = "the tasks" if changed[0] == "what" else f"--{changed[0].replace('_', '-')}"
        raise UserError(f"A resumed run keeps its own tasks and settings. Leave out {flag}.")
