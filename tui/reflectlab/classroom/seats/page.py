"""A page, as a seat knows it: where its screen goes."""

from enum import StrEnum
from typing import Protocol


class CloseReason(StrEnum):
    """Why a page lost its seat. It does not then come back unasked."""

    ELSEWHERE = "elsewhere"
    IDLE = "idle"
    FULL = "full"
    STOPPED = "stopped"
    REMOVED = "removed"


class Page(Protocol):
    def send(self, message: bytes | str) -> None:
        """Bytes for its terminal, or JSON for its script."""

    def close(self, why: CloseReason) -> None: ...
