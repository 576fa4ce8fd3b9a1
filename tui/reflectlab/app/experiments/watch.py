"""Watching one cell of a running experiment, in the four panes."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from reflectlab.app.bench.four_panes import FourPanes
from reflectlab.app.bench.keys import PANE_KEYS
from reflectlab.app.bench.run_state import RunState
from reflectlab.app.experiment_runner import ExperimentRunner
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.core.events import Event, Progress
from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.runs.authorship import arm_in_words, is_given
from reflectlab.runs.experiment.experiment import Experiment, Job, job_of


class WatchScreen(FourPanes):
    BINDINGS = [
        *PANE_KEYS,
        Binding(
            "escape",
            "dismiss",
            tr_later("Back"),
            tooltip=tr_later("Go back. The experiment goes on."),
        ),
    ]

    def __init__(
        self, runner: ExperimentRunner, experiment: Experiment, job: Job, arm: ArmLabel
    ) -> None:
        plan = experiment.header.plan
        arm = arm if arm in plan.arms_of(job[0]) else Arm.NONE
        super().__init__(RunState(job[0], arm, plan))
        self._runner, self._experiment, self._job = runner, experiment, (job[0].id, job[1])

    def compose(self) -> ComposeResult:
        state = self.view.state
        arm = arm_in_words(state.arm, is_given(state.task))
        title = " · ".join((state.task.id, arm, state.task.prompt))
        yield from (Static(Content(one_line(title, 400)), classes="bar"), self.strip)
        yield from (self.view, KeyBar())

    def on_mount(self) -> None:
        self.view.reset(self.view.state, tr("This task is waiting for its turn."))
        self.strip.draw(self.view.state, None)
        for event in self._experiment.active.get(self._job, ()):
            self._take(event)
        self._runner.watchers.append(self._take)

    def on_unmount(self) -> None:
        self._runner.watchers.remove(self._take)

    def _take(self, event: Event) -> None:
        if job_of(event) == self._job:
            self.view.take(event)
            if not isinstance(event, Progress):
                self.strip.draw(self.view.state, None)
