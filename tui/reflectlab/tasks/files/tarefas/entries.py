"""TAREFAS entries: `(request, {file: text}, rule[, [memories]])` for each task."""

import re
from collections.abc import Sequence
from pathlib import Path

from reflectlab.checks.spec import Kind
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.tasks.fields import Field
from reflectlab.tasks.files.details import read_details
from reflectlab.tasks.files.rows import FileRow, RowError
from reflectlab.tasks.files.tarefas.script_list import NAME, ScriptList
from reflectlab.tasks.files.tarefas.script_statements import LineError, Token
from reflectlab.tasks.files.words import kind_named
from reflectlab.tasks.json_values import Pairs
from reflectlab.tasks.task import Task, make_task

RULES: dict[Kind, str] = {
    "contains": "resposta",
    "file": "arquivo",
    "memory": "memoria",
    "absent": "sem",
    "recalled": "lembrou",
}
_EXAMPLE = '("pedido", {"a.txt": "texto"}, ("resposta", "palavra"))'
_OPENING = re.compile(
    rf"""^[^\S\n]*+(?:{NAME}\b[^=\n]{{0,200}}=|{NAME}\.\w+\(
    |(?:\w++\ *=\ *)?(?:\[[^\S\n]*+)?\(\s*+[fr]?["'“„‘])""",
    re.MULTILINE | re.VERBOSE,
)
_MOST_NOTES = 5
_LONGEST_PASTE = 2_000_000


def has_tarefas(text: str) -> bool:
    return bool(_OPENING.search(text))


def tarefas_rows(source: str, path: Path) -> tuple[list[FileRow], list[str]]:
    """The entries as rows of a task file, and what deserves a second look."""
    try:
        script = ScriptList(source)
        rows = [_row(_entry(script, tokens), tokens[0].line) for tokens in script.entries]
    except LineError as error:
        raise RowError(path, error.line, str(error)) from None
    notes, more = script.notes[:_MOST_NOTES], len(script.notes) - _MOST_NOTES
    if more > 0:
        notes.append(
            tr_plural("{n:,} more line is like these.", "{n:,} more lines are like these.", more)
        )
    return rows, notes


def pasted_task(text: str) -> Task | None:
    """The task of a pasted entry, or None for other text. Raises UserError if it only looks so."""
    if len(text) > _LONGEST_PASTE or "{" not in text or not _OPENING.match(text.lstrip()):
        return None
    script = ScriptList(text)
    if len(script.entries) != 1:
        held = tr_plural(
            "It holds {n:,} task, and the editor takes one.",
            "It holds {n:,} tasks, and the editor takes one.",
            len(script.entries),
        )
        remedy = tr("Save them in a file, and import that on the Tasks screen.")
        raise UserError(f"{held} {remedy}")
    fields = _entry(script, script.entries[0])
    prompt, kind, expected = (str(fields[name]) for name in ("prompt", "kind", "expected"))
    return make_task(prompt=prompt, kind=kind, expected=expected, lang="pt", **read_details(fields))


def _row(fields: dict[Field, object], line: int) -> FileRow:
    return FileRow(line, tuple(fields), tuple(fields.values()))


def _entry(script: ScriptList, tokens: list[Token]) -> dict[Field, object]:
    try:
        return _fields(script.constants.evaluate(tokens))
    except UserError as error:
        raise LineError(getattr(error, "line", tokens[0].line), str(error)) from None


def _fields(entry: object) -> dict[Field, object]:
    match entry:
        case [str(prompt), Pairs() | [] | None as files, list(rule), *rest] if len(rest) < 2:
            memories = rest[0] if rest else None
            if isinstance(memories, list) and memories[1:] and memories[0] in RULES.values():
                raise UserError(tr("A task has one rule. Write a second task for the other."))
            given: dict[Field, object] = {"prompt": prompt, "files": files or [], **_rule(rule)}
            if memories is not None:
                given["memories"] = [memories] if isinstance(memories, str) else memories
            return given
    raise UserError(
        tr(
            "A task has a request, its files ({{}} for none), one rule and perhaps a list of "
            "memories, with commas between them. Write it like {example}.",
            example=_EXAMPLE,
        )
    )


def _rule(rule: Sequence[object]) -> dict[Field, object]:
    if not rule or not all(type(part) in (str, int, float) for part in rule):
        raise UserError(tr('A task has one rule, made of texts. Write it like ("resposta", "12").'))
    name, *values = map(str, rule)
    kind = next((kind for kind in RULES if kind == kind_named(name)), None)
    if kind is None:
        known = ", ".join(RULES.values())
        raise UserError(
            tr("Unknown rule “{name}”. Use one of: {known}.", name=one_line(name, 40), known=known)
        )
    names: tuple[Field, ...] = ("path", "expected") if kind == "file" else ("expected",)
    if len(values) != len(names):
        raise UserError(
            tr(
                'The rule takes a file\'s name and one text. Write it like ("arquivo", "a.txt", '
                '"palavra").'
            )
            if kind == "file"
            else tr(
                'The rule takes one text. Write it like ("{rule}", "palavra").', rule=RULES[kind]
            )
        )
    return {"kind": kind, **dict(zip(names, values, strict=True))}
