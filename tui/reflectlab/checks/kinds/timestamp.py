"""The `timestamp` check: the answer is the expected date and time of day."""

from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace

from reflectlab.checks.kinds import date, time
from reflectlab.checks.kinds.kind import Fit, Key, quoted
from reflectlab.checks.kinds.value_kind import ValueKind
from reflectlab.checks.spec import Check
from reflectlab.core.languages import Lang
from reflectlab.core.translation import tr, tr_later

if TYPE_CHECKING:
    from reflectlab.checks.text.folding import View
    from reflectlab.checks.text.mentions import Mention, Passage


class Timestamp(ValueKind):
    name = "timestamp"
    other_names = ("datetime", "data i godzina", "data e hora")
    right_when = tr_later("Right when the answer is this date and time.")
    remedy = tr_later("Write a date and a time, such as 2027-02-24 14:30.")
    example = "2027-02-24 14:30"
    example_replies = ("ANSWER: 24 February 2027, 2:30 pm", "ANSWER: 2027-02-24 15:30")
    formats: ClassVar = {
        "en": "Work it out briefly. Then end your reply with a line that starts with ANSWER: and "
        "gives only the date and the time, with the month as a word.",
        "pl": "Rozwiąż zadanie zwięźle. Na końcu dodaj wiersz, który zaczyna się od ODPOWIEDŹ: "
        "i zawiera tylko datę i godzinę, z miesiącem zapisanym słownie.",
        "pt": "Resolva de forma breve. Depois termine com uma linha que comece com RESPOSTA: e "
        "traga apenas a data e o horário, com o mês por extenso.",
    }
    extras = date.KIND.extras
    is_in_time = may_be_partial = True

    def find(self, passage: "Passage") -> "list[Mention]":
        from reflectlab.checks.values.timestamps import with_times

        return with_times(passage, date.KIND.find(passage), time.KIND.find(passage))

    def same(self, first: str, second: str) -> bool:
        from reflectlab.checks.values.timestamps import same_timestamp

        return same_timestamp(first, second)

    def completed(self, mention: "Mention", passage: "Passage", reply: "View") -> "Mention":
        day, _, clock = (mention.value or "").partition(" ")
        if not day.startswith("--"):
            return mention
        dated = date.KIND.completed(replace(mention, value=day), passage, reply)
        return replace(dated, value=dated.value and f"{dated.value} {clock}".strip())

    def key(self, check: Check, lang: Lang) -> Key:
        if check.date_order and isinstance(check.expected, str):
            return self.read_key(check.expected, lang, check.date_order)
        return super().key(check, lang)

    def read_key(self, typed: str, lang: Lang, order: str | None = None) -> Key:
        value = self.only_mention(typed, lang, order).value or ""
        if value.startswith("-"):
            raise self.refusal(tr("{quote} has no year.", quote=quoted(typed)))
        if " " not in value:
            raise self.refusal(tr(self.not_a_value, quote=quoted(typed)))
        return Key(value, value)

    def recognise(self, value: str) -> Fit:
        day = date.without_clock(value)
        return date.KIND.recognise(day) if day != value else Fit.NO


KIND = Timestamp()
