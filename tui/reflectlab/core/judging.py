"""What a judge is told, and what it found."""

from msgspec import Struct

SCALE = (1, 2, 3, 4, 5)


class Rubric(Struct, frozen=True, omit_defaults=True):
    name: str
    text: str
    criteria: tuple[str, ...] = ()
    """Yes/no questions, each asked by itself. With none, the judge gives a digit."""


class Rating(Struct, frozen=True, omit_defaults=True):
    """One reply of a judge, read. A digit is from 1 to 5, and a yes or no from 0 to 1."""

    value: float | None = None
    """The mean by probability, else what the judge wrote, else None."""
    distribution: tuple[float, ...] | None = None
    """The probability of 1 to 5, or of no and yes, adding up to 1. None without logprobs."""
    covered: float | None = None
    """How much of all the probability at that token those answers held."""
    span: tuple[int, int] | None = None
