"""An answer that opens a reply with no label, and is followed by its reasons."""

import re
from collections.abc import Iterator
from typing import Literal

from reflectlab.checks.answer.choosing import choose, claims_of, given_values
from reflectlab.checks.answer.preferences import Claims, asked_part, stated_first
from reflectlab.checks.answer.value_type import ValueType
from reflectlab.checks.text.folding import View
from reflectlab.checks.text.grammar import pattern
from reflectlab.checks.text.mentions import Mention, Passage, Question
from reflectlab.checks.text.review_steps import step_start
from reflectlab.checks.text.sentences import sentences_forwards
from reflectlab.checks.text.vocabulary import WORD
from reflectlab.checks.values.texts import choose_text, content_stems, truth
from reflectlab.core.explanations import explain

Force = Literal["alone", "leads", "restates", "asserts", "passing"]
"""How a sentence puts its value: "42", "42, because", "the sum is 42", "he has 42", "in 42"."""
Stated = tuple[Passage, Mention, Force]

_LONGEST_NAME = 5
_CHATTER = r"(?:\W*(?:<chatter>|<heading>)\b)+\W*|<planning>\b.*"
_CORRECTS = r"(?:<clause_link> )?(?:<corrects>|<reconsiders>)\b\W*"
_GIVES_UP = r"\b<label>:\W*\w|^(?:i (?:am )?|i'm |eu )?<refusal>\b"
_GOES_ON = re.compile(r"[.!?\n].", re.DOTALL)
_BULLET = re.compile(r"(?:^|\n) *(?:[-*•]|\d+[.)]) [*_]*$")
_RETRACTS = (
    r"(?:<pronoun>|<article> <reviewed>|i)(?:'s| <copula>)? (?:<filler> )?"
    r"(?:<incorrect>|<negation> (?:<copula> )?<correct>)\b"
)


def _restates(passage: Passage, words: str) -> bool:
    """Whether the words are those of the question, as in "the capital of France is"."""
    ours = content_stems(words, passage.lang)
    asked = content_stems(asked_part(passage.question.prompt), passage.question.lang)
    return 2 * len(ours & asked) > len(ours) and 2 * len(ours & asked) >= min(len(asked), 4)


def _force_of_text(passage: Passage, mention: Mention) -> Force:
    text, value = passage.text, passage.text[mention.start : mention.end]
    lead_in, rest = text[: mention.start], text[mention.end :]
    if not WORD.search(lead_in) and truth(value) is not None:
        return "alone"
    is_clause = pattern(r"\b(?:<copula>|<negation>)\b|^(?:i|we|<pronoun>)\b", passage.lang)
    asked = WORD.findall(asked_part(passage.question.prompt))
    is_a_heading = _restates(passage, value) and set(WORD.findall(value)) <= set(asked)
    if len(value.split()) > _LONGEST_NAME or is_clause.search(value) or is_a_heading:
        return "passing"
    if not WORD.search(lead_in) and not WORD.search(rest):
        return "alone"
    if not WORD.search(lead_in) and pattern(r" ?[,(—-]| <subordinate>\b").match(rest):
        return "leads"
    if _restates(passage, f"{lead_in} {rest}"):
        return "restates"
    return "passing" if content_stems(lead_in, passage.lang) or not lead_in else "asserts"


def _force_of_value(passage: Passage, mention: Mention, kind: ValueType) -> Force:
    claims = claims_of(passage, kind)
    lead_in, rest = passage.text[: mention.start], passage.text[mention.end :]
    is_headed = pattern("<reviewed>: ").fullmatch(lead_in)
    if is_headed or (claims.leads(mention) and "=" not in lead_in):
        unit = r"(?: ?[%°]| ?[a-z/é]+){0,2}" if kind.is_quantity else r"(?: r\.| roku)?"
        if re.fullmatch(rf"{unit}[).!]*", rest):
            return "alone"
        if stated_first(claims, [mention]):
            return "leads"
    if claims.precedes("endorsed", mention):
        return "alone"
    is_timed = kind.is_in_time and pattern("<at_an_hour> ").match(passage.text, mention.start)
    if "=" not in passage.text and (is_timed or claims.follows("asserted", mention)):
        about = pattern(r"\b<outcome>\b").sub("", lead_in)
        if not content_stems(about, passage.lang) or _restates(passage, f"{about} {rest}"):
            return "restates"
    if kind.is_quantity and claims.follows("result", mention):
        used = {it.value for it in kind.find(passage) if it.start < mention.start}
        if used == given_values(kind, passage.question):
            return "restates"
    return "asserts" if _is_put(claims, mention) else "passing"


def _is_put(claims: Claims, mention: Mention) -> bool:
    return claims.follows("asserted", mention) or claims.follows("result", mention)


def _stated(sentence: View, kind: ValueType, question: Question) -> Stated | None:
    passage = Passage(sentence, question)
    if sentence.text.endswith(("?", ":")):
        return None
    if kind.is_free_text:
        mention = choose_text(passage)
        return (passage, mention, _force_of_text(passage, mention)) if mention else None
    mention = choose(passage, kind, kind.find(passage))
    return (passage, mention, _force_of_value(passage, mention, kind)) if mention else None


def _is_given(stated: Stated, kind: ValueType) -> bool:
    return not kind.is_free_text and claims_of(stated[0], kind).is_given(stated[1])


