"""The rows of a JSONL file or of a JSON array, each with the line that it starts on."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from reflectlab.core.errors import UserError

_GAP = re.compile(r"[\s\ufeff]*")
_GAP_IN_ARRAY = re.compile(r"[\s,]*")


class Pairs(list[tuple[str, object]]):
    """A JSON object as written, so that a repeated key can be noticed."""


class RowError(UserError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}")


_DECODER = json.JSONDecoder(object_pairs_hook=Pairs)


def json_rows(text: str, path: Path) -> Iterator[tuple[int, object]]:
    start = _skip(_GAP, text, 0)
    if not text.startswith("[", start):
        yield from _values(text, path, start, len(text), _GAP)
        return
    _, end = _decode(text, path, start, in_array=True)
    yield from _values(text, path, start + 1, end - 1, _GAP_IN_ARRAY)
    yield from _values(text, path, end, len(text), _GAP)


def _values(
    text: str, path: Path, position: int, stop: int, gap: re.Pattern[str]
) -> Iterator[tuple[int, object]]:
    line, counted = 1, 0
    while (start := _skip(gap, text, position)) < stop:
        line, counted = line + text.count("\n", counted, start), start
        value, position = _decode(text, path, start)
        yield line, value


def _decode(text: str, path: Path, start: int, in_array: bool = False) -> tuple[object, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # An unclosed row is noticed only on the next line, so the blame goes to where it began.
        start = error.pos if in_array else start
        problem = (
            f"This is not valid JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, "
            f"column {error.colno}). Check the quotes, commas and braces: a task file has one "
            "JSON object a line."
        )
    except RecursionError:
        problem = "This is nested too deeply. Keep each row under 200 levels."
    except ValueError:
        problem = "A number here has thousands of digits. Shorten it, or put it in quotes."
    raise RowError(path, text.count("\n", 0, start) + 1, problem)


def _skip(gap: re.Pattern[str], text: str, position: int) -> int:
    match = gap.match(text, position)
    return match.end() if match else position
