"""The main screen: one task, stepped through in four panes."""

import math
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer
from textual.worker import Worker, get_current_worker

from reflectlab.app.badges import MUTED
from reflectlab.app.messages import ServerHeard
from reflectlab.app.status import invitation
from reflectlab.app.widgets.pane import Pane
from reflectlab.app.widgets.question import Link, Question
from reflectlab.app.widgets.run_view import RunView
from reflectlab.app.widgets.step_strip import StepStrip
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.events import Event, Progress, StepEnded
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import CallStep
from reflectlab.core.text import count, harmless
from reflectlab.models.recording import NotRecorded
from reflectlab.runs.history import Entry
from reflectlab.runs.room import window_warning
from reflectlab.runs.stepper import Stepper
from reflectlab.runs.workspace import Workspace
from reflectlab.tasks.task import Task


class BenchScreen(Screen[None]):
    CSS_PATH = "bench.tcss"
    AUTO_FOCUS = "#author"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (96, "wide")]
    VERTICAL_BREAKPOINTS = [(0, "short"), (32, "tall")]
    BINDINGS = [
        Binding("space", "step", "Step", tooltip="Run one step, or retry one that was down"),
        Binding("r", "run", "Run", tooltip="Run to the end"),
        Binding("escape", "stop", "Stop", tooltip="Stop at once, and close the stream"),
        Binding("t,slash", "pick_task", "Task", tooltip="Search for a task to open"),
        Binding("a", "next_arm", "Arm", tooltip="Next arm, keeping the first answer"),
        Binding("n", "new_task", "New", tooltip="Write a task of your own"),
        Binding("m", "app.connect", "Model", tooltip="Choose the server and model for each role"),
        Binding(
            "b", "app.built_in", "Built-in model", False, tooltip="Run a model on this computer"
        ),
        Binding("h", "history", "History", False, tooltip="Replay a past run or a recording"),
        Binding("right", "move(1)", "Next task", False, tooltip="Open the next task"),
        Binding("left", "move(-1)", "Previous task", False, tooltip="Open the task before"),
        Binding("x", "start_over", "Start over", False, tooltip="Clear the panes for a new run"),
        Binding("d", "copy_task", "Duplicate task", False, tooltip="Edit a copy of this task"),
        Binding("l", "next_language", "Language", False, tooltip="The suite's next language"),
        Binding("z", "enlarge", "Enlarge", False, tooltip="Enlarge the pane in focus, or restore"),
        Binding("c", "copy", "Copy", False, tooltip="Copy the selection, or the pane in focus"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.view = RunView(workspace.task, workspace.arm)
        self.strip = StepStrip()
        self._stepper: Stepper | None = None
        self._worker: Worker[None] | None = None

    def compose(self) -> ComposeResult:
        yield TopBar(active="bench")
        yield Question()
        with Horizontal(id="progress"):
            yield self.strip
            yield Link("next_arm", id="arm")
        yield self.view
        yield Footer()

    def on_mount(self) -> None:
        self.action_start_over()

    @property
    def running(self) -> bool:
        return self._worker is not None and not self._worker.is_finished

    def open_task(self, task: Task, among: list[Task] | None = None) -> None:
        self.workspace.open_task(task, among)
        self.action_start_over()

    def action_start_over(self) -> None:
        self._cancel()
        self._stepper = None
        workspace = self.workspace
        if workspace.arm not in workspace.arms:
            workspace.arm = workspace.arms[-1]
        self.query_one(Question).show(workspace.task, workspace.place, len(workspace.tasks))
        self._clear()
        self.post_message(ServerHeard())

    @property
    def untouched(self) -> bool:
        return not self.view.state.calls

    def show_room(self) -> None:
        live = None if self.workspace.replaying else self.workspace.live
        self.view.tokens.warning = window_warning(live, [self.workspace.arm]) if live else None
        self.view.tokens.draw(self.view.state)

    def _clear(self) -> None:
        self.view.author.invitation = invitation(self.workspace)
        self.view.reset(self.workspace.task, self.workspace.arm)
        self.show_room()
        arm = Content.assemble((" arm ", MUTED), (f"{self.workspace.arm} ", "bold"))
        self.query_one("#arm", Link).update(arm)
        self._draw_strip()

    def _draw_strip(self) -> None:
        self.strip.draw(self.view.state, self._stepper.next if self._stepper else None)

    def action_step(self) -> None:
        self._advance(1)

    def action_run(self) -> None:
        self._advance(math.inf)

    def _advance(self, steps: float) -> None:
        result = self.view.state.result
        if self.running and self._stepper:
            self._stepper.allow(steps)
        elif result and (result.grade.outcome is not Outcome.DOWN or self.workspace.replaying):
            self.app.clear_notifications()
            self.notify("Done. → next task · a another arm · x start over", timeout=3)
        else:
            self._launch(steps)

    def _launch(self, steps: float) -> None:
        self._cancel()
        try:
            self._stepper = stepper = self._stepper or self.workspace.new_stepper(self._warn)
        except UserError as error:
            self._warn(str(error))
            return
        self._clear()
        stepper.setup.renew_patience()
        stepper.allow(steps)
        self._worker = self.run_worker(partial(self._follow, stepper))

    async def _follow(self, stepper: Stepper) -> None:
        worker = get_current_worker()

        def watch(event: Event) -> None:
            # A cancelled run may say more before it ends, when the panes hold another.
            if worker is self._worker:
                self._take(event)

        try:
            await stepper.run(self.workspace.arm, watch, self._draw_strip)
        except NotRecorded as error:
            self._launch(0)
            self._warn(f"{error} Press m to connect one, or b to run one on this computer.")

    def _take(self, event: Event) -> None:
        self.view.take(event)
        if isinstance(event, Progress):
            return
        self._draw_strip()
        if isinstance(event, StepEnded) and isinstance(event.step, CallStep) and not event.reused:
            self.post_message(ServerHeard(event.step))

    def _cancel(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.cancel()

    def _warn(self, message: str) -> None:
        self.notify(harmless(message), severity="warning", timeout=10, markup=False)

    def action_stop(self) -> None:
        if not self.running or (self._stepper and self._stepper.next):
            self.view.enlarge(None)
            return
        self._cancel()
        self.view.stop()
        self._draw_strip()

    def action_next_arm(self) -> None:
        workspace, arms = self.workspace, self.workspace.arms
        workspace.arm = arms[(arms.index(workspace.arm) + 1) % len(arms)]
        if self._stepper:
            self._launch(0)
        else:
            self._clear()

    def action_move(self, by: int) -> None:
        self.workspace.place = (self.workspace.place + by) % len(self.workspace.tasks)
        self.action_start_over()

    def action_next_language(self) -> None:
        languages = list(LANGUAGES)
        place = languages.index(self.workspace.lang or "en")
        self.workspace.set_language(languages[(place + 1) % len(languages)])
        self.action_start_over()

    def action_pick_task(self) -> None:
        from reflectlab.app.screens.pickers import TaskPicker

        self.app.push_screen(TaskPicker(self.workspace), self._open_picked)

    def _open_picked(self, picked: tuple[Task, list[Task]] | None) -> None:
        if picked:
            self.open_task(*picked)

    def action_history(self) -> None:
        from reflectlab.app.screens.pickers import RunPicker

        self.app.push_screen(RunPicker(self.workspace), self._open_past)

    def _open_past(self, entry: Entry | str | None) -> None:
        if entry is None:
            return
        try:
            if isinstance(entry, Entry):
                self.workspace.open_past(entry)
            else:
                self.workspace.go_live()
        except UserError as error:
            self._warn(str(error))
        else:
            self.action_start_over()

    def action_new_task(self) -> None:
        self._edit(None)

    def action_copy_task(self) -> None:
        self._edit(self.workspace.task)

    def _edit(self, original: Task | None) -> None:
        from reflectlab.app.screens.editor import EditorScreen

        self.app.push_screen(EditorScreen(original, copy=original is not None))

    def action_enlarge(self) -> None:
        pane = self.focused if isinstance(self.focused, Pane) else self.view.author
        self.view.enlarge(None if self.view.enlarged else pane)

    def action_copy(self) -> None:
        pane = self.focused if isinstance(self.focused, Pane) else self.view.author
        text = self.get_selected_text() or harmless(pane.text_to_copy())
        self.app.copy_to_clipboard(text)
        self.notify(f"Copied {count(len(text), 'character')}.", timeout=2)
