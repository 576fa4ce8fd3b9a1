"""Telling a server that stays down from one that fails now and then."""

import time

from reflectlab.core.steps import CallStep, Origin, Role

_MOST_FAULTS = 8
_LONGEST_SECONDS = 60


class Outage:
    def __init__(self) -> None:
        self._faults: dict[Role, list[float]] = {}
        self.cause = ""

    def note(self, step: CallStep) -> None:
        result, role = step.result, step.address.role
        if step.origin is not Origin.MODEL:
            return
        if not (failure := result.failure) or not result.is_down:
            self._faults.pop(role, None)
        # A crash breaks every stream at once, and says nothing of whether the server comes back.
        elif not (result.text or result.thinking):
            self._faults.setdefault(role, []).append(time.monotonic())
            self.cause = failure.message

    @property
    def lasts(self) -> bool:
        return any(
            len(times) >= _MOST_FAULTS or times[-1] - times[0] >= _LONGEST_SECONDS
            for times in self._faults.values()
        )
