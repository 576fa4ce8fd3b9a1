"""The words of each language, which live in words/*.toml."""

import re
from functools import cache
from typing import Any

from reflectlab.checks.text.folding import fold
from reflectlab.core.languages import LANGUAGES, Lang

WORD = re.compile(r"[^\W_]+")


@cache
def _file(lang: Lang) -> dict[str, Any]:
    import tomllib
    from importlib.resources import files

    return tomllib.loads((files(__package__) / "words" / f"{lang}.toml").read_text("utf-8"))


def setting(key: str, lang: Lang) -> str:
    return str(_file(lang)[key])


@cache
def any_of(key: str, lang: Lang | None = None) -> str:
    """A pattern for any phrase under the key, in one language or in all, to match folded text."""
    entries = (fold(setting(key, each)) for each in ([lang] if lang else LANGUAGES))
    return "(?:" + "|".join(re.sub(r"\s*\n\s*", "|", entry.strip()) for entry in entries) + ")"


def named_lists(key: str, lang: Lang) -> dict[str, str]:
    """The name of the list that each folded word under the key is in."""
    return {word: name for name, words in _file(lang)[key].items() for word in fold(words).split()}


@cache
def table(key: str, lang: Lang) -> dict[str, int]:
    """The number that each folded word under the key stands for."""
    return {word: int(number) for word, number in named_lists(key, lang).items()}


def one_of(words: "dict[str, int] | set[str]") -> str:
    """A pattern for any of the words, trying the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda w: (-len(w), w)))) + ")"


@cache
def _telltales(lang: Lang) -> frozenset[str]:
    return frozenset([*fold(setting("common", lang)).split(), *table("numbers", lang)])


def spoken(text: str, lang: Lang) -> Lang:
    """The language of a folded passage: the task's own, unless another fits it better."""
    words = set(WORD.findall(text))
    return max((lang, *LANGUAGES), key=lambda each: len(words & _telltales(each)))


def count_words(text: str) -> int:
    """A word stands between spaces and has a letter or a digit, so a lone dash is none."""
    return sum(1 for _ in re.finditer(r"[^\W_]\S*", text))
