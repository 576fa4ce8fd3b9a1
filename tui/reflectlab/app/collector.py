"""When Python's collector runs: seldom while a key is being answered, and mostly in a pause.

Textual's widgets and drawn rows refer to themselves, so nothing but the collector frees them.
"""

import asyncio
import gc

_PAUSE_SECONDS = 0.1
# Opening a screen then brings about one or two collections, of the youngest objects only.
_THRESHOLDS = 20_000, 8, 4


def collect_as_usual() -> None:
    gc.set_threshold(*_THRESHOLDS)


def keep_what_is_loaded() -> None:
    """The libraries live to the end, so the collector need never walk them again."""
    gc.freeze()


class Collector:
    def __init__(self) -> None:
        self._due: asyncio.TimerHandle | None = None

    def screen_closed(self) -> None:
        self.hold_off()
        _, young_rounds, older_rounds = gc.get_count()
        if young_rounds > 2 or older_rounds:
            self._due = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, gc.collect)

    def hold_off(self) -> None:
        if self._due:
            self._due.cancel()
