"""Writing tasks as a TAREFAS list."""

import re
from collections.abc import Sequence

from reflectlab.core.translation import tr
from reflectlab.tasks.files.tarefas.entries import RULES
from reflectlab.tasks.files.tarefas.script_list import NAME
from reflectlab.tasks.task import Task

_TO_ESCAPE = re.compile(r'["\\]|[^ -~]')


def obstacle(task: Task) -> str | None:
    """Why the list cannot express the task, if it cannot."""
    if task.check.kind not in RULES:
        return tr("TAREFAS has no rule for a {kind} check", kind=task.check.kind)
    if task.reply is not None:
        return tr("TAREFAS has no place for a saved reply")
    if task.system or task.history:
        return tr("TAREFAS has no place for a system prompt or a chat")
    if task.check.also:
        return tr("TAREFAS has no place for other accepted answers")
    return None if task.temperature is None else tr("TAREFAS has no place for a temperature")


def tarefas_list(tasks: Sequence[Task]) -> str:
    lines = (f"    {_line(task)},\n" for task in tasks if not obstacle(task))
    return f"{NAME} = [\n{''.join(lines)}]\n"


def _line(task: Task) -> str:
    check = task.check
    files = (f"{_literal(name)}: {_literal(text)}" for name, text in (task.files or {}).items())
    rule = [RULES[check.kind], *filter(None, [check.path]), str(check.value)]
    parts = [_literal(task.prompt), f"{{{', '.join(files)}}}", f"({_listed(rule)})"]
    if task.memories is not None:
        parts.append(f"[{_listed(task.memories)}]")
    return f"({', '.join(parts)})"


def _listed(texts: Sequence[str]) -> str:
    return ", ".join(map(_literal, texts))


def _literal(text: str) -> str:
    """In double quotes, as the course writes it."""
    escaped = _TO_ESCAPE.sub(lambda found: '\\"' if found[0] == '"' else repr(found[0])[1:-1], text)
    return f'"{escaped}"'
