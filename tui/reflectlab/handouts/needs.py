"""What lessons need on a learner's computer: recordings, and the teacher's own tasks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from io import BytesIO

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.steps import Arm, CallStep, CheckStep
from reflectlab.handouts.contents import Handout, text_of
from reflectlab.handouts.members import within
from reflectlab.handouts.packing import member_for, packed_log
from reflectlab.lessons.lesson import Scene, in_language, parse_lesson
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.runs.experiment.tally import is_unsettled
from reflectlab.runs.log.history import Entry, PastRun, own_runs, read_run, recordings
from reflectlab.runs.log.lesson_runs import named_run
from reflectlab.runs.log.records import Header, Record, TaskCopy, decode_record
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task


def with_needs(handout: Handout, *, add_tasks: bool = True) -> Handout:
    """A run may hold next week's test too, so only the tasks that a lesson opens are taken."""
    own, tasks = {it.id: it for it in TaskStore().all()}, {it.id: it for it in handout.tasks}
    entries: dict[str, Entry] = {}
    opened: dict[str, set[str]] = {}
    runs, named = cache(_past_runs), cache(named_run)
    for scene, id, recording in _scenes(handout):
        if add_tasks and id in own and not (recording and scene.source == "recording"):
            tasks.setdefault(id, own[id])
        entry = named(recording) if recording else None
        if not (recording or scene.source == "stand-in") and id in own and id in tasks:
            fitting = [it for it in runs() if _shows(it, tasks[id], scene)]
            packed = (it for it in fitting if member_for(it.path) in handout.files)
            if run := next(packed, fitting[0] if fitting else None):
                entry = Entry(run.path, run.header, run.shipped)
        if entry and not entry.shipped and (member := member_for(entry.path)) not in handout.files:
            is_whole = recording and (scene.like or scene.screen != "bench")
            entries[member] = entry
            opened.setdefault(member, set()).add("" if is_whole else id)
    logs = {it: _only(packed_log(entries[it].path), ids) for it, ids in opened.items()}
    return replace(handout, tasks=list(tasks.values()), files=handout.files | logs)


def _scenes(handout: Handout) -> Iterator[tuple[Scene, str, str]]:
    """Each with its task and its recording, in each of the lesson's languages."""
    for name in within("lessons", handout.files):
        # A faulty lesson is named when the handout is checked.
        with suppress(UserError):
            lesson = parse_lesson(text_of(name, handout.files[name]), name)
            for scene in (step.open for step in lesson.steps if step.open):
                for lang in lesson.languages:
                    yield scene, in_language(scene.task, lang), in_language(scene.recording, lang)


def _past_runs() -> list[PastRun]:
    runs = []
    for entry in (*own_runs(), *(it for it in recordings() if not it.shipped)):
        with suppress(UserError):
            runs.append(read_run(entry, steps=False))
    return runs


def _shows(run: PastRun, task: Task, scene: Scene) -> bool:
    header, arm = run.header, Arm.NONE if task.is_agent else scene.arm
    alike = (header.plan.guard, header.is_judged) == (scene.guard, arm_kind(scene.arm).has_judges)
    return alike and not is_unsettled(run.results.get((task.id, 0, arm))) and task in run.tasks


def _only(log: bytes, ids: set[str]) -> bytes:
    """The lines of these tasks, as they are. An empty id asks for the whole run."""
    try:
        records = [(line, decode_record(line)) for line in BytesIO(log)]
    except UNREADABLE_JSON:
        return log
    held = {it.task.id for _, it in records if isinstance(it, TaskCopy)}
    if "" in ids or held <= ids:
        return log
    lines = []
    for line, record in records:
        if isinstance(record, Header):
            header = msgspec.structs.replace(record, task_count=len(held & ids))
            lines.append(msgspec.json.encode(header) + b"\n")
        elif _task_of(record) in ids:
            lines.append(line)
    return b"".join(lines)


def _task_of(record: Record) -> str:
    if isinstance(record, TaskCopy):
        return record.task.id
    if isinstance(record, CallStep | CheckStep):
        return record.address.task
    return "" if isinstance(record, Header) else record.task
