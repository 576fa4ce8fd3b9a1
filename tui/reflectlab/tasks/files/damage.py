"""Damage: rows that hold a total, a gap or a spreadsheet's mistake in place of a key."""

import re
from collections import Counter
from collections.abc import Sequence

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.files.columns.layout import Columns
from reflectlab.tasks.files.entries import Entry
from reflectlab.tasks.files.rows import FileRow
from reflectlab.tasks.files.words import plain_name, words, words_in

_LONGEST_PHRASE = 5
_NO_VALUE = {"nan", "inf", "-inf", "n/a", "na", "n/d", "null", "tbd", "todo", "?", "-", "–", "—"}
# Spreadsheets count days from 1900, so these are the dates from 1954 to 2091.
_SERIAL_DATE = re.compile(r"[2-6][0-9]{4}")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^\W\d])")


def is_total(row: FileRow, columns: Columns) -> bool:
    """Whether the last row only sums up a column, be it of keys or of points."""
    fields = columns.fields(row)
    first = next((cell for cell in row.values if cell is not None), "")
    name = plain_name(str(fields.get("prompt", first)))
    return "kind" not in fields and any(name in each.totals for each in words().values())


class Damage:
    """Judges rows whose kind was inferred. One that names its kind is taken at its word."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        kinds = Counter(entry.kind for entry in entries)
        self._has_dates = kinds["date"] > 0
        self._mostly_dates = 2 * kinds["date"] > len(entries)
        self._mostly_boxed = 2 * sum(entry.is_boxed for entry in entries) > len(entries)
        self._mostly_typed = 2 * kinds["text"] < len(entries)

    def refuse(self, entry: Entry) -> None:
        value = str(entry.expected).strip()
        if self._mostly_typed and value.lower() in _NO_VALUE:
            raise UserError(
                tr(
                    "“{value}” looks like a missing answer. Fill it in or remove the row; if it "
                    "is meant, give the row the kind text.",
                    value=one_line(value),
                )
            )
        if self._mostly_boxed and not entry.is_boxed and len(value.split()) > _LONGEST_PHRASE:
            raise UserError(
                tr("Unlike the others, this solution has no \\boxed{} answer. Add one.")
            )
        if _SERIAL_DATE.fullmatch(value) and self._wants_a_date(entry.prompt):
            raise UserError(
                tr(
                    "“{value}” looks like a date that a spreadsheet saved as a number. Format the "
                    "cell as a date; if it is meant, give the row the kind number.",
                    value=value,
                )
            )

    def _wants_a_date(self, prompt: str) -> bool:
        question = _SENTENCE_END.split(prompt.strip())[-1]
        if self._mostly_dates or _says("asks_for_a_date", prompt):
            return True
        if _says("asks_for_an_amount", question):
            return False
        # "When he sells it, what is his profit?" does not ask when.
        asks_when = "," not in question and _says("asks_when", question, first=True)
        return asks_when or (self._has_dates and _says("speaks_of_a_day", question))


def _says(name: str, text: str, first: bool = False) -> bool:
    # It brings in the readers' vocabulary, which most files do without.
    from reflectlab.checks.text.grammar import pattern

    words = pattern(rf"\b<{name}>\b")
    return bool((words.match if first else words.search)(" ".join(words_in(text))))
