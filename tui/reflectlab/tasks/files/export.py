"""Exporting tasks as JSONL or CSV that import again unchanged, or as a TAREFAS list."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from reflectlab.checks.kinds.table import EXTRAS, extras_of
from reflectlab.checks.text.vocabulary import setting
from reflectlab.core.errors import UserError
from reflectlab.core.outputs import write_output
from reflectlab.core.paths import is_file
from reflectlab.core.spreadsheet import BYTE_ORDER_MARK
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr
from reflectlab.tasks.files.csv_cells import write_cell
from reflectlab.tasks.files.tarefas.writing import obstacle, tarefas_list
from reflectlab.tasks.task import Task

Format = Literal["jsonl", "csv", "tarefas"]
SUFFIXES: dict[Format, str] = {"jsonl": ".jsonl", "csv": ".csv", "tarefas": ".py"}

_HEADER = "id,prompt,kind,expected,lang,group,reply,finish_reason"
_OF_THE_TASK = ("system", "history", "files", "memories", "material", "temperature")
_NOT_ASCII = re.compile(r"[^\x00-\x7e]")


def left_out(tasks: Sequence[Task], format: Format) -> dict[str, str]:
    """Why, for the id of each task that the format cannot express."""
    return {task.id: why for task in tasks if format == "tarefas" and (why := obstacle(task))}


def exported(tasks: Sequence[Task], format: Format) -> str:
    return {"jsonl": _jsonl, "csv": _csv, "tarefas": tarefas_list}[format](tasks)


def export_to(path: Path, tasks: Sequence[Task], format: Format, *, force: bool = False) -> None:
    if len(left_out(tasks, format)) == len(tasks) and is_file(path) and path.stat().st_size:
        raise UserError(
            tr(
                "There is no task to export in this format, so {path} was left alone. Add some "
                "tasks, or choose another format.",
                path=path,
            )
        )
    write_output(path, exported(tasks, format).encode("utf-8"), "tasks", force=force)


def _jsonl(tasks: Sequence[Task]) -> str:
    """Letters stay readable, and whatever a terminal would obey is escaped."""
    text = msgspec.json.Encoder().encode_lines(tasks).decode("utf-8")
    return _NOT_ASCII.sub(
        lambda m: m[0] if escape_controls(m[0]) == m[0] else f"\\u{ord(m[0]):04x}", text
    )


def _csv(tasks: Sequence[Task]) -> str:
    details = [_details(task) for task in tasks]
    used = [name for name in (*EXTRAS, *_OF_THE_TASK) if any(name in each for each in details)]
    table = io.StringIO()
    table.write(f"{BYTE_ORDER_MARK}{','.join([_HEADER, *used])}\r\n")
    # Some spreadsheets also split at any semicolon or tab that is not in quotes.
    csv.writer(table, quoting=csv.QUOTE_ALL).writerows(
        [*_cells(task), *(write_cell(each.get(name)) for name in used)]
        for task, each in zip(tasks, details, strict=True)
    )
    return table.getvalue()


def _cells(task: Task) -> list[str]:
    expected = _as_text(task.check.expected)
    if task.check.kind == "number" and isinstance(task.check.value, float):
        expected = expected.replace(".", setting("decimal_mark", task.lang))
    about = (task.id, task.prompt, task.check.kind, expected, task.lang, task.group or None)
    return [write_cell(text) for text in (*about, task.reply, task.finish_reason)]


def _details(task: Task) -> dict[str, str]:
    """The cells that only some tasks have."""
    values = extras_of(task.check) | {name: getattr(task, name) for name in _OF_THE_TASK}
    return {
        name: _as_text(value)
        for name, value in values.items()
        if value is not None and (value or name != "history")
    }


def _as_text(value: object) -> str:
    if isinstance(value, tuple | dict):
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode("utf-8")
    return str(value)
