"""The `date` check: the answer is the expected day of the calendar."""

import re
from datetime import date
from typing import TYPE_CHECKING

from reflectlab.checks.kinds.kind import (
    Extra,
    Fit,
    Key,
    quoted,
)
from reflectlab.checks.kinds.lists import ALSO
from reflectlab.checks.kinds.value_kind import ValueKind
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.explanations import Explanation, explain, explain_plural
from reflectlab.core.languages import Lang
from reflectlab.core.translation import tr, tr_later

if TYPE_CHECKING:
    from reflectlab.checks.text.folding import View
    from reflectlab.checks.text.mentions import Mention, Passage


_IN_DIGITS = (
    r"(?:\d{4}([-/.]) ?\d\d?\1 ?\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{4}|\d\d))"
    r"(?:[t ]\d\d?:\d\d[\d:.+-]*(?:z| [ap]m)?)?\.?(?: ?r\.?)?"
)
_CLOCK = re.compile(
    r"(?:(?<=\d)t|,? (?:(?:at|as|o|-) )?(?:godz\. ?|godzinie )?)"
    # A spreadsheet or a database writes a day as its midnight.
    r"(?!0?0:00(?::00(?:\.0+)?)?(?:z| utc|\+00:?00)?$)"
    r"\d\d?(?:[:h]\d\d[\d:.]*|h|(?= ?[ap]m))(?: ?[ap]\.?m\.?)?"
    r"(?:z| [a-z]{2,3}t| utc)?(?: ?[-+][\d:]+)?$"
)
_FILLERS = {"st", "nd", "rd", "th", "of", "the", "de", "º", "dia", "feira", "r", "roku", "dnia"}
_ORDERS = {"day-first": "dmy", "month-first": "mdy"}


def _read_order(typed: object) -> str:
    written = re.sub(r"[ _]", "-", str(typed).strip().lower())
    for order, letters in _ORDERS.items():
        if written in (order, letters):
            return order
    raise UserError(
        tr(
            "{quote} is no order of a date. Write day-first or month-first.",
            quote=quoted(str(typed)),
        )
    )


class Date(ValueKind):
    name = "date"
    other_names = ("data",)
    right_when = tr_later("Right when the answer is this date.")
    remedy = tr_later("Write a date such as 2027-02-24.")
    example = "24 February 2027"
    example_replies = ("ANSWER: 2027-02-24", "ANSWER: 25 February 2027")
    extras = (
        Extra(
            name="date_order",
            label=tr_later("Date order"),
            placeholder=tr_later("Optional: day-first or month-first"),
            help=tr_later("how a `date` check reads 03/04/2027: day-first or month-first"),
            metavar="ORDER",
            example="day-first",
            read=_read_order,
            explains_key=True,
        ),
        ALSO,
    )
    key_shows_language = is_in_time = may_be_partial = True

    right = explain("date.right", "The date matches.")
    wrong = explain("date.wrong", "The date is not the expected one.")
    none_found = explain(
        "date.none", "Neither a label nor the first or last sentence gives a date."
    )
    none_labelled = explain(
        "date.no_label", "No label is followed by a date, and strict reading needs one."
    )
    not_a_value = tr_later("{quote} is not a date.")
    not_one_value = tr_later("{quote} is not one date.")

    def find(self, passage: "Passage") -> "list[Mention]":
        from reflectlab.checks.values.dates import find_dates

        return find_dates(passage)

    def same(self, first: str, second: str) -> bool:
        from reflectlab.checks.values.dates import same_date

        return same_date(first, second)

    def completed(self, mention: "Mention", passage: "Passage", reply: "View") -> "Mention":
        from reflectlab.checks.answer.years import with_stated_year

        return with_stated_year(mention, passage, reply, self)

    def why_right(self, value: str, key: str) -> Explanation:
        from reflectlab.checks.values.dates import has_year

        if has_year(value):
            return self.right
        return explain("date.right_without_year", "The day and month match; no year was given.")

    def why_wrong(self, value: str, key: str) -> Explanation:
        from reflectlab.checks.values.dates import has_year

        if not has_year(value):
            return self.wrong
        days = (date.fromisoformat(value) - date.fromisoformat(key)).days
        if days > 0:
            return explain_plural(
                "date.late", "The date is {n:,} day late.", "The date is {n:,} days late.", days
            )
        return explain_plural(
            "date.early", "The date is {n:,} day early.", "The date is {n:,} days early.", -days
        )

    def key(self, check: Check, lang: Lang) -> Key:
        typed = check.expected
        if check.date_order and isinstance(typed, str) and not re.match(r"\d{4}-", typed):
            return self._key_in_order(typed, lang, check.date_order)
        return super().key(check, lang)

    def read_key(self, typed: str, lang: Lang) -> Key:
        return self._key_in_order(typed, lang, None)

    def _key_in_order(self, typed: str, lang: Lang, order: str | None) -> Key:
        from reflectlab.checks.values.dates import has_year

        mention, quote = self.only_mention(typed, lang, order), quoted(typed)
        if not (mention.value and has_year(mention.value)):
            raise self.refusal(tr("{quote} has no year.", quote=quote))
        if mention.remark:
            day = _in_words(mention.value)
            raise self.refusal(
                tr("{quote} names the wrong weekday: it is {day}.", quote=quote, day=day)
            )
        return Key(mention.value, mention.value)

    def describe(self, check: Check, key: str) -> str:
        return _in_words(key)

    def recognise(self, value: str) -> Fit:
        if without_clock(value) != value:
            return Fit.NO
        return Fit.SURE if re.fullmatch(_IN_DIGITS, value) or _names_a_month(value) else Fit.NO


def without_clock(value: str) -> str:
    """A folded value, less the time of day that ends it."""
    return _CLOCK.sub("", value)


def _in_words(value: str) -> str:
    from reflectlab.checks.text.calendar_words import describe_date

    return describe_date(date.fromisoformat(value))


def _names_a_month(text: str) -> bool:
    """A day and a month's name, among no other words than dates have."""
    from reflectlab.checks.text.calendar_words import short_weekdays
    from reflectlab.checks.values.date_forms import months, weekdays

    names = set(re.findall(r"[^\W\d_]+", text)) - _FILLERS
    if not names or not any(len(digits) <= 2 for digits in re.findall(r"\d+", text)):
        return False
    month = names & months().keys()
    rest = names - month - weekdays().keys() - short_weekdays()
    # Roman numerals are months only between a day and a year.
    spelt = any(name.strip("ivx") for name in month) or re.fullmatch(r"\d+.[ivx]+.\d{4}.*", text)
    return bool(month and spelt and not rest)


KIND = Date()
