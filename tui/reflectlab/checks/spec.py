"""What a task asks of a reply."""

from typing import Literal

from msgspec import Struct

Kind = Literal["number", "date", "weekday", "choice", "text", "contains", "regex"]


class Check(Struct, frozen=True):
    kind: Kind
    expected: str | int | float


def wants_answer_line(kind: Kind) -> bool:
    """Whether one value is read from the reply, so that the prompt should ask for a label."""
    return kind not in ("contains", "regex")


NO_KEY = Check("contains", "")
"""For a question that was just asked. No task can have it, as an empty key is refused."""
