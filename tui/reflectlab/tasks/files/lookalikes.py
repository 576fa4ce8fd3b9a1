"""Lookalikes: versions, phone numbers and the like, which are written as numbers or dates are."""

import re
from collections.abc import Sequence

from reflectlab.checks.expected import PLAIN_TEXT
from reflectlab.tasks.files.entries import Entry

_DOTTED = re.compile(r"[vV]?\d{1,4}\.\d{1,2}(?:\.\d{1,2})?")
_SHORT_DATE = re.compile(r"(?:0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[0-2])\.\d\d")
_YEAR_FIRST = re.compile(r"\d{4}\.\d+\.\d+")
_LONG_DIGITS = re.compile(r"\+?\d[\d .-]{6,}")
_ADDRESS = re.compile(r"(?:[12]\d\d|\d\d?)(?:\.[12]\d\d){3}")
_MONTH = re.compile(r"(?:0?[1-9]|1[0-2])[/.](?:19|20)\d\d")
_IN_PASSING = re.compile(r"\b(?:(?:of|in|for|with) (?:the|this)(?: \w+)?|[dn]a|w tej) [vw]ers\w+")
"""As in "the speed of the new version"."""
_MOST = 0.75


def tell_lookalikes(entries: Sequence[Entry]) -> None:
    """As text, they keep every digit, and the checker knows their other spellings."""
    keys = [str(entry.expected).strip() for entry in entries]
    are_versions = _are_versions(entries, keys)
    has_dates = any(
        entry.kind == "date" and not _DOTTED.fullmatch(key)
        for entry, key in zip(entries, keys, strict=True)
    )
    for entry, key in zip(entries, keys, strict=True):
        if entry.details.get("tolerance") or entry.details.get("date_order"):
            continue
        if entry.kind == "timestamp" and _wants_only_the_day(entry.prompt):
            entry.kind = "date"
        elif entry.kind in ("number", "date") and (
            (_DOTTED.fullmatch(key) and _is_a_version(entry, key, are_versions, has_dates))
            or (entry.kind == "number" and _is_no_quantity(" ".join(key.split()), entry.prompt))
        ):
            entry.kind, entry.expected = PLAIN_TEXT, key


def _asks(prompt: str, *names: str) -> bool:
    # It brings in the readers' vocabulary, which most files do without.
    from reflectlab.checks.text.grammar import asks

    return asks(prompt[-300:], *names)


def _wants_only_the_day(prompt: str) -> bool:
    return _asks(prompt, "asks_for_a_date") and not _asks(prompt, "speaks_of_a_time")


def _are_versions(entries: Sequence[Entry], keys: list[str]) -> bool:
    """Most keys have dots, and one of them is no decimal or date, as 2.4.1 or 3.10 beside 3.9."""
    dotted = [key for key in keys if _DOTTED.fullmatch(key)]
    if not dotted or len(dotted) < _MOST * len(keys):
        return False
    if any(key[0] in "vV" or re.search(r"\.\d+\.\d$", key) for key in dotted):
        return not all(map(_YEAR_FIRST.fullmatch, dotted))
    # Sums have digits in their questions.
    plain = (key for it, key in zip(entries, keys, strict=True) if not re.search(r"\d", it.prompt))
    tenths = {key.partition(".")[0] for key in dotted if re.fullmatch(r"\d+\.\d", key)}
    return any(key[-3:] in (".10", ".20") and key[:-3] in tenths for key in plain)


def _is_a_version(entry: Entry, key: str, are_versions: bool, has_dates: bool) -> bool:
    prompt = entry.prompt
    if entry.kind == "number":
        is_named = are_versions or _asks(_IN_PASSING.sub("", prompt), "asks_for_a_version")
        return is_named and not _asks(prompt, "asks_for_an_amount", "asks_how_many")
    date = _SHORT_DATE.fullmatch(key)
    if _asks(prompt, "asks_when", "asks_for_a_date"):
        return False
    if are_versions or _asks(prompt, "asks_for_a_version"):
        return True
    if _YEAR_FIRST.fullmatch(key) or _asks(prompt, "speaks_of_a_day"):
        return False
    # People write the month of such a date with two digits.
    return not (has_dates or (date and len(date[1]) == 2) or re.search(r"(?:^|\.)0\d", key))


def _is_no_quantity(key: str, prompt: str) -> bool:
    if _MONTH.fullmatch(key):
        return _asks(prompt, "asks_when", "asks_for_a_month") and not _asks(prompt, "asks_how_many")
    if _ADDRESS.fullmatch(key):
        return not _asks(prompt, "asks_for_an_amount")
    if not _LONG_DIGITS.fullmatch(key):
        return False
    from reflectlab.checks.answer.forms import is_a_phone

    return is_a_phone(key, prompt)
