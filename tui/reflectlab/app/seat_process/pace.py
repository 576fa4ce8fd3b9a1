"""The pace: a seat draws at once after a key, and otherwise within its share of the computer.

Drawing a reply as it comes is most of what a seat costs. So in a crowded class the text comes in
larger pieces, which leaves the processors free for whoever presses a key.
"""

import asyncio
import os
import time
from contextlib import suppress
from typing import Any

from textual.screen import Screen

_PROCESSORS_FOR_DRAWING = (os.cpu_count() or 1) / 6
_FRAMES_AFTER_A_KEY = 3
_LONGEST_PAUSE = 1.0
_TURNS_TO_SETTLE = 40


class Pace:
    def __init__(self) -> None:
        self.seats = 1
        """How many run in the class."""
        self._due = 0.0
        self._free_frames = _FRAMES_AFTER_A_KEY
        self._hurried = asyncio.Event()

    def hurry(self) -> None:
        self._free_frames = _FRAMES_AFTER_A_KEY
        self._hurried.set()

    def govern_screens(self) -> None:
        """Textual has only a fixed rate, which would hold up a key as much as anything else."""
        draw = Screen._on_timer_update

        async def draw_in_turn(screen: Screen[Any]) -> None:
            await self._turn()
            began = time.process_time()
            draw(screen)
            pause = (time.process_time() - began) * self.seats / _PROCESSORS_FOR_DRAWING
            self._due = time.monotonic() + min(pause, _LONGEST_PAUSE)

        Screen._on_timer_update = draw_in_turn  # type: ignore[method-assign, assignment]

    async def _turn(self) -> None:
        if not self._free_frames:
            self._hurried.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._due - time.monotonic()):
                    await self._hurried.wait()
        self._free_frames = max(self._free_frames - 1, 0)
        # A key passes through several widgets, and one frame should show all that it did.
        for _ in range(_TURNS_TO_SETTLE):
            await asyncio.sleep(0)
