"""The presenter, for a projector: one pane at a time, with the findings hidden until revealed."""

import math
import re
from collections.abc import Iterator
from typing import TypeGuard
from weakref import WeakKeyDictionary

from msgspec.structs import replace
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from reflectlab.app.bench.ballot import Ballot, Vote
from reflectlab.app.bench.panes.question import QuestionBar
from reflectlab.app.bench.presenter_reveal import Reveal, first_review
from reflectlab.app.bench.run_state import evaluates
from reflectlab.app.bench.session_screen import SessionScreen
from reflectlab.app.status import describe_source
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.key_labels import clickable
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.checks.reviews.verdict import read_verdict
from reflectlab.checks.spec import NO_KEY
from reflectlab.core.errors import UserError
from reflectlab.core.events import (
    CallBegan,
    EffectsSeen,
    Event,
    Progress,
    StepEnded,
    Streamed,
    VotesCounted,
)
from reflectlab.core.outcomes import CriticGrade, Outcome, grade_critic
from reflectlab.core.steps import Address, Arm, CallStep, CheckStep, Origin, Role
from reflectlab.core.thinking import Piece
from reflectlab.core.translation import tr, tr_later
from reflectlab.models.recording import NotRecorded
from reflectlab.patterns.arms.table import arm_kind

_HIDDEN = tr_later("The expected answer is hidden. Take the room's vote, then press enter.")
_SENTENCE_END = re.compile(r"(?<=\n)|(?<=[.!?] )")
_LONGEST_HELD = 2000
_VOTES: WeakKeyDictionary[SessionScreen, list[Vote]] = WeakKeyDictionary()
"""For each bench, so that leaving the presenter by mistake loses no score."""


class SpoilerFilter:
    """Passes on only the events that give nothing away."""

    def __init__(self) -> None:
        self._held: dict[Address, str] = {}
        """The unfinished sentence of each review."""

    def let_through(self, event: Event) -> Iterator[Event]:
        if isinstance(event, Progress) and event.address.role is Role.CRITIC:
            update = event.update
            if isinstance(update, Streamed):
                # A review is shown a sentence at a time, as only a whole one can be read.
                more = "".join(it.text for it in update.pieces if not it.thinking)
                *whole, rest = _SENTENCE_END.split(self._held.get(event.address, "") + more)
                if len(rest) > _LONGEST_HELD:
                    whole, rest = [*whole, rest], ""
                self._held[event.address] = rest
                update = replace(update, pieces=[Piece(self._masked(it)) for it in whole])
            yield replace(event, update=update)
        elif isinstance(event, StepEnded) and isinstance(step := event.step, CallStep):
            if rest := self._held.pop(step.address, ""):
                yield Progress(step.address, Streamed([Piece(self._masked(rest))]))
            yield event
        elif isinstance(event, CallBegan | Progress | EffectsSeen | VotesCounted):
            yield event

    def _masked(self, sentence: str) -> str:
        """All of it, since the words around a verdict may give it away too."""
        if read_verdict(sentence).span is None:
            return sentence
        return f"▒▒▒▒▒▒▒ {tr('hidden until the reveal')}{sentence[len(sentence.rstrip()) :]}"


def _is_first_answer(step: CallStep | CheckStep) -> TypeGuard[CallStep]:
    if not isinstance(step, CallStep) or step.result.is_down or step.result.tool_calls:
        return False
    return (step.address.arm, step.address.role) == (Arm.NONE, Role.AUTHOR)


