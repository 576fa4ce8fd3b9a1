"""Sentences that go into a log: in English, each with a code and values to translate it from."""

from msgspec import Struct

from reflectlab.core.old_sentences import translate_old
from reflectlab.core.shipped_names import shown_values, tr_name
from reflectlab.core.translation import tr_code

Value = str | int | float


class Reason(Struct, frozen=True, omit_defaults=True):
    """One sentence. Logs store this, so a code keeps its meaning and the names of its values."""

    code: str
    values: dict[str, Value] = {}

    def __hash__(self) -> int:
        return hash(self.code)


class Explanation(Struct, frozen=True):
    """One or more sentences. `str` gives them in the user's language, and `+` joins two."""

    english: str = ""
    reasons: tuple[Reason, ...] = ()

    def __str__(self) -> str:
        if not self.reasons:
            return translate_old(self.english) or tr_name(self.english)
        sentences = [
            tr_code(it.code, shown_values(it.code, it.values)) or "" for it in self.reasons
        ]
        return " ".join(sentences) if all(sentences) else self.english

    def __bool__(self) -> bool:
        return bool(self.english)

    def __add__(self, other: "Explanation") -> "Explanation":
        if not (self and other):
            return self or other
        # Text from an earlier log has no code, and would be lost from a translation of the rest.
        reasons = self.reasons + other.reasons if self.reasons and other.reasons else ()
        return Explanation(f"{self.english} {other.english}", reasons)


def explain(code: str, text: str, /, **values: Value) -> Explanation:
    """As in `explain("number.high", "The number is too high by {gap}.", gap=gap)`."""
    return Explanation(text.format_map(values) if values else text, (Reason(code, values),))


def explain_plural(code: str, one: str, many: str, n: int, /, **values: Value) -> Explanation:
    return explain(code, one if n == 1 else many, n=n, **values)
