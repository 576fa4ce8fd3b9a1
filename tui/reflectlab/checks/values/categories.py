"""Finding which of a task's labels, such as `billing` or `not spam`, a passage names."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from reflectlab.checks.text.accents import accents_agree
from reflectlab.checks.text.decoration import bold_spans, plain
from reflectlab.checks.text.grammar import cue, pattern
from reflectlab.checks.text.mentions import Mention, Passage, Question
from reflectlab.checks.text.vocabulary import WORD
from reflectlab.checks.values.texts import truth, truth_or_initial
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr

Words = tuple[str, ...]

LONGEST_LABEL = 200
_SHORTEST_STEM = 3
# A sign is a word, so that "C" is not "C++", nor "1" "-1". "_", "-" and "/" only part words.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+|(?<!\w)-(?=\d)|(?<=\w)-(?![\w-])|[^\w\s/-]")
_JOINED_BEFORE = re.compile(r"(?:\w[_-]|\w'|(?<!\w)-(?=\d))")
_JOINED_AFTER = r"_+\w|[+#%]|-(?!<related>\b)\w|'t\b"
_LEAD = r"\b<classifies>:? (?:(?:<filler>|<category>|<fully>) ){0,3}[\"']?$"
_NEGATED = r"\b(?:<negation>|<negating_prefix>)[ _-](?:(?:<copula>|<filler>) ){0,3}$"
_NEGATED_CLAUSE = r"\b<negation>(?: (?!(?:<contrast>|<concludes>|<copula>)\b)\w+){1,4} $"


def _words(text: str) -> Words:
    return tuple(_TOKEN.findall(plain(text).text.replace("é", "e").strip(" .?!:\"'")))


def _stem(word: str, lang: Lang) -> str:
    ending = pattern(rf"(?<=[a-z]{{{_SHORTEST_STEM}}})<ending>$", lang)
    return ending.sub("", word)


class _Index:
    def __init__(self, labels: Words, lang: Lang) -> None:
        self.spelt: dict[Words, list[str]] = {}
        self.inflected: dict[Words, list[str]] = {}
        for label in labels:
            words = _words(label)
            self.spelt.setdefault(words, []).append(label)
            self.inflected.setdefault(tuple(_stem(it, lang) for it in words), []).append(label)
        self.openings = {words[0] for words in self.inflected if words}
        self.lengths = sorted({len(words) for words in self.spelt if words}, reverse=True)
        self.opposites = {
            self.spelt[words[1:]][0]: named[0]
            for words, named in self.spelt.items()
            if words[1:] in self.spelt
            and pattern("<negation>|<negating_prefix>").fullmatch(words[0])
        }
        """Such as "not spam" for "spam"."""


_index = lru_cache(maxsize=32)(_Index)


def _accented(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).lower())


def _spelt_so(spelling: str, labels: list[str]) -> str | None:
    """Of "sąd" and "sad", the one that is spelt the same."""
    fitting = [label for label in labels if accents_agree(spelling, label)]
    if len(fitting) > 1:
        fitting = [label for label in fitting if _accented(label) == _accented(spelling)]
    return fitting[0] if len(fitting) == 1 else None


def label_named(text: str, labels: Words) -> str | None:
    return _spelt_so(text, _index(labels, "en").spelt.get(_words(text), []))


@lru_cache(maxsize=32)
def usable_labels(labels: Words) -> Words:
    """Raises UserError unless a reply could name each one, and be told from the others."""
    seen: dict[tuple[Words, Words], str] = {}
    for label in labels:
        if len(label) > LONGEST_LABEL or not WORD.search("".join(words := _words(label))):
            raise UserError(
                tr(
                    "“{label}” cannot be a label. Write one with a letter or a digit, in up to "
                    "{most} characters.",
                    label=one_line(label, 40),
                    most=LONGEST_LABEL,
                )
            )
        if (twin := seen.setdefault((words, tuple(_accented(label))), label)) != label:
            raise UserError(
                tr(
                    "The labels “{first}” and “{second}” cannot be told apart in a reply. "
                    "Keep one.",
                    first=one_line(twin, 40),
                    second=one_line(label, 40),
                )
            )
    return labels


def _is_whole(text: str, start: int, end: int) -> bool:
    joined = any(
        (mark := _JOINED_BEFORE.match(text, at)) and mark.end() == start
        for at in (start - 2, start - 1)
        if at >= 0
    )
    return not (joined or pattern(_JOINED_AFTER).match(text, end))


def _named(passage: Passage) -> Iterator[Mention]:
    """Each label that is there, and the longest where one holds another."""
    lang = passage.question.lang
    index, text = _index(passage.question.labels, lang), passage.text.replace("é", "e")
    tokens = list(_TOKEN.finditer(text))
    words = tuple(token[0] for token in tokens)
    stems = tuple(_stem(word, lang) for word in words)
    free = 0
    for at, stem in enumerate(stems):
        if at < free or stem not in index.openings:
            continue
        for past in (at + size for size in index.lengths if at + size <= len(words)):
            start, end = tokens[at].start(), tokens[past - 1].end()
            if spelt := index.spelt.get(words[at:past]):
                label = _spelt_so(passage.view.spelling(start, end), spelt)
            else:
                inflected = index.inflected.get(stems[at:past], [])
                label = inflected[0] if len(inflected) == 1 else None
            is_negated = label in index.opposites and pattern(_NEGATED).search(text, 0, start)
            if label and (is_negated or _is_whole(text, start, end)):
                free = past
                yield Mention(start, end, label)
                break


def _is_marked(passage: Passage, mention: Mention) -> bool:
    """Whether it is used as a name: in quotes, in bold or beside a word such as "category"."""
    before, after = passage.before(mention), passage.after(mention)
    if before.endswith(('"', "'")) and re.match(r"[.,]?[\"']", after):
        return True
    start, end = passage.view.locate(mention.start, mention.end)
    if any(start - left <= 3 and 0 < right - end <= 4 for left, right in bold_spans(passage.view)):
        return True
    return bool(pattern(r"\b<category>:? $").search(before))


def _in_context(passage: Passage, mention: Mention) -> Mention | None:
    """With the words that lead up to it, so that "not about billing" denies it."""
    before, after, lang = passage.before(mention), passage.after(mention), passage.lang
    opposites = _index(passage.question.labels, passage.question.lang).opposites
    if mention.value in opposites and (negated := pattern(_NEGATED).search(before)):
        start = mention.start - len(negated[0])
        return Mention(start, mention.end, opposites[mention.value])
    own = passage.text[mention.start : mention.end]
    if own.isdecimal() and pattern(r"\d ?(?:/|<out_of>) ?$").search(before):
        return None
    if pattern(r"\b<lacking> (?:\w+ of )?$", lang).search(before):
        return None
    # "bug: no" goes through the labels, and turns this one down.
    if pattern(r" ?: <denies>\W*$").match(after):
        return None
    marked = _is_marked(passage, mention)
    ends_phrase = cue("ends_phrase", lang).match(after)
    lead = pattern(_LEAD, lang).search(before)
    if pattern("<everyday>", lang).fullmatch(own) and not marked:
        is_named = lead and pattern(r" <category>\b").match(after)
        in_a_phrase = pattern(r"\b(?:<definite>|<article>) $", lang).search(before)
        goes_on = not ends_phrase or pattern(r" (?:<preposition>|<article>)\b", lang).match(after)
        if not is_named and (goes_on or in_a_phrase):
            return None
    if not (lead or marked or before.endswith(": ")) and pattern(_NEGATED_CLAUSE, lang).search(
        before
    ):
        return mention if cue("denied", lang).search(before) else None
    if lead:
        return replace(mention, start=mention.start - len(lead[0]))
    is_put = cue("asserted", lang).search(before) or cue("endorsed", lang).match(after)
    is_put = is_put or pattern(r"\b<copula> (?:<fully>|<very>) $", lang).search(before)
    stands_alone = cue("leading", lang).fullmatch(before) and ends_phrase
    # '"Good" is positive' speaks of a word, and not of the whole text.
    is_of_a_word = pattern(r'"[^" ]+" <copula> (?:\w+ )?$', lang).search(before)
    return replace(mention, weak=bool(is_of_a_word) or not (marked or is_put or stands_alone))


def find_labels(passage: Passage) -> list[Mention]:
    """A mention is weak unless the words around it put it forward."""
    found: list[Mention] = []
    labels = passage.question.labels
    if len(labels) == 2 and len(passage.text.rstrip(".")) == 1:
        by_truth = {truth(label): label for label in labels}
        if (
            by_truth.keys() == {True, False}
            and (says := truth_or_initial(passage.text)) is not None
        ):
            return [Mention(0, 1, by_truth[says])]
    for named in _named(passage):
        if mention := _in_context(passage, named):
            overlaps = found and mention.start < found[-1].end
            found.append(named if overlaps else mention)
    return found


def without_lead(mention: Mention, passage: Passage) -> Mention:
    named = (it for it in _named(passage) if (it.end, it.value) == (mention.end, mention.value))
    return replace(mention, start=next(named, mention).start)


def lists_labels(prompt: str, labels: Words, lang: Lang) -> bool:
    """Whether the prompt offers every label, and does not only happen to use the words."""
    listed: set[str | None] = set()
    link = pattern(r"\W*(?:(?:<alternative>|<conjunction>|<whether>) (?:<article> )?)?\W*")
    for line in prompt.splitlines():
        passage = Passage(plain(line), Question("", lang, labels))
        named = list(_named(passage))
        for left, right in pairwise(named):
            if link.fullmatch(passage.text, left.end, right.start):
                listed |= {left.value, right.value}
        listed |= {
            it.value
            for it in named
            if _is_marked(passage, it)
            or (
                re.match(r" ?(?:$|[:=(]|- )", passage.after(it))
                and re.fullmatch(r"\W*(?:\w\w?[.)] )?", passage.before(it))
            )
        }
    return listed >= set(labels)
