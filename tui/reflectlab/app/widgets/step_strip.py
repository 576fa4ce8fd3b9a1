"""The row that shows where the run is. Clicking a step goes to it."""

from textual import events
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from reflectlab.app.badges import DOUBTFUL, LOOKS, MUTED
from reflectlab.app.run_state import RunState, step_name
from reflectlab.core.steps import Address, Arm, Role

_DONE, _RUNNING = ("✓", "$text"), ("▶", "bold $text-primary")
_NEXT, _AHEAD = ("▷", "bold $text-primary"), ("○", MUTED)
_SKIPPED, _STOPPED = ("–", f"strike {MUTED}"), ("■", DOUBTFUL)
_ROOMY = 60


class StepStrip(Widget):
    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, role: Role, round: int) -> None:
            super().__init__()
            self.role, self.round = role, round

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[tuple[str, str, str]] = []
        self._places: list[tuple[Role, int]] = []
        self._counter = ""

    def draw(self, state: RunState, held: Address | None) -> None:
        round = max(state.round, held.round if held else 0, 1)
        places = [(Role.AUTHOR, 0), (Role.CHECKER, 0)]
        places += [(Role.CRITIC, round)] if state.arm is Arm.CRITIC else []
        places += [] if state.arm is Arm.NONE else [(Role.AUTHOR, round), (Role.CHECKER, round)]
        self._places = places
        self._counter = f"  {round}/{state.rounds}" if state.rounds > 1 and places[2:] else ""
        self.steps = [(step_name(state.arm, *at), *_look(state, *at, held)) for at in places]
        self.refresh()

    def render(self) -> Content:
        link = Content.styled(" ── " if self.size.width >= _ROOMY else "  ", f"dim {MUTED}")
        steps = (
            Content.styled(f"{symbol} {name}", style).stylize(Style.from_meta({"step": place}))
            for place, (name, symbol, style) in enumerate(self.steps)
        )
        return link.join(steps) + Content.styled(self._counter, MUTED)

    def on_click(self, event: events.Click) -> None:
        if (place := event.style.meta.get("step")) is not None:
            self.post_message(self.Clicked(*self._places[place]))


def _look(state: RunState, role: Role, round: int, held: Address | None) -> tuple[str, str]:
    if role is Role.CHECKER and round in state.grades:
        return _DONE
    if call := state.call(role, round):
        if call.result is None:
            return _RUNNING if call.is_open else _STOPPED
        return LOOKS[call.result.failure.outcome] if call.result.failure else _DONE
    following = (held.role, held.round) if held else None if state.calls else (Role.AUTHOR, 0)
    if (role, round) == ((Role.CHECKER, 0) if state.awaits_guess else following):
        return _NEXT
    return _SKIPPED if state.result else _AHEAD
