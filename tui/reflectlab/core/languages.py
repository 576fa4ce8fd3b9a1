"""Languages that tasks, prompts and replies can be in."""

from typing import Literal

from reflectlab.core.translation import current_language

Lang = Literal["en", "pl", "pt"]

LANGUAGES: dict[Lang, str] = {"en": "English", "pl": "Polski", "pt": "Português"}

_preferred: Lang | None = None


def prefer_lang(lang: Lang | None) -> None:
    """As `--lang` does for the app. With None, the tasks follow the interface again."""
    global _preferred
    _preferred = lang


def usual_lang() -> Lang:
    """What the app's tasks and lessons start in. Commands without a screen start in English."""
    return _preferred or next((it for it in LANGUAGES if it == current_language()), "en")
