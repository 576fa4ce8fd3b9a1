"""Textual's web driver, on a socket, and able to start again for a page that has reloaded."""

import os
import select
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any, ClassVar, cast

from textual import events, messages
from textual.app import App
from textual.driver import Driver
from textual.drivers.web_driver import WebDriver
from textual.geometry import Size
from textual.message import Message

from reflectlab.app.keys import AFTER_INPUT_SECONDS
from reflectlab.app.seat_process.pace import Pace

# The other screen, no cursor, all mouse events in the SGR form, and marked pastes.
_MODES = "\x1b[?1049h\x1b[?25l\x1b[?1003h\x1b[?1006h\x1b[?2004h"
_MOST_WAITING_EVENTS = 200
_LAST_SECONDS = 3


class SeatDriver(WebDriver):
    _connection: ClassVar[socket.socket]
    _first_size: ClassVar[tuple[int, int]]

    @classmethod
    def use_socket(cls, connection: socket.socket, size: tuple[int, int]) -> None:
        cls._connection, cls._first_size = connection, size

    def __init__(
        self,
        app: App[Any],
        *,
        debug: bool = False,
        mouse: bool = True,
        size: tuple[int, int] | None = None,
    ) -> None:
        # WebDriver's own would take standard input and output.
        Driver.__init__(self, app, debug=debug, mouse=mouse, size=self._first_size)
        self.exit_event = Event()
        self._deliveries = {}
        self._writing = Lock()
        self._pace = Pace()
        self._write = self._send  # type: ignore[assignment]
        self._input_reader = _Input(self._connection, app)  # type: ignore[assignment]

    def _send(self, packet: bytes) -> None:
        with self._writing, suppress(OSError):
            self._connection.sendall(packet)

    def start_application_mode(self) -> None:
        """Unlike WebDriver, it begins with the focus, which a tablet would never give it."""
        self._pace.govern_screens()
        self._send(b"__GANGLION__\n")
        self.write(_MODES)
        size = Size(*self._first_size)
        self.send_message(events.Resize(size, size))
        Thread(target=self._listen, name="textual-input", daemon=True).start()

    def _listen(self) -> None:
        self.run_input_thread()
        # The class has gone. An app that will not end by itself must not stay behind.
        self._app.post_message(messages.ExitApp())
        time.sleep(_LAST_SECONDS)
        os._exit(1)

    def process_message(self, message: Message) -> None:
        self._loop.call_soon_threadsafe(self._pace.hurry)
        super().process_message(message)

    def on_meta(self, packet_type: str, payload: dict[str, object]) -> None:
        if packet_type == "crowd":
            self._pace.seats = cast(int, payload["seats"])
            return
        self._loop.call_soon_threadsafe(self._pace.hurry)
        if packet_type == "repaint":
            self._app.call_later(self._repaint)
        else:
            super().on_meta(packet_type, payload)

    def _repaint(self) -> None:
        self.write(_MODES)
        self._app.refresh()


class _Input:
    def __init__(self, connection: socket.socket, app: App[Any]) -> None:
        self._connection, self._app = connection, app

    def close(self) -> None:
        pass

    def __iter__(self) -> Iterator[bytes]:
        """Empty bytes say that a moment has passed, after which a lone ESC is a key."""
        wait: float | None = None
        while True:
            if not select.select([self._connection], [], [], wait)[0]:
                wait = None
                yield b""
            elif data := self._connection.recv(1024):
                yield data
                wait = AFTER_INPUT_SECONDS
                # A flood of keys waits in the network, and not in the teacher's memory.
                if self._app.message_queue_size > _MOST_WAITING_EVENTS:
                    time.sleep(1)
            else:
                return
