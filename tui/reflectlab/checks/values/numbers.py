"""Finding the numbers in a passage."""

import re
from fractions import Fraction
from functools import cache

from msgspec.structs import replace

from reflectlab.checks.text.folding import fold
from reflectlab.checks.text.grammar import expand, pattern
from reflectlab.checks.text.mentions import Mention, Passage, apart_from, merged
from reflectlab.checks.text.vocabulary import one_of, table
from reflectlab.checks.values.date_forms import LONE_YEAR
from reflectlab.checks.values.dates import calendar_phrases
from reflectlab.checks.values.number_words import spelt_numbers
from reflectlab.checks.values.numerals import Unreadable, parse_digits, plain_decimal, power_of_ten
from reflectlab.core.explanations import explain
from reflectlab.core.languages import LANGUAGES, Lang

_DIGITS = r"(?:[1-9]\d{0,2}(?:[ ']\d{3}(?![\d/]))+|\d+|(?<![\w.])(?=\.\d))(?:[.,]\d+)*"
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_INITIALS = {"m": 10**6, "b": 10**9}
_NOT_QUANTITIES = (
    r"\b\d{1,2}(?::\d\d){1,2}\b|\b\d{1,2}h\d\d\b|\b<numbered> \d+\b|(?<=[a-z])\^\d"
    r"|\b(?!(?:x|r|usd|eur|pln|brl)\d)[a-z]+\d+|\b[a-z]{2,}-\d+"
)
_MAY_HOLD_A_DATE = re.compile(r"[a-z]|\d[-./]\d+[-./]\d")


@cache
def _scales() -> dict[str, int]:
    return {"k": 1000} | {w: n for lang in LANGUAGES for w, n in table("scales", lang).items()}


@cache
def _number(lang: Lang) -> re.Pattern[str]:
    return expand(
        r"(?P<minus>(?<![\w)%-])-(?:r\$? ?)?|(?<== )- |(?<!\d )\b<minus> )?(?:r?\$|[€£¥])?"
        rf"(?:(?P<whole>\d{{1,9}})(?: <conjunction>)? (?=\d{{1,3}}/\d))?(?P<digits>{_DIGITS})"
        rf"(?: ?/ ?(?P<divisor>{_DIGITS}))?"
        r"(?:(?:e| ?[x×*·] ?10\^\(?)(?P<exponent>[-+]?\d+)| ?[x×*·] ?10(?P<raised>⁻?[⁰¹²³⁴-⁹]+))?"
        rf"(?P<half> <and_a_half>\b)?(?: ?(?P<scale>{one_of(_scales())})\b(?<! k))?"
        r"(?P<initial>[mb]\b)?(?P<ordinal>(?:st|nd|rd|th|[ºª])\b)?"
        r"(?P<symbol> ?[π√]|\.?‾|[⁰¹²³⁴-⁹]|:\d+)?"
        r"(?P<below>(?: ?°[cf]?| [a-z]+(?: celsius| fahrenheit)?)? <below_zero>\b)?",
        lang,
    )


def _value(match: re.Match[str], lang: Lang) -> Fraction:
    if match["symbol"] or match.string.endswith(("√", "√(", "sqrt(", "÷"), 0, match.start()):
        raise Unreadable(
            explain("number.expression", "{quote} is part of an expression, not a plain number.")
        )
    value = parse_digits(match["digits"], lang)
    if match["divisor"]:
        if not (divisor := parse_digits(match["divisor"], lang)):
            raise Unreadable(explain("number.by_zero", "{quote} divides by zero."))
        value /= divisor
    if match["whole"] or match["half"]:
        value += int(match["whole"] or 0) + Fraction(bool(match["half"]), 2)
    if exponent := match["exponent"] or match["raised"]:
        value *= power_of_ten(exponent.translate(_SUPERSCRIPTS))
    if match["scale"]:
        value *= _scales().get(match["scale"], 1)
    return -value if match["minus"] or match["below"] else value


def _initial_is_a_scale(match: re.Match[str], passage: Passage) -> bool:
    """Both "5M" and "$5m" are five million, but "5m" and LaTeX's "$5m$" are five metres."""
    view = passage.view
    start, end = view.locate(match.start("digits"), match.end("initial"))
    is_money = view.source.endswith(tuple("$€£¥"), 0, start) and view.source[end : end + 1] != "$"
    return is_money or view.is_capital(match.start("initial"))


def _mention(match: re.Match[str], passage: Passage) -> Mention:
    is_a_scale = match["initial"] and _initial_is_a_scale(match, passage)
    try:
        number = _value(match, passage.question.lang)
        value = plain_decimal(number * _INITIALS[match["initial"]] if is_a_scale else number)
    except Unreadable as error:
        return passage.unreadable(*match.span(), error.why)
    return Mention(*match.span(), value, weak=bool(match["ordinal"]))


def numbers_in_digits(passage: Passage) -> list[Mention]:
    return [_mention(match, passage) for match in _number(passage.lang).finditer(passage.text)]


def find_numbers(passage: Passage) -> list[Mention]:
    """The quantities, leaving out the digits of dates, times and names."""
    text = passage.text
    years = [Mention(*year.span(), year[0]) for year in LONE_YEAR.finditer(text)]
    if years and pattern(r"\b<asks_for_a_year>\b").search(fold(passage.question.prompt)):
        return years
    others = [Mention(*m.span()) for m in pattern(_NOT_QUANTITIES, passage.lang).finditer(text)]
    if _MAY_HOLD_A_DATE.search(text):
        others += calendar_phrases(passage)
    return apart_from(others, merged(numbers_in_digits(passage), list(spelt_numbers(passage))))


def as_a_fraction(passage: Passage, mention: Mention) -> Mention | None:
    """0.25 for "25%", unless the question speaks of percentages, and so may ask for one."""
    if not (mention.value and pattern(" ?<unit_share>").match(passage.after(mention))):
        return None
    if pattern("<unit_share>|p[eo]rcent").search(fold(passage.question.prompt)):
        return None
    return replace(mention, value=plain_decimal(Fraction(mention.value) / 100))
