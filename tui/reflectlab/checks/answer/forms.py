"""Texts that have several spellings: amounts, versions, months, durations, phone numbers and lists.

The expected text says which form to look for. The reader then chooses the reply's value of that
form without seeing the expected one.
"""

import re
from functools import cache

from reflectlab.checks.answer.opening import is_yes_or_no
from reflectlab.checks.answer.value_type import ValueType
from reflectlab.checks.text.calendar_words import month_numbers
from reflectlab.checks.text.decoration import plain
from reflectlab.checks.text.grammar import asks, expand, pattern
from reflectlab.checks.text.mentions import Mention, Passage, Question
from reflectlab.checks.text.vocabulary import named_lists, one_of, table
from reflectlab.checks.values.numbers import find_numbers
from reflectlab.checks.values.numerals import same_number
from reflectlab.checks.values.texts import comparable, same_text, truth, truth_or_initial
from reflectlab.checks.values.units import is_money, unit_beside, unit_opening, units_agree
from reflectlab.core.languages import LANGUAGES

_VERSION = re.compile(r"(?<![\w.])(?<!(?<!\w)-)v?(\d+(?:\.\d+)*)((?:[-+.]?[a-z]\w*|\+)*)")
_IS_A_VERSION = re.compile(r"v\d+|v?\d+(?:\.\d+)+|v?\d+\.\d+\.\d+-?[a-z][\w.]*")
_PHONE = re.compile(r"(?<![\w+.-])(?:\(?\+ ?|\()?\d(?:(?:\) ?|[ .-]| ?\(| - )?\d){6,16}(?!\w)")
_LOOKS_LIKE_A_PHONE = re.compile(
    r"\+[\d ().-]{10,}|\(\d{2,4}\) ?\d{3}[\d .-]{4,}|\d{3}-\d{3}-\d{4}"
)
_QUALIFIES = r"(?:[<>≤≥]=?|\b<above_or_below>) ?(?:r?\$|[€£¥])? ?$"


class Form(ValueType):
    def expected(self, key: Passage) -> str | None:
        """The value that the key is, if all of it is one value of this form."""
        found = self.find(key)
        is_whole = len(found) == 1 and (found[0].start, found[0].end) == (0, len(key.text))
        return found[0].value if is_whole else None

    def accepts(self, value: str, expected: str, question: Question) -> bool:
        return value == expected


class Version(Form):
    """`v2.4.0` is 2.4, and 3.10 is not 3.1."""

    def find(self, passage: Passage) -> list[Mention]:
        return [
            Mention(*it.span(), _short(it[1]) + it[2].lstrip("-."), weak=it[0].isdecimal())
            for it in _VERSION.finditer(passage.text)
        ]

    def expected(self, key: Passage) -> str | None:
        return super().expected(key) if _IS_A_VERSION.fullmatch(key.text) else None

    def accepts(self, value: str, expected: str, question: Question) -> bool:
        # Elsewhere, 2 and 2.0 may be what a program prints.
        if asks(question.prompt, "asks_for_a_version"):
            return value.removesuffix(".0") == expected.removesuffix(".0")
        return value == expected


def _short(numbers: str) -> str:
    return numbers.removesuffix(".0") if numbers.count(".") == 2 else numbers


@cache
def _month_names() -> dict[str, int]:
    names: dict[str, int] = {}
    for lang in LANGUAGES:
        names |= month_numbers(lang, "wide") | month_numbers(lang, "abbreviated")
        names |= table("in_months", lang)
    return names


@cache
def _month() -> re.Pattern[str]:
    return expand(
        rf"\b(?!<not_a_month>\b)(?P<name>{one_of(_month_names())})\b"
        r"(?:\.?(?:,? (?:<date_link> )?|[-/])(?P<year>\d{4}|'\d\d)\b(?: r\b\.?| roku\b)?)?"
        r"|(?<![\w./-])(?:(?P<first>0?[1-9]|1[0-2])[-/.](?P<then>(?:19|20)\d\d)"
        r"|(?P<iso>(?:19|20)\d\d)[-/](?P<last>0[1-9]|1[0-2]))(?!\w|[-/.]\d)"
    )


