"""A seat, on the teacher's side: one learner's process, and the page that shows it just now."""

import asyncio
import json
import time
from contextlib import suppress

import psutil

from reflectlab.classroom.learner import Learner
from reflectlab.classroom.link import Link
from reflectlab.classroom.room import Room
from reflectlab.classroom.seats.launcher import Launcher
from reflectlab.classroom.seats.loopback_server import LoopbackServer
from reflectlab.classroom.seats.page import CloseReason, Page
from reflectlab.classroom.seats.terminal import Terminal
from reflectlab.classroom.seats.ticket import LINK, TERMINAL, Ticket
from reflectlab.classroom.seats.uploads import UploadWanted
from reflectlab.core.processes import kill_tree

_OPENING_SECONDS = 120
_LEAVING_SECONDS = 3


class Seat:
    def __init__(self, room: Room, learner: Learner, ticket: Ticket) -> None:
        self._room, self.learner, self._ticket = room, learner, ticket
        self.page: Page | None = None
        self.terminal: Terminal | None = None
        self.used_at = time.monotonic()
        """When a key was last pressed, or a page came or went."""
        self.ending = asyncio.Event()
        self._answered = asyncio.Event()
        self._process: psutil.Process | None = None
        self._writers: list[asyncio.StreamWriter] = []
        self._listeners: list[asyncio.Task[None]] = []

    async def run(self, launcher: Launcher, server: LoopbackServer) -> None:
        """Returns once the process is gone."""
        server.expect(self._ticket.secret, TERMINAL, self._take_terminal)
        server.expect(self._ticket.secret, LINK, self._take_link)
        try:
            with suppress(OSError):
                self.learner.folder.mkdir(parents=True, exist_ok=True)
                launched = launcher.launch(self._ticket)
                async with asyncio.timeout(_OPENING_SECONDS):
                    while not self._answered.is_set() and launched.poll() is None:
                        await asyncio.sleep(0.1)
                if self.terminal:
                    await self.ending.wait()
        finally:
            self.end(CloseReason.STOPPED)
            server.forget(self._ticket.secret)
            await self._stop_process()

    async def attach(self, page: Page, size: tuple[int, int]) -> None:
        """The newest page gets the seat."""
        if self.page:
            self.page.close(CloseReason.ELSEWHERE)
        self.page, self.used_at = page, time.monotonic()
        has_missed_something = self.terminal or size != self._ticket.size
        await self._answered.wait()
        if self.terminal and has_missed_something:
            await self.terminal.repaint(size)

    def detach(self, page: Page) -> None:
        if self.page is page:
            self.page, self.used_at = None, time.monotonic()

    def note_key(self) -> None:
        self.used_at, self.learner.last_key_at = time.monotonic(), time.time()

    def end(self, why: CloseReason | None = None) -> None:
        """With no reason, the page is left to find the class again."""
        page, self.page = self.page, None
        if page and why:
            page.close(why)
        self.ending.set()
        self._answered.set()

    def _show(self, message: bytes | str) -> None:
        if self.page:
            self.page.send(message)

    def _take_terminal(
        self, pid: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        with suppress(psutil.Error):
            self._process = psutil.Process(pid)
        self.terminal = Terminal(reader, writer, self._show)
        self._keep(writer, asyncio.create_task(self.terminal.run()))
        self._answered.set()

    def _take_link(
        self, pid: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        link = Link(reader, writer)
        link.on(UploadWanted, lambda it: self._show(json.dumps(["pick_file", it.suffixes])))
        self._room.link(self.learner, link)
        self._keep(writer, asyncio.create_task(link.listen()))

    def _keep(self, writer: asyncio.StreamWriter, listener: asyncio.Task[None]) -> None:
        self._writers.append(writer)
        self._listeners.append(listener)
        listener.add_done_callback(lambda _: self.end(CloseReason.STOPPED))

    async def _stop_process(self) -> None:
        """The app is asked first, so that it can finish what it is writing."""
        try:
            if self.terminal:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LEAVING_SECONDS):
                        await self.terminal.send_meta({"type": "quit"})
                        while self._is_alive():
                            await asyncio.sleep(0.05)
        finally:
            if self._process and self._is_alive():
                kill_tree(self._process.pid)
            for writer in self._writers:
                writer.transport.abort()
            await asyncio.gather(*self._listeners, return_exceptions=True)

    def _is_alive(self) -> bool:
        return bool(self._process and self._process.is_running())
