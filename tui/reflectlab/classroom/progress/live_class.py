"""The live class: a row for each learner in the room, and where everyone has been sent."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from reflectlab.classroom.learner import Learner
from reflectlab.classroom.link import Link
from reflectlab.classroom.progress.messages import Activity, Arrived, GoTo
from reflectlab.classroom.progress.notes import FORMAT, read_notes
from reflectlab.classroom.progress.row import Presence, Row, by_name
from reflectlab.classroom.progress.seat_work import SeatReader
from reflectlab.classroom.progress.stuck import QUIET_SECONDS, Stuck, StuckClock
from reflectlab.classroom.room import Room
from reflectlab.classroom.shared_model.teacher_side import SharedModel
from reflectlab.core.files import replace_file

_SECONDS_BETWEEN_LOOKS = 1
_STUCK_NOTED_EVERY = 15


@dataclass
class _Seat:
    reader: SeatReader
    activity: Activity | None = None
    clock: StuckClock = field(default_factory=StuckClock)
    stuck: Stuck | None = None


class LiveClass:
    def __init__(self, room: Room, shared: SharedModel) -> None:
        self.room, self.shared = room, shared
        self._file = room.folder / "progress.json"
        self.notes, self._unsaved = read_notes(self._file), False
        self._seats: dict[str, _Seat] = {}
        self._counted_poll, self._reading = 0, asyncio.Lock()
        room.when_linked(self._serve)
        room.watch(self._count_voters)

    def _seat_of(self, learner: Learner) -> _Seat:
        if learner.id not in self._seats:
            self._seats[learner.id] = _Seat(SeatReader(learner.folder))
        return self._seats[learner.id]

    def _serve(self, learner: Learner, link: Link) -> None:
        seat = self._seat_of(learner)
        seat.activity = None

        def note(activity: Activity) -> None:
            # The first one shows that the seat's app is there to be sent somewhere.
            is_due = seat.activity is None and learner.id not in self.notes.arrived
            seat.activity = activity
            if is_due and self.notes.sent_to:
                link.send(self.notes.sent_to)

        def arrive(arrived: Arrived) -> None:
            if self.notes.sent_to and self.notes.sent_to.number == arrived.number:
                self.notes.arrived.add(learner.id)
                self._unsaved = True

        link.on(Activity, note)
        link.on(Arrived, arrive)

    def _count_voters(self) -> None:
        for learner in self.room.learners.values():
            poll = self.room.ballot.seen_by(learner)
            if poll.counts is None or poll.number == self._counted_poll:
                return
            if poll.chosen is not None:
                self.notes.votes[learner.id] = self.notes.votes.get(learner.id, 0) + 1
                self._unsaved = True
        if self.room.learners:
            self._counted_poll = poll.number

    def send_everyone(self, place: GoTo | None) -> None:
        """Latecomers go there too, until it is None."""
        self.notes.sent_to, self.notes.arrived, self._unsaved = place, set(), True
        self.room.send_all(place or GoTo())

    def give_tokens(self, learner: Learner) -> None:
        self.shared.give_tokens(learner)
        seat = self._seat_of(learner)
        if seat.activity and seat.activity.failed == "tokens":
            seat.activity = replace(seat.activity, failed=None)

    async def follow(self) -> None:
        """Until it is cancelled. Time is counted in looks, so a sleeping laptop adds none."""
        try:
            while True:
                await self.look(_SECONDS_BETWEEN_LOOKS)
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        finally:
            self._write(self._to_save())

    async def look(self, seconds: float = 0) -> None:
        """Reads the seats' folders, and moves their clocks on."""
        readers = [self._seat_of(it).reader for it in self.room.learners.values()]
        async with self._reading:
            await asyncio.to_thread(self._visit_disk, readers, self._to_save())
        learners, lately = list(self.room.learners.values()), time.time() - QUIET_SECONDS
        with_app = [it for it in learners if it.connected and not it.votes_only]
        at_work = {it for it in with_app if it.last_key_at > lately}
        # While fewer than a quarter press keys, the class is listening or has a break.
        class_at_work = not self.room.ballot.is_open and 4 * len(at_work) >= len(with_app)
        for learner in learners:
            seat = self._seat_of(learner)
            seat.stuck = None
            if learner in with_app and seat.activity:
                seat.stuck = seat.clock.tick(
                    seconds,
                    seat.activity,
                    seat.reader.work.progress.at,
                    no_tokens=self._tokens_left(learner) == 0,
                    is_at_work=learner in at_work,
                    class_at_work=class_at_work,
                )
            self._note_longest(learner, seat.stuck)

    def _note_longest(self, learner: Learner, stuck: Stuck | None) -> None:
        before = self.notes.longest_stuck.get(learner.id)
        if stuck and (not before or stuck.seconds >= before.seconds + _STUCK_NOTED_EVERY):
            self.notes.longest_stuck[learner.id], self._unsaved = stuck, True

    def _to_save(self) -> bytes:
        is_due, self._unsaved = self._unsaved and self.notes.format <= FORMAT, False
        return msgspec.json.encode(self.notes) if is_due else b""

    def _visit_disk(self, readers: list[SeatReader], notes: bytes) -> None:
        self._write(notes)
        for reader in readers:
            with suppress(OSError):
                reader.read()

    def _write(self, notes: bytes) -> None:
        if notes:
            with suppress(OSError):
                replace_file(self._file, notes)

    def _tokens_left(self, learner: Learner) -> int | None:
        return self.shared.tokens_left(learner) if self.shared.info else None

    def rows(self) -> list[Row]:
        return by_name(map(self._row, self.room.learners.values()))

    def _row(self, learner: Learner) -> Row:
        seat, ballot = self._seat_of(learner), self.room.ballot
        work, page = seat.reader.work, Presence.PHONE if learner.votes_only else Presence.HERE
        voted = ballot.is_open and ballot.seen_by(learner).chosen is not None
        return Row(
            learner.id,
            learner.name,
            work.progress,
            work.tasks,
            len(work.logs),
            work.logs,
            learner.tokens,
            problem=work.problem,
            presence=page if learner.connected else Presence.AWAY,
            activity=seat.activity if learner.link else None,
            tokens_left=self._tokens_left(learner),
            votes=self.notes.votes.get(learner.id, 0) + voted,
            stuck=seat.stuck,
            longest_stuck=self.notes.longest_stuck.get(learner.id),
        )
