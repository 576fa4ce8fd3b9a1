"""What a task asks of a reply, or of an agent's work."""

from typing import Literal

from msgspec import Struct

Kind = Literal[
    "number",
    "date",
    "weekday",
    "choice",
    "text",
    "contains",
    "regex",
    "file",
    "memory",
    "absent",
    "recalled",
    "facts",
]
EFFECT_KINDS: tuple[Kind, ...] = ("file", "memory", "absent", "recalled")
"""These look at what an agent did, so a task that has one is an agent task."""
FactKind = Literal["date", "time", "number", "text"]


class Fact(Struct, frozen=True):
    name: str
    kind: FactKind
    value: str | int | float


class Check(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    expected: str | int | float | tuple[Fact, ...]
    """Only `facts` expects several things."""
    path: str | None = None
    """For `file`: which file of the work folder."""
    max_words: int | None = None
    decoys: tuple[Fact, ...] = ()

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.expected if isinstance(self.expected, tuple) else ()

    @property
    def value(self) -> str | int | float:
        """What is expected, as one value for a list or a cell."""
        if isinstance(self.expected, tuple):
            return "; ".join(f"{fact.name}: {fact.value}" for fact in self.expected)
        return self.expected


def wants_answer_line(kind: Kind) -> bool:
    """Whether one value is read from the reply, so that the prompt should ask for a label."""
    return kind in ("number", "date", "weekday", "choice", "text")


NO_KEY = Check("contains", "")
"""For a question that was just asked. No task can have it, as an empty key is refused."""
