"""The key bar: the few keys that matter now, and always the way to the rest."""

from typing import Protocol, runtime_checkable

from textual.binding import ActiveBinding, Binding
from textual.content import Content

from reflectlab.app.keys import is_second
from reflectlab.app.widgets.key_labels import KeyLabels, pressing
from reflectlab.core.translation import tr

_ALWAYS = ("my_work", "help")
_IF_THERE_IS_ROOM = ("choose_language", "command_palette")
"""The first of these that the screen has."""
_MOST_KEYS = 6


@runtime_checkable
class ChoosesKeys(Protocol):
    """A screen whose keys follow its state. Any other has the first of its bindings."""

    def keys_now(self) -> dict[str, str]:
        """Actions, the most needed first, each with a label or with "" for its usual one."""


class KeyBar(KeyLabels):
    """Textual's Footer mounts a widget for each key, which doubles the time to open a screen."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; padding: 0 1; background: $panel; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        by_action: dict[str, ActiveBinding] = {}
        bound = self.screen.active_bindings.values()
        for active in sorted(bound, key=lambda it: is_second(it.binding.key)):
            by_action.setdefault(active.binding.action, active)
        always, extra = (
            [self._label(by_action.pop(action)) for action in actions if action in by_action]
            for actions in (_ALWAYS, _IF_THERE_IS_ROOM)
        )
        closing = always + extra[:1]
        if isinstance(self.screen, ChoosesKeys):
            wanted = self.screen.keys_now()
            # A pane binds the arrows too, and passes them on.
            for binding in Binding.make_bindings(self.screen.BINDINGS):
                if binding.key in ("left", "right"):
                    by_action.setdefault(binding.action, ActiveBinding(self.screen, binding, True))
        else:
            wanted = {action: "" for action, it in by_action.items() if it.binding.show}
        shown = [by_action[it] for it in wanted if it in by_action and by_action[it].enabled]
        labels = [self._label(it, wanted[it.binding.action]) for it in shown]
        # The way back is the last to go.
        spared = int(bool(shown) and shown[-1].binding.key.startswith("escape"))
        del labels[_MOST_KEYS - spared : len(labels) - spared]
        width = self.size.width
        gap = Content(
            "   " if sum(it.cell_length + 3 for it in labels + closing) <= width else "  "
        )
        if gap.join([*labels, *closing]).cell_length > width:
            closing = always
        while labels and gap.join([*labels, *closing]).cell_length > width:
            del labels[max(len(labels) - 1 - spared, 0)]
        end = gap.join(closing)
        return gap.join(labels).truncate(width - end.cell_length, pad=True) + end

    def _label(self, active: ActiveBinding, words: str = "") -> Content:
        binding = active.binding
        key = (self.app.get_key_display(binding), "bold $text-primary")
        label = Content.assemble(key, f" {tr(words or binding.description)}")
        return pressing(binding.key, label)
