"""What the app and its child processes tell each other, as one JSON object a line."""

from typing import Any

import msgspec
from msgspec import Struct

from reflectlab.models.wire import Chunk


class _Tagged(Struct, frozen=True, tag=True):
    pass


class Load(_Tagged, frozen=True):
    folder: str
    quantisation: str
    saved: str
    """The folder that keeps the quantised weights between starts."""


class Loaded(_Tagged, frozen=True):
    window: int | None


class Ask(_Tagged, frozen=True):
    fields: dict[str, Any]
    """The arguments of the engine's ChatCompletionRequest."""


class Said(_Tagged, frozen=True):
    chunk: Chunk


class Stop(_Tagged, frozen=True):
    pass


class Fetch(_Tagged, frozen=True):
    name: str
    measure_only: bool


class Fetched(_Tagged, frozen=True):
    """How far a download has come, in bytes."""

    done: int
    total: int


class Done(_Tagged, frozen=True):
    pass


class Failed(_Tagged, frozen=True):
    reason: str


Message = Load | Loaded | Ask | Said | Stop | Fetch | Fetched | Done | Failed
decode = msgspec.json.Decoder(Message).decode


def encode(message: Message) -> bytes:
    return msgspec.json.encode(message) + b"\n"
