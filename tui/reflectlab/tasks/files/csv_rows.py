"""CSV and TSV rows, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from reflectlab.core.translation import tr
from reflectlab.tasks.files.csv_cells import read_cell
from reflectlab.tasks.files.rows import RowError, Source
from reflectlab.tasks.files.tables import (
    MOST_TITLE_LINES,
    HeaderTest,
    Record,
    full_rows,
    no_table,
    table_of,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_ANY_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_PARTS_CELLS = re.compile(r'[\t|]|[,;](?! )|[?"]\s*[,;]')
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_LONGEST_CELL = 2**31 - 1


def csv_rows(text: str, path: Path, is_header: HeaderTest) -> Source:
    csv.field_size_limit(_LONGEST_CELL)
    lines = io.StringIO(text).readlines()
    declared = _DECLARED.match(lines[0])
    separators = (declared[1] if declared and declared[1] != '"' else "") + _SEPARATORS
    named = _named_header(lines, separators, is_header)
    if not (declared or (named and named[0])) and _is_one_column(lines):
        named = 0, _NO_SEPARATOR
    titles, separator = named or _first_full_row(lines, separators, path)
    records = _records(lines, titles, separator, path)
    header_line, header = next(records)
    bad = []

    def sound_records() -> Iterator[Record]:
        for line, cells in records:
            if "".join(cells[len(header) :]).strip():
                bad.append(RowError(path, line, _too_many(cells, header, separator)))
            elif "".join(cells).strip() and not (named and cells == header):
                yield line, [read_cell(cell) for cell in cells]

    table = table_of(header_line, header, sound_records(), named=bool(named))
    return replace(table, bad=bad, separator=separator)


def _is_one_column(lines: list[str]) -> bool:
    """Under a lone name, commas that come and go as in prose need no quotes."""
    header, *rows = [it.strip() for it in lines[:MOST_TITLE_LINES]]
    if not header or _ANY_SEPARATOR.search(header):
        return False
    rows = list(filter(None, rows))
    is_ragged = len({len(_ANY_SEPARATOR.findall(it)) for it in rows}) > 1
    are_sentences = all(it.endswith((".", "?", "!")) for it in rows)
    prose = sum(not _PARTS_CELLS.search(it) for it in rows)
    return (is_ragged or are_sentences) and 2 * prose > len(rows)


def _named_header(
    lines: list[str], separators: str, is_header: HeaderTest
) -> tuple[int, str] | None:
    """How many lines stand above the header, and the separator that makes it one."""
    for titles in range(min(len(lines), MOST_TITLE_LINES)):
        for separator in separators:
            # A header may wrap within its quotes.
            start = lines[titles : titles + 5]
            if is_header(next(csv.reader(start, delimiter=separator, skipinitialspace=True))):
                return titles, separator
    return None


def _first_full_row(lines: list[str], separators: str, path: Path) -> tuple[int, str]:
    """The same for a table with unknown names, by the separator that gives the evenest rows."""
    found = []
    for separator in separators:
        reader = csv.reader(lines[:MOST_TITLE_LINES], delimiter=separator, skipinitialspace=True)
        records, start = [], 0
        for cells in reader:
            records.append((start, cells))
            start = reader.line_num
        if full := full_rows(records):
            found.append((len(full), len(full[0][1]), full[0][0], separator))
    if not found:
        raise no_table(path, next(line for line in lines if line.strip()))
    return max(found, key=lambda it: it[:2])[2:]


def _records(
    lines: list[str], titles: int, separator: str, path: Path
) -> Iterator[tuple[int, list[str]]]:
    padded = f"{separator} " in lines[titles]
    table = islice(lines, titles, None)
    reader = csv.reader(table, delimiter=separator, skipinitialspace=padded, strict=True)
    line = titles + 1
    try:
        for cells in reader:
            yield line, cells
            line = titles + reader.line_num + 1
    except csv.Error:
        problem = tr(
            "A cell opens with a quotation mark and does not end with one. Close it, and write "
            'any mark inside it twice: "say ""yes""".'
        )
        raise RowError(path, line, problem) from None


def _too_many(cells: list[str], header: list[str], separator: str) -> str:
    counts = tr(
        "This row has more cells ({cells}) than the header ({header}).",
        cells=len(cells),
        header=len(header),
    )
    if separator == "\t":
        return counts + " " + tr("Put double quotes around any value that holds a tab.")
    return (
        counts
        + " "
        + tr("Put double quotes around any value that holds “{separator}”.", separator=separator)
    )
