"""A learner: who has a seat, and how they are connected just now."""

from dataclasses import dataclass
from pathlib import Path

from reflectlab.classroom.link import Link


@dataclass(eq=False)
class Learner:
    id: str
    name: str
    """One harmless line, unlike any other in the room. It is still the learner's own text."""
    lang: str
    folder: Path
    """The seat's data folder. Someone who only votes has none on disk."""
    tokens: int = 0
    last_key_at: float = 0.0
    """As `time.time` gives it. Joining, a tap and a vote count as keys."""
    extra_tokens: int = 0
    """What the teacher has allowed beyond each seat's limit."""
    secret: str = ""
    """What their browser holds, in a cookie."""
    seat_code: str = ""
    """What they type beside their name to get this seat on another device."""
    link: Link | None = None
    """While the seat's process runs."""
    connected: bool = False
    """Whether they have a page open."""
    votes_only: bool = False
    """Whether that page is the phone's, which has no app."""
