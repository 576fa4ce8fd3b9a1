"""Seating: which seats run. It starts them, and ends those that are idle or past a limit."""

import asyncio
import secrets
import time
from contextlib import suppress

from reflectlab.classroom import limits
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.room import Room
from reflectlab.classroom.seats.launcher import Launcher
from reflectlab.classroom.seats.loopback_server import LoopbackServer
from reflectlab.classroom.seats.page import CloseReason
from reflectlab.classroom.seats.seat import Seat
from reflectlab.classroom.seats.ticket import Ticket

_SECONDS_BETWEEN_UPKEEP = 5


class Seating:
    def __init__(self, room: Room, most: int = limits.SEATS, task_lang: str | None = None) -> None:
        self._room, self._most, self._task_lang = room, most, task_lang
        self._launcher, self._server = Launcher(room.folder / "seats.log"), LoopbackServer()
        self._seats: dict[Learner, tuple[Seat, asyncio.Task[None]]] = {}
        self._is_open = False

    async def open(self) -> None:
        await self._server.open()
        self._launcher.get_ready()
        self._upkeep = asyncio.create_task(self._keep_up())
        self._room.watch(self._follow_room)
        self._is_open = True

    async def until_ready(self) -> None:
        await self._launcher.until_loaded()

    async def close(self) -> None:
        self._is_open = False
        self._upkeep.cancel()
        for seat in self._running():
            seat.end()
        try:
            await asyncio.gather(*(it for _, it in self._seats.values()), return_exceptions=True)
        finally:
            self._server.close()
            self._launcher.close()

    def running(self, learner: Learner) -> Seat | None:
        seat, _ = self._seats.get(learner, (None, None))
        return seat if seat and not seat.ending.is_set() else None

    async def seat(self, learner: Learner, size: tuple[int, int]) -> Seat | None:
        """Theirs, which is started if need be. None if the room is full."""
        # Two processes must never share a folder.
        while learner in self._seats and not self.running(learner):
            await asyncio.wait([self._seats[learner][1]])
        if learner not in self._seats and self._is_open and self._make_room():
            seat = Seat(self._room, learner, self._ticket(learner, size))
            self._seats[learner] = seat, asyncio.create_task(self._run(seat))
        return self.running(learner)

    async def _run(self, seat: Seat) -> None:
        try:
            await seat.run(self._launcher, self._server)
        finally:
            del self._seats[seat.learner]

    def _ticket(self, learner: Learner, size: tuple[int, int]) -> Ticket:
        return Ticket(
            learner.id,
            learner.name,
            learner.lang,
            learner.folder,
            self._room.handout,
            self._task_lang,
            self._server.port,
            secrets.token_hex(16),
            size,
        )

    def _running(self) -> list[Seat]:
        return [seat for seat, _ in self._seats.values() if not seat.ending.is_set()]

    def _make_room(self) -> bool:
        if len(running := self._running()) < self._most:
            return True
        if absent := [seat for seat in running if not seat.page]:
            min(absent, key=lambda seat: seat.used_at).end()
        return bool(absent)

    def _follow_room(self) -> None:
        for seat in (running := self._running()):
            if seat.learner.id not in self._room.learners:
                seat.end(CloseReason.REMOVED)
            elif seat.terminal:
                seat.terminal.tell_crowd(len(running))

    def end_idle(self) -> None:
        for seat in self._running():
            allowed = limits.IDLE_SECONDS if seat.page else limits.ABSENT_SECONDS
            if time.monotonic() - seat.used_at > allowed:
                seat.end(CloseReason.IDLE)

    async def _keep_up(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_UPKEEP)
            self.end_idle()
            # A full disk must not end the class, and the next save tries again.
            with suppress(OSError):
                self._room.save()
