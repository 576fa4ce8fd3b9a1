"""Entries: a row's values under their proper names, before anything is inferred."""

from msgspec import Struct

from reflectlab.checks.kinds.table import EFFECT_KINDS, KINDS
from reflectlab.checks.spec import Check, Fact
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.ratings import Provenance
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.fact_lines import read_facts
from reflectlab.tasks.fields import Field
from reflectlab.tasks.files.cells import Value, cell_text, one_value, passage_text, spelt_out
from reflectlab.tasks.files.chats import is_chat, read_chat
from reflectlab.tasks.files.columns.layout import Columns
from reflectlab.tasks.files.details import Details, read_details
from reflectlab.tasks.files.keys import key_in, last_box, listed_answers
from reflectlab.tasks.files.option_cells import (
    Options,
    among_wrong_ones,
    options_in_columns,
    read_options,
)
from reflectlab.tasks.files.rows import FileRow
from reflectlab.tasks.files.template import filled
from reflectlab.tasks.files.words import kind_named, language_named
from reflectlab.tasks.json_values import json_text
from reflectlab.tasks.option_lines import with_options

Fields = dict[Field, object]

_LITERAL_KINDS = (
    *("text", "contains", "regex", "facts", "exact", "label", "json", "python"),
    *EFFECT_KINDS,
)
_USUAL_HEADERS = {
    "prompt": ("prompt", "question", "input", "--template"),
    "expected": ("expected", "answer", "target", "--expected-from"),
    "reply": ("reply", "response", "answer", "--reply-from"),
}


class Entry(Struct, gc=False):
    row: FileRow
    id: str
    prompt: str
    group: str
    lang: Lang | None
    kind: str
    """Empty until it is inferred, if the row names none."""
    expected: Value
    reply: str | None
    finish_reason: str | None
    facts: tuple[Fact, ...] | None
    details: Details
    options: Options | None = None
    others: list[Value] | None = None
    """The rest of the answers, where the key was a list."""
    is_boxed: bool = False
    frame: str = ""
    """The name of the words that go around the prompt, once its language is known."""
    provenance: Provenance | None = None


def read_entry(
    row: FileRow, columns: Columns, usual_kind: str | None, need_prompt: bool, need_check: bool
) -> Entry:
    fields = columns.fields(row)
    if need_prompt and need_check:
        columns.refuse_doubtful_answer(row)
    kind, lang = _text(fields, "kind").strip(), _text(fields, "lang").strip()
    details = read_details(fields)
    if is_chat(fields.get("prompt")):
        _open_chat(fields, details, "expected" if need_check else "reply")
    entry = Entry(
        row=row,
        id=_text(fields, "id"),
        prompt=_prompt(fields, columns, need_prompt),
        group=_text(fields, "group"),
        lang=language_named(lang) if lang else None,
        kind=kind and (kind_named(kind) or kind),
        expected="",
        reply=_reply(fields),
        finish_reason=_text(fields, "finish_reason"),
        facts=None,
        details=details,
    )
    if columns.has_options:
        _read_options(entry, fields, columns)
    if "tests" in fields:
        _read_tests(entry, fields)
    elif "expected" in fields:
        _read_key(entry, fields["expected"], columns, usual_kind)
    elif (need_check or entry.kind) and not (entry.options and entry.options.right):
        raise UserError(missing("tests" if columns.has("tests") else "expected", columns))
    if wrong := columns.series["wrong"]:
        cells = columns.listed(fields, wrong)
        entry.options = among_wrong_ones(cell_text(entry.expected, "expected"), cells)
    return entry


def missing(field: Field, columns: Columns) -> str:
    if header := columns.taken.get(field):
        return tr(
            "This row has no “{header}”. Fill it in, or remove the row.", header=one_line(header)
        )
    first, second, third, option = _USUAL_HEADERS[field]
    found = one_line(", ".join(columns.written.values()), 120)
    return tr(
        "This row has no “{field}”: the file has {found}. Name one of them {first}, {second} or "
        "{third}, or give it with {option}.",
        field=field,
        found=found,
        first=first,
        second=second,
        third=third,
        option=option,
    )


def _open_chat(fields: Fields, details: Details, answer_is: Field) -> None:
    chat = read_chat(fields["prompt"])
    fields["prompt"] = chat.prompt
    details["system"] = "\n\n".join(filter(None, [details.get("system"), chat.system]))
    details["history"] = [*details.get("history", ()), *chat.history]
    if chat.answer is not None:
        fields.setdefault(answer_is, chat.answer)


