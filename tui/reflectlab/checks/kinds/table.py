"""The table of check kinds. Everything that offers, reads or grades a kind finds it here."""

from importlib import import_module

from reflectlab.checks.kinds.kind import CheckKind, EffectKind, Extra
from reflectlab.checks.kinds.value_kind import ValueKind
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError
from reflectlab.core.prompts import add_template
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr

# Each is a file in this folder with a KIND of that name. Menus keep this order.
_NAMES = (
    "number",
    "date",
    "time",
    "timestamp",
    "weekday",
    "choice",
    "label",
    "text",
    "exact",
    "json",
    "math",
    "contains",
    "regex",
    "file",
    "memory",
    "absent",
    "recalled",
    "facts",
    "python",
)

KINDS: dict[str, CheckKind] = {name: import_module(f"{__package__}.{name}").KIND for name in _NAMES}
EFFECT_KINDS = tuple(name for name, kind in KINDS.items() if isinstance(kind, EffectKind))
"""These look at what an agent did, so a task that has one is an agent task."""
EXTRAS: dict[str, Extra] = {extra.name: extra for kind in KINDS.values() for extra in kind.extras}

for _kind in KINDS.values():
    add_template(f"format_{_kind.name}", _kind.formats)


class UnknownKindError(UserError, ValueError):
    """As a ValueError, it also tells the reader of a store or a log where the kind stands."""


def find_kind(name: str) -> CheckKind:
    if kind := KINDS.get(name):
        return kind
    raise UnknownKindError(
        tr(
            "Unknown kind of check “{name}”. Use one of: {known}.",
            name=one_line(name, 40),
            known=", ".join(KINDS),
        )
    )


def wants_answer_line(name: str) -> bool:
    """Whether one value is read from the reply, so that the prompt should ask for a label."""
    return isinstance(find_kind(name), ValueKind)


def extras_of(check: Check) -> dict[str, object]:
    """Those that it has a value for."""
    values = ((it.name, getattr(check, it.name)) for it in find_kind(check.kind).extras)
    return {name: value for name, value in values if value not in (None, ())}
