"""The row that shows where the run is."""

from textual.content import Content
from textual.widget import Widget

from reflectlab.app.badges import DOUBTFUL, LOOKS, MUTED
from reflectlab.app.run_state import RunState, step_name
from reflectlab.core.steps import Address, Arm, Role

_FIRST = [(Role.AUTHOR, 0), (Role.CHECKER, 0)]
_AGAIN = [(Role.AUTHOR, 1), (Role.CHECKER, 1)]
_STEPS = {Arm.NONE: _FIRST, Arm.CRITIC: [*_FIRST, (Role.CRITIC, 1), *_AGAIN]}

_DONE, _RUNNING = ("✓", "$text"), ("▶", "bold $text-primary")
_NEXT, _AHEAD = ("▷", "bold $text-primary"), ("○", MUTED)
_SKIPPED, _STOPPED = ("–", f"strike {MUTED}"), ("■", DOUBTFUL)


class StepStrip(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[tuple[str, str, str]] = []

    def draw(self, state: RunState, held: Address | None) -> None:
        steps = [
            (step_name(state.arm, role, round), *_look(state, role, round, held))
            for role, round in _STEPS.get(state.arm, _FIRST + _AGAIN)
        ]
        if steps != self.steps:
            self.steps = steps
            self.refresh()

    def render(self) -> Content:
        link = Content.styled(" ── " if self.size.width >= 58 else " ", f"dim {MUTED}")
        return link.join(
            Content.styled(f"{symbol} {name}", style) for name, symbol, style in self.steps
        )


def _look(state: RunState, role: Role, round: int, held: Address | None) -> tuple[str, str]:
    if role is Role.CHECKER and round in state.grades:
        return _DONE
    if call := state.call(role, round):
        if call.result is None:
            return _RUNNING if call.is_open else _STOPPED
        return LOOKS[call.result.failure.outcome] if call.result.failure else _DONE
    is_held = held and (held.role, held.round) == (role, round)
    if is_held or (not state.calls and (role, round) == _FIRST[0]):
        return _NEXT
    return _SKIPPED if state.result else _AHEAD
