"""The queue for one server. Each seat has at most one call in it, so seats take turns."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from reflectlab.models.line import Line

TellPlace = Callable[[int | None], None]


class Queue:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._places: dict[TellPlace, int | None] = {}
        """Those who wait, in order, with the place that each was last told."""

    @property
    def waiting(self) -> int:
        return len(self._places)

    @asynccontextmanager
    async def turn(self, tell: TellPlace) -> AsyncIterator[None]:
        self._places[tell] = None
        # By then, a call that finds room has gone through, and is told nothing.
        asyncio.get_running_loop().call_soon(self._tell_places)
        try:
            async with self._line:
                if self._leave(tell):
                    tell(None)
                yield
        finally:
            self._leave(tell)

    def _leave(self, tell: TellPlace) -> int | None:
        place = self._places.pop(tell, None)
        if place:
            asyncio.get_running_loop().call_soon(self._tell_places)
        return place

    def _tell_places(self) -> None:
        for place, (tell, told) in enumerate(self._places.items(), 1):
            if place != told:
                self._places[tell] = place
                tell(place)
