"""The suites of tasks that ship with reflectlab."""

from importlib.resources import files

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.text import one_line
from reflectlab.tasks.task import Task

SUITES = ("calendar",)


def load_suite(name: str, lang: Lang = "en", seed: int | None = None) -> list[Task]:
    """The set that ships or, given a seed, a fresh one of the same shape."""
    if name not in SUITES:
        raise UserError(f"There is no suite “{one_line(name)}”. Use one of: {', '.join(SUITES)}.")
    if seed is not None:
        from reflectlab.tasks.calendar_suite import generate

        return generate(lang, seed)
    shipped = files("reflectlab_tasks") / "suites" / f"{name}.{lang}.jsonl"
    return msgspec.json.Decoder(Task).decode_lines(shipped.read_bytes())
