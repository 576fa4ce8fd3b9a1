"""Inferring the kind of check from an expected value and from the rest of its column."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from reflectlab.checks.expected import PLAIN_TEXT, likely_kind
from reflectlab.checks.kinds.kind import Column
from reflectlab.checks.kinds.table import find_kind
from reflectlab.tasks.files.entries import Entry
from reflectlab.tasks.files.lookalikes import tell_lookalikes

_MOST = 0.75
_SOME = 0.1
_LATEX = re.compile(r"\\(?:[a-z]+\{|[!$%,{]|(?:left|pi|infty|sqrt)\b)")
_FORMULA = re.compile(r"(?!.*[^\W\d_]{3})(?=.*[\d+=-]).{1,200}")
_WORDS = re.compile(r"\\(?:text|textbf|mbox)\{ *((?:[^\W\d]|\()[^{}\\]*)\}")
_ONLY_WORDS = re.compile(r"[^\W\d_]{4,}(?: [^\W\d_]+)*")
_SOLVED = re.compile(r"[a-z] ?= ?[-−]?\d+(?:[.,/]\d+)?")
_OPTION = re.compile(r"\(?([A-Ea-e])\) ?\S.*")
_NUMBER_LIST = re.compile(r"\(.*\)|-?\d+,(?!\d{3}\b)\d+")


def infer_kinds(entries: Sequence[Entry]) -> None:
    """A value that is plainly of one kind has it. One that could be two follows its column."""
    guesses = [likely_kind(entry.expected) for entry in entries]
    shares = Counter(kind for kind, _ in guesses)
    columns = {
        kind: Column(len(entries), alike, shares[PLAIN_TEXT]) for kind, alike in shares.items()
    }
    for entry, (kind, sure) in zip(entries, guesses, strict=True):
        fits = sure or find_kind(kind).fits_column(
            replace(columns[kind], value=str(entry.expected)), entry.prompt
        )
        entry.kind = kind if fits else PLAIN_TEXT
        if entry.others is not None and not _fits_every_answer(entry):
            entry.kind = PLAIN_TEXT
    tell_lookalikes(entries)
    _find_formulas(entries)
    for entry in entries:
        if entry.kind == PLAIN_TEXT and entry.others is None:
            _look_again(entry, str(entry.expected).strip())


def _look_again(entry: Entry, key: str) -> None:
    """A teacher writes `x = 4` or `b) Jupiter`, and takes 4 or B for the same."""
    if _SOLVED.fullmatch(key):
        entry.kind = "math"
    elif (option := _OPTION.fullmatch(key)) and key in entry.prompt:
        entry.kind, entry.expected = "choice", option[1].upper()


def _fits_every_answer(entry: Entry) -> bool:
    """Listed answers are often spans of a passage, such as “February 7” and “in February”."""
    kinds = {likely_kind(other)[0] for other in entry.others or ()}
    return entry.kind not in ("date", "timestamp") and kinds <= {entry.kind}


def _find_formulas(entries: Sequence[Entry]) -> None:
    """A key in a box is mathematics. Among keys in LaTeX, so are `p - q` and `1,2`."""
    marked = [_is_in_latex(entry) for entry in entries]
    if not any(marked):
        return
    is_a_math_set = sum(marked) >= _SOME * len(entries)
    for entry, is_marked in zip(entries, marked, strict=True):
        if not (is_marked or is_a_math_set):
            continue
        key = str(entry.expected).strip()
        if words := _WORDS.fullmatch(key):
            entry.expected = words[1].strip()
            entry.kind = likely_kind(entry.expected)[0]
        elif _is_a_formula(entry, key):
            entry.kind = "math"


def _is_in_latex(entry: Entry) -> bool:
    key = str(entry.expected)
    return entry.is_boxed or (entry.kind == "math" and "\\" in key) or bool(_WORDS.match(key))


def _is_a_formula(entry: Entry, key: str) -> bool:
    if entry.kind == "number":
        # Where the comma is no decimal mark, it parts two solutions.
        return entry.lang == "en" and bool(_NUMBER_LIST.fullmatch(key))
    if entry.kind in (PLAIN_TEXT, "json") and entry.is_boxed:
        return not _ONLY_WORDS.fullmatch(key)
    return entry.kind == PLAIN_TEXT and bool(_LATEX.search(key) or _FORMULA.fullmatch(key))


def odd_ones_out(entries: Sequence[Entry]) -> list[Entry]:
    """The few rows, if any, whose kind is not that of nearly all the others."""
    for kind, times in Counter(entry.kind for entry in entries).most_common(1):
        if times >= _MOST * len(entries):
            return [entry for entry in entries if entry.kind != kind]
    return []
