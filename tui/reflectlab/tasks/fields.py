"""The fields of a task, and how long each may be."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from reflectlab.core.errors import UserError

Field = Literal[
    "id",
    "prompt",
    "group",
    "lang",
    "kind",
    "expected",
    "path",
    "max_words",
    "decoys",
    "reply",
    "finish_reason",
    "files",
    "memories",
    "material",
    "temperature",
]
LONGEST: dict[Field, int] = {
    "id": 200,
    "prompt": 200_000,
    "group": 200,
    "expected": 1000,
    "reply": 2_000_000,
    "finish_reason": 200,
    "material": 200_000,
}


class FieldError(UserError):
    """One field of a task is at fault."""

    def __init__(self, field: Field, message: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def blaming(field: Field) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise FieldError(field, str(error)) from None


def fit(field: Field, text: str) -> str:
    if len(text) > LONGEST[field]:
        limit = f"{len(text):,} characters, and the limit is {LONGEST[field]:,}"
        raise FieldError(field, f"The field “{field}” has {limit}. Shorten it.")
    encoded(field, text)
    return text


def encoded(field: Field, text: str) -> bytes:
    try:
        return text.encode("utf-8")
    except UnicodeEncodeError as error:
        place = f"at position {error.start + 1}"
        message = f"The field “{field}” has a broken character {place}. Retype or remove it."
        raise FieldError(field, message) from None
