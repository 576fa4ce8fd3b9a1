"""Authorship: whether a run scores its model's answers, or replies given with the tasks."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.judging import Judge
from reflectlab.core.steps import Arm, ArmLabel, ArmResult, Origin, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later
from reflectlab.patterns.arms.table import arm_kind, plain_name
from reflectlab.runs.log.records import Header, TaskCopy, decode_record
from reflectlab.runs.model_slots import model_slot_of
from reflectlab.tasks.task import Task

GIVEN = "given"
"""Who wrote an answer, in JSON and CSV."""
GIVEN_REPLIES = tr_later("given replies")
"""Stands where a model's name would."""


def is_given(task: Task) -> bool:
    return task.reply is not None


def arm_label(arm: ArmLabel, given: bool) -> str:
    """An arm that starts from a given reply is never named as if it were the model's alone."""
    if not given or arm_kind(arm).has_judges:
        return one_line(arm)
    return tr_in("arm", "given") if arm == Arm.NONE else tr("given+{arm}", arm=one_line(arm))


def arm_in_words(arm: ArmLabel, given: bool) -> str:
    """Where there is room to say what it does."""
    return arm_label(arm, given) if given else plain_name(arm)


def written_by(result: ArmResult, task: Task) -> dict[str, str]:
    """Who wrote the first answer, and who wrote the one that was graded."""
    first = GIVEN if is_given(task) else Origin.MODEL.value
    # An arm that is down may have ended on any reply, or on none.
    revised = result.arm != Arm.NONE and result.origin is Origin.MODEL and result.calls > 0
    return {"first_answer_by": first, "answer_by": Origin.MODEL.value if revised else first}


def judge_models(header: Header) -> list[str]:
    def answered(judge: Judge) -> str | None:
        server = header.named_servers.get(model_slot_of(judge))
        return server.model if server else judge.model or header.model_name(Role.JUDGE)

    names = map(answered, header.plan.judges)
    return list(dict.fromkeys(filter(None, names)))


def authors(header: Header, tasks: Collection[Task]) -> str | None:
    return name_authors(header, sum(map(is_given, tasks)), len(tasks))


def authors_in_log(header: Header, path: Path) -> str | None:
    """For a list of runs. Only the tasks, which follow the header, are read."""
    given = 0
    with suppress(OSError), path.open("rb") as log:
        for line in islice(log, 1, 1 + header.task_count):
            given += b'"reply"' in line and _holds_a_reply(line)
    return name_authors(header, given, header.task_count)


def _holds_a_reply(line: bytes) -> bool:
    try:
        return isinstance(record := decode_record(line), TaskCopy) and is_given(record.task)
    except UNREADABLE_JSON:
        return False


def name_authors(header: Header, given: int, tasks: int) -> str | None:
    """What stands beside a run's title. None if that is a model, and its name is not known."""
    if not given:
        return header.model_name()
    if given < tasks:
        own = tasks - given
        if model := header.model_name():
            return tr("{given:,} given, {own:,} by {model}", given=given, own=own, model=model)
        return tr("{given:,} given, {own:,} by the model", given=given, own=own)
    if header.is_judged and (judges := judge_models(header)):
        return tr("given replies, judged by {judges}", judges=", ".join(judges))
    return tr(GIVEN_REPLIES)
