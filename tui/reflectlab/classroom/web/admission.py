"""Admission: who is let in, and as whom."""

import math
import re
import time
import unicodedata
from collections import deque
from hmac import compare_digest

from reflectlab.classroom import limits
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.room import Room
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural

_MINUTE = 60


class Refusal(Exception):
    def __init__(self, reason: str, field: str, status: int) -> None:
        super().__init__(reason)
        self.field, self.status = field, status


class Admission:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._wrong: deque[tuple[float, str]] = deque()
        """The last minute's wrong guesses, by address, so that one guesser stops nobody else."""

    def holder_of(self, secret: str) -> Learner | None:
        learners = self._room.learners.values()
        return next((it for it in learners if secret and _same(it.secret, secret)), None)

    def admit(self, address: str, code: str, name: str, seat_code: str, lang: str) -> Learner:
        self._limit_guesses(address)
        if not _same(_as_code(code), self._room.code):
            self._wrong.append((time.monotonic(), address))
            raise Refusal(tr("That is not the join code. Look at it again."), "code", 403)
        name = _checked(name)
        namesakes = (it for it in self._room.learners.values() if _folded(it.name) == _folded(name))
        if namesake := next(namesakes, None):
            return self._let_back(address, namesake, _as_code(seat_code))
        if len(self._room.learners) >= limits.LEARNERS:
            raise Refusal(tr("The class is full. Tell your teacher."), "name", 503)
        return self._room.add(name, lang)

    def _let_back(self, address: str, namesake: Learner, seat_code: str) -> Learner:
        if not seat_code:
            reason = tr(
                "Someone here has that name. If it is you, type your seat code. "
                "If not, add a letter to your name."
            )
            raise Refusal(reason, "seat_code", 409)
        if not _same(seat_code, namesake.seat_code):
            self._wrong.append((time.monotonic(), address))
            reason = tr("That is not this name's seat code. Your teacher can look it up.")
            raise Refusal(reason, "seat_code", 403)
        return namesake

    def _limit_guesses(self, address: str) -> None:
        now = time.monotonic()
        while self._wrong and now - self._wrong[0][0] >= _MINUTE:
            self._wrong.popleft()
        if len(own := [at for at, by in self._wrong if by == address]) >= limits.GUESSES:
            reason = tr_plural(
                "Too many wrong codes. Try again in {n} second.",
                "Too many wrong codes. Try again in {n} seconds.",
                math.ceil(own[0] + _MINUTE - now),
            )
            raise Refusal(reason, "code", 429)


def _same(one: str, other: str) -> bool:
    return compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))


def _as_code(typed: str) -> str:
    return re.sub(r"[\s-]", "", typed).upper()


def _folded(name: str) -> str:
    """The same for names that differ only in case, spaces, or marks that cannot be seen."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(it for it in plain if unicodedata.category(it)[0] not in "CZ")


def _checked(typed: str) -> str:
    name = unicodedata.normalize("NFC", one_line(typed))
    if not _folded(name):
        raise Refusal(tr("Type your name."), "name", 400)
    if len(name) > limits.NAME_LENGTH:
        reason = tr_plural(
            "A name has at most {n} character.",
            "A name has at most {n} characters.",
            limits.NAME_LENGTH,
        )
        raise Refusal(reason, "name", 400)
    return name
