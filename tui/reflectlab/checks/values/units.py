"""Units of measure, known only well enough to tell one from another."""

import re
from functools import cache

from reflectlab.checks.text.decoration import plain
from reflectlab.checks.text.vocabulary import named_lists
from reflectlab.core.languages import LANGUAGES

# "km/h" and "m2" are other units than "km" and "m".
_FIRST_WORD = re.compile(r"-?([a-z]+)(?![\w/^])")


@cache
def _units() -> dict[str, str]:
    return {word: unit for lang in LANGUAGES for word, unit in named_lists("units", lang).items()}


def unit_opening(text: str) -> str | None:
    """The standard name of the unit that the text starts with, if it is a known one."""
    word = _FIRST_WORD.match(plain(text).text)
    return _units().get(word[1]) if word else None
