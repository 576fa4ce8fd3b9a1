"""Rows of a workbook: .xlsx, .ods or .xls."""

import io
import re
import zlib
from collections.abc import Iterator
from datetime import date, time, timedelta
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from msgspec.structs import replace
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reflectlab.core.errors import UserError
from reflectlab.core.spreadsheet import from_text
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.files.columns.headers import is_task
from reflectlab.tasks.files.rows import RowError, Source
from reflectlab.tasks.files.tables import (
    MOST_TITLE_LINES,
    HeaderTest,
    full_rows,
    no_table,
    table_of,
)
from reflectlab.tasks.files.workbook_cells import as_displayed, moment, percentage, plain_number
from reflectlab.tasks.files.workbook_survey import Place, SheetSurvey, cell_name, surveyor

_DAMAGE = (
    *(CalamineError, BadZipFile, ExpatError, zlib.error),
    *(OSError, EOFError, ValueError, LookupError, RuntimeError, OverflowError),
)
# python-calamine leaves a time of 24 hours or more as an .ods file stores it.
_ODS_DURATION = re.compile(r"PT(\d{1,6})H(\d\d)M(\d\d)S")


def workbook_rows(content: bytes, path: Path, is_header: HeaderTest) -> Source:
    """The first visible sheet that has a header, or else the first that has a table."""
    try:
        sheets = list(_visible_sheets(content, path))
    except _DAMAGE as error:
        raise UserError(
            tr(
                "{path} cannot be opened as a workbook: it is damaged, or has a password "
                "({cause}). Open it in a spreadsheet, and save a copy with no password.",
                path=path,
                cause=one_line(str(error), 80),
            )
        ) from None
    if not sheets:
        return Source()
    named = [(sheet, top) for sheet in sheets for top in sheet.top if is_header(top[1])]
    if not (found := named or [(sheet, top) for sheet in sheets for top in full_rows(sheet.top)]):
        raise no_table(path, " ".join(sheets[0].top[0][1]))
    sheet, (line, header) = found[0]
    source = sheet.table(line, header, path, named=bool(named))
    if others := [it.name for it in sheets if it is not sheet]:
        note = tr(
            "Only the sheet “{sheet}” is read, and not {others}. To read another, move it to the "
            "front.",
            sheet=one_line(sheet.name, 40),
            others=first_few([f"“{one_line(name, 40)}”" for name in others], 3),
        )
        return replace(source, notes=[note, *source.notes])
    return source


def _visible_sheets(content: bytes, path: Path) -> Iterator["_Sheet"]:
    survey_of = surveyor(content, path)
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for it in book.sheets_metadata:
            if it.typ == SheetTypeEnum.WorkSheet and it.visible == SheetVisibleEnum.Visible:
                survey = survey_of(it.name)
                try:
                    loaded = book.get_sheet_by_name(it.name, load_merged_cells=True)
                    survey.merged = loaded.merged_cell_ranges
                except MergedCellsNotSupported:
                    loaded = book.get_sheet_by_name(it.name, load_merged_cells=False)
                if (sheet := _Sheet(loaded, survey)).top:
                    yield sheet


class _Sheet:
    def __init__(self, loaded: CalamineSheet, survey: SheetSurvey) -> None:
        self.name, self._survey = loaded.name, survey
        first_row, self._left = loaded.start or (0, 0)
        grid = loaded.to_python(preserve_errors=True, empty_as_none=True)
        self._rows = {
            row: [self._shown(it, (row, column)) for column, it in enumerate(cells, self._left)]
            for row, cells in enumerate(grid, first_row)
            if cells.count(None) < len(cells)
        }
        self.top = [
            (row + 1, _as_texts(self._rows[row])) for row in list(self._rows)[:MOST_TITLE_LINES]
        ]

    def _shown(self, cell: object, place: Place) -> object:
        if isinstance(cell, str):
            if duration := _ODS_DURATION.fullmatch(cell):
                hours, minutes, seconds = map(int, duration.groups())
                return moment(timedelta(hours=hours, minutes=minutes, seconds=seconds))
            return from_text(cell.replace("\r\n", "\n")) or None
        if isinstance(cell, bool) or place in self._survey.truths:
            return "TRUE" if cell else "FALSE"
        if isinstance(cell, int | float):
            decimals = self._survey.decimals.get(place)
            if place in self._survey.percentages:
                return percentage(cell, decimals)
            return plain_number(as_displayed(float(cell), decimals))
        if isinstance(cell, date | time | timedelta):
            return moment(cell)
        return cell.value if isinstance(cell, CellError) else None

    def table(self, line: int, header: list[str], path: Path, *, named: bool) -> Source:
        rows = {
            row: cells
            for row, cells in self._rows.items()
            if row >= line and "".join(_as_texts(cells)).strip() and not (named and cells == header)
        }
        self._spread_merged(rows)
        bad: list[RowError] = []
        notes: list[str] = []
        for row, column in self._survey.formulas:
            at = column - self._left
            if row in rows and at < len(header) and rows[row][at] is None:
                problem = tr(
                    "The formula in {cell} has no saved result. Open the workbook in a "
                    "spreadsheet, and save it again.",
                    cell=cell_name(row, column),
                )
                if is_task([header[at]]):
                    del rows[row]
                    bad.append(RowError(path, row + 1, problem))
                elif not notes:
                    notes.append(problem)
        records = ((row + 1, cells) for row, cells in rows.items())
        table = table_of(line, header, records, named=named)
        return replace(table, bad=bad, notes=notes + table.notes)

    def _spread_merged(self, rows: dict[int, list[object]]) -> None:
        """A cell that is merged down beside several rows, as a passage may be, is in each."""
        for (top, column), (bottom, _) in self._survey.merged:
            if top in rows and 0 <= (at := column - self._left) < len(rows[top]):
                for row in range(top + 1, min(bottom, next(reversed(rows))) + 1):
                    if row in rows:
                        rows[row][at] = rows[top][at]


def _as_texts(cells: list[object]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]
