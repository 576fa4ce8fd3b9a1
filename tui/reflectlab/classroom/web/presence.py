"""Presence: which pages each learner has open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from reflectlab.classroom import limits
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.room import Room
from reflectlab.classroom.seats.page import CloseReason
from reflectlab.classroom.web.socket_page import SocketPage


class Presence:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._pages: dict[Learner, dict[SocketPage, bool]] = {}
        """Oldest first, each with whether it has the app."""
        room.watch(self._close_removed)

    @asynccontextmanager
    async def page(
        self, request: web.Request, learner: Learner, has_app: bool
    ) -> AsyncIterator[SocketPage]:
        page = SocketPage(request)
        async with page.opened():
            own = self._pages.setdefault(learner, {})
            own[page] = has_app
            for oldest in list(own)[: -limits.PAGES]:
                oldest.close(CloseReason.ELSEWHERE)
            self._note(learner)
            try:
                yield page
            finally:
                own.pop(page)
                self._note(learner)

    def drop_all(self) -> None:
        for own in self._pages.values():
            for page in own:
                page.drop()

    def _note(self, learner: Learner) -> None:
        own = self._pages.get(learner, {})
        learner.connected = bool(own)
        if own:
            learner.votes_only = not any(own.values())
        self._room.changed()

    def _close_removed(self) -> None:
        for learner in [it for it in self._pages if it.id not in self._room.learners]:
            for page in self._pages.pop(learner):
                page.close(CloseReason.REMOVED)
