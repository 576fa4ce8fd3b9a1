"""Ids for the rows that have none."""

from collections import Counter
from hashlib import sha256

import msgspec

from reflectlab.tasks.task import Task, unused_id


def with_ids(tasks: list[Task]) -> list[Task]:
    """Name each nameless task after its content, so that its id outlives a change of order."""
    taken = {task.id for task in tasks}
    copies: Counter[str] = Counter()
    for index, task in enumerate(tasks):
        if not task.id:
            content = [task.prompt, task.lang, task.check.kind, task.check.expected, task.reply]
            id = f"task-{sha256(msgspec.json.encode(content)).hexdigest()[:8]}"
            copies[id] += 1
            id = unused_id(id if copies[id] == 1 else f"{id}~{copies[id]}", taken)
            taken.add(id)
            tasks[index] = msgspec.structs.replace(task, id=id)
    return tasks
