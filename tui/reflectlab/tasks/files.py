"""Reading tasks from a JSONL file or a JSON array."""

from collections import Counter
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.files import read_text
from reflectlab.core.text import one_line
from reflectlab.tasks.json_rows import Pairs, RowError, json_rows
from reflectlab.tasks.task import Task, make_task, unused_id

LARGEST_FILE = 200_000_000
_KEYS = {"id", "prompt", "lang", "group", "check", "reply", "finish_reason", "files", "memories"}
_CHECK_KEYS = {"kind", "expected"}
_CHECK = '"check": {"kind": "number", "expected": 51}'
_ROW = f'{{"prompt": "What is 17 times 3?", {_CHECK}}}'


def read_tasks(path: Path, *, need_prompt: bool = True) -> list[Task]:
    """Every task in the file. Saved replies, read without `need_prompt`, may share an id."""
    _refuse_if_huge(path)
    tasks = []
    first_line: dict[str, int] = {}
    for line, row in json_rows(read_text(path), path):
        try:
            task = _task(row, need_prompt)
        except UserError as error:
            raise RowError(path, line, str(error)) from None
        if need_prompt and task.id and task.id in first_line:
            used = f"The id “{one_line(task.id)}” is already used on line {first_line[task.id]}."
            raise RowError(path, line, f"{used} Change one of them, or leave the ids out.")
        first_line[task.id] = line
        tasks.append(task)
    return _with_ids(tasks)


def _refuse_if_huge(path: Path) -> None:
    with suppress(OSError):
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{path} is over {LARGEST_FILE // 10**6} MB. Split it into parts.")


def _task(row: object, need_prompt: bool) -> Task:
    if not isinstance(row, Pairs):
        raise UserError(f"This is not a task. Write each as an object, such as {_ROW}")
    fields = _fields(row, _KEYS)
    if "files" in fields or "memories" in fields:
        raise UserError(
            "A task with “files” or “memories” needs an agent, which this version cannot run. "
            "Remove the row."
        )
    if need_prompt and "prompt" not in fields:
        raise UserError(f"The task has no “prompt”. Add one, as in {_ROW}")
    kind, expected = _check(fields.get("check"))
    return make_task(
        id=_text(fields, "id") or "",
        prompt=_text(fields, "prompt") or "",
        lang=_text(fields, "lang") or "en",
        group=_text(fields, "group") or "",
        kind=kind,
        expected=expected,
        reply=_text(fields, "reply"),
        finish_reason=_text(fields, "finish_reason"),
        need_prompt=need_prompt,
    )


def _check(check: object) -> tuple[str, str | int | float]:
    fields = _fields(check, _CHECK_KEYS) if isinstance(check, Pairs) else {}
    kind, expected = _text(fields, "kind"), _scalar(fields, "expected")
    if kind is None or expected is None:
        raise UserError(f"The task needs a “check” with “kind” and “expected”, such as {_CHECK}")
    return kind, expected


def _fields(pairs: Pairs, known: set[str]) -> dict[str, object]:
    """The known keys, in any letter case. A null counts as left out."""
    fields: dict[str, object] = {}
    for written, value in pairs:
        key = written.strip().lower()
        if key in known and value is not None and fields.setdefault(key, value) is not value:
            raise UserError(f"The key “{key}” is given twice. Keep one.")
    return fields


def _scalar(fields: dict[str, object], key: str) -> str | int | float | None:
    value = fields.get(key)
    if isinstance(value, bool) or not isinstance(value, str | int | float | None):
        raise UserError(f"“{key}” must be one text or number. Put its value in double quotes.")
    return value


def _text(fields: dict[str, object], key: str) -> str | None:
    value = _scalar(fields, key)
    return None if value is None else str(value)


def _with_ids(tasks: list[Task]) -> list[Task]:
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
