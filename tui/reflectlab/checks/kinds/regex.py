"""The `regex` check: a pattern matches anywhere in the reply."""

import math
import re
import unicodedata
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from reflectlab.checks.kinds.kind import (
    CheckKind,
    Key,
    Reply,
)
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.explanations import explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later

if TYPE_CHECKING:
    import regex


MATCH_SECONDS = 0.5
_MOST_REPEATS = 20_000


class Regex(CheckKind):
    name = "regex"
    may_take_long = True
    right_when = tr_later("Right when the reply matches this pattern.")
    remedy = tr_later("Write a pattern such as INC-[0-9]{5}.")
    example = "INC-[0-9]{5}"
    example_replies = ("See INC-48213.", "See INC-482.")

    def read_key(self, typed: str, lang: Lang) -> Key:
        compile_regex(typed)
        return Key(typed, typed)

    def describe(self, check: Check, key: str) -> str:
        return tr("a match for {pattern}", pattern=one_line(key))

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        try:
            span = find_match(reply.text, key)
        except (TimeoutError, MemoryError):
            why = explain(
                "regex.slow",
                "The regex gave up after {seconds} s; simplify it.",
                seconds=MATCH_SECONDS,
            )
            return Grade.because(Outcome.DOWN, why)
        if span is None:
            why = explain("regex.wrong", "The reply does not hold a match for the regex.")
            return Grade.because(Outcome.WRONG, why)
        read = one_line(reply.text[slice(*span)])
        why = explain("regex.right", "The reply holds a match for the regex.")
        return Grade.because(Outcome.RIGHT, why, answer=read, read=read, span=span)


def _repeats(source: str) -> int:
    """An upper bound on how far compiling would unroll the counted repeats."""
    counts = re.findall(r"(\)?)\{(\d{1,12})", source)
    of_groups = math.prod(int(count) or 1 for group, count in counts if group)
    return of_groups * max((int(count) or 1 for group, count in counts if not group), default=1)


@lru_cache(maxsize=256)
def compile_regex(source: str) -> "regex.Pattern[str]":
    import regex

    if _repeats(source) > _MOST_REPEATS:
        raise UserError(tr("The regex repeats too many times. Use smaller counts in its braces."))
    try:
        return regex.compile(unicodedata.normalize("NFC", source))
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise UserError(
            tr(
                "The regex is not valid: {cause}. "
                "Put a backslash before any of ( ) [ ] * + ? that you mean literally.",
                cause=one_line(str(error)),
            )
        ) from None


def find_match(reply: str, source: str) -> tuple[int, int] | None:
    """Where the regex first matches. Raises TimeoutError when that takes too long to tell."""
    composed = unicodedata.normalize("NFC", reply)
    match = compile_regex(source).search(composed, timeout=MATCH_SECONDS)
    if not match:
        return None
    start, end = (_decomposed_offset(reply, composed, offset) for offset in match.span())
    return start, end


def _decomposed_offset(reply: str, composed: str, offset: int) -> int:
    """The place in the reply of an offset into its composed form."""
    if composed == reply:
        return offset
    wanted = len(unicodedata.normalize("NFD", composed[:offset]))
    sizes = accumulate((len(unicodedata.normalize("NFD", char)) for char in reply), initial=0)
    return next(place for place, size in enumerate(sizes) if size >= wanted)


KIND = Regex()
