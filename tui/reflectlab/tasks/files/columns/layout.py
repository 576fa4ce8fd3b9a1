"""A file's layout: every column given its field, in turn, and each row read by that."""

from collections.abc import Iterable, Iterator, Sequence

from reflectlab.checks.kinds.table import EXTRAS, KINDS
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.fields import Field
from reflectlab.tasks.files.cells import cell_text, spelt_out
from reflectlab.tasks.files.columns.answers import (
    assign_answers,
    find_ratings,
    replies_may_be_rated,
)
from reflectlab.tasks.files.columns.assignment import Assignment
from reflectlab.tasks.files.columns.headers import speaks_of_a_label
from reflectlab.tasks.files.columns.options import assign_options
from reflectlab.tasks.files.columns.prompt import assign_prompt, assign_surroundings
from reflectlab.tasks.files.faults import Undecided
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.rows import FileRow
from reflectlab.tasks.files.words import column_names, has_column, kind_named, plain_name

_PLAIN_PARTS = ("reply", "kind", "lang", "group", "id", "finish_reason", "files", "memories")
_DETAILS: tuple[Field, ...] = (*EXTRAS, "material", "temperature")


class Columns(Assignment):
    def __init__(
        self,
        rows: Sequence[FileRow],
        kind: str | None,
        need_check: bool,
        options: FileOptions = INFERRED,
        need_prompt: bool = True,
        human: str | None = None,
        need_reply: bool = True,
    ) -> None:
        """With neither `need_check` nor `need_reply`, a key is found as usual, if any."""
        to_judge = need_reply and not need_check
        super().__init__(rows, options.template)
        self._places: dict[tuple[str, ...], list[tuple[Field, int]]] = {}
        if rows:
            self._assign_named(options, human)
        self.left_for_ratings = find_ratings(self) if to_judge else []
        assign_prompt(self)
        assign_options(self)
        says_more = kind or options.labels or has_column(self.written, "kind")
        if not (to_judge or says_more) and replies_may_be_rated(self):
            self.left_for_ratings = find_ratings(self)
        assign_answers(self, options, not to_judge, needs_reply=to_judge or not need_prompt)
        if self.name_of("prompt") in column_names("body"):
            self.spread("context", column_names("subject"))
        for field in _PLAIN_PARTS:
            self.assign(field, column_names(field))
        self.assign("kind" if self._types_are_kinds() else "group", column_names("type"))
        assign_surroundings(self)
        # In a plain quiz, a `path` or a `temperature` is the quiz's own business.
        extras = {extra.name for extra in KINDS[kind].extras} if kind in KINDS else set()
        has_details = self.has("kind") or not need_check or kind in ("file", "facts")
        for field in _DETAILS:
            if has_details or field in (*extras, "also", "tolerance"):
                self.assign(field, _names_of_detail(field))
        if to_judge:
            self.assign("writer", column_names("writer"))
            self.assign("note", column_names("note") if human else ())
        self._refuse_key_in_template()
        self.has_options = self.found_options() or bool(self.series["wrong"])
        self.has_pairs = self.has("second")
        self.has_endings = self.name_of("options") == "endings" and not self.template
        self.has_instruction = self.name_of("context 0") in column_names("instruction")
        self.lists_answers = self.name_of("expected") in column_names("alternatives")
        """A list under the key has answers that are all right."""

    @property
    def like_ratings(self) -> list[str]:
        """The headers of those that were left out for it."""
        return [self.written[name] for name in self.left_for_ratings]

    def _assign_named(self, options: FileOptions, human: str | None) -> None:
        named = [("expected", options.expected_from), ("reply", options.reply_from)]
        named.append(("rating", human))
        if len(options.choices_from) == 1:
            named.append(("options", options.choices_from[0]))
        else:
            self.series["options"] = [f"options {at}" for at in range(len(options.choices_from))]
            named += zip(self.series["options"], options.choices_from, strict=True)
        for field, given in named:
            if given is not None and self.uses.setdefault(self.named(given), field) != field:
                raise UserError(
                    tr("The column “{name}” is named twice. Keep one.", name=one_line(given, 40))
                )

    def _refuse_key_in_template(self) -> None:
        for given, name in self.in_template.items():
            if self.uses.get(name) == "rating":
                raise UserError(
                    tr(
                        "The template would show the judge “{name}”, which is the rating. Take "
                        "it out.",
                        name=one_line(given, 40),
                    )
                )
            if self.uses.get(name) in ("expected", "marked options"):
                raise UserError(
                    tr(
                        "The template would show the model “{name}”, which is the expected "
                        "answer. Take it out, or name another column with --expected-from.",
                        name=one_line(given, 40),
                    )
                )

    def refuse_doubtful_key(self) -> None:
        """With no other key, only a person knows whether such a column is one."""
        if self.like_ratings and not (self.has("expected") or self.has("tests")):
            raise Undecided(
                "expected_from",
                tr(
                    "“{name}” holds only 1 to 5 beside given replies, so it may be people's "
                    "ratings of them. If it holds the expected answers, name it with "
                    "--expected-from. If it holds ratings, `reflectlab judge` takes it with "
                    "--human.",
                    name=one_line(self.like_ratings[0], 40),
                ),
            )

    def refuse_doubtful_answer(self, row: FileRow) -> None:
        """A wrong guess would score the key as a reply, or grade a model against saved replies."""
        for answer, key in self.may_be_either.items():
            cells = dict(zip(map(plain_name, row.headers), row.values, strict=True))
            own, other = cells.get(answer), cells.get(key)
            is_a_copy_of_the_key = self.uses.get(answer) == "expected" and own == other
            if own is not None and other is not None and not is_a_copy_of_the_key:
                doubtful, rival = (one_line(self.written[name], 40) for name in (answer, key))
                raise Undecided(
                    "expected_from",
                    tr(
                        "“{doubtful}” could be the expected answer or a given reply, as there is "
                        "also “{rival}”. To have a model answer, name the column of expected "
                        "answers with --expected-from. To score what “{doubtful}” holds in place "
                        "of a model's answers, name it with --reply-from, or rename it “reply”.",
                        doubtful=doubtful,
                        rival=rival,
                    ),
                )

    def _types_are_kinds(self) -> bool:
        """Whether a `type` column holds kinds of check, and not subjects such as "Algebra"."""
        names = (it for it in column_names("type") if it in self.written)
        types = [str(cell) for name in names for cell in self.cells(name) if cell]
        return 2 * sum(kind_named(each) is not None for each in types) >= len(types)

    def listed(self, fields: dict[Field, object], places: Iterable[Field]) -> Iterator[object]:
        """The cells of a series. A column with a plural name may list several."""
        for place in places:
            cell = fields.get(place)
            if self.name_of(place) in column_names("wrong_list"):
                cell = spelt_out(cell)
                yield from cell if isinstance(cell, list) else cell_text(cell, place).split(";")
            else:
                yield cell

    @property
    def has_labels(self) -> bool:
        named = ("label", "label_name", "group", "type")
        key = self.name_of("expected")
        return key in column_names(*named) or speaks_of_a_label(key)

    @property
    def first_in_headers(self) -> int | None:
        """A sheet's answer 2 is its `Option 2`. A `label` may count from 0 all the same."""
        counts_as_people_do = self.name_of("expected") in column_names("key", "answer")
        return 1 if counts_as_people_do and self.name_of("options 0").endswith("1") else None

    @property
    def label_frame(self) -> str:
        """The name of the words that ask for a label."""
        if self.name_of("expected") in column_names("stars"):
            return "stars"
        return "relate" if self.has("second") else "classify" if self.has_texts else "choose"

    @property
    def taken(self) -> dict[Field, str]:
        """The header that each field comes from."""
        headers: dict[Field, list[str]] = {
            field: []
            for field in ("context", "prompt", "second", "options", "expected", *_PLAIN_PARTS)
        }
        headers["prompt"] += dict.fromkeys(self.written[it] for it in self.in_template.values())
        for name, field in self.uses.items():
            part = field.rstrip("0123456789 ").removeprefix("marked ")
            headers.setdefault(part, []).append(self.written[name])
        return {field: " / ".join(names) for field, names in headers.items() if names}

    @property
    def unused(self) -> list[str]:
        used = {*self.uses, *self.in_template.values()}
        return [header for name, header in self.written.items() if name not in used]

    def unused_lists(self) -> dict[str, list[object]]:
        """The first cells of each unused column that holds lists."""
        names = (name for name in map(plain_name, self.unused) if type(self.first(name)) is list)
        return {self.written[name]: self.sample(name) for name in names}

    def fields(self, row: FileRow) -> dict[Field, object]:
        """A null counts as left out. A column of the template is under its name in braces."""
        if row.headers not in self._places:
            self._places[row.headers] = self._locate(row.headers)
        places, values = self._places[row.headers], row.values
        return {field: values[place] for field, place in places if values[place] is not None}

    def _locate(self, headers: tuple[str, ...]) -> list[tuple[Field, int]]:
        names = [plain_name(header) for header in headers]
        for name in self.uses:
            if names.count(name) > 1:
                raise UserError(
                    tr("“{name}” is given twice. Keep one.", name=one_line(self.written[name]))
                )
        places = [(self.uses[name], at) for at, name in enumerate(names) if name in self.uses]
        return places + [
            (f"{{{given}}}", headers.index(given) if given in headers else names.index(name))
            for given, name in self.in_template.items()
            if name in names
        ]


def _names_of_detail(field: Field) -> tuple[str, ...]:
    """An extra goes by its own name, within a row's `check` or beside it."""
    own = (plain_name(f"check.{field}"), plain_name(field)) if field in EXTRAS else ()
    return *own, *column_names(field)
