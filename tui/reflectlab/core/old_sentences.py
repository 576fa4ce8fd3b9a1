"""An old log has its reasons only in English. This finds their codes, to translate them by."""

import re
from functools import cache, lru_cache
from string import Formatter

from reflectlab.core.shipped_names import shown_values
from reflectlab.core.translation import coded_texts, tr, tr_code

_LONGEST = 400
_FEWEST_LETTERS = 5
_BETWEEN_SENTENCES = re.compile(r'(?<=\.) (?=[A-Z0-9"“])')
# What was once said in one sentence, and is now said in several.
_SPLIT_SINCE = (
    (r"^(\d+ of \d+ facts?) in ", r"\1. "),
    (r'^(".*") (surfaced in a tool result) and (in the reply)', r"\1 \2. \1 surfaced \3"),
    ("; missing: ", ". Missing: "),
    ("; decoys present: ", ". Decoys present: "),
)


def translate_old(english: str) -> str | None:
    """None unless every sentence is one that the language has."""
    if len(english) > _LONGEST or not coded_texts():
        return None
    if english.startswith("Neither a label nor the closing sentence gives "):
        # Today's sentence names a place in which that reader did not look.
        return tr("No single answer could be read.")
    split = english
    for old, new in _SPLIT_SINCE:
        split = re.sub(old, new, split)
    sentences = [_translated(it) or "" for it in _BETWEEN_SENTENCES.split(split)]
    # A quote may have a full stop in it.
    return " ".join(sentences) if all(sentences) else _translated(english)


def _translated(sentence: str) -> str | None:
    for code, text, words in _by_length(coded_texts()):
        if words in sentence and (found := _pattern(text).fullmatch(sentence)):
            counts = {"n", *re.findall(r"\{(\w+):", text)}
            values: dict[str, object] = {
                name: int(value.replace(",", "")) if name in counts else value
                for name, value in found.groupdict().items()
            }
            return tr_code(code, shown_values(code, values))
    return None


@lru_cache(maxsize=2)
def _by_length(texts: frozenset[tuple[str, str]]) -> list[tuple[str, str, str]]:
    """Each with its longest run of fixed words. The one that leaves least open comes first."""
    fixed = {it: re.split(r"\{.*?\}", it[1]) for it in texts}
    telling = (it for it in texts if sum(map(str.isalpha, "".join(fixed[it]))) >= _FEWEST_LETTERS)
    ordered = sorted(telling, key=lambda it: (-len("".join(fixed[it])), it))
    return [(*it, max(fixed[it], key=len)) for it in ordered]


@cache
def _pattern(text: str) -> re.Pattern[str]:
    pattern, named = "", set()
    for words, name, form, _ in Formatter().parse(text):
        pattern += re.escape(words)
        if name in named:
            pattern += f"(?P={name})"
        elif name:
            # A name that opens a sentence is one word, or it would swallow any other sentence.
            words_of = ".+?" if pattern else r'"[^"]*"|\S+'
            value = r"\d[\d,]*" if form or name == "n" else words_of
            pattern += f"(?P<{name}>{value})"
            named.add(name)
    return re.compile(pattern)
