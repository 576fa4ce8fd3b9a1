"""Reading a free-text answer, such as a name or a word."""

import re
import unicodedata

from reflectlab.checks.text.accents import accents_agree
from reflectlab.checks.text.decoration import bold_spans, plain
from reflectlab.checks.text.folding import Span, fold
from reflectlab.checks.text.grammar import cue, pattern
from reflectlab.checks.text.mentions import SEVERAL_VALUES, Mention, Passage
from reflectlab.checks.text.sentences import sentence_spans
from reflectlab.checks.text.vocabulary import WORD
from reflectlab.checks.values.units import unit_opening
from reflectlab.core.explanations import explain
from reflectlab.core.languages import Lang

# A sign is part of the text, unlike punctuation: "<5" is not ">5", nor "A-" "A".
_CORE = re.compile(
    r"(?:[\w#@(+$€£≤≥≠±√¬]|(?:--|[-.!~])(?=\w)|[<>]=?(?= ?\d))"
    r"(?:.*(?:[\w#+%)°♭♯]|(?<=\w)--?(?![\w -])))?"
)
_UNIT = re.compile(r"(?<=\d) ?([°%]|[a-z]+(?:/[a-z]+)?$)")
_EMPTY = "<pronoun>|<article>|<preposition>|<filler>|<concludes>|s"


def comparable(text: str) -> str:
    """The text without case, accents, decoration, outer punctuation or a leading "the".

    "25 megabytes" and "25MB" come out alike, and so do "3 to 5" and "3-5".
    """
    view = plain(text)
    start, end = _trimmed(view.text, 0, len(view.text))
    core = view.text[start:end].replace("é", "e").replace("ß", "ss")
    core = _UNIT.sub(lambda unit: (unit_opening(unit[1]) or unit[1]).lower(), core)
    core = pattern(r"(?<=\d)(?: ?- ?| <range> )(?=\d)").sub("-", core)
    return core.removeprefix("the ") or text.strip()


def truth(text: str) -> bool | None:
    """What a word such as "yes", "fałsz" or "verdadeiro" says, in any language."""
    word = pattern("(<affirms>)|<denies>").fullmatch(comparable(text))
    return bool(word[1]) if word else None


def same_text(first: str, second: str) -> bool:
    if (says := truth(second)) is not None:
        return truth(first) is says
    return comparable(first) == comparable(second) and accents_agree(first, second)


def truth_or_initial(text: str) -> bool | None:
    """A lone Y or N says it too, where nothing but yes or no can be meant."""
    initial = pattern("(<affirms_briefly>)|<denies_briefly>").fullmatch(comparable(text))
    return bool(initial[1]) if initial else truth(text)


def without_asked_noun(answer: str, prompt: str) -> str:
    """What "the Enterprise plan" says, when the question is "Which plan…?"."""
    nouns = pattern(r"\b<asks_which> (\w{3,})").findall(fold(prompt))
    words = answer.split()
    if len(words) > 1 and fold(words[-1]) in nouns:
        return " ".join(words[:-1])
    return " ".join(words[1:]) if len(words) > 1 and fold(words[0]) in nouns else answer


def content_stems(words: str, lang: Lang) -> set[str]:
    empty = pattern(f"{_EMPTY}|<copula>|<asserts>|<asks_openly>|will|does|do|did", lang)
    return {word[:4] for word in WORD.findall(words) if not empty.fullmatch(word)}


def _trimmed(text: str, start: int, end: int) -> Span:
    core = _CORE.search(text, start, end)
    if not core:
        return start, start
    if re.fullmatch(r"\([^()]+\)", core[0]):
        return _trimmed(text, core.start() + 1, core.end() - 1)
    return core.span()


def _mention(passage: Passage, start: int, end: int) -> Mention | None:
    start, end = _trimmed(passage.text, start, end)
    if start == end:
        return None
    spelling = re.sub(r"\*\*|`", "", passage.view.spelling(start, end))
    return Mention(start, end, unicodedata.normalize("NFC", " ".join(spelling.split())))


def whole_text(passage: Passage) -> Mention | None:
    return _mention(passage, 0, len(passage.text))


def _repeats_question(passage: Passage, words: str) -> bool:
    """Whether the words add nothing to the question. Stems are compared, as Polish inflects."""
    asked = {word[:4] for word in WORD.findall(fold(passage.question.prompt))}
    empty = pattern(_EMPTY, passage.lang)
    new = [word for word in WORD.findall(words) if not empty.fullmatch(word)]
    return 2 * sum(word[:4] in asked for word in new) > len(new) or not new


def _quotes_more(passage: Passage, words: str, others: str) -> bool:
    """Both "Tunis" and "the capital of Tunisia" echo a question, but the second has more of it."""
    asked = content_stems(fold(passage.question.prompt), passage.lang)
    ours, theirs = (content_stems(it, passage.lang) for it in (words, others))
    return ours <= asked and len(ours) > len(theirs & asked) > 0


