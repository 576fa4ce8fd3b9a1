"""Being stuck: when a learner counts as stuck, why, and for how long."""

from collections import defaultdict
from enum import StrEnum

from msgspec import Struct

from reflectlab.classroom.progress.messages import Activity
from reflectlab.lessons.progress import Spot


class Why(StrEnum):
    """The most pressing comes first."""

    TOKENS = "tokens"
    MODEL = "model"
    WAITING = "waiting"
    STEP = "step"


SECONDS_BEFORE = {Why.TOKENS: 0, Why.MODEL: 30, Why.WAITING: 120, Why.STEP: 180}
QUIET_SECONDS = 60
"""With no key pressed for this long, a learner is not at work."""


class Stuck(Struct, frozen=True):
    why: Why
    seconds: float
    at: Spot | None = None


class StuckClock:
    """One learner's. It runs only while it is told that time has passed."""

    def __init__(self) -> None:
        self._seconds: dict[Why, float] = defaultdict(float)
        self._at: Spot | None = None

    def tick(
        self,
        seconds: float,
        activity: Activity,
        at: Spot | None,
        *,
        no_tokens: bool,
        is_at_work: bool,
        class_at_work: bool,
    ) -> Stuck | None:
        at = at if activity.in_lesson else None
        if at != self._at:
            self._at, self._seconds[Why.STEP] = at, 0
        troubles = {
            Why.TOKENS: no_tokens or activity.failed == "tokens",
            Why.MODEL: activity.failed == "model",
            Why.WAITING: activity.waiting,
        }
        for why, holds in troubles.items():
            self._seconds[why] = self._seconds[why] + seconds if holds else 0
        is_excused = activity.waiting or not class_at_work or (activity.writing and is_at_work)
        if at and not is_excused:
            self._seconds[Why.STEP] += seconds
        lasted = (why for why in Why if self._seconds[why] > SECONDS_BEFORE[why])
        return next((Stuck(why, self._seconds[why], at) for why in lasted), None)
