"""A run without the app: progress on stderr, scores on stdout."""

import argparse
import asyncio
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from reflectlab.cli import exits
from reflectlab.cli.download import fetch_built_in
from reflectlab.cli.options import read_plan, read_settings
from reflectlab.cli.output import print_json, print_text, say
from reflectlab.cli.summary import summary
from reflectlab.core.events import Event, Progress, Update, Waiting
from reflectlab.core.settings import Settings
from reflectlab.core.steps import Arm, ArmResult, Role
from reflectlab.core.text import count, one_line
from reflectlab.models.discovery import discover, first_usable
from reflectlab.models.faults import ServerFault
from reflectlab.runs.batch import run_batch, suited_concurrency
from reflectlab.runs.log import RunLog
from reflectlab.runs.records import Plan
from reflectlab.runs.room import window_warning
from reflectlab.runs.scores import Scores
from reflectlab.runs.setup import Setup
from reflectlab.tasks.lookup import find_tasks
from reflectlab.tasks.task import Task


class Lines:
    """Prints a line for each result as it comes, and each reason for waiting once."""

    def __init__(self, tasks: Sequence[Task], arms: Sequence[Arm]) -> None:
        self.results: list[ArmResult] = []
        self._total = len(tasks) * len({Arm.NONE, *arms})
        self._id_width = min(32, max(len(task.id) for task in tasks))
        self._said: set[str] = set()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.report(event.update)
        elif isinstance(event, ArmResult):
            self.results.append(event)
            grade, total = event.grade, str(self._total)
            found = grade.detail if grade.answer is None else grade.answer
            say(
                f"{len(self.results):>{len(total)}}/{total}  "
                f"{one_line(event.task, 32):<{self._id_width}}  {event.arm:<6}  "
                f"{grade.outcome:<9}  {one_line(found, 400)}"
            )

    def report(self, update: Update) -> None:
        if isinstance(update, Waiting) and update.reason not in self._said:
            self._said.add(update.reason)
            say(update.reason)


def run(args: argparse.Namespace) -> int:
    settings = read_settings(args)
    tasks = find_tasks(args.what, lang=args.lang, seed=args.seed)[: args.limit]
    plan = replace(read_plan(args), arms=tuple(map(Arm, args.arms)))
    setup = Setup.live(_with_a_server(settings), plan).with_prompts(tasks)
    fetch_built_in(settings, args.yes)
    log, lines = (
        RunLog.new(lambda: setup.header(one_line(" ".join(args.what))), tasks, say),
        Lines(tasks, plan.arms),
    )
    interrupted = False
    try:
        asyncio.run(_run(tasks, setup, log, lines, args.concurrency))
    except KeyboardInterrupt:
        interrupted = True
    scores = Scores(tasks, plan.arms, lines.results)
    if args.json:
        author = setup.servers().get(Role.AUTHOR)
        print_json(scores.as_json(log.id, author.model if author else settings.author.model))
    else:
        print_text(f"\n{summary(scores)}")
    say(f"{'Stopped. ' if interrupted else ''}Replay it with: reflectlab --replay {log.id}")
    return exits.INTERRUPTED if interrupted else _exit_code(scores, plan, args.min_score)


async def _run(
    tasks: Sequence[Task], setup: Setup, log: RunLog, lines: Lines, concurrency: int | None
) -> None:
    def emit(event: Event) -> None:
        log(event)
        lines(event)

    try:
        await _introduce(setup, lines)
        say(f"Running {count(len(tasks), 'task')}.")
        log.append()
        await run_batch(tasks, setup, emit, concurrency or suited_concurrency(setup))
    finally:
        await setup.close()


async def _introduce(setup: Setup, lines: Lines) -> None:
    for role, model in setup.models.items():
        if role is Role.AUTHOR or Arm.CRITIC in setup.plan.arms:
            # A fault here comes again in each call, where it is scored as `down`.
            with suppress(ServerFault):
                info = await model.connect(lines.report)
                say(f"{role}: {one_line(info.summary)}")
    if warning := window_warning(setup, setup.plan.arms):
        say(warning)


def _with_a_server(settings: Settings) -> Settings:
    if not settings.unfilled:
        return settings
    found = first_usable(asyncio.run(discover()), settings.roles[settings.unfilled[0]].model)
    return settings.with_found(found.url) if found else settings


def _exit_code(scores: Scores, plan: Plan, min_score: float | None) -> int:
    if scores.any_down:
        return exits.SERVER_DOWN
    if min_score is not None and (scores.arms[plan.arms[-1]].share or 0) < min_score:
        return exits.BELOW_MIN_SCORE
    return exits.FINISHED
