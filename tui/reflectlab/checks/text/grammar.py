"""The patterns that show what a sentence does with a value."""

import re
from functools import cache

from reflectlab.checks.text.folding import folded
from reflectlab.checks.text.vocabulary import any_of
from reflectlab.core.languages import Lang

# <key> stands for the phrases under that key in words/*.toml.
_FILLERS = r"(?:<filler>,? ){0,4}[(\"'~]?"
_UNIT = r"(?: ?[%°]| ?[a-z/]+){0,2}"
_CUES = {
    # Searched for in the text before a value
    "denied": r"(?:\b<negation> (?:<filler> ){0,2}(?:<negated_verb> (?:<that> )?(?:<filler> )?)?"
    rf"(?:<copula> )?(?:<asserts> )?{_FILLERS}|\b(?:<rejects>|<replaces>) {_FILLERS}|(?:≠|!=) ?"
    r"|\b<refusal>\b(?:, <whether>)?[^,;:.]*)$",
    "ruled_out": rf"\b<rules_out> {_FILLERS}$",
    "replaced": r"\b<replaces> $",
    "bound": r"(?:\b<bound> |^<above_or_below> |(?<![-=])[<>≤≥±] ?)$",
    "relative": rf"\b<relative_to> {_FILLERS}$",
    "asserted": rf"(?:\b(?:<copula>|<asserts>):? |[:→] ?){_FILLERS}$",
    "result": r"[=≈] ?(?:[a-z]{1,3} )?$",
    "definite": r"\b<definite> $",
    "incidental": r"\b<preposition> (?:<article> )?$|\b<planning>\b[^,;:.]*$",
    # Matched against all the text before a value
    "leading": r"[^\w]*(?:(?:<filler>|<copula>|<concludes>)[,:]? ){0,5}[^\w]*(?:[a-z] ?=? )?",
    # Matched at the start of the text after a value
    "withdrawn": r"[)\"']?(?: [a-z]+)??,? (?:<clause_link> (?:<pronoun> )?)?(?:"
    r"<copula> (?:<filler> )?<incorrect>|(?:<copula> <negation>|<negation> <copula>|isn't)"
    r" (?:<article> )?(?:<correct>|<reviewed>))\b|\? <negation>\b|\? no\b",
    "stands_alone": r"(?: ?[%°]| (?!(?:<copula>|<asserts>)\b)[a-z/]+){0,3}?"
    r"(?:(?P<full_stop>[.!;]|$)|,| ?[(—]| - | <subordinate>\b)",
    "is_out": r"\)? (?:<copula> )?<ruled_out>\b",
    "left_open": r" <open_alternative> ",
    "list_goes_on": r" (?:<alternative>|<conjunction>)\b",
    "endorsed": r" <copula> (?:<article> )?(?:<correct>|<reviewed>)\b",
    "unfinished": r" ?[+×*÷^] ?\(?\d|\+(?! ?\w)",
    "ends_phrase": r"$|[^\w ]| [^a-z]| (?:<alternative>|<clause_link>|<subordinate>|<copula>"
    r"|<preposition>|<range>|<filler>)\b",
    # Matched against all the text between two values
    "operation": rf"{_UNIT}[ )]*(?:[+×*÷^/·]|\b<operator>\b ?|(?<=\d)x)[ (]*|\)?\(",
    "subtraction": rf"{_UNIT}[ )]*-[ (]*",
    "rivalry": rf"(?:.{{0,40}}\b<alternative>,? (?:[a-z'é]+ ){{0,3}}\(?|{_UNIT} ?± ?|-| ?/ ?"
    rf"|{_UNIT},? (?:<conjunction>|<range>|&) {_FILLERS})",
    "listing": r"[,;]? | ?- ?",
    "restatement": r" (?P<unit>[a-z]{2})[a-z]*(?:, | \()<alternative> (?:<filler> )?",
    # Searched for anywhere
    "correction": r"(?:^|[,.;!?(—-] ?|\b<clause_link> )<corrects>\b",
    "conclusion": r"\b<concludes>\b|→|=>",
    "aside": r"\b(?!<concludes>|<elaborates>\b[^,;]*=)<subordinate>\b:?"
    r"(?:(?!\b(?:<concludes>|<contrast>)\b)(?:[^,;.:]|[,.]\d|, \d{4}))*",
    "clause_end": r"[;.!?] |, (?!\d{4})| <clause_link> ",
    "refusal": r"\b<refusal>\b",
    "planning": r"\b<planning>\b",
}


def expand(template: str, lang: Lang | None = None) -> re.Pattern[str]:
    """Compile a pattern in which each <key> is any phrase under that key."""
    return re.compile(re.sub(r"(?<!\?P)<([a-z_]+)>", lambda key: any_of(key[1], lang), template))


pattern = cache(expand)


def asks(prompt: str, *names: str) -> bool:
    """Whether the prompt has a phrase from under one of these keys."""
    asked = folded(prompt).text
    return any(pattern(rf"\b<{name}>\b").search(asked) for name in names)


@cache
def cue(name: str, lang: Lang) -> re.Pattern[str]:
    return expand(_CUES[name], lang)
