"""What a task asks of a reply."""

from typing import Literal

from msgspec import Struct

Kind = Literal["number", "date", "weekday", "choice", "text", "contains", "regex"]


class Check(Struct, frozen=True):
    kind: Kind
    expected: str | int | float
