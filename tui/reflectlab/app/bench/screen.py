"""The bench, or main screen: choosing what is on it, and the dialogues that start from it."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace
from textual import work

from reflectlab.app.bench.keys import BENCH_KEYS, keys_that_matter
from reflectlab.app.bench.session_screen import SessionScreen
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.steps import ArmLabel
from reflectlab.core.translation import tr
from reflectlab.runs.log.history import Entry, own_runs, recordings
from reflectlab.tasks.task import Task

if TYPE_CHECKING:
    from reflectlab.app.bench.by_hand import ByHand

_ROUNDS = (1, 2, 3, 5)


class BenchScreen(SessionScreen):
    CSS_PATH = "screen.tcss"
    BINDINGS = BENCH_KEYS

    def keys_now(self) -> dict[str, str]:
        return keys_that_matter(self.view.state, self.view.enlarged is not None)

    @work(exclusive=True, group="dialogue")
    async def _hold(self, dialogue: Callable[[SessionScreen], Awaitable[None]]) -> None:
        """One dialogue at a time. Their modules are imported late, for a quick first screen."""
        try:
            await dialogue(self)
        except UserError as error:
            self.warn(str(error))

    def _by_hand(self, dialogue: Callable[["ByHand"], Awaitable[None]]) -> None:
        from reflectlab.app.bench.by_hand import ByHand

        self._hold(lambda bench: dialogue(ByHand(bench)))

    def action_edit_reply(self) -> None:
        self._by_hand(lambda by_hand: by_hand.edit_reply())

    def action_edit_prompt(self) -> None:
        self._by_hand(lambda by_hand: by_hand.edit_prompt())

    def action_inspect(self) -> None:
        self._by_hand(lambda by_hand: by_hand.inspect())

    def action_fork(self) -> None:
        self._by_hand(lambda by_hand: by_hand.fork())

    def action_branches(self) -> None:
        self._by_hand(lambda by_hand: by_hand.branches())

    def action_both_arms(self) -> None:
        self._by_hand(lambda by_hand: by_hand.both_arms())

    def action_swap(self) -> None:
        self._by_hand(lambda by_hand: by_hand.swap())

    def action_just_ask(self) -> None:
        self._by_hand(lambda by_hand: by_hand.just_ask())

    def action_choose_judges(self) -> None:
        from reflectlab.app.bench.evaluators import choose_judges

        self._hold(choose_judges)

    def action_choose_agent(self) -> None:
        from reflectlab.app.bench.evaluators import choose_agent

        self._hold(choose_agent)

    def on_mount(self) -> None:
        if self.bench_state.offered_agent:
            from reflectlab.app.bench.evaluators import offer_agent

            self.call_after_refresh(self._hold, offer_agent)

    def clear(self) -> None:
        # It has no word to translate, as it is for someone who cannot read the rest.
        languages = f"L {' · '.join(LANGUAGES.values())}"
        is_offered = self.bench_state.selection.guided or self.query("Welcome")
        self.view.author.idle_note = "" if is_offered else languages
        super().clear()

    def action_next_arm(self) -> None:
        """An agent task has one arm, and what there is to vary is the agent."""
        if self.view.state.is_agent:
            self.action_choose_agent()
        else:
            super().action_next_arm()

    def action_pick_arm(self) -> None:
        if self.view.state.is_agent:
            self.action_choose_agent()
        else:
            self._by_hand(lambda by_hand: by_hand.pick_arm())

    def open_result(self, entry: Entry, task: Task, sample: int, arm: ArmLabel) -> None:
        bench_state = self.bench_state
        bench_state.open_past(entry)
        bench_state.selection = dataclasses.replace(bench_state.selection, sample=sample, arm=arm)
        self.open_task(task)
        self.session.open_track(self.session.track)
        self.launch(0)

    def action_present(self) -> None:
        from reflectlab.app.bench.presenter import PresenterScreen

        self.app.push_screen(PresenterScreen(self))

    def action_next_language(self) -> None:
        languages = list(LANGUAGES)
        place = languages.index(self.bench_state.selection.lang or self.bench_state.task.lang)
        self.bench_state.set_language(languages[(place + 1) % len(languages)])
        self.action_start_over()

    @work(exclusive=True, group="language")
    async def follow_language(self) -> None:
        """Show everything in the interface's new language. Work on the bench stays as it is."""
        self.view.retitle()
        self.refresh_bindings()
        await self.query_one(TopBar).recompose()
        # Drawing a run again stops the call that is under way.
        while self.session_worker.running and not (
            self.session.held or self.session.awaiting_guess
        ):
            await asyncio.sleep(0.05)
        if not self.session.changed and self.bench_state.follow_language():
            self.action_start_over()
        elif self.session.changed or self.view.state.calls:
            self.take_over(self.session)
        else:
            self.action_start_over()

    def action_more_rounds(self) -> None:
        bench_state = self.bench_state
        if self.view.state.is_agent:
            self.warn(tr("An agent takes the rounds that it needs, up to its limit."))
            return
        if bench_state.replaying and not bench_state.live:
            self.warn(
                tr("A replay keeps the rounds that it was run with. Press m to connect a model.")
            )
            return
        rounds = next((more for more in _ROUNDS if more > bench_state.selection.plan.rounds), 1)
        bench_state.set_plan(replace(bench_state.selection.plan, rounds=rounds))
        bench_state.go_live()
        self.action_start_over()

    def action_pick_task(self) -> None:
        from reflectlab.app.bench.pickers import TaskPicker

        self.app.push_screen(TaskPicker(self.bench_state), self._open_picked)

    def _open_picked(self, picked: tuple[Task, list[Task]] | None) -> None:
        if picked:
            self.open_task(*picked)

    def action_history(self) -> None:
        from reflectlab.app.bench.pickers import RunPicker

        back = (
            [tr("Back to the live model")]
            if self.bench_state.live and self.bench_state.selection.past
            else []
        )
        entries: list[Entry | str] = [*back, *own_runs(), *recordings()]
        self.app.push_screen(RunPicker(entries, tr("Reopen a run")), self._open_past)

    def _open_past(self, entry: Entry | str | None) -> None:
        if entry is None:
            return
        try:
            if isinstance(entry, Entry):
                self.bench_state.open_past(entry)
            else:
                self.bench_state.go_live()
        except UserError as error:
            self.warn(str(error))
        else:
            self.action_start_over()

    def action_new_task(self) -> None:
        self._edit(None)

    def action_copy_task(self) -> None:
        self._edit(self.bench_state.task)

    def _edit(self, original: Task | None) -> None:
        from reflectlab.app.tasks.editor import EditorScreen

        self.app.push_screen(EditorScreen(original, copy=original is not None))

    def action_new_run(self) -> None:
        if self.bench_state.live:
            self.bench_state.go_live()
        self.action_start_over()