def is_yes_or_no(question: Question) -> bool:
    asked = asked_part(question.prompt)
    is_open = pattern(r"\W*(?:\w+ )?<asks_openly>\b").match(asked)
    return not is_open or bool(pattern(r"\b<affirms>\b").search(asked))


def _first(sentences: Iterator[View], kind: ValueType, question: Question) -> Stated | None:
    sentence = next((it for it in sentences if not pattern(_CHATTER).fullmatch(it.text)), None)
    stated = _stated(sentence, kind, question) if sentence else None
    if not stated or not stated[1].value or stated[1].denied or stated[2] == "passing":
        return None
    passage, mention, force = stated
    if force == "asserts" and not kind.is_free_text:
        return None
    if kind.is_free_text and truth(mention.value or "") is not None and not is_yes_or_no(question):
        return None
    if _is_given(stated, kind):
        return (passage, mention, "restates") if force == "alone" else None
    return stated


def _is_a_name(stated: Stated) -> bool:
    words = (stated[1].value or "").split()
    named = all(word[0].isupper() or pattern("<in_a_name>").fullmatch(word) for word in words)
    return named or len(words) == 1


def _is_an_item(stated: Stated) -> bool:
    view = stated[0].view
    start, _ = view.locate(0, 1)
    return bool(_BULLET.search(view.source, max(0, start - 10), start))


def _rivals(first: Stated, later: Stated, kind: ValueType) -> bool:
    """Whether the later value has as good a claim, so that the first may have been a step."""
    passage, _, force = later
    if force in ("alone", "leads") and _is_an_item(later) and not _is_an_item(first):
        return False
    if kind.is_free_text:
        if force in ("alone", "restates"):
            return _is_a_name(later) or not _is_a_name(first)
        return force == "asserts" and not _is_a_name(first)
    claims = claims_of(passage, kind)
    if first[2] == "restates":
        return any(
            claims.follows("result", it)
            or (not claims.is_given(it) and (_is_put(claims, it) or claims.leads(it)))
            for it in kind.find(passage)
        )
    if force == "restates":
        return kind.is_option or "=" in passage.text
    return force in ("alone", first[2]) or bool(claims.spans("correction"))


def _turn(sentence: View, yes_or_no: bool) -> tuple[str | None, View]:
    """How a sentence turns away from what went before, if it does, and the rest of it."""
    # After "Yes", a "no" is the new answer; after "Lyon" it only announces one.
    corrects = rf"(?!<denies>\b){_CORRECTS}" if yes_or_no else f"(?:{_CORRECTS})+"
    turn = pattern(
        rf"(?P<corrects>{corrects})|(?P<hedges>(?:<alternative>\b\W*)+)"
        r"|(?P<concludes><concludes>\b(?!:)\W*)"
    ).match(sentence.text)
    if not turn:
        return None, sentence
    return turn.lastgroup, sentence.part(turn.end(), len(sentence.text))


def _last_standing(first: Stated, sentences: Iterator[View], kind: ValueType) -> Stated | None:
    """The opening value, or what corrects it. None when the rest of the reply must decide."""
    question = first[0].question
    yes_or_no = kind.is_free_text and truth(first[1].value or "") is not None
    same = kind.same
    standing: Stated | None = first
    correcting = False
    for sentence in sentences:
        if pattern(_GIVES_UP).search(sentence.text):
            return None
        turn, rest = _turn(sentence, yes_or_no)
        correcting = correcting or turn == "corrects"
        if pattern(_RETRACTS).match(rest.text):
            standing, correcting = None, True
        later = None if pattern(_CHATTER).fullmatch(rest.text) else _stated(rest, kind, question)
        if not (later and (value := later[1].value)):
            continue
        is_in_doubt = correcting or (turn and first[2] == "restates")
        if standing and same(value, standing[1].value or ""):
            standing, correcting = None if later[1].denied else standing, False
        elif later[1].denied or (yes_or_no and truth(value) is None):
            continue
        elif turn == "hedges" and later[2] in ("alone", "leads"):
            whole = Passage(sentence, question)
            return (
                whole,
                whole.unreadable(
                    0,
                    len(whole.text),
                    explain("read.second_answer", "{quote} offers a second answer."),
                ),
                "alone",
            )
        elif (correcting or turn == "concludes") and _puts_forward(later, kind):
            standing, correcting = later, False
        elif _rivals(first, later, kind) or (not kind.is_free_text and is_in_doubt):
            return None
    return standing


def _puts_forward(later: Stated, kind: ValueType) -> bool:
    return later[2] != "passing" and not (later[2] == "asserts" and _is_given(later, kind))


def opening_answer(
    reply: View, kind: ValueType, question: Question
) -> tuple[Passage, Mention] | None:
    """None unless the first sentence answers the question, and no later one casts doubt on it."""
    if not (kind.is_free_text or _GOES_ON.search(reply.text)):
        # One sentence is also the closing one, which is quicker to read.
        return None
    line = reply.text[:200].lstrip().partition("\n")[0]
    step = step_start(line)
    is_a_list = step and step.end < len(line) and (step.number == 1 or line.startswith("#"))
    is_column_sum = re.match(r"\s*[\d.,]+\s*\n\s*[+×x*÷=] ?\d", reply.text[:200])
    if is_a_list or is_column_sum:
        return None
    sentences = sentences_forwards(reply)
    first = _first(sentences, kind, question)
    standing = _last_standing(first, sentences, kind) if first else None
    return standing[:2] if standing else None
