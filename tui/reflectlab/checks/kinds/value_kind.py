"""Value kinds: one value is read from the reply, and only then compared with the key."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from reflectlab.checks.answer.value_type import ValueType
from reflectlab.checks.kinds.kind import CheckKind, Extra, Key, Reply, quoted
from reflectlab.checks.kinds.lists import ALSO
from reflectlab.checks.spec import Check
from reflectlab.core.explanations import Explanation, explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later

if TYPE_CHECKING:
    from reflectlab.checks.answer.reading import Reading
    from reflectlab.checks.text.mentions import Mention, Question

Reader = Callable[..., "Reading"]
"""It is called as `read_answer` is."""
_PROMPT_TAIL = 6000


class ValueKind(CheckKind, ValueType):
    """With `find`, a kind has labels, rival values, denials and corrections read for it."""

    extras: ClassVar[tuple[Extra, ...]] = (ALSO,)
    reads_a_value = True

    right: ClassVar[Explanation] = explain("answer.right", "The answer matches.")
    wrong: ClassVar[Explanation] = explain("answer.wrong", "The answer is not the expected one.")
    not_a_value: ClassVar[str] = tr_later("{quote} is not a value of this kind.")
    not_one_value: ClassVar[str] = tr_later("{quote} is not one value.")

    def read_key(self, typed: str, lang: Lang) -> Key:
        value = self.only_mention(typed, lang).value or ""
        return Key(value, value)

    def only_mention(self, typed: str, lang: Lang, date_order: str | None = None) -> "Mention":
        """The one value in an expected value. It is refused if there is no such value."""
        from reflectlab.checks.answer.choosing import is_qualified
        from reflectlab.checks.text.decoration import plain
        from reflectlab.checks.text.mentions import Passage, Question

        passage = Passage(plain(typed.strip()), Question("", lang, date_order=date_order))
        mentions = self.find(passage)
        if len(mentions) != 1 or is_qualified(passage, mentions[0]):
            cause = self.not_one_value if mentions else self.not_a_value
            raise self.refusal(tr(cause, quote=quoted(typed)))
        if not mentions[0].value:
            raise self.refusal(str(mentions[0].remark))
        return mentions[0]

    def reader(self, key: str | None) -> Reader:
        """The key, where it may be known, can choose a reader. No reader is shown it."""
        from reflectlab.checks.answer.reading import read_answer

        return read_answer

    def question(self, check: Check, reply: Reply) -> "Question":
        from reflectlab.checks.text.mentions import Question

        return Question(reply.prompt[-_PROMPT_TAIL:], reply.lang, check.labels, check.date_order)

    def _read(self, check: Check, key: str | None, reply: Reply) -> "Reading":
        question = self.question(check, reply)
        return reply.once(self.reader(key), reply.text, self, question, strict=reply.strict)

    def standard(self, value: str) -> str:
        """One spelling for all the values that match each other."""
        return value

    def read_value(self, check: Check, reply: Reply) -> str | None:
        value = self._read(check, None, reply).value
        return None if value is None else self.standard(value)

    def matches(self, check: Check, value: str, key: str) -> bool:
        return self.same(value, key)

    def why_right(self, value: str, key: str) -> Explanation:
        return self.right

    def why_wrong(self, value: str, key: str) -> Explanation:
        return self.wrong

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        reading = self._read(check, key, reply)
        other = reading.literal
        while other and not (other.value is not None and self.matches(check, other.value, key)):
            other = other.literal
        reading = other or reading
        if reading.value is None:
            outcome, why = Outcome.NO_ANSWER, reading.remark
        elif self.matches(check, reading.value, key):
            outcome, why = Outcome.RIGHT, self.why_right(reading.value, key) + reading.remark
        else:
            outcome, why = Outcome.WRONG, self.why_wrong(reading.value, key) + reading.remark
        span = reading.span
        read = one_line(reply.text[slice(*span)]) if span else None
        return Grade(
            outcome, why.english, reading.value, read, span, reading.unlabelled, reasons=why.reasons
        )
