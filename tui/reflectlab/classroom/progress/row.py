"""A row: what is known of one learner, whether from their seat or from their handout."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from reflectlab.classroom.progress.messages import Activity
from reflectlab.classroom.progress.stuck import Stuck
from reflectlab.lessons.progress import Progress
from reflectlab.tasks.task import Task


class Presence(StrEnum):
    HERE = "here"
    PHONE = "phone"
    AWAY = "away"


@dataclass(frozen=True)
class Row:
    id: str
    name: str
    progress: Progress | None = None
    """None for a handout that does not say."""
    tasks: tuple[Task, ...] = ()
    """Their own, without those that were handed out to them."""
    runs: int = 0
    logs: tuple[Path, ...] = ()
    """Of those runs, where they are on disk."""
    tokens: int = 0
    files: tuple[str, ...] = ()
    """The handouts that it was collected from, the latest last."""
    problem: str = ""
    """Why some of their work cannot be read."""
    # Only a class that is on knows the rest.
    presence: Presence | None = None
    activity: Activity | None = None
    tokens_left: int | None = None
    votes: int | None = None
    """How many they have taken part in. Nothing keeps how they voted."""
    stuck: Stuck | None = None
    longest_stuck: Stuck | None = None

    @property
    def predictions(self) -> tuple[int, int] | None:
        """How many were right, and how many were made."""
        made = self.progress.predictions if self.progress else None
        return None if made is None else (sum(made.values()), len(made))

    @property
    def finished(self) -> list[str]:
        return sorted(self.progress.finished, key=in_order) if self.progress else []


def in_order(name: str) -> tuple[list[str | int], str]:
    """As in a register: Álvaro beside Ana, Łukasz beside Lucas, and 2 before 10."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("ł", "l"))
    plain = "".join(it for it in letters if not unicodedata.combining(it))
    parts = re.split(r"([0-9]{1,9})", plain)
    return [int(it) if place % 2 else it for place, it in enumerate(parts)], name


def by_name(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: in_order(row.name))
