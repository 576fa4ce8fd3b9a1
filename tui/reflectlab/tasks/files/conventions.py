"""Date and number conventions: what 03/04/2027 and 1.234 mean in this file."""

import re
from collections.abc import Sequence

from reflectlab.checks.kinds.number import ACCOUNTING
from reflectlab.checks.text.vocabulary import setting
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.tasks.files.cells import Value
from reflectlab.tasks.files.entries import Entry
from reflectlab.tasks.files.rows import FileRow

_DATE = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_DATED = ("date", "timestamp")
_ASKS_FOR = {
    "day first": re.compile(r"\bdd[-/.]mm[-/.](?:yy|rr|aa)", re.IGNORECASE),
    "month first": re.compile(r"\bmm[-/.]dd[-/.](?:yy|rr|aa)", re.IGNORECASE),
}
_NUMERAL = re.compile(r"\d+(?:[ '\xa0\u202f]\d{3})*(?:[.,]\d+)+")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_OTHER = {".": ",", ",": "."}
_ORDER_BY_ROW = {
    "day first": tr_later(
        "Dates such as 03/04/2027 are read day first, like the one on line {line}."
    ),
    "month first": tr_later(
        "Dates such as 03/04/2027 are read month first, like the one on line {line}."
    ),
}
_ORDER_BY_PROMPT = {
    "day first": tr_later("Dates such as 03/04/2027 are read day first, as the prompt asks."),
    "month first": tr_later("Dates such as 03/04/2027 are read month first, as the prompt asks."),
}
_MARK_BY_ROW = {
    ".": tr_later("Numbers have a decimal point, like the one on line {line}."),
    ",": tr_later("Numbers have a decimal comma, like the one on line {line}."),
}
_MARK_BY_LANGUAGE = {
    ".": tr_later("Numbers have a decimal point, as in the tasks' language ({language})."),
    ",": tr_later("Numbers have a decimal comma, as in the tasks' language ({language})."),
}


class Conventions:
    """How the rows of one language write dates and numbers."""

    def __init__(self, entries: Sequence[Entry], lang: Lang, doubt_numbers: bool) -> None:
        self._lang, self._doubt_numbers = lang, doubt_numbers
        self.notes: dict[str, None] = {}
        self._orders: dict[str, FileRow] = {}
        self._marks: dict[str, FileRow] = {}
        for entry in entries:
            if entry.kind in _DATED and (order := _order_shown(_written(entry))):
                self._orders.setdefault(order, entry.row)
            elif entry.kind == "number" and (mark := _mark_shown(_written(entry))):
                self._marks.setdefault(mark, entry.row)

    def settle(self, entry: Entry) -> Value:
        """The expected value, spelt so that the checker can take it only one way."""
        if (
            entry.kind in _DATED
            and not entry.details.get("date_order")
            and (text := _written(entry))
        ):
            return _DATE.sub(lambda date: self._date(date, entry.prompt), text)
        if entry.kind == "number" and (text := _written(entry)):
            _refuse_accounting(text)
            return _NUMERAL.sub(self._number, text)
        return entry.expected

    def date_order(self, entry: Entry) -> str | None:
        """How to read the dates in a reply, where the file shows more than its language does."""
        if entry.kind not in _DATED or not (self._orders or _DATE.search(_written(entry))):
            return None
        orders = _asked(entry.prompt) or set(self._orders)
        if len(orders) != 1 or setting("date_order", self._lang) in orders:
            return None
        return orders.pop().replace(" ", "-")

    def _date(self, date: re.Match[str], prompt: str) -> str:
        first, _, second, year = date.groups()
        if int(first) == int(second) or _order_shown(date[0]):
            return date[0]
        order, note = self._order(date[0], prompt)
        self.notes[note] = None
        day, month = (first, second) if order == "day first" else (second, first)
        if len(year) == 2:
            year = ("20" if int(year) < 69 else "19") + year
        return f"{year}-{month:0>2}-{day:0>2}"

    def _order(self, date: str, prompt: str) -> tuple[str, str]:
        asked = _asked(prompt)
        if len(orders := asked | self._orders.keys()) == 1:
            [order] = orders
            if asked:
                return order, tr(_ORDER_BY_PROMPT[order])
            return order, tr(_ORDER_BY_ROW[order], line=self._orders[order].place)
        if not orders and setting("date_order", self._lang) == "day first":
            return "day first", tr(
                "Dates such as 03/04/2027 are read day first, as in the tasks' language "
                "({language}).",
                language=LANGUAGES[self._lang],
            )
        doubt = (
            tr("“{date}” can be read day first or month first, and the file has both.", date=date)
            if orders
            else tr(
                "“{date}” can be read day first or month first, and no other row shows which.",
                date=date,
            )
        )
        remedy = tr("Write it year first, as in 2027-04-03, or name the month.")
        raise UserError(f"{doubt} {remedy}")

    def _number(self, numeral: re.Match[str]) -> str:
        digits = numeral[0]
        own = setting("decimal_mark", self._lang)
        if len(self._marks) == 1:
            [(mark, row)] = self._marks.items()
            if mark != own or _EITHER_WAY.fullmatch(digits):
                self.notes[tr(_MARK_BY_ROW[mark], line=row.place)] = None
            return digits if mark == own else digits.translate(str.maketrans(_OTHER))
        if _EITHER_WAY.fullmatch(digits):
            self._trust_language(digits, own)
        return digits

    def _trust_language(self, digits: str, own: str) -> None:
        known = own in digits or setting("group_mark", self._lang) in digits
        if self._marks or self._doubt_numbers or not known:
            whole = re.sub(r"\D", "", digits)
            doubt = (
                tr(
                    "“{digits}” can be a decimal or {whole}, and the file has both marks.",
                    digits=digits,
                    whole=whole,
                )
                if self._marks
                else tr(
                    "“{digits}” can be a decimal or {whole}, and no other row shows which.",
                    digits=digits,
                    whole=whole,
                )
            )
            remedy = tr("Write {digits}0 for the decimal, or {whole}.", digits=digits, whole=whole)
            raise UserError(f"{doubt} {remedy}")
        self.notes[tr(_MARK_BY_LANGUAGE[own], language=LANGUAGES[self._lang])] = None


def _asked(prompt: str) -> set[str]:
    return {order for order, form in _ASKS_FOR.items() if form.search(prompt)}


def _written(entry: Entry) -> str:
    """The value in plain digits. A JSON number has no spelling, and so shows nothing."""
    return entry.expected.strip().translate(_FULL_WIDTH) if isinstance(entry.expected, str) else ""


def _order_shown(value: str) -> str | None:
    if date := _DATE.search(value):
        first, second = int(date[1]), int(date[3])
        if min(first, second) <= 12 < max(first, second):
            return "day first" if first > second else "month first"
    return None


def _mark_shown(value: str) -> str | None:
    """The decimal mark, if this value could be written with no other."""
    numeral = _NUMERAL.search(value)
    if not numeral or _EITHER_WAY.fullmatch(numeral[0]):
        return None
    last = max(".,", key=numeral[0].rfind)
    return last if numeral[0].count(last) == 1 else _OTHER[last]


def _refuse_accounting(value: str) -> None:
    if ACCOUNTING.fullmatch(value):
        raise UserError(
            tr(
                "“{value}” may or may not be negative. Write it plainly, with a minus sign in "
                "front if it is.",
                value=one_line(value, 40),
            )
        )
