"""A page at the other end of a websocket."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from reflectlab.classroom import limits
from reflectlab.classroom.seats.page import CloseReason

_HEARTBEAT_SECONDS = 20
_MOST_UNSENT = 2_000_000


class SocketPage:
    """Sending never waits, so that a laptop which has gone to sleep holds nothing up."""

    def __init__(self, request: web.Request) -> None:
        self._request = request
        self.socket = web.WebSocketResponse(
            timeout=1,
            heartbeat=_HEARTBEAT_SECONDS,
            compress=False,
            max_msg_size=limits.MESSAGE_BYTES,
        )
        self._unsent: asyncio.Queue[bytes | str | None] = asyncio.Queue()
        self._unsent_size = 0

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        await self.socket.prepare(self._request)
        sending = asyncio.create_task(self._send_all())
        try:
            yield
        finally:
            sending.cancel()

    def send(self, message: bytes | str) -> None:
        self._unsent_size += len(message)
        if self._unsent_size > _MOST_UNSENT:
            # It will connect again, and be painted afresh.
            self.drop()
        else:
            self._unsent.put_nowait(message)

    def close(self, why: CloseReason) -> None:
        self.send(json.dumps(["closed", why]))
        self._unsent.put_nowait(None)

    def drop(self) -> None:
        if transport := self._request.transport:
            transport.abort()

    async def _send_all(self) -> None:
        with suppress(ConnectionError):
            while (message := await self._unsent.get()) is not None:
                if isinstance(message, bytes):
                    await self.socket.send_bytes(message)
                else:
                    await self.socket.send_str(message)
                self._unsent_size -= len(message)
            await self.socket.close()
