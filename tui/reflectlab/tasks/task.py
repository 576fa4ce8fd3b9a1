"""A task: a question, and the check that decides whether a reply to it is right."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import asdict, replace

from reflectlab.checks.kinds.kind import CheckKind, Extra
from reflectlab.checks.kinds.table import EFFECT_KINDS, EXTRAS, KINDS, find_kind
from reflectlab.checks.spec import NO_KEY, Check, Fact
from reflectlab.core.conversation import Message
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.pairs import Rival
from reflectlab.core.probes import ProbePart
from reflectlab.core.ratings import Provenance
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.agent_files import Files, make_files, make_memories, refuse_unreachable
from reflectlab.tasks.fields import LONGEST, FieldError, blaming, encoded, fit

Expected = str | int | float | Sequence[object] | Mapping[str, object]
_HOTTEST = 2

_MADE_UP_ID = re.compile(r"task-[0-9a-f]{8}")


class Pairing(Struct, frozen=True):
    """Which prompt an optimisation tries on which example."""

    candidate: str
    """Such as `base`, `variant-3`, `few-shot` or `sample-2`."""
    example: str
    """The id that the example had in its suite or file."""
    parent: str = "base"
    """For a proposal, the prompt that it is asked to improve."""


class Task(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    prompt: str
    lang: Lang
    group: str = ""
    check: Check
    system: str | None = None
    """The task's own system prompt."""
    history: tuple[Message, ...] = ()
    """The turns of a chat that come before the prompt."""
    reply: str | None = None
    """Stands in for the author's first answer."""
    finish_reason: str | None = None
    files: dict[str, str] | None = None
    """What an agent finds in its work folder, by name."""
    memories: tuple[str, ...] | None = None
    material: str | None = None
    """The prompt without its instruction. A judge sees this, and so is blind to the instruction."""
    temperature: float | None = None
    """The author is asked at this temperature, whatever the settings say."""
    pairing: Pairing | None = None
    """Only in the tasks that an optimisation writes into its log."""
    rival: Rival | None = None
    """A second reply, which a judge compares with `reply`."""
    probe: ProbePart | None = None
    """Only in the tasks that a probe of a judge writes into its log."""
    provenance: Provenance | None = None
    """Only in saved replies that are to be rated or judged."""

    def __post_init__(self) -> None:
        # This also runs when a store or a log is read.
        find_kind(self.check.kind)

    def __hash__(self) -> int:
        return hash((self.id, self.prompt))

    @property
    def bare_prompt(self) -> str:
        """Without its instruction, if it has one."""
        return self.material or self.prompt

    @property
    def question(self) -> str:
        """The prompt, with anything that its check needs said and the task has not, as labels."""
        said = "\n".join([self.system or "", *(turn.content for turn in self.history), self.prompt])
        note = find_kind(self.check.kind).note(self.check, said, self.lang)
        return f"{self.prompt}\n\n{note}" if note else self.prompt

    @property
    def name(self) -> str:
        """The id, unless that was only made up from the content of a row that had none."""
        return self.bare_prompt[:200] if _MADE_UP_ID.fullmatch(self.id) else self.id

    @property
    def is_agent(self) -> bool:
        given = self.files is not None or self.memories is not None
        return given or self.check.kind in EFFECT_KINDS


def make_task(
    *,
    prompt: str,
    kind: str,
    expected: Expected,
    lang: str = "en",
    group: str = "",
    id: str = "",
    system: str | None = None,
    history: Sequence[Message] = (),
    reply: str | None = None,
    finish_reason: str | None = None,
    files: Files | None = None,
    memories: Sequence[str] | None = None,
    material: str | None = None,
    temperature: float | None = None,
    need_prompt: bool = True,
    need_check: bool = True,
    **extras: object,
) -> Task:
    """A task from what someone typed or wrote in a file, or a FieldError saying what to mend.

    The `extras` are fields of the check, such as `path`, `max_words` and `decoys`.
    Without `need_check`, a task that expects nothing gets NO_KEY.
    """
    language = read_lang(lang)
    if need_prompt and not prompt.strip():
        raise FieldError("prompt", tr("The prompt is empty. Write the question to ask the model."))
    task = Task(
        id=fit("id", id.strip()),
        prompt=fit("prompt", prompt.strip()),
        lang=language,
        group=fit("group", group.strip()),
        check=make_check(kind, expected, language, **extras)
        if need_check or expected != ""
        else NO_KEY,
        system=fit("prompt", (system or "").strip()) or None,
        history=tuple(Message(turn.role, fit("prompt", turn.content)) for turn in history),
        reply=reply and fit("reply", reply),
        finish_reason=fit("finish_reason", (finish_reason or "").strip().lower()) or None,
        files=None if files is None else make_files(files),
        memories=None if memories is None else make_memories(memories),
        material=material and fit("material", material),
        temperature=None if temperature is None else _temperature(temperature),
    )
    if task.check.path and task.files:
        refuse_unreachable(task.check.path, task.files)
    return task


