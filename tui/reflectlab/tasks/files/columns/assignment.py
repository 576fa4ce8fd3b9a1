"""An assignment: a file's columns with their cells, and the field that each has been given."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.fields import Field
from reflectlab.tasks.files.rows import FileRow
from reflectlab.tasks.files.template import names_in_template
from reflectlab.tasks.files.words import plain_name

_SAMPLE_ROWS = 50


class Assignment:
    def __init__(self, rows: Sequence[FileRow], template: str | None) -> None:
        layouts = dict.fromkeys(row.headers for row in rows)
        self.written = {plain_name(name): name for layout in layouts for name in layout}
        self.template = template
        self.rows = rows
        self.layouts = {frozenset(map(plain_name, layout)) for layout in layouts}
        self.uses: dict[str, Field] = {}
        """The field of each column that has one, by its plain name."""
        self.left_for_ratings: list[str] = []
        self.may_be_either: dict[str, str] = {}
        self.series: dict[Field, list[Field]] = {"options": [], "wrong": [], "context": []}
        """The fields of each part that can be spread over columns, such as `options 2`."""
        self.has_texts = False
        """Its prompts are bare texts, which ask nothing."""
        self.in_template = {
            name: self.named(name)
            for name in (names_in_template(self.template) if self.template and rows else ())
        }

    def named(self, given: str) -> str:
        if plain_name(given) not in self.written:
            raise UserError(
                tr(
                    "There is no column “{name}”. The file has {found}.",
                    name=one_line(given, 40),
                    found=one_line(", ".join(self.written.values()), 200),
                )
            )
        return plain_name(given)

    def assign(self, field: Field, names: Iterable[str]) -> None:
        """Rows may differ in their names for a field, but of two in one row the first wins."""
        for name in names:
            if name in self.written and name not in (*self.uses, *self.left_for_ratings):
                beside = (each for layout in self.layouts if name in layout for each in layout)
                if all(self.uses.get(other) != field for other in beside):
                    self.uses[name] = field

    def spread(self, field: Field, names: Iterable[str]) -> None:
        for name in names:
            if name in self.written and name not in self.uses:
                self.uses[name] = f"{field} {len(self.series[field])}"
                self.series[field].append(self.uses[name])

    def cells(self, name: str) -> Iterator[object]:
        header = self.written.get(name)
        for row in self.rows:
            yield row.values[row.headers.index(header)] if header in row.headers else None

    def sample(self, name: str) -> list[object]:
        return list(islice(self.cells(name), _SAMPLE_ROWS))

    def first(self, name: str) -> object:
        cells = self.cells(name) if name in self.written else ()
        return next((cell for cell in cells if cell is not None), None)

    def holds_many(self, name: str) -> bool:
        cell = self.first(name)
        return isinstance(cell, list) or bool(isinstance(cell, str) and re.search(r"[\s,;|]", cell))

    def has(self, field: Field) -> bool:
        return field in self.uses.values()

    def name_of(self, field: Field) -> str:
        return next((name for name, use in self.uses.items() if use == field), "")

    def header_of(self, field: Field) -> str:
        return self.written[self.name_of(field)]

    def is_of(self, header: str, field: Field) -> bool:
        return self.uses.get(plain_name(header)) == field

    def found_options(self) -> bool:
        return self.has("options") or self.has("marked options") or bool(self.series["options"])
