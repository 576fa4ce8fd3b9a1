"""Choices: putting a row's options after its question, and turning its key into a letter."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.files.cells import cell_text
from reflectlab.tasks.files.columns.layout import Columns
from reflectlab.tasks.files.entries import Entry
from reflectlab.tasks.files.faults import Undecided
from reflectlab.tasks.files.option_cells import Options
from reflectlab.tasks.files.words import column_names, plain_name
from reflectlab.tasks.option_lines import LETTERS, with_options

_LETTER = re.compile(r"(?:(\w+)[ _])?[(\[]?([A-Za-z])(?:[)\].:]|$)\s*(.*)", re.DOTALL)
_NUMBERED = re.compile(r"([^\W\d]+)[ _]?([1-9])")
_TICK = re.compile(r"^[*✓✔✅] ?(?=[^*]+$)|(?<=[^*\s]) ?[*✓✔✅]\ufe0f?$")
_INDEX = re.compile(r"-?[0-9]{1,3}")
_NOT_A_WORD = re.compile(r"[\W_]+")
_HAS_LETTERS = re.compile(r"(?<![^\W_])[Aa] ?[).:\]–-]")
_NAMES_OPTIONS = [
    re.compile(rf"(?<![^\W_])(?:{letter}(?![^\W_])|{letter.lower()} ?[).:\]–-])") for letter in "AB"
]


class Key:
    """Each way to read the key of a row as one of its options."""

    __slots__ = ("by_letter", "by_text", "count", "number", "written")

    def __init__(self, written: str, options: Options) -> None:
        self.written, self.count = written, len(options.texts)
        self.by_text = _places(written, options.texts)
        self.by_letter = _lettered(written, options)
        is_index = self.by_letter is None and _INDEX.fullmatch(written)
        self.number = int(written) if is_index else None

    @property
    def may_be_an_index(self) -> bool:
        return self.number is not None and 0 <= self.number <= self.count


class Choices:
    """The keys of one file are all read one way: as letters, as texts or as indexes."""

    def __init__(
        self, entries: Sequence[Entry], columns: Columns, kind: str | None, first_index: int | None
    ) -> None:
        _take_off_ticks(entries)
        self._usual_first = columns.first_in_headers
        self._keys = {
            id(entry): Key(cell_text(entry.expected, "expected").strip(), entry.options)
            for entry in entries
            if entry.options and not entry.options.right and entry.expected != ""
            if (entry.kind or kind or "choice") == "choice"
        }
        keys = list(self._keys.values())
        self._texts = sum(bool(key.by_text) for key in keys)
        self._letters = sum(key.by_letter is not None for key in keys)
        self.first_index = self._counted_from(keys, first_index)
        given = [entry.reply for entry in entries if entry.reply]
        self._numbered_replies = self.first_index is not None and all(map(_INDEX.fullmatch, given))

    def _counted_from(self, keys: Sequence[Key], given: int | None) -> int | None:
        indexes = [key for key in keys if key.may_be_an_index]
        if not indexes or len(indexes) < self._letters:
            return None
        if given is not None:
            return given
        if len(indexes) < self._texts:
            return None
        if len(indexes) == self._texts:
            # Options 1, 2, 3 with the key 3 leave no doubt, as both readings agree.
            agree = all(key.by_text == [(key.number or 0) - 1] for key in indexes)
            if agree and any(key.number == key.count for key in indexes):
                return None
            raise Undecided(
                "first_index",
                tr(
                    "An expected answer such as {key} could be an option's text or its place in "
                    "the list. If they are places, add --first-index 0 or --first-index 1. If "
                    "they are texts, write them as letters.",
                    key=indexes[0].written,
                ),
            )
        return first_index_shown(((it.number or 0, it.count) for it in indexes), self._usual_first)

    def settle(self, entry: Entry) -> None:
        if not (options := entry.options):
            return
        if not _are_listed(entry.prompt, options.texts):
            entry.prompt = with_options(entry.prompt, options.texts)
        if options.right:
            entry.kind = "choice"
            entry.expected, *others = (LETTERS[at] for at in options.right)
            entry.details["also"] = others
        elif key := self._keys.get(id(entry)):
            entry.kind = "choice"
            if entry.others:
                raise UserError(tr("This row has several right options. Keep one, or remove it."))
            entry.expected, *others = (LETTERS[at] for at in self._places(key))
            if others:
                entry.details["also"] = others
            if self._numbered_replies and entry.reply:
                place = int(entry.reply) - (self.first_index or 0)
                entry.reply = LETTERS[place] if 0 <= place < key.count else entry.reply

    def _places(self, key: Key) -> list[int]:
        if key.number is not None and self.first_index is not None:
            if 0 <= (place := key.number - self.first_index) < key.count:
                return [place]
        elif key.by_letter is None:
            # Among letters, a stray 2 may as well be an index as an option's text.
            if key.by_text and not (key.may_be_an_index and self._letters > self._texts):
                return key.by_text
        elif not key.by_text or key.by_letter in key.by_text or self._letters > self._texts:
            return [key.by_letter]
        elif self._texts > self._letters:
            return key.by_text
        raise UserError(
            tr(
                "The expected answer “{key}” does not name one of this row's {count} options. "
                "Write the option's letter in brackets, as in (B).",
                key=one_line(key.written, 40),
                count=key.count,
            )
        )


def _take_off_ticks(entries: Sequence[Entry]) -> None:
    """A star on one option of every question would give the answer away."""
    rows = [(entry, entry.options) for entry in entries if entry.options]
    ticks = (sum(bool(_TICK.search(text)) for text in options.texts) for _, options in rows)
    if len(rows) > 1 and all(count == 1 for count in ticks):
        for entry, options in rows:
            entry.options = replace(options, texts=[_TICK.sub("", it) for it in options.texts])
            if isinstance(entry.expected, str):
                entry.expected = _TICK.sub("", entry.expected)


def first_index_shown(indexes: Iterable[tuple[int, int]], usual: int | None = None) -> int:
    """From each index and how many there are to choose from."""
    shown = {int(number > 0) for number, count in indexes if number in (0, count)}
    if len(shown) == 1:
        return shown.pop()
    if not shown and usual is not None:
        return usual
    raise Undecided(
        "first_index",
        tr(
            "The expected answers are numbers, and the file does not show whether they count from "
            "0 or from 1. Add --first-index 0 or --first-index 1."
        ),
    )


def refuse_unnamed_options(entries: Sequence[Entry], columns: Columns) -> None:
    """Small whole keys beside a list in every row are likelier places in it than answers."""
    lists = columns.unused_lists()
    if not lists or not all(_INDEX.fullmatch(str(it.expected)) and not it.kind for it in entries):
        return
    largest = max((int(entry.expected) for entry in entries), default=len(LETTERS))
    for header, cells in lists.items():
        sizes = [len(cell) if isinstance(cell, list) else 0 for cell in cells]
        if min(sizes) > 1 and largest <= max(sizes) < len(LETTERS):
            raise Undecided(
                "choices_from",
                tr(
                    "The expected answers could be places in the list “{column}”. If it holds the "
                    "options, name it with --choices-from. If they are the answers, add --kind "
                    "number.",
                    column=one_line(header, 40),
                ),
            )


def refuse_without_options(entry: Entry) -> None:
    if entry.kind != "choice" or entry.options or entry.reply is not None:
        return
    history = (turn.content for turn in entry.details.get("history", ()))
    seen = "\n".join([entry.details.get("system", ""), *history, entry.prompt])
    if not all(letter.search(seen) for letter in _NAMES_OPTIONS):
        raise UserError(
            tr(
                "The expected answer is the letter “{key}”, but the question has no options. Name "
                "their columns with --choices-from, or write them in the question. If the letter "
                "is itself the answer, give the row the kind text.",
                key=one_line(str(entry.expected), 20),
            )
        )


def _places(written: str, texts: Sequence[str]) -> list[int]:
    """The options that have this text. Capitals count only where they tell options apart."""
    if written in texts:
        return [at for at, text in enumerate(texts) if text == written]
    loose = _loose(written)
    return [at for at, text in enumerate(texts) if _loose(text) == loose]


def _loose(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")


def _lettered(written: str, options: Options) -> int | None:
    """The place that `B`, `(b)`, `B) its text`, `Option B` or `option2` names."""
    names = options.names or LETTERS[: len(options.texts)].lower()
    stems = column_names("option_stem")
    if (name := written.lower()) in names and (options.names or len(name) == 1):
        return names.index(name)
    if (numbered := _NUMBERED.fullmatch(written)) and plain_name(numbered[1]) in stems:
        return int(numbered[2]) - 1 if int(numbered[2]) <= len(names) else None
    found = _LETTER.fullmatch(written)
    if not found or found[2].lower() not in names:
        return None
    place = names.index(found[2].lower())
    if found[1] and plain_name(found[1]) not in stems:
        return None
    return place if not found[3] or _loose(found[3]) == _loose(options.texts[place]) else None


def _are_listed(prompt: str, texts: Sequence[str]) -> bool:
    """Whether the prompt has each option after its own letter."""
    if not _HAS_LETTERS.search(prompt):
        return False
    squeezed = _NOT_A_WORD.sub("", prompt).lower()
    listed = "".join(letter + text for letter, text in zip(LETTERS, texts, strict=False))
    return _NOT_A_WORD.sub("", listed).lower() in squeezed