class Month(Form):
    """A month of a year: `Mar 2021`, `03/2021` or `2021-03`."""

    is_in_time = True

    def find(self, passage: Passage) -> list[Mention]:
        found = []
        for it in _month().finditer(passage.text):
            month = _month_names()[it["name"]] if it["name"] else int(it["first"] or it["last"])
            year = (it["year"] or it["then"] or it["iso"] or "").replace("'", "20")
            found.append(Mention(*it.span(), f"{year}-{month:02}", weak=not year))
        return found

    def expected(self, key: Passage) -> str | None:
        # "2011-12" may be a season, and "5/2000" a law.
        is_clear = re.search(r"[a-z].*\d|^0\d", key.text)
        return super().expected(key) if is_clear or _asks_when(key.question.prompt) else None


def _asks_when(prompt: str) -> bool:
    return asks(prompt, "asks_when", "asks_for_a_month")


class Phone(Form):
    """Only the digits count, and the plus before a country's code."""

    def find(self, passage: Passage) -> list[Mention]:
        return [
            Mention(*it.span(), re.sub(r"\(0\)|[^\d+]", "", it[0]))
            for it in _PHONE.finditer(passage.text)
        ]

    def expected(self, key: Passage) -> str | None:
        return super().expected(key) if is_a_phone(key.text, key.question.prompt) else None

    def accepts(self, value: str, expected: str, question: Question) -> bool:
        if value.lstrip("+") == expected.lstrip("+"):
            return True
        if asks(question.prompt, "asks_for_a_country_code"):
            return False
        at_home = named_lists("calling_codes", question.lang)
        return any(
            whole.lstrip("+").startswith(code)
            and local == trunk.strip("-") + whole.lstrip("+").removeprefix(code)
            for whole, local in ((value, expected), (expected, value))
            for code, trunk in at_home.items()
        )


def is_a_phone(text: str, prompt: str) -> bool:
    if not _PHONE.fullmatch(text) or re.fullmatch(r"\d{1,3}(?:\.\d{1,3}){3}", text):
        return False
    return bool(_LOOKS_LIKE_A_PHONE.fullmatch(text)) or (
        asks(prompt, "asks_for_a_phone") and not asks(prompt, "asks_how_many")
    )


_DURATION = (
    r"(?<![\w.,:])(?:(\d+) ?<unit_hours>\b(?:,? <conjunction>)? ?|(\d+)h)"
    r"(\d\d?)(?: ?(?:m|mins?|minut\w*)\b|(?![.,:]?\w| \w))(?!,?(?: <conjunction>)? ?\d)"
)


class Duration(Form):
    """Hours and minutes: `1h30`, `1h 30m` or `1 hour and 30 minutes`."""

    def find(self, passage: Passage) -> list[Mention]:
        return [
            Mention(*it.span(), f"{int(it[1] or it[2])}:{int(it[3])}")
            for it in pattern(_DURATION).finditer(passage.text)
        ]


_MEASURE = (
    r"(?:[°º] ?[cf]?|%|(?!<alternative>\b|<no_unit>\b)[a-z]+[²³]?)?(?: ?\b<working_days>\b)?"
    r"(?: ?(?:/ ?|\b<per> )[a-z]+[²³]?)?"
)