class PresenterScreen(SessionScreen):
    CSS_PATH = "presenter.tcss"
    BINDINGS = [
        Binding("space", "step", tr_later("Step"), tooltip=tr_later("Run one step")),
        Binding(
            "enter",
            "reveal",
            tr_later("Reveal"),
            tooltip=tr_later("Show the expected answer, and who was right"),
        ),
        Binding(
            "tab",
            "turn(1)",
            tr_later("Pane"),
            priority=True,
            tooltip=tr_later("Show the next pane"),
        ),
        Binding(
            "shift+tab",
            "turn(-1)",
            tr_later("Pane before"),
            False,
            priority=True,
            tooltip=tr_later("Turn back"),
        ),
        Binding(
            "right",
            "move(1)",
            tr_later("Next task"),
            priority=True,
            tooltip=tr_later("Open the next task, hidden again"),
        ),
        Binding(
            "left",
            "move(-1)",
            tr_later("Previous task"),
            False,
            priority=True,
            tooltip=tr_later("Open the task before"),
        ),
        Binding(
            "q",
            "whole_question",
            tr_later("Question"),
            False,
            tooltip=tr_later("Read the whole question, with its earlier turns"),
        ),
        Binding("r", "run", tr_later("Run"), False, tooltip=tr_later("Run to the end")),
        Binding(
            "y",
            "vote(True, 1)",
            tr_later("Vote right"),
            False,
            tooltip=tr_later("Count a hand for right"),
        ),
        Binding(
            "w",
            "vote(False, 1)",
            tr_later("Vote wrong"),
            False,
            tooltip=tr_later("Count a hand for wrong"),
        ),
        Binding(
            "Y",
            "vote(True, -1)",
            tr_later("Unvote right"),
            False,
            tooltip=tr_later("Take one back from right"),
        ),
        Binding(
            "W",
            "vote(False, -1)",
            tr_later("Unvote wrong"),
            False,
            tooltip=tr_later("Take one back from wrong"),
        ),
        *(Binding(digit, f"type('{digit}')", show=False) for digit in "0123456789"),
        Binding("backspace", "type('')", show=False),
        # These lead to screens that show expected answers.
        Binding("f2,f3,shift+f2,f4,f5,shift+f5,O", "stay", show=False),
        Binding(
            "X",
            "start_afresh",
            tr_later("Clear the score"),
            False,
            tooltip=tr_later("Start the room's and the critic's scores again"),
        ),
        Binding(
            "escape,P",
            "leave",
            tr_later("Leave"),
            tooltip=tr_later("Stop a stream, or go back to the bench"),
        ),
    ]

    def __init__(self, bench: SessionScreen) -> None:
        super().__init__(bench.bench_state, bench.session)
        self._bench = bench
        self.ballot = Ballot(_VOTES.setdefault(bench, []), getattr(bench.app, "ballot_box", None))
        self._tabs = Static(id="pane-tabs")
        self.ballot.open(self.session.task.id)
        self.reveal = Reveal()
        self.revealed = False
        self._spoiler_filter = SpoilerFilter()
        view = self.view
        self._panes: list[Pane] = [view.author, view.critic, view.checker, view.tokens]

    def compose(self) -> ComposeResult:
        yield from (QuestionBar(), self._tabs, self.reveal, self.view, self.ballot, KeyBar())

    def on_mount(self) -> None:
        self._bench.session_worker.cancel()
        if most := arm_kind(self.session.track.arm).turns_before_reveal:
            self.session.show_first(min(self.session.turns_shown, most))
        self.call_after_refresh(self._show, self.view.author)
        self.call_after_refresh(self.launch, 0)

    def on_unmount(self) -> None:
        self.session_worker.cancel()
        if self.app.is_running:
            if not self.revealed:
                # The bench hides nothing, so it goes back to before the answer.
                self.session.show_first(0)
            self._bench.take_over(self.session)

    def keys_now(self) -> dict[str, str]:
        first = ("move(1)", "step") if self.revealed else ("step", "reveal", "move(1)")
        return dict.fromkeys([*first, "turn(1)", "leave"], "")

    def invitation(self) -> str:
        return tr("Press space for the answer.")

    def clear(self) -> None:
        self._spoiler_filter = SpoilerFilter()
        self.view.findings_hidden = not self.revealed
        self.view.checker.hint = None if self.revealed else tr(_HIDDEN)
        super().clear()

    def take(self, event: Event) -> None:
        for shown in [event] if self.revealed else self._spoiler_filter.let_through(event):
            super().take(shown)
        if isinstance(event, CallBegan) and not (
            event.logged and event.logged.id in self.session.seen
        ):
            speaks = event.address.role is Role.JUDGE or evaluates(event.address)
            self._show(self.view.critic if speaks else self.view.author)
        elif isinstance(event, VotesCounted) and event.votes[1:] and not self.revealed:
            self._show(self.view.critic)
        if self.revealed and not isinstance(event, Progress):
            self._keep_score()
        elif isinstance(event, StepEnded) and _is_first_answer(step := event.step):
            self.ballot.ask_the_room(self.session.task.question, step.result.text)

    def _keep_score(self) -> None:
        state = self.view.state
        self.reveal.show(state)
        if not state.is_streaming:
            self.view.author.pin_highlight()
        else:
            self.view.author.action_scroll_end()
        if not (grade := state.first_grade) or grade.score is None:
            return
        self.ballot.settle(grade.outcome is Outcome.RIGHT)
        review = first_review(state)
        if review and review.reading and review.origin not in (Origin.PERSON, Origin.FIXED):
            found = grade_critic(grade.outcome, review.reading.verdict)
            self.ballot.score_critic(found in (CriticGrade.CAUGHT, CriticGrade.AGREED))

    def refused(self, error: UserError) -> None:
        unrecorded = UserError(tr("No replay has this step. Leave, and connect a model with m."))
        super().refused(unrecorded if isinstance(error, NotRecorded) else error)

    def advance(self, steps: float) -> None:
        safe = arm_kind(self.session.track.arm).turns_before_reveal
        most = math.inf if self.revealed or safe is None else safe
        left = most - sum(call.stopped_at is None for call in self.view.state.calls)
        ended = self.view.state.calls and self.session.track in self.session.tree.results
        at_end = ended and not self.session_worker.running and not self.revealed
        if left <= 0 or at_end:
            self.remind(tr("Press enter to reveal the finding."))
        else:
            super().advance(min(steps, left))

    def action_reveal(self) -> None:
        if self.ballot.is_typing:
            self.ballot.end_typing(go_on=True)
        elif self.view.state.is_streaming:
            self.remind(tr("Wait for the reply to end, or stop it with esc."))
        elif not self.session.turns_shown:
            self.remind(tr("There is nothing to reveal yet. Press space for the answer."))
        else:
            self.revealed = True
            self.ballot.end_voting()
            self.refresh_bindings()
            self.app.clear_notifications()
            self.launch(0)
            self._show(self.view.author if self._is_checked else self.view.checker)

    @property
    def _is_checked(self) -> bool:
        return self.session.task.check != NO_KEY or bool(self.view.state.plan.own_checker)

    def action_move(self, by: int) -> None:
        self.revealed = False
        self.refresh_bindings()
        super().action_move(by)
        self.ballot.open(self.session.task.id)
        self._show(self.view.author)

    def action_vote(self, says_right: bool, by: int) -> None:
        self.ballot.count(says_right, by)

    def action_type(self, digit: str) -> None:
        self.ballot.type(digit)

    def action_start_afresh(self) -> None:
        self.ballot.start_afresh()

    def action_stay(self) -> None:
        self.remind(tr("Press esc to leave the presenter first."))

    def action_turn(self, by: int) -> None:
        place = self._panes.index(self.view.enlarged or self.view.author)
        self._show(self._panes[(place + by) % len(self._panes)])

    def _show(self, chosen: Pane) -> None:
        is_reveal = self.revealed and self._is_checked and chosen is self.view.author
        self.set_class(is_reveal, "revealing")
        self.view.enlarge(chosen)
        chosen.focus()
        self.view.draw_soon()
        tabs = (
            clickable(
                Content.styled(f" {it.title} ", "bold reverse" if it is chosen else MUTED),
                pane=place,
            )
            for place, it in enumerate(self._panes)
        )
        source = describe_source(self.bench_state, went_live=self.session.went_live)
        self._tabs.update(Content.assemble(*tabs, "   ", source))

    def on_click(self, event: events.Click) -> None:
        if (place := event.style.meta.get("pane")) is not None:
            self._show(self._panes[place])

    def action_leave(self) -> None:
        if self.ballot.is_typing:
            self.ballot.end_typing(go_on=False)
        elif self.view.state.is_streaming:
            self.action_stop()
        elif self.is_active:
            self.dismiss()
