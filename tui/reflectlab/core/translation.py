"""Translation with gettext. Each call takes a whole sentence, and its values by name.

A number with a format, as in {n:,} or {share:.2f}, is written as the language writes it.
"""

import gettext
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from datetime import date

DOMAIN = "reflectlab"
LOCALE_DIR = Path(__file__).parent.parent / "locale"


class Notation(NamedTuple):
    thousands: str
    decimal: str
    day: str

    def respell(self, number: str) -> str:
        """From the way that Python writes it."""
        return number.translate({ord(","): self.thousands, ord("."): self.decimal})


# Babel knows these too, and a test holds them to it, but it would slow the first screen.
NOTATIONS = {
    "en": Notation(",", ".", "%Y-%m-%d"),
    "pl": Notation("\N{NO-BREAK SPACE}", ",", "%d.%m.%Y"),
    "pt": Notation(".", ",", "%d/%m/%Y"),
}


class _Catalogue(gettext.GNUTranslations):
    _catalog: dict[str | tuple[str, int], str]

    def __init__(self, file: BinaryIO) -> None:
        self._path = Path(file.name)
        super().__init__(file)

    @cached_property
    def coded_texts(self) -> frozenset[tuple[str, str]]:
        """gettext keeps no English plural, which in the file comes after its singular."""
        after = dict(pairwise(self._path.read_bytes().split(b"\0")))
        coded = {code: it for code, it in self.by_context.items() if "." in code}
        plurals = (
            (code, after.get(f"{code}\x04{text}".encode(), b"").decode())
            for code, (text, has_plural) in coded.items()
            if has_plural
        )
        return frozenset([*((code, text) for code, (text, _) in coded.items()), *plurals])

    @cached_property
    def by_context(self) -> dict[str, tuple[str, bool]]:
        """Each context's English text, and whether it has plurals. A log holds only the context."""
        keys = ((it, False) if isinstance(it, str) else (it[0], True) for it in self._catalog)
        split = ((key.partition("\x04"), has_plural) for key, has_plural in keys)
        return {context: (text, has_plural) for (context, _, text), has_plural in split if text}


_ENGLISH = gettext.NullTranslations()
_chosen = _ENGLISH
_language = "en"
_meanwhile: ContextVar[tuple[gettext.NullTranslations, str] | None] = ContextVar(
    "meanwhile", default=None
)
_reworded: Mapping[str, str] = {}
_tidy: Callable[[str], str] = str


def language_code(name: str) -> str:
    """Such as pt for pt_BR.UTF-8 or PT-br."""
    return re.split(r"[^a-z]", name.lower(), maxsplit=1)[0]


def offered_languages() -> list[str]:
    return ["en", *sorted(it.parents[1].name for it in LOCALE_DIR.glob(f"*/*/{DOMAIN}.mo"))]


def use_language(language: str, folder: Path = LOCALE_DIR) -> None:
    """Show text in this language from now on, or in English if it has no catalogue."""
    global _chosen, _language
    _chosen, _language = _found(language_code(language), folder)


def _found(language: str, folder: Path) -> tuple[gettext.NullTranslations, str]:
    catalogue = gettext.translation(DOMAIN, folder, [language], _Catalogue, fallback=True)
    found = gettext.find(DOMAIN, folder, [language])
    return catalogue, Path(found).parents[1].name if found else "en"


def adapt_texts(reworded: Mapping[str, str], tidy: Callable[[str], str]) -> None:
    """From now on `tr` says these texts for those, and what has values in it is tidied."""
    global _reworded, _tidy
    _reworded, _tidy = reworded, tidy


def current_language() -> str:
    """The language that `tr` gives, such as pl, for names that Babel translates."""
    return (_meanwhile.get() or (_chosen, _language))[1]


def in_english() -> AbstractContextManager[None]:
    """For JSON, CSV headers and whatever else a script reads."""
    return in_language("en")


@contextmanager
def in_language(language: str) -> Iterator[None]:
    """For a text that someone else reads, as a learner does a page of the class."""
    before = _meanwhile.set((_ENGLISH, "en") if language == "en" else _found(language, LOCALE_DIR))
    try:
        yield
    finally:
        _meanwhile.reset(before)


def _catalogue() -> gettext.NullTranslations:
    return (_meanwhile.get() or (_chosen, _language))[0]


def _notation() -> Notation:
    return NOTATIONS.get(current_language(), NOTATIONS["en"])


def tr_number(value: Any, form: str = ",") -> str:
    """For a number outside a sentence, as in a table. Never for one that is to be typed back."""
    return _notation().respell(format(value, form))


def tr_date(day: "date") -> str:
    return day.strftime(_notation().day)


class _Number:
    def __init__(self, value: float) -> None:
        self._value = value

    def __format__(self, form: str) -> str:
        return tr_number(self._value, form) if form else str(self._value)


@cache
def _options_values(template: str) -> list[str]:
    """The names that follow an option, as in “--min-score {least:g}”. Those are typed back."""
    return re.findall(r"--[a-z-]+[ =]\{(\w+)", template)


def _filled(template: str, values: dict[str, object]) -> str:
    return _format(template, values) if values else template


def _format(template: str, values: dict[str, object]) -> str:
    if current_language() != "en":
        typed = _options_values(template)
        values = {
            name: _Number(it) if isinstance(it, int | float) and name not in typed else it
            for name, it in values.items()
        }
    return _tidy(template.format_map(values))


def tr(text: str, /, **values: object) -> str:
    """As in `tr("Cannot read {path}.", path=path)`. With no values, braces are plain text."""
    return _filled(_catalogue().gettext(_reworded.get(text, text)), values) if text else text


def tr_plural(one: str, many: str, n: int, /, **values: object) -> str:
    """As in `tr_plural("{n:,} task is left.", "{n:,} tasks are left.", len(tasks))`."""
    return _filled(_catalogue().ngettext(one, many, n), {"n": n, **values})


def tr_in(context: str, text: str, /, **values: object) -> str:
    """For a short text that means different things in different places, such as “run”."""
    return _filled(_catalogue().pgettext(context, text), values)


def tr_later(text: str, /) -> str:
    """Marks a text in a table or a binding. Whoever shows it passes it to `tr`."""
    return text


def coded_texts() -> frozenset[tuple[str, str]]:
    """Each code that the language can translate, with each of its English forms."""
    catalogue = _catalogue()
    return catalogue.coded_texts if isinstance(catalogue, _Catalogue) else frozenset()


def tr_code(code: str, values: dict[str, object]) -> str | None:
    """The sentence that a log's code stands for, if the language has one that fits the values."""
    catalogue = _catalogue()
    if not isinstance(catalogue, _Catalogue) or code not in catalogue.by_context:
        return None
    text, has_plural = catalogue.by_context[code]
    try:
        if not has_plural:
            return _format(catalogue.pgettext(code, text), values)
        n = values["n"]
        return (
            _filled(catalogue.npgettext(code, text, text, n), values)
            if isinstance(n, int)
            else None
        )
    except (KeyError, ValueError, TypeError, OverflowError):
        return None
