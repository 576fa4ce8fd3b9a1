"""A run without the app: progress on stderr, the report on stdout."""

import argparse
import asyncio
import signal
from collections.abc import Mapping

from msgspec.structs import replace

from reflectlab.cli import exits
from reflectlab.cli.download import fetch_built_in
from reflectlab.cli.options import read_flags, read_plan, read_settings
from reflectlab.cli.output import print_json, print_text, say
from reflectlab.cli.progress import Messages, progress
from reflectlab.cli.summary import summary
from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Outcome
from reflectlab.core.settings import MODEL_ROLES, Settings
from reflectlab.core.steps import Arm, Role
from reflectlab.models.discovery import discover, first_usable
from reflectlab.runs.experiment import Experiment
from reflectlab.runs.history import find_run
from reflectlab.runs.records import Header
from reflectlab.runs.report.report import Report
from reflectlab.runs.resume import resume
from reflectlab.runs.setup import Setup
from reflectlab.tasks.lookup import find_tasks

_PART_OF_THE_PLAN = ("what", "arms", "limit", "lang", "seed", "repeat", "rounds", "revise")
_MAY_CHANGE = {"base_url", "timeout"}
Given = Mapping[Role, Mapping[str, object]]


def run(args: argparse.Namespace) -> int:
    experiment, tell = _resumed(args) if args.resume else _new(args), Messages()
    interrupted = False
    usual = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with progress(experiment, tell) as watch:
            asyncio.run(experiment.run(watch, tell, args.concurrency))
    except KeyboardInterrupt:
        interrupted = True
    finally:
        signal.signal(signal.SIGTERM, usual)
    report = experiment.report()
    if args.json:
        print_json(report.as_json())
    else:
        print_text(f"\n{summary(report)}")
    _say_what_next(experiment, report, interrupted)
    return exits.INTERRUPTED if interrupted else _exit_code(report, args.min_score)


def _new(args: argparse.Namespace) -> Experiment:
    if not args.what:
        raise UserError("Name what to run, such as calendar or a task file, or give --resume last.")
    settings = read_settings(args)
    tasks = find_tasks(args.what, lang=args.lang, seed=args.seed, tell=say)[: args.limit]
    plan = replace(read_plan(args), repeat=args.repeat or 1)
    plan = replace(plan, arms=tuple(map(Arm, args.arms or plan.arms)))
    setup = Setup.live(_with_a_server(settings), plan)
    experiment = Experiment.new(args.what, tasks, setup, say)
    fetch_built_in(settings, args.yes)
    return experiment


def _with_a_server(settings: Settings) -> Settings:
    if not settings.unfilled:
        return settings
    found = first_usable(asyncio.run(discover()), settings.roles[settings.unfilled[0]].model)
    return settings.with_found(found.url) if found else settings


def _resumed(args: argparse.Namespace) -> Experiment:
    entry, flags = find_run(args.resume, experiments_only=True), read_flags(args)
    given = {role: {**flags.shared, **flags.roles[role]} for role in MODEL_ROLES}
    _refuse_changes(args, entry.header, given)
    author = entry.header.roles[Role.AUTHOR].base_url
    moved = {}
    for role, own in given.items():
        # A critic on a server of its own does not move with the author.
        stays = entry.header.roles[role].base_url != author and "base_url" not in flags.roles[role]
        moved[role] = {
            it: own[it] for it in own.keys() & (_MAY_CHANGE - ({"base_url"} if stays else set()))
        }
    return resume(entry, read_settings(args), say, moved)


def _refuse_changes(args: argparse.Namespace, header: Header, given: Given) -> None:
    changed = [name for name in _PART_OF_THE_PLAN if getattr(args, name) not in (None, [])]
    changed += ["strict_answer"] if args.strict_answer and not header.plan.strict_answer else []
    for role, own in header.roles.items():
        same = {name for name, value in given[role].items() if value == getattr(own, name)}
        changed += sorted(given[role].keys() - same - _MAY_CHANGE)
    if changed:
        flag = "the tasks" if changed[0] == "what" else f"--{changed[0].replace('_', '-')}"
        raise UserError(f"A resumed run keeps its own tasks and settings. Leave out {flag}.")


def _say_what_next(experiment: Experiment, report: Report, interrupted: bool) -> None:
    id = experiment.log.id
    down = (it.grade.detail for it in report.results() if it.grade.outcome is Outcome.DOWN)
    if experiment.outage.lasts:
        say(f"The server stayed down, so the run ended early. {experiment.outage.cause}")
    elif cause := next(down, None):
        say(f"Some results are down. {cause}")
    if not experiment.log.path.exists():
        return
    if interrupted or report.any_down:
        say(f"To do what is left: reflectlab run --resume {id}")
    else:
        say(f"To replay it: reflectlab --replay {id}")


def _exit_code(report: Report, min_score: float | None) -> int:
    if report.any_down:
        return exits.SERVER_DOWN
    if min_score is not None and (report.share(report.header.plan.arms[-1]) or 0) < min_score:
        return exits.BELOW_MIN_SCORE
    return exits.FINISHED
