"""Link: typed messages between one seat's process and the teacher's, in both directions."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

LONGEST_MESSAGE = 16_000_000
"""In bytes. It is the `limit` to open the streams with."""

_Message = TypeVar("_Message", bound=msgspec.Struct)
_ENVELOPE = msgspec.json.Decoder(tuple[str, msgspec.Raw])


class Link:
    """A message is any struct, and is known by the name of its class."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._handlers: dict[str, tuple[msgspec.json.Decoder[Any], Callable[[Any], object]]] = {}
        self._when_closed: list[Callable[[], object]] = []
        self.closed = False

    def on(self, kind: type[_Message], handle: Callable[[_Message], object]) -> None:
        self._handlers[kind.__name__] = msgspec.json.Decoder(kind), handle

    def on_close(self, handle: Callable[[], object]) -> None:
        self._when_closed.append(handle)

    def send(self, message: msgspec.Struct) -> None:
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode((type(message).__name__, message)) + b"\n")

    async def listen(self) -> None:
        """Hands out messages until the other side leaves, or sends one that cannot be read."""
        try:
            while message := await self._next():
                handle, body = message
                handle(body)
        finally:
            self.close()

    async def _next(self) -> tuple[Callable[[Any], object], Any] | None:
        with suppress(OSError, ValueError):
            while line := await self._reader.readline():
                name, body = _ENVELOPE.decode(line)
                if name in self._handlers:
                    decoder, handle = self._handlers[name]
                    return handle, decoder.decode(body)
        return None

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._writer.close()
            for handle in self._when_closed:
                handle()
