"""Finer settings: each role's system prompt, top-p, stops, seed and extra body, folded away."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from textual import on
from textual.containers import Horizontal
from textual.widgets import Collapsible, Input, Label, Select

from reflectlab.app.widgets.inputs import LineInput, Menu
from reflectlab.core.extra_body import read_extra_body
from reflectlab.core.settings import FINER_SETTINGS, MODEL_ROLES, Layer, Settings, check_option
from reflectlab.core.steps import Role
from reflectlab.core.translation import tr, tr_later

_FIELDS = {
    "system": (tr_later("System prompt"), tr_later("not set")),
    "top_p": (tr_later("Top-p"), "1"),
    "sampling_seed": (tr_later("Sampling seed"), tr_later("not set")),
    "stop": (tr_later("Stop at"), tr_later('a text, or a list such as ["END", "\\n\\n"]')),
    "extra_body": (tr_later("Extra body"), tr_later("a JSON object")),
}
_WHOSE = {
    MODEL_ROLES: tr_later("every role"),
    (Role.AUTHOR,): tr_later("the author"),
    (Role.CRITIC,): tr_later("the critic"),
    (Role.JUDGE,): tr_later("the judge"),
}


class FinerSettings(Collapsible):
    def __init__(self, settings: Settings) -> None:
        self._typed = {
            role: {name: _as_text(name, getattr(own, name)) for name in FINER_SETTINGS}
            for role, own in settings.roles.items()
        }
        self.whose = Menu[tuple[Role, ...]](
            [(tr(words), roles) for roles, words in _WHOSE.items()], MODEL_ROLES, id="whose"
        )
        self.fields = {name: LineInput(id=name) for name in _FIELDS}
        rows = [Horizontal(Label(tr(_FIELDS[it][0])), self.fields[it]) for it in _FIELDS]
        self.in_use = [it for it in _FIELDS if any(own[it] for own in self._typed.values())]
        title = " · ".join([tr("More settings"), *(tr(_FIELDS[it][0]) for it in self.in_use)])
        super().__init__(Horizontal(Label(tr("For")), self.whose), *rows, title=title)
        self._roles: tuple[Role, ...] = MODEL_ROLES

    @on(Select.Changed)
    def show_role(self) -> None:
        self._roles = self.whose.chosen
        for name, field in self.fields.items():
            first, *others = {self._typed[role][name] for role in self._roles}
            field.placeholder = tr("differs by role") if others else tr(_FIELDS[name][1])
            with self.prevent(Input.Changed):
                field.value = "" if others else LineInput(first).value

    @on(Input.Changed)
    def keep_typed(self, changed: Input.Changed) -> None:
        for role in self._roles:
            self._typed[role][str(changed.input.id)] = changed.value

    def choices(self, keys: Iterable[str]) -> Layer:
        """Raises UserError. What every role has is shared, and no extra body may hold a key."""
        keys = list(keys)
        shared: dict[str, Any] = {}
        roles: dict[Role, dict[str, Any]] = {role: {} for role in self._typed}
        for name in FINER_SETTINGS:
            is_shared = len({own[name] for own in self._typed.values()}) == 1
            for role, own in self._typed.items():
                if own[name].strip():
                    (shared if is_shared else roles[role])[name] = _read(name, own[name], keys)
        return Layer(shared, roles)


def _as_text(name: str, value: Any) -> str:
    if name != "stop":
        return "" if value is None else str(value)
    is_plain = len(value) == 1 and value[0].isprintable() and value[0].lstrip(" [") == value[0]
    return value[0] if is_plain else json.dumps(value, ensure_ascii=False) if value else ""


def _read(name: str, typed: str, keys: list[str]) -> Any:
    label = tr(_FIELDS[name][0])
    value: object = typed
    if name == "extra_body":
        return read_extra_body(typed, label, keys)
    if name == "stop" and typed.startswith('["'):
        with suppress(ValueError, RecursionError):
            value = json.loads(typed)
    elif name in ("top_p", "sampling_seed"):
        value = typed.strip().replace(",", "." if name == "top_p" else "")
    return check_option(name, value, label)
