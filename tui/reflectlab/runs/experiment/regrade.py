"""Regrading: a copy of a run, graded again with no model."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath

import msgspec

from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.outcomes import Outcome
from reflectlab.core.prompts import Prompts
from reflectlab.core.steps import MAIN_BRANCH, Arm, ArmResult, CheckStep
from reflectlab.core.translation import tr, tr_plural
from reflectlab.core.version import __version__
from reflectlab.patterns.roles import Checker
from reflectlab.patterns.script import Script
from reflectlab.runs.experiment.replay import Replayed, replay
from reflectlab.runs.experiment.resume import refuse_lost_tasks
from reflectlab.runs.experiment.reuse import refuse_unless_experiment
from reflectlab.runs.experiment.tally import Cell, cell_of
from reflectlab.runs.log.history import Entry, PastRun, read_entry, read_run
from reflectlab.runs.log.records import Overrule
from reflectlab.runs.log.writer import RunLog, Warn
from reflectlab.runs.setup import Setup
from reflectlab.tasks.lookup import MINE
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.suites.shipped import SUITES, load_suite
from reflectlab.tasks.task import Task, validate

_change = msgspec.structs.replace


async def regrade(
    entry: Entry, tell: Warn, checker: Checker | None = None, keys: Sequence[Task] | None = None
) -> Entry:
    """Without `checker` the tasks' own checks grade, with the keys of any tasks in `keys`."""
    refuse_unless_experiment(entry)
    past = await asyncio.to_thread(read_run, entry)
    refuse_lost_tasks(past)
    plan = past.header.plan
    plan = _change(
        plan, own_checker=bool(checker), strict_answer=plan.strict_answer and not checker
    )
    setup = replace(Setup.replay(past.header), plan=plan, checker=checker)
    tasks = await asyncio.to_thread(_with_keys, past, setup, keys, tell)
    records = await replay(setup, tasks, past.steps)
    header = _change(
        past.header,
        version=__version__,
        plan=plan,
        regraded_from=past.header.id,
        corrected_keys=sum(new != old for new, old in zip(tasks, past.tasks, strict=True)),
        foreign_servers=not past.names_own_servers,
        key_sources=past.header.key_sources if past.names_own_servers else {},
    )
    log = RunLog.new(lambda: header, tasks, lambda _: None, [*records, *_overrules(past, records)])
    log.append()
    log.refuse_if_unwritten()
    results = [it for it in records if isinstance(it, ArmResult)]
    changed = sum(
        it.grade.outcome is not old.grade.outcome
        for it in results
        if (old := past.results.get(cell_of(it)))
    )
    tell(tr_plural("{n:,} grade has changed.", "{n:,} grades have changed.", changed))
    return read_entry(log.path)


def _overrules(past: PastRun, records: Sequence[Replayed]) -> Iterator[Overrule]:
    """A person's grade is of a reply, so it holds for whichever arm ends on that reply now."""
    before, now = _graded_replies(past.steps), _graded_replies(records)
    theirs = {before(cell): outcome for cell, outcome in past.overrules.items()}
    for new in (it for it in records if isinstance(it, ArmResult)):
        outcome = theirs.get(now(cell_of(new)))
        if outcome and new.grade.outcome not in (outcome, Outcome.DOWN):
            yield Overrule(*cell_of(new), outcome, datetime.now(UTC))


def _graded_replies(records: Iterable[Replayed]) -> Callable[[Cell], object]:
    """Gives what tells apart the replies that the cells end on."""
    last = {
        (it.address.task, it.address.sample, it.address.arm): it.of or it.parent
        for it in records
        if isinstance(it, CheckStep) and it.branch == MAIN_BRANCH
    }
    return lambda cell: (cell[:2], last.get(cell) or last.get((*cell[:2], Arm.NONE)))


def _with_keys(past: PastRun, setup: Setup, named: Sequence[Task] | None, tell: Warn) -> list[Task]:
    """Each task with today's key for its question, if the model would be asked in the same way."""
    by_question: dict[object, list[Task]] = defaultdict(list)
    for task in _as_they_are_now(past) if named is None else named:
        by_question[_question(task)].append(task)
    tasks, matched, asked_otherwise = [], 0, 0
    for task in past.tasks:
        check = _key_of(task, by_question.get(_question(task), ()), by_id=named is None)
        new = _change(task, check=check or task.check)
        prompts = setup.prompts.get(task.lang, Prompts({}))
        is_same = Script(new, prompts).question() == Script(task, prompts).question()
        is_same = is_same and new.is_agent == task.is_agent
        matched, asked_otherwise = matched + bool(check), asked_otherwise + (not is_same)
        tasks.append(new if is_same else task)
    if named is not None and not matched:
        raise UserError(tr("No task in --keys has the prompt of one in this run. Name another."))
    if named is not None and (left := len(tasks) - matched):
        tell(
            tr_plural(
                "{n:,} task keeps its expected answer, as --keys has no single task with its "
                "prompt.",
                "{n:,} tasks keep their expected answers, as --keys has no single task with their "
                "prompt.",
                left,
            )
        )
    if asked_otherwise:
        tell(
            tr_plural(
                "{n:,} task keeps its expected answer, as its new check would ask for another "
                "form of answer.",
                "{n:,} tasks keep their expected answers, as their new checks would ask for "
                "another form of answer.",
                asked_otherwise,
            )
        )
    if named is None and _files_in(past.header.title):
        tell(
            tr(
                "Tasks from a file keep their expected answers, unless a corrected file is named "
                "(--keys)."
            )
        )
    return tasks


def _question(task: Task) -> object:
    files = None if task.files is None else tuple(sorted(task.files.items()))
    return task.bare_prompt, task.system, task.history, files, task.memories


def _key_of(task: Task, alike: Iterable[Task], by_id: bool) -> Check | None:
    """A row's id may be made from its key, so in a file that is named the prompt is enough."""
    same_id = [it for it in alike if it.id == task.id]
    checks = [it.check for it in (same_id[:1] if same_id or by_id else alike)]
    return checks[0] if checks and all(it == checks[0] for it in checks) else None


def _files_in(title: str) -> list[str]:
    return [name for name in title.split() if PurePath(name).suffix[1:].isalpha()]


def _as_they_are_now(past: PastRun) -> Iterator[Task]:
    """Only from where the run took them, as a stale copy of a file's task is no correction."""
    names, ids = past.header.title.split(), {task.id for task in past.tasks}
    anywhere = not (_files_in(past.header.title) or names == ["python"])
    if MINE in names or (anywhere and not set(names) <= set(SUITES)):
        yield from (validate(task) for task in TaskStore().all() if task.id in ids)
    by_id = anywhere and not set(names) <= {MINE, *SUITES}
    for suite in (it for it in SUITES if it in names or by_id):
        for lang in {task.lang for task in past.tasks}:
            yield from load_suite(suite, lang)
