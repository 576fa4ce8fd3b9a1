"""The queue of replies to rate: in an order that gives nothing away, and the same at each start."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from pathlib import Path

import msgspec

from reflectlab.core.files import UNREADABLE_JSON, replace_file
from reflectlab.core.paths import data_dir
from reflectlab.core.ratings import HumanRating, nearest_point
from reflectlab.tasks.ratings.store import RatingStore, reply_key
from reflectlab.tasks.task import Task, with_unused_ids


class RatingQueue:
    """A reply that occurs twice is in it once, as a rating belongs to the text."""

    def __init__(self, replies: Iterable[Task], store: RatingStore) -> None:
        self._store = store
        by_key = {reply_key(task): task for task in replies}
        # By the text alone, so that neither the place in the source nor the writer shows.
        keys = sorted(by_key, key=lambda key: sha256(f"order {key}".encode()).digest())
        self.tasks = [by_key[key] for key in keys]
        places = {key: place for place, key in enumerate(keys)}
        made = ((places.get(reply_key(task)), rating) for task, rating in store.all())
        self.ratings = {place: rating for place, rating in made if place is not None}
        """By place, in the order in which they were made."""
        self.place = self._unrated_after(next(reversed(self.ratings), -1))
        """One past the last reply is the end."""

    @property
    def current(self) -> Task | None:
        return self.tasks[self.place] if self.place < len(self.tasks) else None

    @property
    def rating(self) -> HumanRating | None:
        return self.ratings.get(self.place)

    @property
    def spread(self) -> Counter[int]:
        return Counter(nearest_point(it.score) for it in self.ratings.values())

    def rate(self, score: float, note: str) -> None:
        """The current reply, which stays current."""
        self._store.rate(self.tasks[self.place], score, note)
        self.ratings.pop(self.place, None)
        self.ratings[self.place] = HumanRating(score, note.strip())

    @property
    def note(self) -> str:
        return self._store.note_of(self.current) if self.current else ""

    def write_note(self, note: str) -> None:
        """It is kept whether or not the reply has a rating yet."""
        if rating := self.rating:
            self.rate(rating.score, note)
        else:
            self._store.write_note(self.tasks[self.place], note)

    def take_back(self) -> HumanRating | None:
        """The current reply's rating, or else the latest, whose reply becomes current."""
        place = self.place if self.rating else next(reversed(self.ratings), None)
        if place is None:
            return None
        self._store.take_back(self.tasks[place])
        self.place = place
        return self.ratings.pop(place)

    def move(self, by: int) -> None:
        self.place = max(0, min(self.place + by, len(self.tasks)))

    def go_to_unrated(self) -> None:
        self.place = self._unrated_after(self.place)

    def _unrated_after(self, place: int) -> int:
        """Those that were skipped come round again."""
        end = len(self.tasks)
        places = chain(range(place + 1, end), range(min(place + 1, end)))
        return next((it for it in places if it not in self.ratings), end)


def rated_replies(store: RatingStore) -> list[Task]:
    """From every source, so two may have come with the same id."""
    return with_unused_ids(task for task, _ in store.all())


class RatingSource(msgspec.Struct, frozen=True):
    """The file or the run that is being rated, which the next start offers again."""

    name: str = ""
    # How the file is read, as the form's fields held it.
    reply_from: str = ""
    template: str = ""
    choices_from: str = ""
    first_index: str = ""
    skip_bad: str = ""

    @property
    def fields(self) -> dict[str, str]:
        held = msgspec.structs.asdict(self)
        return {"file": held.pop("name"), **held}

    @classmethod
    def last(cls) -> "RatingSource":
        try:
            return msgspec.json.decode(_source_path().read_bytes(), type=cls)
        except (OSError, *UNREADABLE_JSON):
            return cls()

    def remember(self) -> None:
        # If the folder cannot be written, the first rating says so.
        with suppress(OSError):
            replace_file(_source_path(), msgspec.json.encode(self))


def _source_path() -> Path:
    return data_dir() / "rating-source.json"
