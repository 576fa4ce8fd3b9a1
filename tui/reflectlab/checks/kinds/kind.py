"""A kind of check: all that the editor, the importer and the checker ask of one.

The first screen loads every kind, so a kind imports the readers inside the methods that use them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.explanations import explain
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural

if TYPE_CHECKING:
    from reflectlab.checks.kinds.effects import Trace

T = TypeVar("T")

EMPTY_REPLY = Grade.because(Outcome.NO_ANSWER, explain("reply.empty", "The reply is empty."))


class Key(Struct, frozen=True):
    """An expected value, once it is understood."""

    value: str
    """The standard form, which is what `Grade.answer` is compared with."""
    stored: str | int | float
    """A form that means the same when it is understood again in the task's language."""


class Reply(Struct, frozen=True):
    """A whole reply without its thinking, and what it answers."""

    text: str
    prompt: str
    lang: Lang
    strict: bool
    """Only a value under an answer label counts."""
    _readings: dict[object, object] = {}

    def once(self, reader: Callable[..., T], *given: object, **options: object) -> T:
        """What the reader makes of this reply, however many keys it is graded against."""
        if reader not in self._readings:
            self._readings[reader] = reader(*given, **options)
        return cast(T, self._readings[reader])


class Extra(Struct, frozen=True, kw_only=True):
    """A field of `Check` that only some kinds have. Its texts are marked with `tr_later`."""

    name: str
    """The field, and with dashes the option of `tasks add`."""
    label: str
    placeholder: str
    help: str
    metavar: str
    example: str
    read: Callable[[Any], object] = lambda value: value
    """What to store for a value that was typed, imported or stored. Raises UserError."""
    spell: Callable[[Any], str] = str
    """A stored value as it would be typed."""
    needed: str = ""
    """The editor's reminder, if the check cannot do without it."""
    lists_facts: bool = False
    explains_key: bool = False
    """The key cannot be understood before it."""
    comes_with_key: bool = False
    """It is read from the key as typed, so the editor shows it only for a task that has it."""


class Fit(Enum):
    """How an expected value in a file that names no kinds looks to a kind."""

    NO = auto()
    MAYBE = auto()
    SURE = auto()


class Column(Struct, frozen=True):
    """The expected values of a file that names no kinds, counted."""

    size: int
    alike: int
    """How many are, or may be, of the kind that is asked."""
    texts: int
    """How many look like no kind at all."""
    value: str = ""
    """The one that is asked about."""


class CheckKind(ABC):
    """Texts that a person reads are marked with `tr_later`, and a grade's with `explain`."""

    name: ClassVar[str]
    other_names: ClassVar[tuple[str, ...]] = ()
    """What else a file may call it, in lower case and without accents."""
    right_when: ClassVar[str]
    """The editor's guide, one sentence."""
    remedy: ClassVar[str]
    """What to write in place of an expected value that is refused, one sentence."""
    example: ClassVar[str]
    """An expected value as it would be typed."""
    example_replies: ClassVar[tuple[str, str]]
    """A right and a wrong reply for the example. The tests try both."""
    formats: ClassVar[Mapping[Lang, str]] = {}
    """The template `format_NAME` in each language, if the prompt files have none."""
    extras: ClassVar[tuple[Extra, ...]] = ()
    lists_facts: ClassVar[bool] = False
    """It expects a list of facts, and not one value."""
    takes_json: ClassVar[bool] = False
    """Its key may be given as an object or a list, and is stored as JSON text."""
    reads_a_value: ClassVar[bool] = False
    """It has `read_value`, so replies can vote."""
    key_is_code: ClassVar[bool] = False
    """Its key has lines, whose spaces matter."""
    longest_key: ClassVar[int] = 1000
    key_shows_language: ClassVar[bool] = False
    grades_empty_reply: ClassVar[bool] = False
    may_take_long: ClassVar[bool] = False
    """Even for a short reply, as it waits for a process or runs what a user wrote."""

    @abstractmethod
    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        """`key` is the expected value in its standard form."""

    def read_value(self, check: Check, reply: Reply) -> str | None:
        """What the reply asserts, spelt so that equal values are equal. `check` has no key."""
        return None

    def note(self, check: Check, said: str, lang: Lang) -> str:
        """What a model must know of the check, unless the task has `said` it. Never the key."""
        return ""

    def describe(self, check: Check, key: str) -> str:
        """What is expected, in a few words of the user's language."""
        return one_line(key)

    def brief(self, check: Check) -> str:
        """What is expected, for a list. Nothing is understood for it, so it is quick."""
        return str(check.value)

    def read_key(self, typed: str, lang: Lang) -> Key:
        """Raises `self.refusal` for a value that has no meaning, or more than one."""
        return Key(typed.strip(), typed.strip())

    def read_json_number(self, digits: str, lang: Lang) -> Key:
        return self.read_key(digits, lang)

    def recognise(self, value: str) -> Fit:
        """For the importer. Unless it is JSON, the value is short, in lower case and unaccented."""
        return Fit.NO

    def fits_column(self, column: Column, prompt: str) -> bool:
        """Whether a value that may be of this kind is so, going by the rest of the file."""
        return column.alike >= column.texts

    def key(self, check: Check, lang: Lang) -> Key:
        if isinstance(check.expected, tuple):
            raise self.refusal(tr("Only the facts check takes a list."))
        return _key(self, check.expected, lang)

    def settle(self, check: Check, lang: Lang) -> Check:
        """The check as it is stored, or a UserError that says what to mend."""
        also = tuple(key.stored for key in self.other_keys(check, lang))
        return replace(check, expected=self.key(check, lang).stored, also=also)

    def other_keys(self, check: Check, lang: Lang) -> list[Key]:
        return [self.key(replace(check, expected=other), lang) for other in check.also]

    def refusal(self, cause: str) -> UserError:
        return UserError(f"{cause} {tr(self.remedy)}")


class EffectKind(CheckKind):
    """It looks at what an agent did, whatever the agent says that it did."""

    grades_empty_reply = True
    not_by_reply: ClassVar[str] = ""
    """What the editor says in place of trying a reply, if no reply can decide the check."""
    also_in_a_run: ClassVar[str] = ""
    """What the editor says of a reply that passes, if a run asks for more."""

    @abstractmethod
    def grade_work(self, check: Check, key: str, trace: "Trace") -> Grade: ...

    def grade(self, check: Check, key: str, reply: Reply) -> Grade:
        from reflectlab.checks.kinds.effects import Trace
        from reflectlab.core.steps import Effects

        return self.grade_work(check, key, Trace(reply.text, Effects({}, ())))


def quoted(text: str, limit: int = 48) -> str:
    return f'"{one_line(text, limit)}"'


@lru_cache(maxsize=1024, typed=True)
def _key(kind: CheckKind, typed: str | int | float, lang: Lang) -> Key:
    from reflectlab.checks.text.folding import folded
    from reflectlab.checks.values.numerals import json_digits

    if not isinstance(typed, str):
        if (digits := json_digits(typed)) is None:
            raise kind.refusal(tr("The expected value is not a finite number of a usable size."))
        return kind.read_json_number(digits, lang)
    if not folded(typed).text.strip():
        raise kind.refusal(tr("The expected value is empty."))
    if len(typed) > kind.longest_key:
        raise kind.refusal(
            tr_plural(
                "The expected value is over {n:,} character long.",
                "The expected value is over {n:,} characters long.",
                kind.longest_key,
            )
        )
    return kind.read_key(typed, lang)
