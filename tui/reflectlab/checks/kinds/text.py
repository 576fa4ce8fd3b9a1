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
from reflectlab.core.explanations import Explanation, explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.text import one_line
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
        from reflectlab.checks.values.spellings import options_in
        from reflectlab.checks.values.symbols import is_symbols
        from reflectlab.checks.values.texts import comparable, truth

        if is_symbols(value):
            groups = value.split()
            return ("" if all(len(group) == 1 for group in groups) else " ").join(groups)
        if options_in(value):
            return " ".join(value.split())
        says = truth(value)
        return comparable(value) if says is None else "yes" if says else "no"

    def matches(self, check: Check, value: str, key: str) -> bool:
        from reflectlab.checks.values.symbols import is_symbols, same_symbols

        return same_symbols(value, key) if is_symbols(key) else self.same(value, key)

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        from reflectlab.checks.values import spellings
        from reflectlab.checks.values.texts import without_asked_noun

        grade = super().grade(check, key, reply)
        answer = grade.answer or ""
        if grade.outcome is not Outcome.RIGHT:
            answer = without_asked_noun(answer, reply.prompt)
            if not (answer and self._says_the_same(check, answer, key, reply)):
                return self._in_its_form(key, reply) or grade
            grade = _regraded(grade, Outcome.RIGHT, self.right)
        # The "%" of "%Y" is not among the words that were read.
        sign = reply.text[: grade.span[0]][-1:] if grade.span and key[0] in "%\\" else ""
        asked = self.question(check, reply).prompt
        if (
            spellings.differs_by_case(sign + answer, key, asked)
            or spellings.differs_by_accents(answer, key, asked)
            or (grade.span and spellings.lacks_signs(reply.text, grade.span, key))
        ):
            return _regraded(grade, Outcome.WRONG, self.wrong)
        return grade

    def _says_the_same(self, check: Check, answer: str, key: str, reply: Reply) -> bool:
        from reflectlab.checks.answer.forms import same_list, same_truth
        from reflectlab.checks.values.spellings import same_but_for_layout
        from reflectlab.checks.values.texts import without_asked_noun

        question = self.question(check, reply)
        # The "City" of "Mexico City" is part of the name.
        shorter = without_asked_noun(key, reply.prompt)
        return (
            self.matches(check, answer, key)
            or (key.replace(shorter, "").islower() and self.same(answer, shorter))
            or same_but_for_layout(answer, key, question)
            or same_truth(answer, key, question)
            or same_list(answer, key, question)
        )

    def _in_its_form(self, key: str, reply: Reply) -> Grade | None:
        """A right grade, if the key is an amount or the like and the reply spells it otherwise."""
        from reflectlab.checks.answer.forms import form_of
        from reflectlab.checks.answer.reading import read_answer

        question = self.question(Check(self.name, key), reply)
        if not (found := form_of(key, question)):
            return None
        form, expected = found
        reading = read_answer(reply.text, form, question, strict=reply.strict)
        if not (reading.value and reading.span and form.accepts(reading.value, expected, question)):
            return None
        read, why = one_line(reply.text[slice(*reading.span)]), self.right
        grade = Grade(Outcome.RIGHT, why.english, read, read, reading.span, reading.unlabelled)
        return replace(grade, reasons=why.reasons)

    def read_key(self, typed: str, lang: Lang) -> Key:
        return Key(typed.strip(), typed.strip())

    def describe(self, check: Check, key: str) -> str:
        return tr("the text {quote}", quote=quoted(key, 200))


def _regraded(grade: Grade, outcome: Outcome, why: Explanation) -> Grade:
    return replace(grade, outcome=outcome, detail=why.english, reasons=why.reasons)


KIND = Text()
