"""The four panes, fed by the events of one run."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from reflectlab.app.run_state import RunState
from reflectlab.app.widgets.checker_pane import CheckerPane
from reflectlab.app.widgets.pane import Pane
from reflectlab.app.widgets.reply_panes import AuthorPane, CriticPane
from reflectlab.app.widgets.tokens_pane import TokensPane
from reflectlab.core.events import Event, Progress
from reflectlab.core.steps import Arm
from reflectlab.tasks.task import Task

# Text is drawn by the clock and not by the token, so a fast stream costs no more than a slow one.
_FRAME_SECONDS = 1 / 15
_FRAMES_PER_COUNT = 3


class RunView(Vertical):
    def __init__(self, task: Task, arm: Arm) -> None:
        super().__init__()
        self.state = RunState(task, arm)
        self.author, self.critic = AuthorPane(), CriticPane()
        self.checker, self.tokens = CheckerPane(), TokensPane()
        self._frame = 0

    def compose(self) -> ComposeResult:
        yield Horizontal(self.author, self.critic, id="replies")
        yield Horizontal(self.checker, self.tokens, id="findings")

    def on_mount(self) -> None:
        self._clock = self.set_interval(_FRAME_SECONDS, self._tick, pause=True)

    def reset(self, task: Task, arm: Arm) -> None:
        self.state = RunState(task, arm)
        for pane in (self.author, self.critic):
            pane.reset(self.state)
        self.draw()

    def take(self, event: Event) -> None:
        self.state.take(event)
        self.author.take(event, self.state)
        self.critic.take(event, self.state)
        if not isinstance(event, Progress):
            self.draw()

    def stop(self) -> None:
        self.state.stop()
        self.author.stop()
        self.critic.stop()
        self.draw()

    def draw(self) -> None:
        self.author.draw()
        self.critic.draw()
        self.checker.draw(self.state)
        self.tokens.draw(self.state)
        if self.state.calls and self.state.calls[-1].is_open:
            self._clock.resume()
        else:
            self._clock.pause()

    def _tick(self) -> None:
        self.author.draw()
        self.critic.draw()
        self._frame += 1
        if self._frame % _FRAMES_PER_COUNT == 0:
            self.tokens.draw(self.state)

    @property
    def enlarged(self) -> Pane | None:
        return next(iter(self.query(".enlarged").results(Pane)), None)

    def enlarge(self, chosen: Pane | None) -> None:
        for pane in self.query(Pane):
            pane.set_class(pane is chosen, "enlarged")
            pane.display = chosen is None or pane is chosen
        for row in self.children:
            row.display = chosen is None or chosen in row.children
        self.set_class(chosen is not None, "one-pane")
