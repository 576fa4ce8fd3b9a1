"""JSON rows: those of JSONL, of an array, or of the arrays that an object wraps."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from reflectlab.core.translation import tr
from reflectlab.tasks.files.columns.headers import is_task
from reflectlab.tasks.files.rows import FileRow, RowError, Source
from reflectlab.tasks.json_values import JSON_DECODER, Pairs

_EXAMPLE = '{"prompt": "What is 17 times 3?", "expected": 51}'
_GAP = re.compile(r"[\s\ufeff]*")
_GAP_INSIDE = re.compile(r"[\s,:]*")
_DEEPEST_WRAPPING = 4
_DEEPEST_ROW = 200
# Each fault costs a pass over the text, to find its line.
_MOST_BAD = 200
_NEXT_ROW = re.compile(r"\n(?=\{|\s*\Z)|\Z")


Placed = tuple[int, object]
"""A value, and where in the text it starts."""


def json_rows(text: str, path: Path) -> Source:
    rows: list[FileRow] = []
    bad: list[RowError] = []
    line, counted = 1, 0
    layouts: dict[tuple[str, ...], tuple[str, ...]] = {}
    for number, (start, value) in enumerate(_unwrapped(text, path), 1):
        line, counted = line + text.count("\n", counted, start), start
        if isinstance(value, RowError):
            bad.append(value)
        elif not isinstance(value, Pairs):
            problem = tr(
                "This is not a task. Write each as an object, such as {example}", example=_EXAMPLE
            )
            bad.append(RowError(path, line, problem))
        elif _is_too_deep(value):
            bad.append(RowError(path, line, _too_deep()))
        elif pairs := list(flattened(value)):
            headers, values = zip(*pairs, strict=True)
            item = number if rows and rows[-1].line == line else 0
            rows.append(FileRow(line, layouts.setdefault(headers, headers), values, item))
        if len(bad) > _MOST_BAD:
            break
    if bad and (not rows or len(bad) > _MOST_BAD):
        raise bad[0]
    return Source(rows, bad)


def _is_too_deep(row: Pairs) -> bool:
    """Python reads deeper values than it can print or compare."""
    level: list[list[Any]] = [row]
    for _ in range(_DEEPEST_ROW):
        parts = (it[1] if isinstance(held, Pairs) else it for held in level for it in held)
        if not (level := [it for it in parts if isinstance(it, list)]):
            return False
    return True


def _too_deep() -> str:
    return tr("This is nested too deeply. Keep each row under {most} levels.", most=_DEEPEST_ROW)


def flattened(pairs: Pairs) -> Iterator[tuple[str, object]]:
    for key, value in pairs:
        if isinstance(value, Pairs) and key.strip().lower() == "check":
            yield from ((f"check.{inner}", part) for inner, part in value)
        else:
            yield key, value


def _unwrapped(text: str, path: Path) -> Iterator[Placed]:
    for start, value in _values(text, path, 0, _GAP):
        yield from _arrays_in(text, path, (start, value), 0) or [(start, value)]


def _arrays_in(text: str, path: Path, placed: Placed, depth: int) -> Iterable[Placed]:
    """The items of an array, or of every array of tasks in an object that is no task itself."""
    start, value = placed
    if not isinstance(value, list) or _is_task(value) or depth > _DEEPEST_WRAPPING:
        return []
    parts = _values(text, path, start + 1, _GAP_INSIDE)
    if isinstance(value, Pairs):
        if len(value) > 1 and all(_is_task(part) for _, part in value):
            return _named_tasks(list(parts))
        return [item for part in parts for item in _arrays_in(text, path, part, depth + 1)]
    return parts if depth == 0 or any(map(_is_task, value)) else []


def _named_tasks(parts: list[Placed]) -> Iterator[Placed]:
    """In an object of tasks, each one's name is its id, unless it has its own."""
    for (start, name), (_, task) in zip(parts[::2], parts[1::2], strict=True):
        if isinstance(task, Pairs):
            has_id = any(key.lower() == "id" for key, _ in task)
            yield start, task if has_id else Pairs([("id", name), *task])


def _is_task(value: object) -> bool:
    return isinstance(value, Pairs) and is_task([key for key, _ in flattened(value)])


def _values(text: str, path: Path, position: int, gap: re.Pattern[str]) -> Iterator[Placed]:
    """Each value up to the end of the text or, inside a sound one, up to its closing bracket."""
    while (start := _skip(gap, text, position)) < len(text):
        if gap is _GAP_INSIDE and text[start] in "]}":
            return
        try:
            value, position = _decode(text, path, start)
        except RowError as error:
            # Only a fault within one line of JSONL leaves it clear where the next row starts.
            end = _NEXT_ROW.search(text, start)
            if not end or text[start] == "[" or "\n" in text[start : end.start()].rstrip():
                raise
            value, position = error, end.end()
        yield start, value


def _decode(text: str, path: Path, start: int) -> tuple[object, int]:
    try:
        return JSON_DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # An unclosed row is noticed only on the next line, so the blame goes to where it began.
        if text[start] == "[" or text.count("\n", start, error.pos) > 1:
            start = error.pos
        problem = tr(
            "This is not valid JSON ({cause} at line {line}, column {column}). Check the quotes, "
            "commas and braces: a task file has one JSON object a line, or an array of them.",
            cause=error.msg.removesuffix(" at"),
            line=error.lineno,
            column=error.colno,
        )
    except RecursionError:
        problem = _too_deep()
    except ValueError:
        problem = tr("A number here has thousands of digits. Shorten it, or put it in quotes.")
    line = text.count("\n", 0, start) + 1
    raise RowError(path, line, problem)


def _skip(gap: re.Pattern[str], text: str, position: int) -> int:
    match = gap.match(text, position)
    return match.end() if match else position
