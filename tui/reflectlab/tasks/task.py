"""A question, and the check that decides whether a reply to it is right."""

from collections.abc import Container
from itertools import count
from typing import Literal, get_args

from msgspec import Struct

from reflectlab.checks.spec import EFFECT_KINDS, Check, Kind
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.text import one_line

KINDS: tuple[Kind, ...] = get_args(Kind)
Field = Literal["id", "prompt", "group", "lang", "kind", "expected", "reply", "finish_reason"]
LONGEST: dict[Field, int] = {
    "id": 200,
    "prompt": 200_000,
    "group": 200,
    "expected": 1000,
    "reply": 2_000_000,
    "finish_reason": 200,
}


class Task(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    prompt: str
    lang: Lang
    group: str = ""
    check: Check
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

    def __hash__(self) -> int:
        return hash((self.id, self.prompt))

    @property
    def is_agent(self) -> bool:
        given = self.files is not None or self.memories is not None
        return given or self.check.kind in EFFECT_KINDS


class FieldError(UserError):
    """One field of a task is at fault."""

    def __init__(self, field: Field, message: str) -> None:
        super().__init__(message)
        self.field = field


def make_task(
    *,
    prompt: str,
    kind: str,
    expected: str | int | float,
    lang: str = "en",
    group: str = "",
    id: str = "",
    reply: str | None = None,
    finish_reason: str | None = None,
    need_prompt: bool = True,
) -> Task:
    """A task from what someone typed or wrote in a file, or a FieldError saying what to mend."""
    language = read_lang(lang)
    if need_prompt and not prompt.strip():
        raise FieldError("prompt", "The prompt is empty. Write the question to ask the model.")
    return Task(
        id=_fit("id", id.strip()),
        prompt=_fit("prompt", prompt.strip()),
        lang=language,
        group=_fit("group", group.strip()),
        check=make_check(kind, expected, language),
        reply=reply and _fit("reply", reply),
        finish_reason=_fit("finish_reason", (finish_reason or "").strip().lower()) or None,
    )


def make_check(kind: str, expected: str | int | float, lang: Lang) -> Check:
    """The check, with its expected value in a form that cannot be misread later."""
    # Imported here so that opening the app on a shipped suite does not load the checker.
    from reflectlab.checks.expected import understand

    typed = Check(_read_kind(kind), expected)
    _fit("expected", str(expected))
    try:
        return Check(typed.kind, understand(typed, lang).stored)
    except UserError as error:
        raise FieldError("expected", str(error)) from None


def read_lang(tag: str) -> Lang:
    """The language of a tag such as `pl`, `EN` or `pt-BR`."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    for lang in LANGUAGES:
        if lang == code:
            return lang
    known = ", ".join(LANGUAGES)
    raise FieldError("lang", f"Unknown language “{one_line(tag, 40)}”. Use one of: {known}.")


def unused_id(wanted: str, taken: Container[str]) -> str:
    """`wanted` if it is free, else the first free one of `wanted~2`, `wanted~3` and so on."""
    if wanted not in taken:
        return wanted
    return next(id for n in count(2) if (id := f"{wanted}~{n}") not in taken)


def _read_kind(name: str) -> Kind:
    for kind in KINDS:
        if kind == name.strip().lower():
            return kind
    known = ", ".join(KINDS)
    raise FieldError("kind", f"Unknown kind of check “{one_line(name, 40)}”. Use one of: {known}.")


def _fit(field: Field, text: str) -> str:
    if len(text) > LONGEST[field]:
        limit = f"{len(text):,} characters, and the limit is {LONGEST[field]:,}"
        raise FieldError(field, f"The field “{field}” has {limit}. Shorten it.")
    try:
        text.encode("utf-8")
    except UnicodeEncodeError as error:
        place = f"at position {error.start + 1}"
        message = f"The field “{field}” has a broken character {place}. Retype or remove it."
        raise FieldError(field, message) from None
    return text
