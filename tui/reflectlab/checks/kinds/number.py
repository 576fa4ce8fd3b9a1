"""The `number` check: the answer is the expected number."""

import re
from math import gcd
from typing import TYPE_CHECKING

from msgspec.structs import replace

from reflectlab.checks.kinds.kind import (
    Column,
    Extra,
    Fit,
    Key,
    Reply,
    quoted,
)
from reflectlab.checks.kinds.lists import ALSO
from reflectlab.checks.kinds.value_kind import ValueKind
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.explanations import Explanation, explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_number

if TYPE_CHECKING:
    from reflectlab.checks.text.mentions import Mention, Passage


ACCOUNTING = re.compile(r"\(\D{0,3}\d[\d.,]*\)|[\d.,]+-")
_CURRENCY = r"(?:r?\$|us\$|[€£¥])"
_IN_A_FILE = (
    rf"[-+]? ?{_CURRENCY}? ?-?(?!0\d)"
    r"(?:\d+|\d{1,3}([ .,'])\d{3}(?:\1\d{3})*|(?=[.,]\d))(?:[.,]\d+)?"
    rf"(?:e[-+]?\d+|(?: \d+)?/\d+)?\.?(?: ?(?:%|{_CURRENCY}|zl)| (?P<unit>[a-z]+\.?))?"
)
_SHORT_SUM = re.compile(rf"{_CURRENCY}\d+(?:[.,]\d\d?)?(?:[kmb]| ?bn)")
"""Without its currency, `4K` or `5m` may be something else."""
_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,14}")
"""Most keys are one, and need no reader."""
_LARGEST_SAFE_JSON_INTEGER = 2**53
_PADDED = re.compile(r"0\d\d")
"""As contests write their answers. With more digits it is likelier a code."""
_BRACKETED_UNIT = re.compile(r"(?<=[\d%]) ?\((?:[^()\d]|(?<=[a-z^])[23]\b)*[^\W\d]?\)$")
_MAY_HAVE_A_UNIT = re.compile(r"[^\d\s.,/%+-]")
_TOLERANCE = r"(?:±|\+/?-)? ?(?![1-9]\d{0,2},\d{3}$)(\d{0,30}[.,]?\d{1,30}(?:e[-+]?\d\d?)?)"


def _read_tolerance(typed: object) -> float:
    if written := re.fullmatch(_TOLERANCE, str(typed).strip().lower()):
        return float(written[1].replace(",", "."))
    raise UserError(
        tr(
            "The tolerance “{typed}” is not a plain number of 0 or more. Write one such as 0.01, "
            "or leave it out.",
            typed=one_line(str(typed), 20),
        )
    )


def _read_unit(typed: object) -> str:
    from reflectlab.checks.values.units import unit_opening

    if unit := unit_opening(str(typed)):
        return unit
    raise UserError(
        tr(
            "{quote} is not a unit that can be checked. Write one such as minutes, km or GB, "
            "or leave it out.",
            quote=quoted(str(typed)),
        )
    )


def _is_unreduced(grade: Grade, reply: Reply) -> bool:
    """6/8 does not answer a question that asks for its lowest terms."""
    from reflectlab.checks.text.decoration import plain
    from reflectlab.checks.text.grammar import asks

    start = grade.span[0] if grade.span else 0
    fraction = re.search(r"(\d+) ?/ ?(\d+)$", plain(grade.read or "").text)
    if not fraction or (common := gcd(top := int(fraction[1]), bottom := int(fraction[2]))) == 1:
        return False
    reduced = rf"\b{top // common}" + ("" if common == bottom else f" ?/ ?{bottom // common}")
    goes_on = re.search(rf"[= ]{reduced}\b", plain(reply.text[start : start + 200]).text)
    return not goes_on and asks(reply.prompt, "asks_for_lowest_terms")


UNIT = Extra(
    name="answer_unit",
    # Translators: a unit of measure, such as km
    label=tr_later("Unit"),
    placeholder=tr_later("Optional: such as km"),
    help=tr_later("the unit of a `number` check: the same number in another unit is wrong"),
    metavar="UNIT",
    example="km",
    read=_read_unit,
    comes_with_key=True,
)


