"""Telling the language of rows that do not name theirs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from reflectlab.checks.calendar_words import month_numbers, weekday_numbers
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.tasks.entries import Entry
from reflectlab.tasks.file_words import words, words_in

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 500


def infer_language(entries: Sequence[Entry], headers: Collection[str]) -> tuple[Lang, str]:
    """The language, and what showed it."""
    sample = entries[:: max(1, len(entries) // _SAMPLE_ROWS)]
    if lang := _clear_winner((entry.prompt for entry in sample), _common_words, least=3):
        return lang, "from the prompts"
    # People write English headers in every language, so those show nothing.
    if lang := _clear_winner(headers, _header_words, least=1):
        return lang, "from the headers"
    if lang := _clear_winner((str(entry.expected) for entry in sample), _calendar_words, least=1):
        return lang, "from the names of months and days"
    if lang := _clear_winner((entry.prompt for entry in sample), _common_words, least=2):
        return lang, "from the prompts"
    return "en", "the default"


def _clear_winner(
    texts: Iterable[str], vocabulary: Callable[[Lang], set[str]], least: int
) -> Lang | None:
    seen = Counter(word for text in texts for word in words_in(text[:_SAMPLE_CHARACTERS]))
    votes = Counter({lang: sum(seen[word] for word in vocabulary(lang)) for lang in LANGUAGES})
    (best, most), (_, second) = votes.most_common(2)
    return best if most >= least and most > 3 * second else None


def _common_words(lang: Lang) -> set[str]:
    return set(words()[lang].common.split())


def _header_words(lang: Lang) -> set[str]:
    names = (name for names in words()[lang].columns.values() for name in names)
    return set() if lang == "en" else {word for name in names for word in name.split()}


def _calendar_words(lang: Lang) -> set[str]:
    return {*month_numbers(lang, "wide"), *weekday_numbers(lang, "wide")}
