"""The ratings log: a line for each rating made or taken back, of which the latest stands."""

import os
import unicodedata
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.judging import SCALE
from reflectlab.core.paths import data_dir
from reflectlab.core.ratings import HumanRating
from reflectlab.core.translation import tr, tr_plural
from reflectlab.tasks.task import Task

FORMAT = 1
LONGEST_NOTE = 2000
_LOCK_SECONDS = 5
# Changing either would move ratings from one part to the other.
_SEED, _ONE_IN = b"held aside 1 ", 3


class _Stamp(msgspec.Struct):
    format: int


class _Line(msgspec.Struct, omit_defaults=True):
    format: int
    at: datetime
    rating: HumanRating | None
    """None takes an earlier one back."""
    task: Task
    """With its reply, so that a rating outlives the run or the file that it was made on."""
    note: str = ""
    """One that waits for its rating."""


def reply_key(task: Task) -> str:
    """The same for the same question and reply, whatever their id, file, check or line ends."""
    turns = [f"{turn.role} {turn.content}" for turn in task.history]
    texts = [task.system or "", *turns, task.bare_prompt, task.reply or ""]
    plain = [unicodedata.normalize("NFC", "\n".join(it.strip().splitlines())) for it in texts]
    return sha256(msgspec.json.encode(plain)).hexdigest()[:32]


def is_held_aside(key: str) -> bool:
    """About a third are. It depends on the reply alone, so no later rating moves one."""
    return int.from_bytes(sha256(_SEED + key.encode()).digest()[:8]) % _ONE_IN == 0


def _fitting(note: str) -> str:
    if len(note) > LONGEST_NOTE:
        raise UserError(tr("The note is over {most:,} characters. Shorten it.", most=LONGEST_NOTE))
    return note.strip()


class RatingStore:
    """Reads the log when it is made, and what other apps have added on `refresh` or a write."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_dir() / "ratings.jsonl"
        self.damaged = 0
        """How many lines could not be read."""
        self._standing: dict[str, tuple[Task, HumanRating]] = {}
        self._notes: dict[str, str] = {}
        self._read_to = 0
        self.refresh()

    def __len__(self) -> int:
        return len(self._standing)

    @property
    def damage(self) -> str | None:
        """A warning, if some lines could not be read."""
        if not self.damaged:
            return None
        return tr_plural(
            "{n:,} line of {path} is damaged, and was passed over.",
            "{n:,} lines of {path} are damaged, and were passed over.",
            self.damaged,
            path=self.path,
        )

    def get(self, task: Task) -> HumanRating | None:
        """The rating that was made in the app."""
        found = self._standing.get(reply_key(task)) if self._standing else None
        return found[1] if found else None

    def rating_of(self, task: Task) -> HumanRating | None:
        """The one that counts: that of the column which --human named, else the app's."""
        return (task.provenance and task.provenance.rating) or self.get(task)

    def all(self) -> list[tuple[Task, HumanRating]]:
        return list(self._standing.values())

    def rate(self, task: Task, score: float, note: str = "") -> None:
        if not SCALE[0] <= score <= SCALE[-1]:
            raise UserError(tr("A rating is from 1 to 5."))
        self._append(task, HumanRating(float(score), _fitting(note)))

    def take_back(self, task: Task) -> None:
        """Its note stays, for the next rating."""
        self._append(task, None, self.note_of(task))

    def note_of(self, task: Task) -> str:
        rating = self.get(task)
        return rating.note if rating else self._notes.get(reply_key(task), "")

    def write_note(self, task: Task, note: str) -> None:
        # Another app may have rated the reply meanwhile, and a line with no rating would undo that.
        self.refresh()
        if rating := self.get(task):
            self.rate(task, rating.score, note)
        else:
            self._append(task, None, _fitting(note))

    def refresh(self) -> None:
        try:
            with self.path.open("rb") as log:
                log.seek(self._read_to)
                for line in log:
                    # Half a line at the end is still being written, or its writer was killed.
                    if not self._take(line):
                        if not line.endswith(b"\n"):
                            return
                        self.damaged += not line.isspace()
                    self._read_to += len(line)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise UserError(
                tr(
                    "Cannot read {path}: {cause}. Check the path.",
                    path=self.path,
                    cause=error.strerror,
                )
            ) from None

    def _take(self, line: bytes) -> bool:
        try:
            is_newer = msgspec.json.decode(line, type=_Stamp).format > FORMAT
            found = None if is_newer else msgspec.json.decode(line, type=_Line)
        except (*UNREADABLE_JSON, UserError):
            return False
        if not found:
            raise UserError(
                tr("{path} was written by a newer reflectlab. Upgrade to open it.", path=self.path)
            )
        if found.rating:
            self._standing[reply_key(found.task)] = found.task, found.rating
        else:
            self._standing.pop(key := reply_key(found.task), None)
            self._notes[key] = found.note
        return True

    def _append(self, task: Task, rating: HumanRating | None, note: str = "") -> None:
        from filelock import FileLock

        now = datetime.now(UTC).replace(microsecond=0)
        line = msgspec.json.encode(_Line(FORMAT, now, rating, task, note)) + b"\n"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock", _LOCK_SECONDS), self.path.open("a+b") as log:
                log.seek(max(0, log.seek(0, os.SEEK_END) - 1))
                is_torn = log.read(1) not in (b"", b"\n")
                log.write(b"\n" * is_torn + line)
        except OSError as error:
            raise UserError(
                tr(
                    "The rating was not saved in {path}: {reason}. Make room, or set "
                    "REFLECTLAB_HOME.",
                    path=self.path,
                    reason=error.strerror or error,
                )
            ) from None
        self.refresh()
