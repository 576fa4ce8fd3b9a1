"""The Class screen: a row for each learner, as they work. It may be on the projector."""

import asyncio
from collections.abc import Iterator

from textual import work
from textual.binding import Binding
from textual.content import Content

from reflectlab.app.classroom.join import JoinScreen
from reflectlab.app.classroom.sending import PlacePicker
from reflectlab.app.classroom.table_screen import BETWEEN, EXPORT, OPEN, TableScreen
from reflectlab.app.widgets.badges import BAD, DOUBTFUL, MUTED
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.progress import words
from reflectlab.classroom.progress.live_class import LiveClass
from reflectlab.classroom.progress.places import places_for
from reflectlab.classroom.progress.row import Presence, Row
from reflectlab.classroom.progress.stuck import Stuck
from reflectlab.core.errors import UserError
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.runs.bench.state import BenchState

_SECONDS_BETWEEN_DRAWS = 0.5


def _key(keys: str, action: str, name: str, meaning: str) -> Binding:
    return Binding(keys, action, name, tooltip=meaning)


class ClassScreen(TableScreen):
    BINDINGS = [
        OPEN,
        # Translators: sends all the learners to a task or a lesson.
        _key("s", "send", tr_later("Send all"), tr_later("Send everyone to a task or a lesson")),
        _key("j", "join", tr_later("Join code"), tr_later("Show the address and the join code")),
        EXPORT,
        _key("n", "next_stuck", tr_later("Next stuck"), tr_later("Go to the next who is stuck")),
        _key("t", "tokens", tr_later("More tokens"), tr_later("Give this learner more tokens")),
        _key(
            "w",
            "seat_code",
            tr_later("Seat code"),
            tr_later("Show the code that gets this learner's seat back on another device"),
        ),
        _key("x,delete", "remove", tr_later("Remove"), tr_later("Remove this learner")),
    ]
    is_live = True

    def __init__(self, live: LiveClass, bench_state: BenchState) -> None:
        super().__init__()
        self.live, self._bench_state = live, bench_state
        self.rows.empty = tr("Nobody has joined yet. Press j to show the address and the code.")
        self._keys: dict[str, str] = {}

    def on_mount(self) -> None:
        # By the clock, as the room may change hundreds of times a second.
        self.set_interval(_SECONDS_BETWEEN_DRAWS, self.draw)

    def on_screen_resume(self) -> None:
        self.draw()

    def on_row_list_highlighted(self) -> None:
        super().on_row_list_highlighted()
        if (keys := self.keys_now()) != self._keys:
            self._keys = keys
            self.refresh_bindings()

    def keys_now(self) -> dict[str, str]:
        row, actions = self.rows.current, ["send", "join"]
        if row:
            is_short = row.stuck and row.stuck.why == "tokens"
            is_anyone_stuck = any(it.stuck for it in self.rows.items)
            aid = ["tokens"] if is_short else ["next_stuck"] if is_anyone_stuck else []
            actions = ["open", "send", *aid, "join", "export", "remove"]
        return dict.fromkeys(actions, "")

    def current_rows(self) -> list[Row]:
        return self.live.rows()

    def summary_lines(self) -> list[Content]:
        rows, room = self.rows.items, self.live.room
        here = sum(it.presence is not Presence.AWAY for it in rows)
        counts = [Content.styled(tr("{here} of {total} here", here=here, total=len(rows)), "bold")]
        if waiting := self.live.shared.waiting:
            in_line = tr_plural("{n:,} waits for the model", "{n:,} wait for the model", waiting)
            counts.append(Content(in_line))
        way_in = Content.assemble(
            (room.addresses[0], MUTED), "  ", (room.code, "bold $text-accent")
        )
        room_left = max(self.app.size.width - 4 - way_in.cell_length, 20)
        first = BETWEEN.join(counts).truncate(room_left - 1, ellipsis=True, pad=True)
        return [Content.assemble(first, " ", way_in), BETWEEN.join(self._news())]

    def _news(self) -> Iterator[Content]:
        if problem := self.live.shared.problem:
            yield Content.styled(f"↯ {one_line(str(problem.why), 300)}", BAD)
        stuck = [
            (it.stuck.seconds, f"{one_line(it.name, 14)} ({words.reason(it.stuck)})")
            for it in self.rows.items
            if it.stuck
        ]
        longest_first = [name for _, name in sorted(stuck, reverse=True)]
        if names := first_few(longest_first, max(self.app.size.width // 50, 1)):
            yield Content.styled(f"! {tr('Stuck: {names}', names=names)}", f"bold {DOUBTFUL}")
        if place := self.live.notes.sent_to:
            arrived = sum(it.id in self.live.notes.arrived for it in self.rows.items)
            said = tr_plural(
                "{n:,} has gone to: {place}",
                "{n:,} have gone to: {place}",
                arrived,
                place=place.title,
            )
            yield Content.styled(one_line(said), MUTED)

    def facts_of(self, row: Row) -> Iterator[Content]:
        if row.stuck:
            said = tr("Stuck for {time} ({why})", **_parts(row.stuck))
            yield Content.styled(said, f"bold {DOUBTFUL}")
        elif row.longest_stuck:
            yield Content(tr("Was stuck for {time} ({why})", **_parts(row.longest_stuck)))
        if row.presence is Presence.AWAY:
            yield Content.styled(tr("Their page is closed"), MUTED)
        if row.tokens_left is not None:
            yield Content(tr_plural("{n:,} token left", "{n:,} tokens left", row.tokens_left))

    @property
    def _learner(self) -> Learner | None:
        return self.live.room.learners.get(self.rows.current.id) if self.rows.current else None

    def action_join(self) -> None:
        self.app.push_screen(JoinScreen(self.live.room))

    def action_next_stuck(self) -> None:
        rows, cursor = self.rows.items, self.rows.cursor
        onward = (place % len(rows) for place in range(cursor + 1, cursor + 1 + len(rows)))
        if (found := next((it for it in onward if rows[it].stuck), None)) is None:
            self.notify(tr("Nobody is stuck."))
        else:
            self.rows.move_to(found)

    def action_tokens(self) -> None:
        if not self.live.shared.info:
            self.notify(tr("This class runs on recordings, which use no tokens."))
        elif learner := self._learner:
            self.live.give_tokens(learner)
            left = self.live.shared.tokens_left(learner)
            self.notify(
                tr_plural(
                    "{name} now has {n:,} token left.",
                    "{name} now has {n:,} tokens left.",
                    left,
                    name=learner.name,
                )
            )
            self.draw()

    @work(exclusive=True, group="dialogue")
    async def action_seat_code(self) -> None:
        if not (learner := self._learner):
            return
        question = tr(
            "With their seat code, {name} can carry on from another device. So can anyone else "
            "who sees it, so turn the projector away first.",
            name=learner.name,
        )
        asked = ConfirmScreen(tr("Seat code"), question, yes=tr("Show it"), no=tr("Cancel"))
        if await self.app.push_screen_wait(asked):
            said = tr(
                "The seat code of {name} is {code}.", name=learner.name, code=learner.seat_code
            )
            self.notify(said, timeout=15)

    @work(exclusive=True, group="dialogue")
    async def action_remove(self) -> None:
        if not (learner := self._learner):
            return
        question = tr(
            "{name} is signed out, and leaves the table and the spreadsheet. "
            "Their work stays in {folder}.",
            name=learner.name,
            folder=learner.folder,
        )
        asked = ConfirmScreen(
            tr("Remove this learner"), question, yes=tr("Remove"), no=tr("Cancel")
        )
        if await self.app.push_screen_wait(asked):
            self.live.room.remove(learner)
            self.draw()

    @work(exclusive=True, group="dialogue")
    async def action_send(self) -> None:
        live = self.live
        try:
            places = await asyncio.to_thread(places_for, self._bench_state, live.room.handout)
            picker = PlacePicker(places, live)
            if chosen := await self.app.push_screen_wait(picker):
                live.send_everyone(await asyncio.to_thread(chosen.directions))
                self.draw()
        except UserError as error:
            self.notify(str(error), severity="warning", timeout=10)


def _parts(stuck: Stuck) -> dict[str, str]:
    return {"time": words.minutes(stuck.seconds), "why": words.reason(stuck)}
