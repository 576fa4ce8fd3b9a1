"""The join view, for the projector: where to go, the code to type, and who has come."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from reflectlab.app.bench.presenter_letters import large
from reflectlab.app.classroom.qr import qr_code
from reflectlab.app.widgets.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.classroom.room import Room
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_plural

_SECONDS_BETWEEN_DRAWS = 0.25
_BETWEEN = " · "
_NARROWEST_STEPS = 36
_LONGEST_LINE = 80
_ROWS_AROUND = 5
"""The top bar, the key bar, and the note on who can join."""
_ROWS_BESIDE_THE_CODE = 12


class Names(Widget):
    """The newest first, so that each learner sees their own name appear in a room of any size."""

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []

    def render(self) -> Content:
        if not self.names:
            return Content.styled(tr("Nobody has joined yet."), MUTED)
        count = tr_plural("{n:,} has joined", "{n:,} have joined", len(self.names))
        lines = _flowed(self.names, self.size.width, self.size.height - 1)
        return Content("\n").join([Content.styled(count, f"bold {GOOD}"), *lines])


def _flowed(names: Sequence[str], width: int, height: int) -> list[Content]:
    """No name is split between two lines."""
    lines: list[list[str]] = [[]]
    for name in names:
        if lines[-1] and cell_len(_BETWEEN.join([*lines[-1], name, "…"])) > width:
            if len(lines) >= height:
                lines[-1].append("…")
                break
            lines.append([])
        lines[-1].append(name)
    between = Content.styled(_BETWEEN, MUTED)
    return [between.join(map(Content, it)).truncate(width, ellipsis=True) for it in lines]


class JoinScreen(Screen[None]):
    CSS_PATH = "join.tcss"
    BINDINGS = [
        Binding(
            "enter,escape,j",
            "leave",
            tr_later("See the class"),
            tooltip=tr_later("Go to the table of learners"),
        ),
        Binding(
            "a",
            "next_address",
            tr_later("Another address"),
            tooltip=tr_later("Show this computer's next address, if learners cannot open this one"),
        ),
    ]

    def __init__(self, room: Room) -> None:
        super().__init__()
        self._room = room
        self.qr, self.steps, self.reach = Static(id="qr"), Static(id="steps"), Static(id="reach")
        self.joined = Names()
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield TopBar(active="class")
        yield Horizontal(self.qr, Vertical(self.steps, self.joined, id="words"), id="join")
        yield from (self.reach, KeyBar())

    def on_mount(self) -> None:
        self.draw()
        self.set_interval(_SECONDS_BETWEEN_DRAWS, self.draw)

    def on_resize(self) -> None:
        self.draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_address" or bool(self._room.addresses[1:])

    def draw(self) -> None:
        room = self._room
        names = [one_line(it.name) for it in reversed(room.learners.values())]
        if names != self.joined.names:
            self.joined.names = names
            self.joined.refresh()
        if (state := (room.join_address, self.app.size)) != self._drawn:
            self._drawn = state
            self._lay_out()

    def _lay_out(self) -> None:
        room, (width, height) = self._room, self.app.size
        rows = qr_code(room.join_address, width - _NARROWEST_STEPS, height - _ROWS_AROUND)
        self.qr.display = bool(rows)
        self.qr.update(Content("\n").join(rows))
        beside = width - (rows[0].cell_length if rows else 0) - 6
        letters = large(room.code, beside, max((height - _ROWS_BESIDE_THE_CODE) // 2, 3))
        way = tr("Scan the square, or open:") if rows else tr("Open this in a browser:")
        lines = [
            Content(way),
            Content.styled(room.addresses[0], "bold $text-primary"),
            Content(),
            Content.assemble(tr("Then type the code:"), " ", (room.code, "bold $text-accent")),
            *([Content()] if letters else []),
            *(Content.styled(row, "$text-accent") for row in letters),
        ]
        self.steps.update(Content("\n").join(lines))
        # The two columns stand in the middle, with their tops in line.
        words, top = self.query_one("#words"), max((height - _ROWS_AROUND - len(rows)) // 3, 0)
        words.styles.width = min(beside, max(2 * _NARROWEST_STEPS, *map(len, ["", *letters])))
        self.query_one("#join").styles.padding = top if rows else 0, 0, 0, 0
        self.reach.styles.padding = 0, max((width - _LONGEST_LINE) // 2, 2)
        self.reach.update(_who_can_join(room))

    def action_next_address(self) -> None:
        addresses = self._room.addresses
        addresses.append(addresses.pop(0))
        self.draw()

    def action_leave(self) -> None:
        if self.is_active:
            self.dismiss()


def _who_can_join(room: Room) -> Content:
    if room.shared:
        return Content.styled(
            tr(
                "Anyone on this network can open the page, and join with the code. "
                "The connection is not encrypted, so type nothing private."
            ),
            MUTED,
        )
    return Content.styled(
        tr(
            "Only this computer can join. To let in the other devices on this network, quit and "
            "start again with: reflectlab class --share"
        ),
        f"bold {DOUBTFUL}",
    )
