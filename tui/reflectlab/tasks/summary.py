"""A task's parts in a few words, for lists."""

from reflectlab.core.text import count, one_line
from reflectlab.tasks.task import Task


def expected_in_brief(task: Task, limit: int) -> str:
    check = task.check
    if check.facts:
        return count(len(check.facts), "fact")
    return one_line(f"{check.path}: {check.value}" if check.path else str(check.value), limit)


def expected_as_understood(task: Task) -> str:
    from reflectlab.checks.expected import understand

    return one_line(understand(task.check, task.lang).description)


def agent_in_brief(task: Task) -> str:
    """Such as “agent, 2 files, 1 memory”. Empty for a plain task."""
    files, memories = len(task.files or ()), len(task.memories or ())
    parts = [
        "agent" if task.is_agent else "",
        count(files, "file") if files else "",
        f"{memories:,} {'memory' if memories == 1 else 'memories'}" if memories else "",
    ]
    return ", ".join(filter(None, parts))
