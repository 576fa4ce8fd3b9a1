"""The site: each address of the class, and who may use it."""

import asyncio
import logging
import re
import socket
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from aiohttp.typedefs import Handler

from reflectlab.classroom import limits
from reflectlab.classroom.ballot_box import Poll
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.room import Room
from reflectlab.classroom.seats.seating import Seating
from reflectlab.classroom.web import pages, transfers
from reflectlab.classroom.web.admission import Admission, Refusal
from reflectlab.classroom.web.guard import add_headers, guard
from reflectlab.classroom.web.presence import Presence
from reflectlab.classroom.web.terminal_socket import serve_terminal
from reflectlab.core.translation import in_language, tr

COOKIE = "reflectlab_seat"
_COOKIE_SECONDS = 90 * 24 * 3600
_LONGEST_FORM = 4096
_OPEN_FILES = 8192
_PHONE = re.compile(r"iPhone|iPod|Android.*Mobile")


@asynccontextmanager
async def serving(room: Room, seating: Seating, listener: socket.socket) -> AsyncIterator[None]:
    # Any stranger's bad request would otherwise be printed over the teacher's screen.
    log = logging.FileHandler(room.folder / "seats.log", encoding="utf-8", delay=True)
    loggers = [logging.getLogger(it) for it in ("aiohttp", "textual-serve")]
    _allow_many_connections()
    site = _Site(room, seating)
    runner = web.AppRunner(
        site.application(), access_log=None, keepalive_timeout=15, shutdown_timeout=1
    )
    await runner.setup()
    await seating.open()
    try:
        for logger in loggers:
            logger.addHandler(log)
        await web.SockSite(runner, listener).start()
        yield
    finally:
        site.presence.drop_all()
        await asyncio.gather(seating.close(), runner.cleanup())
        for logger in loggers:
            logger.removeHandler(log)
        log.close()
        room.save()


def _allow_many_connections() -> None:
    """macOS starts a program with room for 256, which thirty browsers can fill."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            if 0 <= allowed < _OPEN_FILES:
                wanted = _OPEN_FILES if most < 0 else min(most, _OPEN_FILES)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


class _Site:
    def __init__(self, room: Room, seating: Seating) -> None:
        self._room, self._seating = room, seating
        self._admission, self.presence = Admission(room), Presence(room)
        self._uploading: dict[Learner, asyncio.Lock] = defaultdict(asyncio.Lock)

    def application(self) -> web.Application:
        app = web.Application(middlewares=[guard(self._room.shared)], client_max_size=_LONGEST_FORM)
        app.on_response_prepare.append(add_headers)
        joined = self._for_those_who_joined
        app.add_routes(
            [
                web.get("/", self._front),
                web.get("/static/{name}", pages.static_file),
                web.get("/join", self._to_front),
                web.post("/join", self._join),
                web.post("/leave", self._leave),
                web.get("/vote", self._votes),
                web.post("/vote", joined(self._vote)),
                web.get("/joined", joined(self._is_known)),
                web.get("/polls", joined(self._polls)),
                web.get("/ws", joined(self._terminal)),
                web.get("/download/{key}", joined(self._download), allow_head=False),
                web.post("/upload", joined(self._upload)),
            ]
        )
        return app

    def _learner(self, request: web.Request) -> Learner | None:
        return self._admission.holder_of(request.cookies.get(COOKIE, ""))

    def _for_those_who_joined(
        self, handle: Callable[[web.Request, Learner], Awaitable[web.StreamResponse]]
    ) -> Handler:
        async def check(request: web.Request) -> web.StreamResponse:
            if not (learner := self._learner(request)):
                raise web.HTTPForbidden(text=tr("Join the class first."))
            return await handle(request, learner)

        return check

    async def _to_front(self, request: web.Request) -> web.Response:
        return _see("/")

    async def _front(self, request: web.Request) -> web.Response:
        if not (learner := self._learner(request)):
            return self._join_page(request, dict(request.query))
        if _PHONE.search(request.headers.get("User-Agent", "")):
            return _see("/vote")
        with in_language(learner.lang):
            too_large = transfers.too_large()
        return pages.page("seat", learner.lang, learner=learner, limits=limits, too_large=too_large)

    def _join_page(
        self, request: web.Request, typed: dict[str, str], refusal: Refusal | None = None
    ) -> web.Response:
        return pages.page(
            "join",
            pages.language_of(request, typed.get("lang")),
            refusal.status if refusal else 200,
            languages=pages.languages(),
            typed=typed,
            refusal=refusal,
            limits=limits,
        )

    async def _join(self, request: web.Request) -> web.Response:
        typed = await _form(request)
        if "switch" in typed:
            return self._join_page(request, typed | {"lang": typed["switch"]})
        lang = pages.language_of(request, typed.get("lang"))
        code, name, seat_code = (typed.get(it, "") for it in ("code", "name", "seat_code"))
        try:
            with in_language(lang):
                learner = self._admission.admit(request.remote or "", code, name, seat_code, lang)
        except Refusal as refusal:
            return self._join_page(request, typed, refusal)
        with suppress(OSError):
            self._room.save()
        response = _see("/")
        # Strict would forget a learner who follows a link to the class from their school's site.
        response.set_cookie(
            COOKIE, learner.secret, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax"
        )
        return response

    async def _leave(self, request: web.Request) -> web.Response:
        response = _see("/")
        response.del_cookie(COOKIE)
        return response

    async def _is_known(self, request: web.Request, learner: Learner) -> web.Response:
        """A page asks this, since a browser does not tell it why a websocket was refused."""
        return web.Response(status=204)

    async def _votes(self, request: web.Request) -> web.Response:
        if not (learner := self._learner(request)):
            return _see("/")
        return pages.page(
            "votes", learner.lang, learner=learner, poll=self._room.ballot.seen_by(learner)
        )

    async def _vote(self, request: web.Request, learner: Learner) -> web.Response:
        typed = await _form(request)
        with suppress(KeyError, ValueError):
            self._room.ballot.cast(learner, int(typed["choice"]), int(typed["number"]))
        return _see("/vote")

    async def _polls(self, request: web.Request, learner: Learner) -> web.StreamResponse:
        shown: Poll | None = None

        def show() -> None:
            nonlocal shown
            if (poll := self._room.ballot.seen_by(learner)) != shown:
                shown = poll
                page.send(pages.render("poll", learner.lang, poll=poll).encode())

        async with self.presence.page(request, learner, has_app=False) as page:
            unwatch = self._room.watch(show)
            try:
                show()
                async for _ in page.socket:
                    page.send('["pong", 0]')
            finally:
                unwatch()
        return page.socket

    async def _terminal(self, request: web.Request, learner: Learner) -> web.StreamResponse:
        async with self.presence.page(request, learner, has_app=True) as page:
            await serve_terminal(request, page, learner, self._seating)
        return page.socket

    async def _download(self, request: web.Request, learner: Learner) -> web.Response:
        seat = self._seating.running(learner)
        downloads = seat.terminal.downloads if seat and seat.terminal else None
        with in_language(learner.lang):
            return await transfers.download(request, downloads)

    async def _upload(self, request: web.Request, learner: Learner) -> web.Response:
        async with self._uploading[learner]:
            with in_language(learner.lang):
                return await transfers.upload(request, learner)


def _see(path: str) -> web.Response:
    return web.Response(status=303, headers={"Location": path})


async def _form(request: web.Request) -> dict[str, str]:
    try:
        return {name: it for name, it in (await request.post()).items() if isinstance(it, str)}
    except (ValueError, LookupError):
        raise web.HTTPBadRequest from None