def validate(task: Task) -> Task:
    """A task that may have been edited by hand, in its standard form. Raises FieldError."""
    fields = asdict(task)
    del fields["pairing"], fields["rival"], fields["probe"], fields["provenance"]
    return make_task(**asdict(fields.pop("check")), **fields)


def make_check(kind: str, expected: Expected, lang: Lang, **extras: object) -> Check:
    """The check, with its expected value in a form that cannot be misread later.

    The `extras` are the fields that only some kinds have, each as typed or as stored.
    """
    known = read_kind(kind)
    given = _given_extras(known, extras)
    check = Check(known.name, "")
    for extra in known.extras:
        if extra.explains_key and extra.name in given:
            check = _with_extra(check, extra, given.pop(extra.name))
    with blaming("expected"):
        check = known.settle(replace(check, expected=_expected(known, expected)), lang)
    # They are added one by one, so that the field at fault is known.
    for extra in known.extras:
        if extra.name in given or extra.needed:
            with blaming(extra.name):
                check = known.settle(_with_extra(check, extra, given.get(extra.name)), lang)
    return check


def _with_extra(check: Check, extra: Extra, typed: object) -> Check:
    with blaming(extra.name):
        if find_kind(check.kind).takes_json:
            typed = _json_answers(typed)
        value = _facts(typed, extra.name) if extra.lists_facts else extra.read(typed)
    for text in value if isinstance(value, tuple) else (value,):
        encoded(extra.name, str(text))
    return replace(check, **{extra.name: value})


def _json_answers(typed: object) -> object:
    from reflectlab.tasks.json_values import json_texts

    return json_texts(typed)


def _given_extras(kind: CheckKind, extras: dict[str, object]) -> dict[str, object]:
    given = {}
    for name, value in extras.items():
        if name not in Check.__struct_fields__:
            raise TypeError(f"No kind of check has a field called {name}.")
        if (value.strip() if isinstance(value, str) else value) in (None, "", (), []):
            continue
        if EXTRAS[name] not in kind.extras:
            raise FieldError(name, _not_of_this_kind(name, kind))
        given[name] = value
    return given


def _not_of_this_kind(field: str, kind: CheckKind) -> str:
    owners = [it.name for it in KINDS.values() if EXTRAS[field] in it.extras]
    values = {"owners": ", ".join(owners), "field": field, "kind": kind.name}
    if len(owners) > 1:
        return tr(
            "A {kind} check has no “{field}”. Remove it, or change the kind to one of: {owners}.",
            **values,
        )
    return tr(
        "Only a {owners} check has “{field}”, and this is a {kind} check. "
        "Remove it, or change the kind.",
        **values,
    )


def _expected(kind: CheckKind, expected: Expected) -> str | int | float | tuple[Fact, ...]:
    if kind.lists_facts:
        return _facts(expected, "expected")
    if kind.takes_json:
        from reflectlab.tasks.json_values import json_text

        expected = json_text(expected)
    if not isinstance(expected, str | int | float):
        message = tr("A {kind} check expects one value. For a list, use facts.", kind=kind.name)
        raise FieldError("expected", message)
    fit("expected", str(expected), LONGEST["prompt"] if kind.key_is_code else kind.longest_key)
    return expected


def _facts(written: object, field: str) -> tuple[Fact, ...]:
    # It brings a part of the importer, which the app opens without.
    from reflectlab.tasks.fact_lines import read_facts

    facts = read_facts(list(written) if isinstance(written, tuple) else written, field)
    encoded(field, "".join(f"{fact.name}{fact.value}" for fact in facts))
    return facts


def _temperature(value: float) -> float:
    if not 0 <= value <= _HOTTEST:
        message = tr("The temperature must be from 0 to {most}. Change it.", most=_HOTTEST)
        raise FieldError("temperature", message)
    return float(value)


def read_lang(tag: str) -> Lang:
    """The language of a tag such as `pl`, `EN` or `pt-BR`."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    for lang in LANGUAGES:
        if lang == code:
            return lang
    message = tr(
        "Unknown language “{name}”. Use one of: {known}.",
        name=one_line(tag, 40),
        known=", ".join(LANGUAGES),
    )
    raise FieldError("lang", message)


def unused_id(wanted: str, taken: Container[str]) -> str:
    """`wanted` if it is free, else the first free one of `wanted~2`, `wanted~3` and so on."""
    if wanted not in taken:
        return wanted
    return next(id for n in count(2) if (id := f"{wanted}~{n}") not in taken)


def with_unused_ids(tasks: Iterable[Task]) -> list[Task]:
    """Each gets an id that none before it has."""
    named: dict[str, Task] = {}
    for task in tasks:
        id = unused_id(task.id, named)
        named[id] = replace(task, id=id)
    return list(named.values())


def read_kind(name: str) -> CheckKind:
    with blaming("kind"):
        return find_kind(name.strip().lower())