class Number(ValueKind):
    name = "number"
    other_names = ("numeric", "integer", "liczba", "numero")
    right_when = tr_later("Right when the answer is this number.")
    remedy = tr_later("Write a number such as 42 or 0.5.")
    example = "51"
    example_replies = ("ANSWER: 51", "ANSWER: 52")
    extras = (
        Extra(
            name="tolerance",
            label=tr_later("Tolerance"),
            placeholder=tr_later("Optional: such as 0.01"),
            help=tr_later("the largest difference that passes a `number` check"),
            metavar="X",
            example="0.5",
            read=_read_tolerance,
        ),
        ALSO,
        UNIT,
    )
    is_quantity = True

    right = explain("number.right", "The number matches.")
    none_found = explain(
        "number.none", "Neither a label nor the first or last sentence gives a number."
    )
    none_labelled = explain(
        "number.no_label", "No label is followed by a number, and strict reading needs one."
    )
    not_a_value = tr_later("{quote} is not a number.")
    not_one_value = tr_later("{quote} is not one number.")

    def find(self, passage: "Passage") -> "list[Mention]":
        from reflectlab.checks.values.numbers import find_numbers

        return find_numbers(passage)

    def same(self, first: str, second: str) -> bool:
        from reflectlab.checks.values.numerals import same_number

        return same_number(first, second)

    def matches(self, check: Check, value: str, key: str) -> bool:
        from reflectlab.checks.values.numerals import is_within

        return self.same(value, key) or is_within(value, key, check.tolerance or 0)

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        grade = super().grade(check, key, reply)
        if grade.outcome is Outcome.RIGHT and _is_unreduced(grade, reply):
            why = self.wrong
            return replace(grade, outcome=Outcome.WRONG, detail=why.english, reasons=why.reasons)
        # Another accepted answer may well be the same amount in another unit.
        is_another = check.also and key != self.key(check, reply.lang).value
        if is_another or not (check.answer_unit and grade.span and grade.answer):
            return grade
        from reflectlab.checks.values.units import in_other_coin, unit_beside, units_agree

        unit = unit_beside(reply.text, grade.span)
        if unit is None or units_agree(unit, check.answer_unit):
            return grade
        value = in_other_coin(grade.answer, unit, check.answer_unit)
        if value and self.matches(check, value, key):
            why = self.why_right(value, key)
            right = replace(grade, outcome=Outcome.RIGHT, answer=value)
            return replace(right, detail=why.english, reasons=why.reasons)
        if grade.outcome is not Outcome.RIGHT:
            return grade
        why = explain(
            "number.other_unit",
            "The unit is {unit}, and not {expected}.",
            unit=unit,
            expected=check.answer_unit,
        )
        return replace(grade, outcome=Outcome.WRONG, detail=why.english, reasons=why.reasons)

    def settle(self, check: Check, lang: Lang) -> Check:
        typed = check.expected
        if isinstance(typed, str) and _MAY_HAVE_A_UNIT.search(typed):
            from reflectlab.checks.text.decoration import plain
            from reflectlab.checks.values.units import unit_beside

            number = self.only_mention(_BRACKETED_UNIT.sub("", typed := typed.strip()), lang)
            span = plain(typed).locate(number.start, number.end)
            check = replace(check, answer_unit=unit_beside(typed.replace("(", " "), span))
        return super().settle(check, lang)

    def why_right(self, value: str, key: str) -> Explanation:
        if self.same(value, key):
            return self.right
        return explain("number.near", "The number is within the tolerance.")

    def second_reading(self, passage: "Passage", mention: "Mention") -> "Mention | None":
        from reflectlab.checks.values.numbers import as_a_fraction

        return as_a_fraction(passage, mention)

    def why_wrong(self, value: str, key: str) -> Explanation:
        from reflectlab.checks.values.numerals import difference

        gap = difference(value, key)
        size = one_line(gap.removeprefix("-"), 24)
        if gap.startswith("-"):
            return explain("number.low", "The number is too low by {gap}.", gap=size)
        return explain("number.high", "The number is too high by {gap}.", gap=size)

    def read_key(self, typed: str, lang: Lang) -> Key:
        if _PLAIN_INTEGER.fullmatch(typed):
            return Key(typed, int(typed))
        number = _BRACKETED_UNIT.sub("", typed.strip())
        return self.read_json_number(super().read_key(number, lang).value, lang)

    def read_json_number(self, digits: str, lang: Lang) -> Key:
        from reflectlab.checks.text.vocabulary import setting

        if "." not in digits and abs(int(digits)) <= _LARGEST_SAFE_JSON_INTEGER:
            return Key(digits, int(digits))
        if "." in digits and repr(float(digits)) == digits:
            return Key(digits, float(digits))
        return Key(digits, digits.replace(".", setting("decimal_mark", lang)))

    def brief(self, check: Check) -> str:
        return tr_number(check.value, "") if isinstance(check.value, float) else str(check.value)

    def describe(self, check: Check, key: str) -> str:
        key = tr_number(key, "")
        key = f"{key} {check.answer_unit}" if check.answer_unit else key
        if check.tolerance:
            return tr(
                "the number {number} ± {gap}", number=key, gap=tr_number(check.tolerance, ".15g")
            )
        return tr("the number {number}", number=key)

    def recognise(self, value: str) -> Fit:
        if _PLAIN_INTEGER.fullmatch(value) or _SHORT_SUM.fullmatch(value):
            return Fit.SURE
        if _PADDED.fullmatch(value):
            return Fit.MAYBE
        if number := re.fullmatch(_IN_A_FILE, bare := _BRACKETED_UNIT.sub("", value)):
            return Fit.MAYBE if number["unit"] or bare != value else Fit.SURE
        return Fit.SURE if ACCOUNTING.fullmatch(value) else Fit.NO

    def fits_column(self, column: Column, prompt: str) -> bool:
        if _PADDED.fullmatch(column.value.strip()):
            return 2 * column.alike >= column.size
        from reflectlab.checks.text.folding import fold
        from reflectlab.checks.text.grammar import pattern

        # "5 km" under "How far?" is 5, even in a quiz on many subjects.
        asks_for_it = pattern(r"(?:^|[.!?\n] ?)<asks_how_many>\b").search(fold(prompt[-300:]))
        return bool(asks_for_it) or super().fits_column(column, prompt)


KIND = Number()
