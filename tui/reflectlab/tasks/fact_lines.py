"""Facts as people write them: `start (time): 01:45` on a line, or as a JSON object."""

import re
from typing import get_args

from reflectlab.checks.expected import likely_kind
from reflectlab.checks.spec import Fact, FactKind
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.fields import FieldError
from reflectlab.tasks.json_values import Pairs, unpacked

_KINDS: tuple[FactKind, ...] = get_args(FactKind)
_NAME_AND_KIND = re.compile(r"(.*)\((\w+)\)")
_TIME = re.compile(r"\d\d?[:h]\d\d")
_OBJECT = '{"name": "start", "kind": "time", "value": "01:45"}'


def read_facts(value: object, field: str) -> tuple[Fact, ...]:
    """From a list, or from text with a line break or a semicolon between the facts."""
    items = unpacked(value)
    if isinstance(items, str):
        items = [line for line in re.split("[\n;]", items) if line.strip()]
    if isinstance(items, Pairs) or not isinstance(items, list):
        message = tr(
            "“{field}” must be a list of facts. Write [{example}].", field=field, example=_OBJECT
        )
        raise FieldError(field, message)
    return tuple(_read_fact(item, field) for item in items)


def _read_fact(item: object, field: str) -> Fact:
    if isinstance(item, Fact):
        return item
    if isinstance(item, str):
        return _from_line(item, field)
    pairs = item.items() if isinstance(item, dict) else item if isinstance(item, Pairs) else ()
    parts = {key.strip().lower(): part for key, part in pairs}
    name, value = parts.get("name"), parts.get("value")
    if isinstance(name, str) and isinstance(value, str | int | float) and type(value) is not bool:
        return Fact(name, _kind(str(parts.get("kind") or ""), value, field), value)
    message = tr("A fact needs a name and a value. Write each as {example}.", example=_OBJECT)
    raise FieldError(field, message)


def _from_line(line: str, field: str) -> Fact:
    label, _, value = (part.strip() for part in line.partition(":"))
    if not (label and value) or "{" in label or re.search(r"^[^:]*(?<!\S)\d\d?:\d\d", line):
        message = tr(
            "“{line}” is not a name and a value. Write a fact as “start: 01:45”.",
            line=one_line(line, 40),
        )
        raise FieldError(field, message)
    typed = _NAME_AND_KIND.fullmatch(label)
    name, kind = (typed[1].strip(), typed[2]) if typed else (label, "")
    return Fact(name, _kind(kind, value, field), value)


def _kind(named: str, value: str | int | float, field: str) -> FactKind:
    wanted = named.strip().lower() or _shape(value)
    for kind in _KINDS:
        if kind == wanted:
            return kind
    message = tr(
        "Unknown kind of fact “{name}”. Use one of: {known}.",
        name=one_line(named, 40),
        known=", ".join(_KINDS),
    )
    raise FieldError(field, message)


def _shape(value: str | int | float) -> str:
    if _TIME.fullmatch(str(value)):
        return "time"
    kind, sure = likely_kind(value)
    kind = "date" if kind == "timestamp" else kind
    return kind if sure and kind in ("date", "number") else "text"
