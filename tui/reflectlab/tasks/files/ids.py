"""Ids for the tasks of a file that gives none."""

from collections import Counter
from hashlib import sha256

import msgspec

from reflectlab.checks.kinds.table import extras_of
from reflectlab.tasks.task import Task, unused_id


def with_ids(tasks: list[Task]) -> list[Task]:
    """Name each nameless task after its content, so that its id outlives a change of order."""
    taken = {task.id for task in tasks}
    copies: Counter[str] = Counter()
    for index, task in enumerate(tasks):
        if not task.id:
            id = f"task-{sha256(_content(task)).hexdigest()[:8]}"
            copies[id] += 1
            id = unused_id(id if copies[id] == 1 else f"{id}~{copies[id]}", taken)
            taken.add(id)
            tasks[index] = msgspec.structs.replace(task, id=id)
    return tasks


def _content(task: Task) -> bytes:
    """Stored ids must stay valid, which fixes the places of the extras of `file` and `facts`."""
    check = task.check
    extras = {name: it for name, it in extras_of(check).items() if name != "answer_unit"}
    content: list[object] = [task.prompt, task.lang, check.kind, check.expected, task.reply]
    if task.is_agent:
        content += [task.files or {}, task.memories or (), check.path]
    if check.kind == "facts":
        content += [check.decoys, check.max_words]
    elif check.kind != "file" and extras.keys() - {"date_order"}:
        content.append(extras)
    if task.system or task.history:
        content += [task.system, task.history]
    if (task.material, task.temperature) != (None, None):
        content += [task.material, task.temperature]
    return msgspec.json.encode(content, order="deterministic")
