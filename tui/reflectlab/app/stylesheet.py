"""Textual's stylesheet, but it parses a source once, and restyles a widget only for a reason.

Textual parses every source again when a screen brings its own. It also styles a whole subtree again
when any class or focus changes above it, which is three or four times while a screen opens, and
it styles the hidden parts of a form, which are most of it.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from textual.css.model import RuleSet, Selector, SelectorType
from textual.css.styles import RenderStyles, RulesMap
from textual.css.stylesheet import Stylesheet
from textual.dom import DOMNode
from textual.widget import Widget

_PARSED: dict[Hashable, list[RuleSet]] = {}
"""Shared by the apps of a process, so that a seat finds here what the warm-up parsed."""


class _Candidates(NamedTuple):
    """The rules that could style a widget, and what they ask of it and its ancestors."""

    rules: frozenset[RuleSet]
    classes: frozenset[str]
    with_pseudo_classes: list[Selector]


class _Components(dict[str, RenderStyles]):
    """A widget's component styles, each worked out when it is first asked for. Most never are."""

    def __init__(self, stylesheet: Stylesheet, widget: DOMNode) -> None:
        super().__init__()
        self._stylesheet, self._widget = stylesheet, widget

    def __contains__(self, name: object) -> bool:
        return name in self._widget._get_component_classes()

    def __missing__(self, name: str) -> RenderStyles:
        component = DOMNode(classes=name)
        component._attach(self._widget)
        self._stylesheet.apply(component)
        return self.setdefault(name, component.styles)


class SparingStylesheet(Stylesheet):
    def __init__(self, *, variables: dict[str, str]) -> None:
        super().__init__(variables=variables)
        self._candidates: dict[frozenset[str], _Candidates] = {}
        self._styled_for: WeakKeyDictionary[Widget, object] = WeakKeyDictionary()
        self._put_off: WeakKeyDictionary[Widget, None] = WeakKeyDictionary()

    def set_variables(self, variables: dict[str, str]) -> None:
        if variables != self._variables:
            super().set_variables(variables)
            self._styled_for.clear()

    def _parse_rules(self, css: str, *place: Any, **options: Any) -> list[RuleSet]:
        key = css, *place, *options.items(), *self._variables.values()
        if key not in _PARSED:
            _PARSED[key] = super()._parse_rules(css, *place, **options)
        return _PARSED[key]

    def parse(self) -> None:
        super().parse()
        self._candidates.clear()

    def reparse(self) -> None:
        self.parse()

    def apply(
        self,
        node: DOMNode,
        *,
        animate: bool = False,
        cache: dict[tuple[Any, ...], RulesMap] | None = None,
    ) -> None:
        if isinstance(node, Widget):
            if node not in self._styled_for and _is_inside_hidden(node):
                self._put_off[node] = None
                self._process_component_classes(node)
                return
            grounds = self._grounds(node)
            if self._styled_for.get(node) == grounds:
                # The colours that it inherits may still have changed.
                node.notify_style_update()
                return
            self._styled_for[node] = grounds
        super().apply(node, animate=animate, cache=cache)

    def style_revealed(self) -> None:
        """Before a layout. What was mounted out of sight has had no styles so far."""
        for widget in list(self._put_off):
            del self._put_off[widget]
            if widget.is_attached:
                self.apply(widget)

    def _process_component_classes(self, node: DOMNode) -> None:
        if node._get_component_classes():
            used, node._component_styles = node._component_styles, _Components(self, node)
            if any(node._component_styles[name] != styles for name, styles in used.items()):
                node.refresh()

    def _grounds(self, widget: Widget) -> object:
        """All that decides which rules match the widget and its component classes."""
        parts = (f".{name}" for name in widget._get_component_classes())
        candidates = self._candidates_for(frozenset([*widget._selector_names, *parts]))
        path = widget.css_path_nodes
        return (
            candidates.rules,
            [(id(node), node.classes & candidates.classes) for node in path],
            [it.check(node) for it in candidates.with_pseudo_classes for node in path],
        )

    def _candidates_for(self, names: frozenset[str]) -> _Candidates:
        by_name = self.rules_map
        if names not in self._candidates:
            rules = frozenset(rule for name in names for rule in by_name.get(name, ()))
            selectors = [it for rule in rules for one in rule.selector_set for it in one.selectors]
            with_pseudo_classes = {
                (it.name, it.type.name, *sorted(it.pseudo_classes)): it
                for it in selectors
                if it.pseudo_classes
            }
            self._candidates[names] = _Candidates(
                rules,
                frozenset(it.name for it in selectors if it.type is SelectorType.CLASS),
                [with_pseudo_classes[key] for key in sorted(with_pseudo_classes)],
            )
        return self._candidates[names]


def _is_inside_hidden(widget: Widget) -> bool:
    # One that inherits `visibility: hidden` may need its own rules before it can take the focus.
    return widget.visible and any(it.styles.display == "none" for it in widget.ancestors)
