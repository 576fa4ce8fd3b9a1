"""The switchboard: where a seat's process calls the teacher's, on loopback, with its secret."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from reflectlab.classroom.link import LONGEST_MESSAGE
from reflectlab.classroom.seats.ticket import LOOPBACK

Answer = Callable[[int, asyncio.StreamReader, asyncio.StreamWriter], None]
"""It is given the caller's process id."""

_GREETING_SECONDS = 30


class Switchboard:
    def __init__(self) -> None:
        self._expected: dict[tuple[str, str], Answer] = {}

    async def open(self) -> None:
        self._server = await asyncio.start_server(self._answer, LOOPBACK, 0, limit=LONGEST_MESSAGE)
        self.port: int = self._server.sockets[0].getsockname()[1]

    def expect(self, secret: str, line: str, answer: Answer) -> None:
        """Each line is answered once."""
        self._expected[secret, line] = answer

    def forget(self, secret: str) -> None:
        self._expected = {key: it for key, it in self._expected.items() if key[0] != secret}

    def close(self) -> None:
        self._server.close()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, asyncio.CancelledError):
            async with asyncio.timeout(_GREETING_SECONDS):
                secret, line, pid = (await reader.readline()).decode().split()
            if answer := self._expected.pop((secret, line), None):
                answer(int(pid), reader, writer)
                return
        writer.close()
