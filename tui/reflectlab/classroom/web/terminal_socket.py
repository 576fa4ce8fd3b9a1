"""The terminal's websocket, which speaks textual-serve's protocol."""

import json
import re
from contextlib import suppress

import msgspec
from aiohttp import WSMsgType, web

from reflectlab.classroom import limits
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.seats.page import CloseReason
from reflectlab.classroom.seats.seat import Seat
from reflectlab.classroom.seats.seating import Seating
from reflectlab.classroom.web.socket_page import SocketPage

_MOUSE_MOVED = re.compile(r"\x1b\[<35;\d+;\d+M")
_SMALLEST = 10


async def serve_terminal(
    request: web.Request, page: SocketPage, learner: Learner, seating: Seating
) -> None:
    size = _size(request.query.get("width"), request.query.get("height"))
    if seat := await seating.seat(learner, size):
        await seat.attach(page, size)
    else:
        page.close(CloseReason.FULL)
    try:
        async for message in page.socket:
            if message.type is WSMsgType.TEXT and seat and seat.page is page:
                with suppress(msgspec.DecodeError, RecursionError):
                    await _pass_on(msgspec.json.decode(message.data), page, seat)
    finally:
        if seat:
            seat.detach(page)


async def _pass_on(message: object, page: SocketPage, seat: Seat) -> None:
    match message:
        case ["stdin", str(keys)] if seat.terminal:
            if not _MOUSE_MOVED.fullmatch(keys):
                seat.note_key()
            await seat.terminal.send_bytes(keys.encode())
        case ["resize", {"width": width, "height": height}] if seat.terminal:
            await seat.terminal.set_terminal_size(*_size(width, height))
        case ["ping", str() | int() as mark]:
            page.send(json.dumps(["pong", mark]))


def _size(width: object, height: object) -> tuple[int, int]:
    def within(given: object, usual: int, most: int) -> int:
        is_number = re.fullmatch(r"[0-9]{1,9}", str(given))
        return min(max(int(str(given)), _SMALLEST), most) if is_number else usual

    return within(width, 80, limits.COLUMNS), within(height, 24, limits.ROWS)
