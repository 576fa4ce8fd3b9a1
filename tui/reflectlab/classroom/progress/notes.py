"""The Class screen's notes: the little that no seat's folder has, kept for after a restart."""

from pathlib import Path

import msgspec
from msgspec import Struct

from reflectlab.classroom.progress.messages import GoTo
from reflectlab.classroom.progress.stuck import Stuck
from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON

FORMAT = 1


class Notes(Struct):
    format: int = FORMAT
    sent_to: GoTo | None = None
    arrived: set[str] = set()
    """The learners who have gone there, and are not sent again."""
    votes: dict[str, int] = {}
    longest_stuck: dict[str, Stuck] = {}


def read_notes(path: Path) -> Notes:
    """To lose them loses no learner's work, so a damaged file is no notes."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Notes)
    except (OSError, UserError, *UNREADABLE_JSON):
        return Notes()
