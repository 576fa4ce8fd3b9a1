"""Units of measure and currencies, known only well enough to tell one from another."""

import re
from fractions import Fraction
from functools import cache

from reflectlab.checks.text.decoration import plain
from reflectlab.checks.text.folding import Span, fold
from reflectlab.checks.text.grammar import pattern
from reflectlab.checks.text.vocabulary import named_lists
from reflectlab.checks.values.numerals import plain_decimal
from reflectlab.core.languages import LANGUAGES

_REACH = 60
_SIGN = r"(?:\b(?:us|r|ca?|au?))?\$|[€£¥₹¢]"
# "km/h" and "m2" are other units than "km" and "m".
_FIRST_WORD = r"-?(?:us |euro ?(?=cent)|<degrees> (?=[a-z]))?([°º] ?[cf]|[a-z]+)(?![\w/^])"
_SIGN_AFTER = re.compile(rf"[ *\\\xa0]*({_SIGN})(?! ?\d)")
_SIGN_BEFORE = re.compile(rf"({_SIGN}|\b[a-z]{{3}})[\s*\\,-]*$")
_DOLLAR_OF_LATEX = re.compile(r"(?<![\\a-z])\$")
_CLOSES_LATEX = re.compile(r"[^$]*(?<![\\ ])(?<!\br)(?<!\bus)\$(?! ?\d)")
_MAY_MEAN = {
    "dollars": {"USD", "CAD", "AUD"},
    "pounds": {"GBP", "lb"},
    "m": {"metres", "minutes"},
    "cents": {"centavos"},
    "groszy": {"g"},
    "¥": {"JPY", "CNY"},
}
_HUNDREDTHS = {
    "cents": ("dollars", "USD", "CAD", "AUD", "EUR"),
    "centavos": ("BRL", "dollars", "USD"),
    "groszy": ("PLN",),
    "pence": ("GBP", "pounds"),
}


@cache
def _units() -> dict[str, str]:
    return {word: unit for lang in LANGUAGES for word, unit in named_lists("units", lang).items()}


@cache
def _currencies() -> dict[str, str]:
    lists = (named_lists("currencies", lang) for lang in LANGUAGES)
    return {word: unit for each in lists for word, unit in each.items()}


def is_money(unit: str | None) -> bool:
    return unit in _currencies().values()


def unit_opening(text: str) -> str | None:
    """The standard name of the unit that the text starts with, if it is a known one."""
    found = _SIGN_AFTER.match(fold(text)) or pattern(_FIRST_WORD).match(plain(text).text)
    word = found[1].replace(" ", "").replace("º", "°") if found else ""
    return _units().get(word) or _currencies().get(word)


def unit_beside(text: str, number: Span) -> str | None:
    """The unit after a number, or else the currency before it."""
    start, end = number
    if digit := re.search(r"\.?\d", text[start:end]):
        start += digit.start()
    before = fold(text[max(0, start - _REACH) : start]).rpartition("\n")[2]
    after = fold(text[end : end + _REACH]).partition("\n")[0]
    if len(_DOLLAR_OF_LATEX.findall(before)) % 2 and _CLOSES_LATEX.match(after):
        before, after = _DOLLAR_OF_LATEX.sub("", before), after.replace("$", "", 1)
    sign = _SIGN_BEFORE.search(before)
    currency, unit = sign and _currencies().get(sign[1]), unit_opening(after)
    if currency and not is_money(unit):
        return currency
    return unit or ("m" if re.search(r"\dm$", text[start:end]) else None)


def units_agree(first: str, second: str) -> bool:
    """Whether they can be the same unit, as "pounds" and "£" can."""
    narrower = second in _MAY_MEAN.get(first, ()) or first in _MAY_MEAN.get(second, ())
    return first == second or narrower


def in_other_coin(value: str, unit: str, wanted: str) -> str | None:
    """0.99 for 99 cents where dollars are wanted, and the other way round."""
    if wanted in _HUNDREDTHS.get(unit, ()):
        return plain_decimal(Fraction(value) / 100)
    return plain_decimal(Fraction(value) * 100) if unit in _HUNDREDTHS.get(wanted, ()) else None
