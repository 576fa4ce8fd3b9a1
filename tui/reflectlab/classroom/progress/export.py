"""The table of learners as JSON, as CSV, and as a workbook that also has their tasks."""

import csv
from collections.abc import Iterator, Sequence
from io import BytesIO, StringIO
from pathlib import Path

from reflectlab.classroom.progress import words
from reflectlab.classroom.progress.row import Row
from reflectlab.core.outputs import format_for, write_output
from reflectlab.core.spreadsheet import BYTE_ORDER_MARK, as_text
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import in_english, tr, tr_later

SUFFIXES = {"xlsx": ".xlsx", "csv": ".csv"}
_Cell = str | int | None
_HEADINGS = {
    "name": tr_later("Learner"),
    "lesson": tr_later("Lesson"),
    # Translators: the number of the step that a learner has reached in a lesson.
    "step": tr_later("At step"),
    "steps": tr_later("Steps in the lesson"),
    "lessons_finished": tr_later("Lessons finished"),
    "predictions_right": tr_later("Predictions right"),
    "predictions": tr_later("Predictions made"),
    "tasks": tr_later("Tasks written"),
    "runs": tr_later("Runs"),
    "tokens": tr_later("Tokens used"),
    "votes": tr_later("Votes cast"),
    "stuck_minutes": tr_later("Longest stuck, in minutes"),
    "stuck_why": tr_later("Why stuck"),
    "stuck_at": tr_later("Where stuck"),
    "files": tr_later("Files"),
}
_WIDEST_COLUMN = 60


def figures(row: Row) -> dict[str, _Cell]:
    """None where it is not known, which is not the same as 0."""
    at, stuck = row.progress.at if row.progress else None, row.longest_stuck
    right, made = row.predictions or (None, None)
    return {
        "name": row.name,
        "lesson": at.lesson if at else None,
        "step": at.step if at else None,
        "steps": at.steps if at else None,
        "lessons_finished": len(row.finished) if row.progress else None,
        "predictions_right": right,
        "predictions": made,
        "tasks": len(row.tasks),
        "runs": row.runs,
        "tokens": row.tokens,
        "votes": row.votes,
        "stuck_minutes": round(stuck.seconds / 60) if stuck else None,
        "stuck_why": words.reason(stuck) if stuck else None,
        "stuck_at": words.short_spot(stuck.at) if stuck and stuck.at else None,
        "files": "; ".join(row.files) or None,
    }


def as_json(row: Row) -> dict[str, object]:
    with in_english():
        known = figures(row)
    return known | {"finished": row.finished, "files": row.files}


def export(path: Path, rows: Sequence[Row], *, force: bool = False) -> None:
    is_csv = format_for(path, None, SUFFIXES, "xlsx") == "csv"
    write_output(path, _csv(rows) if is_csv else _workbook(rows), "class", force=force)


def _csv(rows: Sequence[Row]) -> bytes:
    text = StringIO()
    table = csv.writer(text)
    table.writerow(_HEADINGS)
    with in_english():
        for row in rows:
            cells = figures(row).values()
            table.writerow(as_text(it) if isinstance(it, str) else it for it in cells)
    return (BYTE_ORDER_MARK + text.getvalue()).encode(errors="replace")


def _learners(rows: Sequence[Row]) -> Iterator[list[_Cell]]:
    known = [figures(row) for row in rows]
    # A class has no files, and a folder has no votes.
    used = [it for it in _HEADINGS if it == "name" or any(row[it] is not None for row in known)]
    yield [tr(_HEADINGS[name]) for name in used]
    yield from ([row[name] for name in used] for row in known)


def _tasks(rows: Sequence[Row]) -> Iterator[list[_Cell]]:
    yield [tr("Learner"), tr("Task"), tr("Question"), tr("Kind of check"), tr("Expected answer")]
    for row in rows:
        for task in row.tasks:
            yield [row.name, task.id, task.prompt, task.check.kind, str(task.check.value)]


def _workbook(rows: Sequence[Row]) -> bytes:
    """Its cells have types, so no country's separator or decimal mark can change them."""
    from xlsxwriter import Workbook

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        # The text format keeps a cell from becoming a formula when someone edits it.
        text = book.add_format({"num_format": "@", "valign": "top", "text_wrap": True})
        for title, table in ((tr("Learners"), _learners(rows)), (tr("Tasks"), _tasks(rows))):
            sheet, widths = book.add_worksheet(title), dict[int, int]()
            for down, cells in enumerate(table):
                for across, cell in enumerate(cells):
                    if isinstance(cell, str):
                        shown = escape_controls(cell)
                        sheet.write_string(down, across, shown, text if down else heading)
                    elif cell is not None:
                        sheet.write_number(down, across, cell)
                    widths[across] = max(widths.get(across, 0), len(str(cell)))
            for across, width in widths.items():
                sheet.set_column(across, across, min(width, _WIDEST_COLUMN) + 2)
            sheet.freeze_panes(1, 1)
    return content.getvalue()
