"""Giving way: an experiment shares the app's loop, and must not keep a key waiting.

Hundreds of replies may end at one instant. Each is then checked and followed by a new request,
and all of that in one turn of the loop would freeze the screen.
"""

import asyncio
from time import monotonic

_ANSWERING_SECONDS = 0.1
"""How long after a key the screen may still be at work on it."""
_STEPS_AT_ONCE = 6


class GivingWay:
    def __init__(self) -> None:
        self._few = asyncio.Semaphore(_STEPS_AT_ONCE)
        self._answering_until = 0.0

    def key_pressed(self) -> None:
        self._answering_until = monotonic() + _ANSWERING_SECONDS

    async def __call__(self) -> None:
        """Lets a few steps go on at a time. A key held down slows them, and never stops them."""
        async with self._few:
            await asyncio.sleep(max(self._answering_until - monotonic(), 0))
