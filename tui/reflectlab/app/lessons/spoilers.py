"""Spoilers: before a prediction, a key or a click is held back unless it is known to be harmless.

A key that a screen gains later is therefore held back too.
"""

from typing import Any

from textual import events
from textual.screen import Screen

from reflectlab.app.lessons.guide import Guide
from reflectlab.app.widgets.pane.pane import Pane

Press = events.Key | events.MouseDown | events.MouseUp
_HARMLESS = {
    *("quit", "help_quit", "help", "light_or_dark", "choose_language"),
    *("lesson_on", "tab('lessons')", "app.focus_next", "app.focus_previous"),
    *("stop", "whole_question", "enlarge", "copy"),
    # A seat in a class has these.
    *("vote", "my_work"),
}


def may_spoil(press: Press, screen: Screen[Any], in_dialogue: bool) -> bool:
    """A dialogue was opened by a harmless key, so only the ways out of it are watched."""
    if not isinstance(press, events.Key):
        on_guide = any(it.region.contains_point(press.screen_offset) for it in screen.query(Guide))
        return not (in_dialogue or on_guide)
    bound = screen.active_bindings.get(press.key)
    # A dialogue does not list the app's priority keys, such as the palette's, which still work.
    of_app = screen.app.screen_stack[0].active_bindings.get(press.key)
    if of_app and of_app.binding.priority:
        bound = of_app
    if not bound:
        return not in_dialogue
    if bound.binding.action in _HARMLESS or isinstance(bound.node, Guide | Pane):
        return False
    return not in_dialogue or bound.node is screen.app
