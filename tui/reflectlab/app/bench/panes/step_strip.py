"""The step strip: the row that shows where the run is. Clicking a step goes to it."""

from collections.abc import Iterable

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from reflectlab.app.bench.run_state import RunState, step_name
from reflectlab.app.widgets.badges import DOUBTFUL, LOOKS, MUTED
from reflectlab.app.widgets.key_labels import clickable
from reflectlab.core.steps import Address, Arm, Role
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import arm_kind

_DONE, _RUNNING = ("✓", "$text"), ("▶", "bold $text-primary")
_NEXT, _AHEAD = ("▷", "bold $text-primary"), ("○", MUTED)
_SKIPPED, _STOPPED = ("–", f"strike {MUTED}"), ("■", DOUBTFUL)
_LINK, _TIGHT = " ── ", "  "


class StepStrip(Widget):
    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, at: Address) -> None:
            super().__init__()
            self.at = at

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[tuple[str, str, str]] = []
        self._places: list[Address] = []
        self._counter = ""

    def draw(self, state: RunState, held: Address | None) -> None:
        round = max(state.round, held.round if held else 0, 1)
        self._places = places = _places(state, round, held)
        self._counter = f"  {round}/{state.rounds}" if state.rounds > 1 else ""
        self.steps = [(_name(state, at), *_look(state, at, held)) for at in places]
        if state.plan.agent:
            self.steps[0] = (tr("your agent"), *self.steps[0][1:])
        self.refresh()

    def render(self) -> Content:
        shown = dict(enumerate(self.steps))
        room = self.size.width - len(self._counter)
        if _span(shown.values(), _TIGHT) > room:
            # Each check then lends its mark to the step before it.
            for place, at in enumerate(self._places):
                if at.role is Role.CHECKER and (look := shown.pop(place)[1:]) in LOOKS.values():
                    shown[place - 1] = (shown[place - 1][0], *look)
        link = _LINK if _span(shown.values(), _LINK) + len(_LINK) <= room else _TIGHT
        steps = (
            clickable(Content.styled(f"{symbol} {name}", style), step=place)
            for place, (name, symbol, style) in shown.items()
        )
        counter = Content.styled(self._counter, MUTED)
        return Content.styled(link, f"dim {MUTED}").join(steps) + counter

    def on_click(self, event: events.Click) -> None:
        if (place := event.style.meta.get("step")) is not None:
            self.post_message(self.Clicked(self._places[place]))


def _span(steps: Iterable[tuple[str, str, str]], link: str) -> int:
    return len(link.join(f"{symbol} {name}" for name, symbol, _ in steps))


def place_in_run(at: Address) -> tuple[int, int]:
    """The round, and which of the arm's steps. Calls that the strip shows as one share a place."""
    places = [place for place, role in enumerate(arm_kind(at.arm).steps) if role is at.role]
    return at.round, places[min(at.part, len(places) - 1)] if places else 0


def _places(state: RunState, round: int, held: Address | None) -> list[Address]:
    def first(role: Role, round: int) -> Address:
        return Address(state.task.id, Arm.NONE, round, role)

    if state.is_agent:
        return [*(first(Role.AUTHOR, it) for it in range(1, round + 1)), first(Role.CHECKER, round)]
    places, roles = [first(Role.AUTHOR, 0), first(Role.CHECKER, 0)], state.kind.steps
    for place, role in enumerate(roles):
        part = roles[:place].count(role)
        if state.kind.count and role is Role.AUTHOR:
            is_next = held is not None and held.round == round and not state.is_streaming
            part = max(0, len(state.calls_of(role, round)) + is_next - 1)
        places.append(Address(state.task.id, state.arm, round, role, part=part))
    return places


def _name(state: RunState, at: Address) -> str:
    is_counted = state.kind.count and at.round and at.role is Role.AUTHOR
    return f"{step_name(at)}/{state.kind.count_in(at.arm)}" if is_counted else step_name(at)


def _look(state: RunState, at: Address, held: Address | None) -> tuple[str, str]:
    role, round, place = at.role, at.round, place_in_run(at)
    if role is Role.CHECKER and round in state.grades:
        grade = state.grades[round]
        return _DONE if grade.keyless else LOOKS[grade.outcome]
    calls = [it for it in state.calls_of(role, round) if place_in_run(it.address) == place]
    calls = calls[-1:] if state.kind.count else calls
    if any(call.is_open for call in calls):
        return _RUNNING
    if held and (role, place) == (held.role, place_in_run(held)):
        return _NEXT
    if calls:
        if any(call.result is None for call in calls):
            return _STOPPED
        return next((LOOKS[call.failure.outcome] for call in calls if call.failure), _DONE)
    opens = role is Role.AUTHOR and round == int(state.is_agent) and not state.calls
    if opens or (state.awaits_guess and (role, round) == (Role.CHECKER, state.round)):
        return _NEXT
    return _SKIPPED if state.result else _AHEAD
