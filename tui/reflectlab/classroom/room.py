"""The room: who is in the class. It is kept in a file, so that a restart changes nothing."""

import secrets
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from reflectlab.classroom.ballot_box import BallotBox
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.link import Link
from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON, read_bytes, replace_file
from reflectlab.core.translation import tr

_VERSION = 1
_CODE_LENGTH = 6
# No vowels, so that it spells no word, and nothing that looks like something else.
_CODE_SIGNS = "BCDFGHJKMNPQRTVWXZ34679"


class _StoredLearner(msgspec.Struct):
    id: str
    name: str
    lang: str
    tokens: int = 0
    last_key_at: float = 0.0
    extra_tokens: int = 0
    secret: str = ""
    seat_code: str = ""


class _StoredRoom(msgspec.Struct):
    version: int
    code: str
    learners: list[_StoredLearner]


def new_code() -> str:
    return "".join(secrets.choice(_CODE_SIGNS) for _ in range(_CODE_LENGTH))


class Room:
    def __init__(self, folder: Path, handout: Path | None = None) -> None:
        self.folder, self.handout = folder, handout
        self.addresses: list[str] = []
        """Such as http://192.168.1.7:8765, with the likeliest first."""
        self.shared = False
        """Whether other computers can reach it."""
        self._file = folder / "room.json"
        self._stored = self._read()
        self.code = self._stored.code
        self.learners = {
            it.id: Learner(folder=self._folder_of(it.id), **msgspec.structs.asdict(it))
            for it in self._stored.learners
        }
        self.ballot = BallotBox(self.learners, self.changed)
        self._watchers: list[Callable[[], object]] = []
        self._when_linked: list[Callable[[Learner, Link], object]] = [self.ballot.serve]

    @property
    def join_address(self) -> str:
        """For a QR code. It carries the join code."""
        return f"{self.addresses[0]}/?code={self.code}"

    def watch(self, callback: Callable[[], object]) -> Callable[[], None]:
        """It is called at each change, which may be often. Returns the way to stop that."""
        self._watchers.append(callback)
        return lambda: self._watchers.remove(callback)

    def changed(self) -> None:
        for callback in tuple(self._watchers):
            callback()

    def when_linked(self, callback: Callable[[Learner, Link], object]) -> None:
        """It is called for each seat that runs now, and whenever one starts."""
        self._when_linked.append(callback)
        for learner in self.learners.values():
            if learner.link:
                callback(learner, learner.link)

    def link(self, learner: Learner, link: Link) -> None:
        def unlink() -> None:
            if learner.link is link:
                learner.link = None
                self.changed()

        learner.link = link
        link.on_close(unlink)
        for callback in self._when_linked:
            callback(learner, link)
        self.changed()

    def send_all(self, message: msgspec.Struct) -> None:
        for learner in self.learners.values():
            if learner.link:
                learner.link.send(message)

    def add(self, name: str, lang: str) -> Learner:
        seat = secrets.token_hex(6)
        learner = Learner(seat, name, lang, self._folder_of(seat), 0, time.time())
        learner.secret, learner.seat_code = secrets.token_urlsafe(32), new_code()
        self.learners[seat] = learner
        self.changed()
        return learner

    def remove(self, learner: Learner) -> None:
        """Their seat ends and their browser is signed out. Their folder stays on disk."""
        self.learners.pop(learner.id, None)
        self.changed()
        self.save()

    def save(self) -> None:
        """Writes the file, unless it would stay as it is."""
        learners = msgspec.convert(
            list(self.learners.values()), list[_StoredLearner], from_attributes=True
        )
        stored = _StoredRoom(_VERSION, self.code, learners)
        if stored != self._stored or not self._file.exists():
            replace_file(self._file, msgspec.json.encode(stored))
            self._stored = stored

    def _folder_of(self, seat: str) -> Path:
        return self.folder / "seats" / seat

    def _read(self) -> _StoredRoom:
        if not self._file.exists():
            return _StoredRoom(_VERSION, new_code(), [])
        try:
            stored = msgspec.json.decode(read_bytes(self._file), type=_StoredRoom)
        except UNREADABLE_JSON:
            stored = None
        if not stored or stored.version > _VERSION:
            raise UserError(
                tr(
                    "{path} is damaged, or from a newer reflectlab. "
                    "To put that class away and begin another, add --new.",
                    path=self._file,
                )
            )
        return stored