def _prompt(fields: Fields, columns: Columns, needed: bool) -> str:
    if columns.template:
        if not any(field.startswith("{") and str(cell).strip() for field, cell in fields.items()):
            raise UserError(missing("prompt", columns))
        return filled(columns.template, lambda name: _for_template(fields, columns, name))
    question = _text(fields, "prompt")
    if columns.has_pairs:
        parts = [(columns.header_of(it), fields.get(it)) for it in ("prompt", "second")]
        if absent := next((it for it in ("prompt", "second") if it not in fields), None):
            raise UserError(missing(absent, columns))
        question = "\n".join(f"{name.capitalize()}: {cell_text(it, name)}" for name, it in parts)
    places = columns.series["context"]
    before = [passage_text(fields[it], "context").strip() for it in places if it in fields]
    # In Alpaca's form, an instruction that needs no input stands alone.
    if needed and not question.strip() and not (any(before) and columns.has_instruction):
        raise UserError(
            tr("The prompt is empty. Write the question to ask the model.")
            if "prompt" in fields
            else missing("prompt", columns)
        )
    if not before:
        return question
    return "\n\n".join(filter(None, [*(it for it in before if it not in question), question]))


def _for_template(fields: Fields, columns: Columns, name: str) -> str:
    cell = fields.get(f"{{{name}}}")
    if columns.is_of(name, "options") and (options := read_options(cell, marked=False)):
        return with_options("", options.texts).lstrip()
    return passage_text(cell, name)


def _read_options(entry: Entry, fields: Fields, columns: Columns) -> None:
    if places := columns.series["options"]:
        entry.options = options_in_columns([fields.get(place) for place in places])
    else:
        cell = fields.get("marked options", fields.get("options"))
        entry.options = read_options(cell, marked="marked options" in fields)
    if entry.options and columns.has_endings:
        entry.frame = "ending"


def _read_tests(entry: Entry, fields: Fields) -> None:
    # It brings Python's parser, which other files do without.
    from reflectlab.tasks.files.code_rows import read_tests

    name = _text(fields, "entry_point").strip()
    tests = read_tests(entry.prompt, fields["tests"], name, fields.get("test_setup"))
    entry.kind, entry.expected, entry.frame = "python", tests.visible, tests.frame
    entry.details["hidden"] = tests.hidden


def _read_key(entry: Entry, cell: object, columns: Columns, usual_kind: str | None) -> None:
    kind = entry.kind or usual_kind
    if kind == "facts":
        entry.facts = read_facts(cell, "expected")
        entry.expected = Check("facts", entry.facts).value
        return
    if columns.lists_answers and not entry.kind:
        cell = spelt_out(cell)
    if kind in KINDS and KINDS[kind].takes_json:
        cell = json_text(cell)
    elif kind == "python" and type(cell) is list:
        cell = passage_text(cell, "expected")
    elif type(cell) is list and columns.has_texts and columns.has_labels:
        if len(cell) != 1:
            raise UserError(tr("A text needs exactly one label. Keep one, or remove the row."))
        [cell] = cell
    elif isinstance(cell, list):
        answers = listed_answers(cell, columns.name_of("expected"), not columns.lists_answers)
        if answers is None:
            cell = one_value(cell, "expected") if kind else json_text(cell)
            entry.kind = "json"
        elif answers:
            cell, *entry.others = answers
        else:
            raise UserError(missing("expected", columns))
    if isinstance(cell, bool) and kind in (None, "label", "text"):
        cell = str(cell)
        entry.frame = "" if kind or entry.options else "yes_or_no"
    entry.expected = one_value(cell, "expected")
    if isinstance(cell, str) and entry.kind not in _LITERAL_KINDS and not entry.options:
        entry.expected = key_in(cell)
        entry.is_boxed = entry.expected is not cell and entry.expected == last_box(cell)


def _reply(fields: Fields) -> str | None:
    steps = fields.get("reply")
    if isinstance(steps, list) and all(isinstance(step, str) for step in steps):
        return "\n".join(steps)
    if isinstance(steps, list):
        return json_text(steps)
    return None if steps is None else str(steps)


def _text(fields: Fields, field: Field) -> str:
    value = fields.get(field)
    return "" if value is None else str(one_value(value, field))
