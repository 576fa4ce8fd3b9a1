"""The `text` check: the answer is the expected words, or symbols."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from reflectlab.checks.kinds.kind import (
    Key,
    Reply,
    quoted,
)
from reflectlab.checks.kinds.value_kind import Reader, ValueKind
from reflectlab.checks.spec import Check
from reflectlab.core.explanations import explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.translation import tr, tr_later

if TYPE_CHECKING:
    from reflectlab.checks.text.mentions import Mention, Passage


class Text(ValueKind):
    name = "text"
    other_names = ("tekst", "texto")
    right_when = tr_later("Right when the answer is this text.")
    remedy = tr_later("Write the answer, such as Paris.")
    example = "Paris"
    example_replies = ("ANSWER: paris", "ANSWER: Lyon")
    is_free_text = True

    right = explain("text.right", "The text matches.")
    wrong = explain("text.wrong", "The text is not the expected one.")

    def same(self, first: str, second: str) -> bool:
        from reflectlab.checks.values.texts import same_text

        return same_text(first, second)

    def second_reading(self, passage: "Passage", mention: "Mention") -> "Mention | None":
        from reflectlab.checks.values.texts import whole_text

        return whole_text(passage)

    def reader(self, key: str | None) -> Reader:
        from reflectlab.checks.answer.reading import (
            read_answer,
            read_symbols,
            read_words_or_symbols,
        )
        from reflectlab.checks.values.symbols import is_symbols

        if key is None:
            return read_words_or_symbols
        return read_symbols if is_symbols(key) else read_answer

    def standard(self, value: str) -> str:
        from reflectlab.checks.values.symbols import is_symbols
        from reflectlab.checks.values.texts import comparable, truth

        if is_symbols(value):
            groups = value.split()
            return ("" if all(len(group) == 1 for group in groups) else " ").join(groups)
        says = truth(value)
        return comparable(value) if says is None else "yes" if says else "no"

    def matches(self, check: Check, value: str, key: str) -> bool:
        from reflectlab.checks.values.symbols import is_symbols, same_symbols

        return same_symbols(value, key) if is_symbols(key) else self.same(value, key)

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        from reflectlab.checks.values.texts import without_asked_noun

        grade = super().grade(check, key, reply)
        if grade.outcome is not Outcome.WRONG or not grade.answer:
            return grade
        if not self.matches(check, without_asked_noun(grade.answer, reply.prompt), key):
            return grade
        why = self.right
        return replace(grade, outcome=Outcome.RIGHT, detail=why.english, reasons=why.reasons)

    def read_key(self, typed: str, lang: Lang) -> Key:
        return Key(typed.strip(), typed.strip())

    def describe(self, check: Check, key: str) -> str:
        return tr("the text {quote}", quote=quoted(key, 200))


KIND = Text()
