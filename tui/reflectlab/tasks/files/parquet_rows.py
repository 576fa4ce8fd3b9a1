"""Rows of a Parquet file, with the values that the same rows would have in JSON."""

import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path

from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr
from reflectlab.tasks.files import sizes
from reflectlab.tasks.files.json_rows import flattened
from reflectlab.tasks.files.rows import FileRow, Source
from reflectlab.tasks.files.workbook_cells import moment, plain_number
from reflectlab.tasks.json_values import Pairs

Column = tuple[str, bool, list[object]]
"""Its name, whether it holds 32-bit floats, and its values."""


def parquet_rows(content: bytes, path: Path) -> Source:
    """A row's number stands for its line."""
    worker = Path(__file__).with_name("parquet_worker.py")
    command = [sys.executable, "-P", str(worker), str(sizes.largest_file()), str(sizes.MOST_CELLS)]
    done = subprocess.run(command, input=content, capture_output=True, check=False)
    if done.returncode:
        raise UserError(
            tr(
                "{path} cannot be read as Parquet: it is damaged, or encrypted. "
                "Download or save it again.",
                path=path,
            )
        )
    # The pickle is the worker's own making, and no part of the file.
    file = pickle.loads(done.stdout)
    sizes.limit_size(file["size"], path)
    if file["cells"] > sizes.MOST_CELLS:
        raise UserError(
            tr(
                "{path} has over {most:,} cells. Split it into parts.",
                path=path,
                most=sizes.MOST_CELLS,
            )
        )
    return Source(list(_rows(file["columns"], _class_names(file["metadata"]))))


def _rows(columns: list[Column], classes: dict[str, dict[object, str]]) -> Iterator[FileRow]:
    names = [name for name, _, _ in columns]
    lists = [_values(column, classes.get(column[0])) for column in columns]
    layouts: dict[tuple[str, ...], tuple[str, ...]] = {}
    for line, cells in enumerate(zip(*lists, strict=True), 1):
        if cells.count(None) < len(cells):
            headers, values = zip(*flattened(Pairs(zip(names, cells, strict=True))), strict=True)
            yield FileRow(line, layouts.setdefault(headers, headers), values)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[object, str]]:
    """Hugging Face stores a label as a number, and its name in the schema."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {
            column: dict(enumerate(feature["names"]))
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    return {}


def _values(column: Column, classes: dict[object, str] | None) -> list[object]:
    _, is_float32, values = column
    if classes:
        # A set that withholds its labels gives -1.
        return [classes.get(number) if isinstance(number, int) else None for number in values]
    return [_plain(value, 7 if is_float32 else 15) for value in values]


def _plain(value: object, digits: int = 15) -> object:
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float | Decimal):
        return plain_number(float(value), digits)
    if isinstance(value, dict):
        return Pairs((str(key), _plain(part)) for key, part in value.items())
    if isinstance(value, list):
        # A map comes as a list of pairs.
        if value and isinstance(value[0], tuple):
            return _plain(dict(value))
        return [_plain(part) for part in value]
    if isinstance(value, date | time | timedelta):
        return moment(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
