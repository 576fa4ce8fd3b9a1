"""Textual's driver for Linux and macOS, but quicker to pass on the escape key."""

import os
import select
import sys
from codecs import getincrementaldecoder
from typing import Any

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

from reflectlab.app.keys import AFTER_INPUT_SECONDS

_IDLE_SECONDS = 0.1


class PromptEscapeDriver(LinuxDriver):
    """A lone ESC is a key only once nothing follows it, and Textual looks only every 100 ms."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Textual draws on stderr, so `2>log` would leave a blank terminal that takes keys.
        self._file = sys.__stdout__

    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")("replace").decode
        wait = _IDLE_SECONDS
        while not self.exit_event.is_set():
            readable = select.select([self.fileno], [], [], wait)[0]
            data = os.read(self.fileno, 4096) if readable else None
            if data == b"":
                # The terminal has gone.
                return
            text = decode(data) if data else ""
            for message in parser.feed(text) if text else parser.tick():
                self.process_message(message)
            wait = AFTER_INPUT_SECONDS if text else _IDLE_SECONDS