def _is_offered(passage: Passage, words: str) -> bool:
    """Whether the question gives the words as a choice, as in "Which is larger, Earth or Mars?"."""
    article = "(?:<article> )?"
    bare = pattern(f"^{article}", passage.lang).sub("", words.strip(" ,.!"))
    prompt = fold(passage.question.prompt)
    links = pattern(f",? <alternative> {article}", passage.lang).finditer(prompt)
    return bool(bare) and any(
        re.search(rf"\b{re.escape(bare)}$", prompt[max(0, it.start() - len(bare) - 1) : it.start()])
        or re.match(rf"{re.escape(bare)}\b", prompt[it.end() : it.end() + len(bare) + 1])
        for it in links
    )


def _opens_as_asked(passage: Passage, words: str) -> bool:
    """Whether the first word that says anything is one of the question's."""
    telling = (word for word in WORD.findall(words) if content_stems(word, passage.lang))
    return _repeats_question(passage, next(telling, ""))


def _asserted_part(passage: Passage, start: int, end: int) -> Span:
    """Of "the capital is Paris" or "Paris is the capital", the side that is not the question's."""
    text, lang = passage.text, passage.lang
    verb = pattern(r"(?<!\w)<copula>:? (?:<naming> )?", lang).search(text, start, end)
    if not verb:
        after = _after_echo(passage, start, end)
        return (after, end) if after else (start, _before_echo(passage, start, end))
    subject, rest = text[start : verb.start()], text[verb.end() : end]
    offered = _is_offered(passage, subject), _is_offered(passage, rest)
    if offered == (False, True):
        return verb.end(), end
    # "Mars is larger than Earth" does not choose Mars as the smaller one.
    if offered == (True, False) and _opens_as_asked(passage, rest):
        return start, verb.start()
    if _repeats_question(passage, subject) and not _quotes_more(passage, rest, subject):
        return verb.end(), end
    if _repeats_question(passage, rest):
        return start, verb.start()
    describes = pattern(r"<article> (?:[\w']+ ){1,3}", lang).fullmatch(subject)
    return (verb.end(), end) if describes else (start, end)


def _after_echo(passage: Passage, start: int, end: int) -> int | None:
    """Where "Sodium has the symbol Na" stops saying only what the question said."""
    text, lang = passage.text, passage.lang
    verb = pattern(r" (?:<asserts>|->|→) ", lang).search(text, start, end)
    if not verb:
        return None
    asked = {word[:4] for word in WORD.findall(fold(passage.question.prompt))}
    subject = content_stems(text[start : verb.start()], lang)
    if not subject or not subject <= asked:
        return None
    words = re.compile(r"\S+").finditer(text, verb.end(), end)
    return next((it.start() for it in words if content_stems(it[0], lang) - asked), None)


def _before_echo(passage: Passage, start: int, end: int) -> int:
    """Where "Jane Austen wrote Emma" begins to quote the question's "wrote Emma"."""
    prompt = fold(passage.question.prompt)
    words = list(WORD.finditer(passage.text, start, end))
    for word in words[1:-1]:
        if passage.text[word.start() : words[-1].end()] in prompt:
            return end if passage.view.is_capital(word.start()) else word.start()
    return end


def _bold_part(passage: Passage, start: int, end: int) -> Span:
    bold = bold_spans(passage.view)
    if len(bold) != 1:
        return start, end
    places = range(start, end)
    inside = [at for at in places if bold[0][0] <= passage.view.locate(at, at + 1)[0] < bold[0][1]]
    if not inside:
        return start, end
    rest = f"{passage.text[start : inside[0]]} {passage.text[inside[-1] + 1 : end]}"
    return (inside[0], inside[-1] + 1) if _repeats_question(passage, rest) else (start, end)


def choose_text(passage: Passage) -> Mention | None:
    text, lang = passage.text, passage.lang
    if not WORD.search(text):
        return None
    start, end = sentence_spans(passage.view)[0]
    if cue("refusal", lang).search(text, start, end):
        return passage.unreadable(
            start, end, explain("text.declined", "{quote} declines to answer.")
        )
    if pattern(r" <alternative>\b", lang).match(text, end):
        return passage.unreadable(start, len(text), SEVERAL_VALUES)
    if reply := pattern(r"(?:<affirms>|<denies>)(?=[,;:]| ?—| - | (?:it|they|s?he)\b)").match(text):
        return _mention(passage, *reply.span())
    explanation = (
        r" \((?!<alternative>)| - | ?—|, (?:<subordinate>|<negation>)\b| because\b|, <chatter>\W*$"
        r'|(?<="), <preposition> '
    )
    if aside := pattern(explanation, lang).search(text, start + 1, end):
        end = aside.start()
    if contrast := pattern(r"<negation> .+?,? <contrast> ", lang).match(text, start, end):
        start = contrast.end()
    if pattern(r"(?:^|\b<copula> )<negation> |\b<negation> <copula> ", lang).search(
        text[start:end]
    ):
        return passage.unreadable(
            start, end, explain("text.only_denied", "{quote} only says what the answer is not.")
        )
    mention = _mention(passage, *_bold_part(passage, *_asserted_part(passage, start, end)))
    if mention and pattern(r"[ (]<alternative> ", lang).search(text, mention.start, mention.end):
        return passage.unreadable(mention.start, mention.end, SEVERAL_VALUES)
    return mention
