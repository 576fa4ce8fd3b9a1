"""Run view: the panes that one run's events feed, be they the bench's four or a column's."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from reflectlab.app.bench.panes.agent_lines import effect_lines
from reflectlab.app.bench.panes.checker_pane import CheckerPane
from reflectlab.app.bench.panes.judge_lines import judge_lines
from reflectlab.app.bench.panes.reply_pane import ReplyPane
from reflectlab.app.bench.panes.room import Panes, Room, share_room
from reflectlab.app.bench.panes.tokens_pane import TokensPane
from reflectlab.app.bench.panes.verdict import VerdictBand, verdict_of
from reflectlab.app.bench.run_state import RunState
from reflectlab.app.messages import ViewChanged
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.events import Event, Progress
from reflectlab.core.steps import Effects, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import named_model

# Text is drawn by the clock and not by the token, so a fast stream costs no more than a slow one.
_FRAME_SECONDS = 1 / 15
_FRAMES_PER_COUNT = 3


class LiveView(Vertical):
    def __init__(self, state: RunState, replies: list[ReplyPane]) -> None:
        super().__init__()
        self.state = state
        self.replies = replies
        self.checker, self.tokens = CheckerPane(), TokensPane()
        self._frame = 0
        self._due = False

    def on_mount(self) -> None:
        self._clock = self.set_interval(_FRAME_SECONDS, self._tick, pause=True)

    def take(self, event: Event) -> None:
        if not self.state.concerns(event):
            return
        self.state.take(event)
        for pane in self.replies:
            pane.take(event, self.state)
        if not isinstance(event, Progress):
            self.draw_soon()

    def stop(self) -> None:
        self.state.stop()
        for pane in self.replies:
            pane.stop()
        self.draw()

    def draw_soon(self) -> None:
        """Steps that come from the log arrive all at once, and are drawn once."""
        if not self._due:
            self._due = True
            self.call_next(self.draw)

    def draw(self) -> None:
        self._due = False
        for pane in self.replies:
            pane.draw()
        self.checker.draw(self.state)
        self.tokens.draw(self.state)
        self.app.post_message(ViewChanged())
        if self.state.is_streaming:
            self._clock.resume()
        else:
            self._clock.pause()

    def _tick(self) -> None:
        for pane in self.replies:
            pane.draw()
        self._frame += 1
        if self._frame % _FRAMES_PER_COUNT == 0:
            self.tokens.draw(self.state)


class RunView(LiveView):
    def __init__(self, state: RunState) -> None:
        self.author = ReplyPane(tr("Author"), [Role.AUTHOR], "author")
        self.critic = ReplyPane(tr("Critic"), [Role.CRITIC], "critic")
        super().__init__(state, [self.author, self.critic])
        self.author.centres_hint = True
        self.verdict = VerdictBand()
        self.findings_hidden = False
        self._panes = Panes(self.author, self.critic, self.checker, self.tokens)
        self._upper = Horizontal(self.author, self.critic, id="replies")
        self._lower = Horizontal(self.checker, self.tokens, id="findings")
        self._featured: Pane | None = None
        self.enlarged: Pane | None = None
        self._room = Room()
        # As it is before the first step, so that the first screen is laid out once.
        self._arrange(Room(frozenset(self._panes[1:]), findings_rows=2))

    def compose(self) -> ComposeResult:
        yield from (self._upper, self.verdict, self._lower)

    def retitle(self) -> None:
        """After a change of language. The second pane gets its title with each run."""
        self.author.retitle(tr("Author"))
        self.checker.retitle(tr("Checker"))
        self.tokens.retitle(tr("Tokens"))

    def reset(self, state: RunState, invitation: str) -> None:
        self.state = state
        self.author.reset(invitation)
        self.critic.reset(
            "" if state.kind.has_judges else tr(state.kind.pane_hint or state.kind.summary)
        )
        title = tr(state.kind.pane_title)
        if model := named_model(state.arm):
            title = f"{title} · {one_line(model, 60)}"
        self.critic.retitle(tr("Folder and memory") if state.is_agent else title)
        self.checker.following = self.tokens.following = True
        self.draw_soon()

    def draw(self) -> None:
        super().draw()
        state, plan = self.state, self.state.plan
        if state.is_agent:
            start = Effects(state.task.files or {}, state.task.memories or ())
            seen = state.effects or [start]
            self.critic.show(effect_lines(seen[0], seen[-1], None if plan.agent else plan.guard))
        elif state.kind.has_judges:
            room = self.critic.scrollable_content_region.size
            found, hidden = state.judgements, self.findings_hidden
            self.critic.show(judge_lines(plan.judges, found, room, hidden, state.task.rival))
        self.verdict.show(None if self.findings_hidden else verdict_of(state))
        if (shared := self._share_room()) != self._room:
            self._arrange(shared)
            self.on_resize()

    def _share_room(self) -> Room:
        if self.enlarged:
            return Room()
        growing: set[Pane] = {pane for pane in self.replies if pane.is_growing}
        if self.state.kind.has_judges:
            # A judge's lines are made to fill whatever room they have.
            growing.add(self.critic)
        size = self.size if self.size.area else self.app.size
        has_verdict, lists_tests = bool(self.verdict.standing), self.state.asks_for_code
        return share_room(self._panes, size, growing, self._featured, has_verdict, lists_tests)

    def _arrange(self, room: Room) -> None:
        self._room, widths = room, dict(room.narrow)
        for pane in self._panes:
            pane.fold(pane in room.folded)
            pane.styles.width = widths.get(pane)
        for row, pair in ((self._upper, self._panes[:2]), (self._lower, self._panes[2:])):
            row.styles.layout = "vertical" if room.folded.intersection(pair) else "horizontal"
        self._lower.styles.height = room.findings_rows
        self.verdict.display = bool(room.verdict_rows)
        self.verdict.styles.height = room.verdict_rows

    def feature(self, pane: Pane | None) -> None:
        """Keep this pane open, and give it the others' rows where there are too few for all."""
        self._featured = pane
        self.draw_soon()

    def on_resize(self) -> None:
        """The Checker and a judge say less where there is less room."""
        self.call_after_refresh(self.draw)

    def enlarge(self, chosen: Pane | None) -> None:
        self.enlarged = chosen
        for pane in self._panes:
            pane.set_class(pane is chosen, "enlarged")
            pane.display = chosen is None or pane is chosen
        for row in (self._upper, self._lower):
            row.display = chosen is None or chosen in row.children
        self.set_class(chosen is not None, "one-pane")
        self._arrange(self._share_room())
        self.on_resize()
