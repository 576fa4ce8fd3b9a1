"""The ballot box: one vote for each learner, which nobody sees before the reveal."""

import time
from collections.abc import Callable, Mapping, Sequence

import msgspec

from reflectlab.classroom.learner import Learner
from reflectlab.classroom.link import Link


class Poll(msgspec.Struct, frozen=True):
    """To a learner: the vote as they may see it. With no choices, there is none.

    Whoever shows the question and the choices passes them to `tr`, for the learner's language.
    """

    number: int = 0
    question: str = ""
    choices: tuple[str, ...] = ()
    about: str = ""
    """What is voted on, such as a task and its answer."""
    chosen: int | None = None
    counts: tuple[int, ...] | None = None
    """Once they are revealed."""
    right: int | None = None
    """The choice that was revealed as right, if one is."""

    @property
    def is_open(self) -> bool:
        return bool(self.choices) and self.counts is None


class Vote(msgspec.Struct, frozen=True):
    """From a learner: the place of their choice, in the poll of that number."""

    number: int
    choice: int


class BallotBox:
    def __init__(self, learners: Mapping[str, Learner], changed: Callable[[], None]) -> None:
        self._learners, self._changed = learners, changed
        # Not from 0, or a page that slept through a restart could vote in the wrong poll.
        self._poll = Poll(int(time.time() * 1000))
        self._votes: dict[str, int] = {}
        self._unfinished: tuple[Poll, dict[str, int]] | None = None
        """The last poll that ended before its reveal."""

    @property
    def is_open(self) -> bool:
        return self._poll.is_open

    @property
    def cast_count(self) -> int:
        return len(self._standing())

    @property
    def voter_count(self) -> int:
        return sum(it.connected or it.id in self._votes for it in self._learners.values())

    def _standing(self) -> list[int]:
        return [choice for seat, choice in self._votes.items() if seat in self._learners]

    def open(self, question: str, choices: Sequence[str], about: str = "") -> None:
        """A poll that was left before its reveal gets its votes back."""
        asked = Poll(0, question, tuple(choices), about)
        if self.is_open:
            if msgspec.structs.replace(self._poll, number=0) == asked:
                return
            self._unfinished = msgspec.structs.replace(self._poll, number=0), self._votes
        self._votes = {}
        if self._unfinished and self._unfinished[0] == asked:
            self._votes, self._unfinished = self._unfinished[1], None
        self._show(msgspec.structs.replace(asked, number=self._poll.number + 1))

    def cast(self, learner: Learner, choice: int, number: int | None = None) -> None:
        """A second vote takes the place of the first. One for an earlier poll is dropped."""
        is_current = self.is_open and number in (None, self._poll.number)
        if is_current and 0 <= choice < len(self._poll.choices):
            self._votes[learner.id] = choice
            learner.last_key_at = time.time()
            self._tell(learner)
            self._changed()

    def reveal(self, right: int | None = None) -> list[int]:
        """Ends the voting, and gives each choice's count."""
        standing = self._standing()
        counts = [standing.count(choice) for choice in range(len(self._poll.choices))]
        self._show(msgspec.structs.replace(self._poll, counts=tuple(counts), right=right))
        return counts

    def close(self) -> None:
        self.open("", ())

    def seen_by(self, learner: Learner) -> Poll:
        return msgspec.structs.replace(self._poll, chosen=self._votes.get(learner.id))

    def serve(self, learner: Learner, link: Link) -> None:
        link.on(Vote, lambda vote: self.cast(learner, vote.choice, vote.number))
        if self._poll.choices:
            self._tell(learner)

    def _show(self, poll: Poll) -> None:
        self._poll = poll
        for learner in self._learners.values():
            self._tell(learner)
        self._changed()

    def _tell(self, learner: Learner) -> None:
        if learner.link:
            learner.link.send(self.seen_by(learner))
