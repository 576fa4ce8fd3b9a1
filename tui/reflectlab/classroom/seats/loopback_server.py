"""The loopback server: where a seat's process connects to the teacher's, and shows its secret."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from reflectlab.classroom.link import LONGEST_MESSAGE
from reflectlab.classroom.seats.ticket import LOOPBACK

OnConnect = Callable[[int, asyncio.StreamReader, asyncio.StreamWriter], None]
"""It is given the seat's process id."""

_GREETING_SECONDS = 30


class LoopbackServer:
    def __init__(self) -> None:
        self._expected: dict[tuple[str, str], OnConnect] = {}

    async def open(self) -> None:
        self._server = await asyncio.start_server(self._accept, LOOPBACK, 0, limit=LONGEST_MESSAGE)
        self.port: int = self._server.sockets[0].getsockname()[1]

    def expect(self, secret: str, channel: str, on_connect: OnConnect) -> None:
        """Each channel is accepted once."""
        self._expected[secret, channel] = on_connect

    def forget(self, secret: str) -> None:
        self._expected = {key: it for key, it in self._expected.items() if key[0] != secret}

    def close(self) -> None:
        self._server.close()

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, asyncio.CancelledError):
            async with asyncio.timeout(_GREETING_SECONDS):
                secret, channel, pid = (await reader.readline()).decode().split()
            if on_connect := self._expected.pop((secret, channel), None):
                on_connect(int(pid), reader, writer)
                return
        writer.close()
