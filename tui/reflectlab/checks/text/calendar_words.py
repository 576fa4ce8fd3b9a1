"""Month and weekday names in each language. Babel has them too, but takes 7 MB to say them."""

from datetime import date
from functools import cache
from typing import Literal

from reflectlab.checks.text.folding import fold
from reflectlab.checks.text.vocabulary import setting, table
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.translation import tr, tr_later

Width = Literal["wide", "abbreviated"]

_WEEKDAYS = (
    tr_later("Monday"),
    tr_later("Tuesday"),
    tr_later("Wednesday"),
    tr_later("Thursday"),
    tr_later("Friday"),
    tr_later("Saturday"),
    tr_later("Sunday"),
)
_MONTHS = (
    # Translators: write each month in the form that it has in a date, as in "24 lutego 2027".
    tr_later("January"),
    tr_later("February"),
    tr_later("March"),
    tr_later("April"),
    tr_later("May"),
    tr_later("June"),
    tr_later("July"),
    tr_later("August"),
    tr_later("September"),
    tr_later("October"),
    tr_later("November"),
    tr_later("December"),
)


def month_names(lang: Lang, width: Width = "wide") -> tuple[str, ...]:
    """January first, in the form that a date uses: "lutego", not "luty"."""
    return tuple(setting(f"{width}_months", lang).split())


def weekday_names(lang: Lang, width: Width = "wide") -> tuple[str, ...]:
    """Monday first, as `date.weekday` counts."""
    return tuple(setting(f"{width}_weekdays", lang).split())


def describe_weekday(number: int) -> str:
    """In the user's language, whatever the task's. Monday is 0."""
    return tr(_WEEKDAYS[number])


def describe_date(day: date) -> str:
    return tr(
        "{weekday} {day} {month} {year}",
        weekday=describe_weekday(day.weekday()),
        day=day.day,
        month=tr(_MONTHS[day.month - 1]),
        year=day.year,
    )


def _numbered(names: tuple[str, ...], first: int) -> dict[str, int]:
    return {fold(name).rstrip("."): number for number, name in enumerate(names, first)}


@cache
def month_numbers(lang: Lang, width: Width) -> dict[str, int]:
    """The month that each folded name stands for."""
    forms = _numbered(month_names(lang, width), 1)
    if width == "wide":
        return forms | _numbered(tuple(setting("months_alone", lang).split()), 1)
    return forms | table("short_months", lang)


@cache
def weekday_numbers(lang: Lang, width: Width) -> dict[str, int]:
    """The weekday that each folded name stands for."""
    more = table("weekdays" if width == "wide" else "short_weekdays", lang)
    return _numbered(weekday_names(lang, width), 0) | more


@cache
def short_weekdays() -> set[str]:
    """The folded abbreviations of every language."""
    return {name for lang in LANGUAGES for name in weekday_numbers(lang, "abbreviated")}
