"""When Python's collector runs: not while a screen is opening, and mostly in the pause after it.

Textual's widgets and drawn rows refer to themselves, so nothing but the collector frees them.
"""

import asyncio
import gc
from collections.abc import Callable

# Small and frequent, so that no key waits for one and a stream's old rows do not pile up.
_USUAL = 3000, 5, 20
_OBJECTS_WHILE_OPENING = 300_000
_OPENING_SECONDS, _PAUSE_SECONDS = 0.25, 0.1
_ROUNDS_WORTH_A_SWEEP = 5


def collect_as_usual() -> None:
    gc.set_threshold(*_USUAL)


def _sweep() -> None:
    """The full collection that would otherwise come unasked, perhaps in the middle of a key."""
    collect_as_usual()
    if gc.get_count()[2] >= _ROUNDS_WORTH_A_SWEEP:
        gc.collect()


class Collector:
    def __init__(self) -> None:
        self._due: asyncio.TimerHandle | None = None

    def screen_opens(self) -> None:
        gc.set_threshold(_OBJECTS_WHILE_OPENING)
        self._after(_OPENING_SECONDS, collect_as_usual)

    def screen_closed(self) -> None:
        self._after(_PAUSE_SECONDS, _sweep)

    def _after(self, seconds: float, then: Callable[[], None]) -> None:
        if self._due:
            self._due.cancel()
        self._due = asyncio.get_running_loop().call_later(seconds, then)
