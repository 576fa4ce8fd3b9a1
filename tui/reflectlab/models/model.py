"""The slot that a server, a recording and a fixed reply all fit."""

from typing import Protocol

from reflectlab.core.events import Report
from reflectlab.core.steps import Origin, Request, Result


class Model(Protocol):
    @property
    def origin(self) -> Origin: ...

    async def __call__(self, request: Request, report: Report) -> Result:
        """Answer, reporting text as it comes. A fault is part of the result, never raised."""
        ...
