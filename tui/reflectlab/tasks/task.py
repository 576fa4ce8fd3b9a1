"""A question, and the check that decides whether a reply to it is right."""

from msgspec import Struct

from reflectlab.checks.spec import Check
from reflectlab.core.languages import Lang


class Task(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    prompt: str
    lang: Lang
    group: str = ""
    check: Check
    reply: str | None = None
    """Stands in for the author's first answer."""
    finish_reason: str | None = None
