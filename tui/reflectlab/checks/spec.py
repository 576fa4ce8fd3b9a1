"""A check: what a task asks of a reply, or of an agent's work."""

from typing import Literal

from msgspec import Struct

Kind = str
"""The name of an entry in `kinds/table.py`."""
FactKind = Literal["date", "time", "number", "text"]


class Fact(Struct, frozen=True):
    name: str
    kind: FactKind
    value: str | int | float


class Check(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    expected: str | int | float | tuple[Fact, ...]
    """Only `facts` expects several things."""
    # Each of the rest is an `Extra` of the kinds that have it.
    path: str | None = None
    max_words: int | None = None
    decoys: tuple[Fact, ...] = ()
    labels: tuple[str, ...] = ()
    also: tuple[str | int | float, ...] = ()
    tolerance: float | None = None
    hidden: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    answer_unit: str | None = None

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.expected if isinstance(self.expected, tuple) else ()

    @property
    def value(self) -> str | int | float:
        """What is expected, as one value for a list or a cell."""
        if isinstance(self.expected, tuple):
            return "; ".join(f"{fact.name}: {fact.value}" for fact in self.expected)
        return self.expected


NO_KEY = Check("contains", "")
"""For a question that was just asked. No task can have it, as an empty key is refused."""
