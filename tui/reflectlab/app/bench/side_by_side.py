"""Side by side: two tracks in two columns, compared word by word, or running at once."""

import math
from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.bench.branch_labels import track_name, track_outcomes, track_tokens
from reflectlab.app.bench.panes.difference import word_difference
from reflectlab.app.bench.panes.reply_pane import ReplyPane
from reflectlab.app.bench.panes.run_view import LiveView
from reflectlab.app.bench.run_state import RunState, evaluates, step_name
from reflectlab.app.bench.session_worker import SessionWorker
from reflectlab.app.messages import ServerHeard
from reflectlab.app.widgets.badges import BAD, GOOD, MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.errors import UserError
from reflectlab.core.events import Event
from reflectlab.core.steps import Address, ArmLabel, CallStep, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.models.written_calls import as_text
from reflectlab.patterns.arms.table import arm_kind, plain_name
from reflectlab.runs.bench.session import BenchSession
from reflectlab.runs.log.tree import RunTree, Track

_ROWS_OF_CONTEXT = 4
_MARKS = (f"bold underline {BAD}", f"bold underline {GOOD}")


class CompareScreen(Screen[None]):
    BINDINGS = [
        Binding("escape", "dismiss", tr_later("Back"), tooltip=tr_later("Go back to the branches"))
    ]

    def __init__(self, tree: RunTree, left: Track, right: Track) -> None:
        super().__init__(classes="columns")
        self._tree, self._tracks = tree, (left, right)
        self.panes = [
            Pane(track_name(tree, track), id) for track, id in ((left, "left"), (right, "right"))
        ]
        for pane, lines in zip(self.panes, _compared(tree, left, right), strict=True):
            pane.following = False
            pane.document.replace_from(0, lines)

    def compose(self) -> ComposeResult:
        yield Static(tr("Words that only one side has are underlined"), classes="bar")
        with Horizontal():
            for pane, track in zip(self.panes, self._tracks, strict=True):
                tokens = (f"\n{track_tokens(self._tree.calls(track))}", MUTED)
                summary = Content.assemble(track_outcomes(self._tree, track), tokens)
                yield Vertical(Static(summary, classes="summary"), pane)
        yield KeyBar()

    def on_mount(self) -> None:
        self.call_after_refresh(self._show_first_difference)

    def _show_first_difference(self) -> None:
        left, right = self.panes
        pairs = enumerate(zip(left.document.lines, right.document.lines, strict=False))
        marked = (
            at for at, pair in pairs if any(run[1] in _MARKS for it in pair for run in it.runs)
        )
        row = left.document.first_row(next(marked, 0))
        for pane, other in ((left, right), (right, left)):
            if row >= pane.size.height:
                pane.scroll_to(y=row - _ROWS_OF_CONTEXT, animate=False)
            self.watch(pane, "scroll_y", partial(_follow, pane, other), init=False)


def _follow(leader: Pane, other: Pane, before: float, now: float) -> None:
    """The column in focus takes the other along."""
    if leader.has_focus:
        other.scroll_to(y=other.scroll_y + now - before, animate=False)


def _compared(tree: RunTree, *tracks: Track) -> tuple[list[Line], list[Line]]:
    calls = [{_order(call.address): call for call in tree.calls(track)} for track in tracks]
    columns: tuple[list[Line], list[Line]] = [], []
    for place in sorted(calls[0].keys() | calls[1].keys()):
        pair = left, right = calls[0].get(place), calls[1].get(place)
        if left is right:
            texts = [our_line((tr("Shared by both."), f"italic {MUTED}"))]
            bodies = texts, texts
        else:
            bodies = word_difference(_text(left), _text(right), _MARKS if all(pair) else ("", ""))
        for column, call, body in zip(columns, pair, bodies, strict=True):
            column += [_heading(call), *body, our_line()] if call else []
    return columns


def _order(at: Address) -> tuple[int, bool, bool, int]:
    """Steps of two arms that have the same place here are compared with each other."""
    answers = at.role is not Role.JUDGE and not evaluates(at)
    before = len(arm_kind(at.arm).part_names) if answers else 0
    return at.round, answers, at.role is Role.TOOL, at.part - before


def _text(call: CallStep | None) -> str:
    return as_text(call.result) if call else ""


def _heading(call: CallStep) -> Line:
    name = step_name(call.address)
    cost = track_tokens([call]) if call.result.usage else ""
    words = " · ".join(filter(None, (name, tr("by hand") if call.by_hand else "", cost)))
    return our_line((f"{words} ", f"bold {MUTED}"), rule=True)


class Column(LiveView):
    def __init__(self, state: RunState) -> None:
        self.transcript = ReplyPane(
            plain_name(state.arm),
            [Role.AUTHOR, Role.CRITIC],
            state.kind.name,
        )
        super().__init__(state, [self.transcript])

    def compose(self) -> ComposeResult:
        yield from (self.transcript, self.checker, self.tokens)


class BothArmsScreen(Screen[UserError | None]):
    """Two arms from one first answer. Closes with whatever refused to let it run."""

    VERTICAL_BREAKPOINTS = [(0, "short"), (32, "tall")]
    BINDINGS = [
        Binding(
            "escape",
            "dismiss",
            tr_later("Stop and back"),
            tooltip=tr_later("Stop, and go to the bench"),
        )
    ]

    def __init__(self, session: BenchSession, arms: Sequence[ArmLabel]) -> None:
        super().__init__(classes="columns")
        self._session, self._arms = session, arms
        self._refusal: UserError | None = None
        self._session_worker = SessionWorker(self, self)
        self.columns = [Column(RunState.of(session, arm)) for arm in arms]

    def compose(self) -> ComposeResult:
        yield Static(Content(one_line(self._session.task.prompt)), classes="bar")
        yield Horizontal(*self.columns)
        yield KeyBar()

    def on_mount(self) -> None:
        self._session_worker.launch(self._session, math.inf, self._arms)

    def clear(self) -> None:
        for column in self.columns:
            column.transcript.reset("")

    def take(self, event: Event) -> None:
        for column in self.columns:
            column.take(event)
        if heard := ServerHeard.of(event):
            self.post_message(heard)

    def held(self) -> None:
        pass

    def refused(self, error: UserError) -> None:
        self._refusal = error
        self.on_screen_resume()

    def on_screen_resume(self) -> None:
        if self._refusal and self.app.screen is self:
            refusal, self._refusal = self._refusal, None
            self.dismiss(refusal)
