"""A seat's terminal: textual-serve's service, for an app that outlives its page."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from types import SimpleNamespace
from typing import cast

from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager


class Downloads(DownloadManager):
    """One seat's, so that no other can fetch them."""

    def __init__(self) -> None:
        super().__init__()
        self._whole: set[str] = set()

    async def chunk_received(self, delivery_key: str, chunk: bytes | str) -> None:
        if not chunk:
            self._whole.add(delivery_key)
        await super().chunk_received(delivery_key, chunk)

    async def chunks(self, key: str) -> AsyncIterator[bytes]:
        """textual-serve's own end quietly if the app falls silent, which would cut a file short."""
        async for chunk in self.download(key):
            yield chunk
        if key not in self._whole:
            raise ConnectionAbortedError
        self._whole.remove(key)


class Terminal(AppService):
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        show: Callable[[bytes | str], None],
    ) -> None:
        async def write(message: bytes | str) -> None:
            show(message)

        async def close() -> None:
            writer.close()

        self.downloads, self._crowd = Downloads(), 1
        super().__init__(
            "", write_bytes=write, write_str=write, close=close, download_manager=self.downloads
        )
        # It expects a child's pipes. A forked seat is no child of ours, and has a socket.
        no_errors = asyncio.StreamReader()
        no_errors.feed_eof()
        pipes = SimpleNamespace(stdout=reader, stderr=no_errors)
        self._process, self._stdin = cast(asyncio.subprocess.Process, pipes), writer

    def tell_crowd(self, seats: int) -> None:
        """The more seats there are, the less often each draws unasked."""
        if seats != self._crowd and not self.stdin.is_closing():
            self._crowd, meta = seats, json.dumps({"type": "crowd", "seats": seats})
            self.stdin.write(self.encode_packet(b"M", meta.encode()))

    async def repaint(self, size: tuple[int, int]) -> None:
        await self.set_terminal_size(*size)
        await self.send_meta({"type": "repaint"})
