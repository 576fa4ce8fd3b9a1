"""Saved replies: those of a file or of a run, as tasks that each hold one, to rate or to judge."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.optimise_settings import PROPOSAL
from reflectlab.core.outcomes import Outcome
from reflectlab.core.paths import exists, is_file
from reflectlab.core.ratings import Provenance
from reflectlab.core.steps import Arm, ArmResult, CallStep, Origin, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.reports.replies import Calls
from reflectlab.runs.log.history import Entry, PastRun, find_run, read_run
from reflectlab.runs.log.records import RunKind
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.reading import read_replies
from reflectlab.tasks.lookup import tell_of
from reflectlab.tasks.task import Task, with_unused_ids

_LOG_START = b'{"type":"run"'


@dataclass(frozen=True)
class SavedReplies:
    name: str
    tasks: list[Task]
    """Each has its `reply`, and in `provenance` its model, grade and rating where known."""
    run: Entry | None = None


def saved_replies(
    source: str | Path,
    tell: Warn,
    *,
    lang: Lang | None = None,
    options: FileOptions = INFERRED,
    limit: int | None = None,
    human: str | None = None,
) -> SavedReplies:
    """`source` is a task file, or whatever names a run. `human` is a column of ratings."""
    name = str(source)
    if entry := run_named(name):
        options.refuse_without_a_file()
        if human is not None:
            raise UserError(
                tr(
                    "A run has no columns, so leave out --human. Ratings that were made in the "
                    "app are found without it."
                )
            )
        return SavedReplies(entry.header.title, _of_a_run(entry, tell)[:limit], entry)
    file = read_replies(Path(name), lang=lang, options=options, limit=limit, human=human)
    tell_of(file, name, tell)
    if not file.tasks:
        raise UserError(
            tr("{path} has no rows. Write one a line, with a prompt and a reply.", path=name)
        )
    return SavedReplies(name, file.tasks[:limit])


def run_named(name: str) -> Entry | None:
    if is_file(name):
        with Path(name).open("rb") as file:
            return find_run(name) if file.read(len(_LOG_START)) == _LOG_START else None
    if exists(name):
        return None
    try:
        return find_run(name, experiments_only=True)
    except UserError:
        # The reader of files has the better words for what was meant as a path.
        if Path(name).suffix or os.sep in name:
            return None
        raise


def _of_a_run(entry: Entry, tell: Warn) -> list[Task]:
    if entry.header.plan.pairwise or entry.header.plan.probes:
        raise UserError(
            tr(
                "{run} is a test of a judge. Name the file or the run that its replies came from.",
                run=one_line(entry.header.id),
            )
        )
    past = read_run(entry, lambda at: at.role in (Role.AUTHOR, Role.CHECKER))
    if not (tasks := with_unused_ids(_each_reply(past))):
        raise UserError(
            tr("{run} has no reply yet. Resume it, or name another.", run=one_line(entry.header.id))
        )
    arms = [it.provenance.arm for it in tasks if it.provenance and it.provenance.arm]
    if revised := len(arms) - arms.count(Arm.NONE):
        tell(
            tr_plural(
                "After the first answers comes {n:,} reply that a later step changed.",
                "After the first answers come {n:,} replies that a later step changed.",
                revised,
            )
        )
    return tasks


def _each_reply(past: PastRun) -> Iterator[Task]:
    """The first answers, and then each arm's last reply where that is another text."""
    header, calls = past.header, Calls.of(past.steps)
    tasks = {it.id: it for it in past.tasks if not (header.plan.search and it.group == PROPOSAL)}
    places = {id: place for place, id in enumerate(tasks)}
    results = (
        it
        for it in past.results.values()
        if it.task in tasks and it.arm != Arm.JUDGE and it.grade.outcome is not Outcome.DOWN
    )
    seen: set[tuple[str, int, str]] = set()
    for result in sorted(
        results, key=lambda it: (it.arm != Arm.NONE, it.sample, places[it.task], it.arm)
    ):
        task, call = tasks[result.task], calls.behind(result)["reply"]
        if header.kind is RunKind.JUDGE:
            yield task
        elif call and (said := (task.id, result.sample, call.result.text)) not in seen:
            seen.add(said)
            yield _holding(task, result, call, past)


def _holding(task: Task, result: ArmResult, call: CallStep, past: PastRun) -> Task:
    id = task.id if result.arm == Arm.NONE else f"{task.id}/{result.arm}"
    is_cut_off = result.grade.outcome is Outcome.CUT_OFF
    return replace(
        task,
        id=f"{id}#{result.sample + 1}" if result.sample else id,
        reply=call.result.text,
        finish_reason="length" if is_cut_off else None,
        pairing=None,
        provenance=Provenance(_writer(call, past), result.grade, task.id, result.arm),
    )


def _writer(call: CallStep, past: PastRun) -> str | None:
    """Text that was given or typed is no model's."""
    if call.origin is not Origin.MODEL:
        return None
    header = past.header
    if call.override_model:
        return call.override_model
    if call.request.model != header.all_roles[Role.AUTHOR].model:
        named = header.named_servers.get(call.address.arm)
        return named.model_name if named else call.result.model or call.request.model
    return header.model_name() or call.result.model
