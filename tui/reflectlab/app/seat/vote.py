"""The teacher's vote, as a learner sees it."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from reflectlab.app.widgets.choosers import Chooser
from reflectlab.classroom.ballot_box import Poll
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr

_KEYS = "123456789"


class VoteScreen(Chooser[int]):
    """No choice has the focus at first, so a key that was meant for the bench casts no vote."""

    AUTO_FOCUS = "VerticalScroll"
    CSS_PATH = "vote.tcss"
    BINDINGS = [
        *(Binding(key, f"choose({at})", show=False) for at, key in enumerate(_KEYS)),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, poll: Poll) -> None:
        super().__init__()
        self.poll = poll
        self._is_over = False

    def compose(self) -> ComposeResult:
        poll = self.poll
        with self.dialog(tr("The class votes"), tr("number or click to vote · esc later")):
            if poll.about:
                yield VerticalScroll(Static(Content(escape_controls(poll.about))))
            yield Static(Content(escape_controls(tr(poll.question))), id="question")
            for at, choice in enumerate(poll.choices):
                label = f"{'●' if at == poll.chosen else '○'} {at + 1}  {one_line(tr(choice))}"
                yield Button(Content(label), name=str(at), compact=True)

    @on(Button.Pressed)
    def _pressed(self, event: Button.Pressed) -> None:
        self.action_choose(int(event.button.name or 0))

    def action_choose(self, choice: int) -> None:
        if self.is_active and choice < len(self.poll.choices):
            self.dismiss(choice)

    def close(self) -> None:
        """If another screen is over it, it goes when that does."""
        self._is_over = True
        self.call_later(self.on_screen_resume)

    def on_screen_resume(self) -> None:
        if self._is_over and self.app.screen is self:
            self.dismiss(None)


def outcome_of(poll: Poll) -> str:
    """The revealed counts, a line for each choice."""
    lines = (
        f"{'✓' if at == poll.right else '·'} {one_line(tr(choice))}: {count}"
        + (f"  ← {tr('your vote')}" if at == poll.chosen else "")
        for at, (choice, count) in enumerate(zip(poll.choices, poll.counts or (), strict=False))
    )
    return "\n".join(lines)
