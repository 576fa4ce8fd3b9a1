"""Session screen: the part of the bench that shows a session and moves it along."""

import asyncio
import dataclasses
import math
from collections.abc import Sequence

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from reflectlab.app.bench.branch_labels import branch_number
from reflectlab.app.bench.four_panes import FourPanes
from reflectlab.app.bench.invitation import invitation
from reflectlab.app.bench.panes.question import Link, QuestionBar
from reflectlab.app.bench.panes.step_strip import StepStrip, place_in_run
from reflectlab.app.bench.run_state import RunState
from reflectlab.app.bench.session_worker import SessionWorker
from reflectlab.app.messages import ModelWanted, ServerHeard
from reflectlab.app.widgets.badges import BAD, MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.events import Event, Progress
from reflectlab.core.judging import Judge
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Address, Arm, ArmLabel
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in
from reflectlab.models.person import Withdrawn
from reflectlab.models.recording import NotRecorded
from reflectlab.patterns.arms.table import arm_kind, plain_words
from reflectlab.runs.bench.session import BenchSession
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.context_window import window_warning
from reflectlab.tasks.task import Task

_ROOM_FOR_HEADING = 116


class SessionScreen(FourPanes):
    def __init__(self, bench_state: BenchState, session: BenchSession | None = None) -> None:
        self.bench_state = bench_state
        self.session = session or bench_state.open_session(self.warn)
        super().__init__(RunState.of(self.session))
        self.session_worker = SessionWorker(self, self)
        self.guesses = self.view.checker.guesses
        self.persons_turn = asyncio.Lock()
        self._branch, self._arm = Link("branches"), Link("pick_arm")

    def compose(self) -> ComposeResult:
        yield TopBar(active="bench")
        yield QuestionBar()
        yield Horizontal(self.strip, self._branch, self._arm, id="progress")
        yield self.view
        yield KeyBar()

    def on_mount(self) -> None:
        self._present()

    def warn(self, message: str) -> None:
        self.notify(message, severity="warning", timeout=10)

    def action_start_over(self) -> None:
        self.session_worker.cancel()
        try:
            self.session = self.bench_state.open_session(self.warn)
        except UserError as error:
            self.warn(str(error))
            self.bench_state.go_live()
            self.session = self.bench_state.open_session(self.warn)
        self._present()

    def open_task(self, task: Task, among: Sequence[Task] = ()) -> None:
        self.bench_state.open_task(task, among)
        self.action_start_over()

    def take_over(self, session: BenchSession) -> None:
        """Carry on with what another screen has been showing."""
        self.session = session
        self._present()
        self.launch(0)

    def action_move(self, by: int) -> None:
        self.bench_state.move(by)
        self.action_start_over()

    def _present(self) -> None:
        bench_state = self.bench_state
        self.session.wants_guess = self.guesses.wants
        self.query_one(QuestionBar).show(
            bench_state.task, bench_state.selection.place, len(bench_state.selection.tasks)
        )
        self.clear()
        self.post_message(ServerHeard())

    def show_room(self) -> None:
        live = None if self.bench_state.replaying else self.bench_state.live
        self.view.tokens.warning = (
            window_warning(live, [self.bench_state.selection.arm]) if live else None
        )
        self.view.draw_soon()

    def launch(self, steps: float) -> None:
        if self.bench_state.arms[1:]:
            chosen = self.bench_state.selection
            self.bench_state.selection = dataclasses.replace(chosen, arm=self.session.track.arm)
        self.bench_state.role_models.renew()
        self.session_worker.launch(self.session, steps)

    def invitation(self) -> str:
        return invitation(self.bench_state)

    def clear(self) -> None:
        session = self.session
        self.view.reset(RunState.of(session), self.invitation())
        self.show_room()
        number = branch_number(session.tree, session.track) or tr("original")
        branch = Content.assemble((f" {tr('branch')} ", MUTED), (number, "bold"))
        self._branch.show(branch if session.tree.forks else Content())
        self._name_arm()
        self._show_progress(None)

    def _name_arm(self) -> None:
        self._arm.show(_describe_arm(self.view.state, self.app.size.width))

    def on_resize(self) -> None:
        self._name_arm()

    def _show_progress(self, held: Address | None) -> None:
        self.strip.draw(self.view.state, held)
        self.call_next(self._follow_state)

    def _follow_state(self) -> None:
        """Steps that come from the log arrive all at once, and only the last state is shown."""
        for bar in self.query(QuestionBar):
            bar.set_asked(bool(self.view.state.calls))
        for keys in self.query(KeyBar):
            keys.refresh()

    def take(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.view.take(event)
            return
        self.view.state.awaits_guess = False
        self.guesses.take(event)
        self.view.take(event)
        self._show_progress(self.session.held)
        if heard := ServerHeard.of(event):
            self.post_message(heard)

    def held(self) -> None:
        self.view.state.awaits_guess = self.session.awaiting_guess is not None
        self.view.draw_soon()
        self._show_progress(self.session.held)

    def refused(self, error: UserError) -> None:
        if self.view.state.calls:
            self.launch(0)
        if isinstance(error, NotRecorded):
            self.post_message(ModelWanted())
        elif not isinstance(error, Withdrawn):
            self.warn(str(error))

    def action_whole_question(self) -> None:
        from reflectlab.app.bench.whole_question import WholeQuestionScreen

        self.app.push_screen(WholeQuestionScreen(self.session.task))

    def action_step(self) -> None:
        self.advance(1)

    def action_run(self) -> None:
        self.advance(math.inf)

    def advance(self, steps: float) -> None:
        session, result = self.session, self.view.state.result
        if session.awaiting_guess:
            self.remind(tr("Guess first: y if the answer is right, w if it is wrong."))
        elif session.fork_for_stand_ins():
            self.launch(steps)
        elif self.session_worker.running:
            session.pacer.allow(steps)
        elif result and result.grade.outcome is not Outcome.DOWN:
            self.remind(tr("Done. Press → for the next task, or x to start over."))
        else:
            if result:
                session.retry_faults(session.track.arm)
            self.launch(steps)

    def remind(self, message: str) -> None:
        self.app.clear_notifications()
        self.notify(message, timeout=3)

    def action_stop(self) -> None:
        waits = self.session.held or self.session.awaiting_guess
        if not self.session_worker.running or (waits and not self.view.state.is_streaming):
            self.view.enlarge(None)
            self.refresh_bindings()
            return
        self.session_worker.cancel()
        self.view.stop()
        self._show_progress(None)

    def action_rewind(self, by: int) -> None:
        self.session.show_first(self.session.turns_shown + by)
        self.launch(0)

    @on(StepStrip.Clicked)
    def go_to_step(self, clicked: StepStrip.Clicked) -> None:
        wanted = place_in_run(clicked.at)
        addresses = [call.address for call in self.session.tree.turns(self.session.track)]
        count = sum(place_in_run(at) <= wanted for at in addresses)
        if count != self.session.turns_shown:
            self.session.show_first(count)
            self.launch(0)

    @property
    def _judges(self) -> tuple[Judge, ...]:
        return self.session.judges or self.bench_state.selection.plan.judges

    @property
    def arms(self) -> list[ArmLabel]:
        return [it for it in self.bench_state.arms if self._judges or not arm_kind(it).has_judges]

    def action_next_arm(self) -> None:
        arms, current, bench_state = self.arms, self.session.track.arm, self.bench_state
        past = bench_state.replaying
        if past and not (bench_state.live or bench_state.selection.stand_ins):
            # The others would end at a step that nothing can answer.
            recorded = [it for it in arms if it in (Arm.NONE, *past.arms)]
            arms = recorded if recorded[1:] else arms
        place = arms.index(current) if current in arms else -1
        self.turn_to(arms[(place + 1) % len(arms)])

    def turn_to(self, arm: ArmLabel) -> None:
        session, judges = self.session, self._judges
        if arm == Arm.JUDGE and session.can_judge_with(judges):
            session.judge_with(judges)
        else:
            session.track = session.tree.with_arm(
                session.track, Arm.NONE if arm == Arm.JUDGE else arm
            )
        self.launch(0)

    def judge_with(self, judges: tuple[Judge, ...], steps: int) -> None:
        if not self.session.can_judge_with(judges):
            raise UserError(tr("A judge needs an answer to score. Press space for one first."))
        self.bench_state.set_plan(replace(self.bench_state.selection.plan, judges=judges))
        self.session.judge_with(judges)
        self.launch(steps)

    def action_guess_first(self) -> None:
        self.guesses.on = not self.guesses.on
        self.session.pacer.wake()
        self.view.draw_soon()

    def action_guess(self, right: bool) -> None:
        if reply := self.session.awaiting_guess:
            self.guesses.make(reply, right)
            self.session.pacer.wake()


def _describe_arm(state: RunState, width: int) -> Content:
    if not state.is_agent:
        is_spelt_out = width >= _ROOM_FOR_HEADING and state.arm != Arm.NONE
        heading = f" {tr('After the answer:')}" if is_spelt_out else ""
        label = one_line(state.arm, 24 if width >= _ROOM_FOR_HEADING else 14)
        words = plain_words(state.arm) if state.kind.plain_words else label
        typed = f" ({label})" if state.kind.plain_words else ""
        return Content.assemble((heading, MUTED), f" {words}", (f"{typed} ", MUTED))
    if state.plan.agent:
        return Content.assemble(
            (f" {tr('agent')} ", MUTED), (f"{one_line(state.plan.agent, 24)} ", "bold")
        )
    on, off = (tr_in("guard", "on"), "bold"), (tr_in("guard", "OFF"), f"bold {BAD}")
    label = tr("built-in agent, guard")
    return Content.assemble((f" {label} ", MUTED), on if state.plan.guard else off, " ")
