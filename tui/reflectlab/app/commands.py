"""Commands: every action that the user can take now, in groups, for the help and the palette."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen

from reflectlab.app.plain_app import PlainApp
from reflectlab.core.translation import tr_later

FIRST_STEPS = tr_later("First steps")
_UNGROUPED = tr_later("More on this screen")
_USUAL_FIRST_STEPS = 4
_KEYS_SHOWN = 2


@dataclass(frozen=True)
class Command:
    keys: str
    binding: Binding
    owner: DOMNode
    group: str
    """Its heading, not yet translated."""


def grouped(heading: str, *bindings: Binding) -> list[Binding]:
    """The bindings, to stand under this heading in the help. Mark it with `tr_later`."""
    return [replace(binding, group=Binding.Group(heading)) for binding in bindings]


def in_groups(bindings: Iterable[BindingType]) -> dict[str, list[list[Binding]]]:
    """By heading, the keys of each action that explains itself with a tooltip.

    A screen that has no groups of its own has its first few keys as its first steps.
    """
    by_action: dict[str, list[Binding]] = {}
    for binding in Binding.make_bindings(bindings):
        if binding.tooltip:
            by_action.setdefault(binding.action, []).append(binding)
    has_groups = any(same[0].group for same in by_action.values())
    groups: dict[str, list[list[Binding]]] = {FIRST_STEPS: []}
    for place, same in enumerate(by_action.values()):
        usual = _UNGROUPED if has_groups or place >= _USUAL_FIRST_STEPS else FIRST_STEPS
        groups.setdefault(same[0].group.description if same[0].group else usual, []).append(same)
    return {heading: actions for heading, actions in groups.items() if actions}


def commands_of(screen: Screen[Any]) -> Iterator[Command]:
    """The screen's come before the app's."""
    app = screen.app
    for owner in (screen, app):
        for heading, actions in in_groups(owner.BINDINGS).items():
            for same in actions:
                if not isinstance(app, PlainApp) or app.offers(same[0].action, owner):
                    keys = list(dict.fromkeys(map(app.get_key_display, same)))[:_KEYS_SHOWN]
                    yield Command(" ".join(keys), same[0], owner, heading)