class Amount(Form):
    """A number and what it counts, as in `30 days`, `$15/hour` or `15k`.

    A value is the number, its currency and the words after it, with a bar between them.
    """

    is_quantity = True

    def find(self, passage: Passage) -> list[Mention]:
        return find_numbers(passage)

    def same(self, first: str, second: str) -> bool:
        return same_number(first, second)

    def completed(self, mention: Mention, passage: Passage, reply: object = None) -> Mention:
        if not mention.value or mention.denied:
            return mention
        after = passage.after(mention)
        if re.search(r"\d[mb]$", passage.view.spelling(mention.start, mention.end)):
            after = passage.text[mention.end - 1] + after
        unit = unit_beside(passage.view.source, passage.view.locate(mention.start, mention.end))
        after = re.sub(r"(?<=[a-z])\^?([23])\b", lambda it: "²³"[int(it[1]) - 2], after)
        after = pattern(r"\b<degrees>\b|º").sub("°", after)
        words = re.findall(r"° ?[cf]\b|[^\W\d]\w*|[/%+°]", re.split(r"[,;.!?(]| [-—]", after)[0])
        words = ["/" if pattern("<per>").fullmatch(it) else unit_opening(it) or it for it in words]
        if pattern(_QUALIFIES).search(passage.before(mention)):
            return Mention(mention.start, mention.end)
        if words[:2] in (["°", "°C"], ["°", "°F"]):
            del words[0]
        counted = " ".join(it for it in words if not is_money(it))
        value = f"{mention.value}|{unit if is_money(unit) else ''}|{counted}"
        return Mention(mention.start, mention.end, value)

    def expected(self, key: Passage) -> str | None:
        found = self.find(key)
        if len(found) != 1 or found[0].weak or not (value := self.completed(found[0], key).value):
            return None
        [number], (_, currency, _) = found, value.split("|")
        before, rest = key.text[: number.start].strip(), key.after(number)
        digits = key.view.spelling(number.start, number.end)
        if before and not is_money(unit_opening(before)):
            return None
        if not re.search(r"\d", digits):
            return None if rest else value
        if re.fullmatch(r"[1-5]\d\d [a-z ]+", key.text) and asks(key.question.prompt, "status"):
            return value
        if not rest:
            # "4K" is a name.
            is_scaled = re.search(r"[^\W\d]$", digits) and not re.fullmatch(r"\d[A-Z]", digits)
            return value if currency or is_scaled else None
        if not pattern(_MEASURE).fullmatch(rest.strip()):
            return None
        is_a_unit = unit_opening(rest.partition("/")[0]) or not rest.strip()[0].isalpha()
        if rest[0].isalpha():
            # "5G", "3D" and "1990s" are names too.
            is_a_name = re.fullmatch(r"\d+[A-Z]|\d{4}s", key.view.spelling(0, len(key.text)))
            return value if is_a_unit and not is_a_name else None
        return value if is_a_unit or not key.view.is_capital(number.end + 1) else None

    def accepts(self, value: str, expected: str, question: Question) -> bool:
        number, currency, counted = value.split("|")
        wanted_number, wanted_currency, wanted = expected.split("|")
        if currency and not units_agree(currency, wanted_currency):
            return False
        ours, theirs = counted.split(), wanted.split()
        says_the_same = len(ours) >= len(theirs) and all(map(units_agree, ours, theirs))
        goes_on = theirs and ours[len(theirs) :][:1] == ["/"]
        is_right = not ours or (says_the_same and not goes_on and "+" not in ours)
        return is_right and same_number(number, wanted_number)


_FORMS = (Phone(), Month(), Duration(), Version(), Amount())


def form_of(key: str, question: Question) -> tuple[Form, str] | None:
    """The key's form, and its value. Where the form is what is asked for, it has none."""
    passage = Passage(plain(key.strip().removesuffix(".")), question)
    if len(passage.text.split()) > 6 or asks(question.prompt, "asks_for_a_form"):
        return None
    # Elsewhere, "five" may be asked for as a word.
    if not (re.search(r"\d", passage.text) or asks(question.prompt, "asks_how_many")):
        return None
    for form in _FORMS:
        if expected := form.expected(passage):
            return form, expected
    return None


def same_truth(answer: str, key: str, question: Question) -> bool:
    """`Y` for yes. An expected `N` may be nitrogen, so it is no only under a yes-or-no question."""
    says = truth(key)
    if says is None and truth(answer) is not None and is_yes_or_no(question):
        says = truth_or_initial(key)
    return says is not None and truth_or_initial(answer) is says


def same_list(answer: str, key: str, question: Question) -> bool:
    """However the items are parted. Their order counts unless the question says otherwise."""
    gap = r"(?:[,;] |(?<!\d)[,;]|;)(?:<conjunction> )?| <conjunction> "
    ours, theirs = (pattern(gap, question.lang).split(it) for it in (answer, key))
    if len(ours) != len(theirs) or len(ours) < 2 or asks(question.prompt, "asks_for_a_form"):
        return False
    if asks(question.prompt, "in_any_order"):
        ours, theirs = (sorted(it, key=comparable) for it in (ours, theirs))
    return all(map(same_text, ours, theirs))
