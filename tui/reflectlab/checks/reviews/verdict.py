"""Reading the verdict that ends a critic's review."""

import re
from itertools import islice

from msgspec import Struct

from reflectlab.checks.answer.labels import (
    LABEL_END,
    covered,
    distinct_backwards,
    is_aside,
    label_form,
)
from reflectlab.checks.text.folding import Span, View, folded
from reflectlab.checks.text.grammar import pattern
from reflectlab.checks.text.review_steps import step_start
from reflectlab.checks.text.sentences import last_lines, sentence_spans
from reflectlab.core.outcomes import Verdict

_MOST_LABELS = 200
_JUDGEMENT = (
    r"\b(?P<negated><negation>[ _-]"
    r"(?:(?:<copula>|<fully>|<pronoun>|<negated_verb>|<article>) ){0,5})?"
    r"(?:(?P<incorrect><incorrect>)|<correct>)\b"
)
_NAMES_A_THING = (
    r" (?:<reviewed>|one|day|value|number|weekday)(?::| (?:<label_verb>|was)\b)| é\b| <working>\b"
)
_BETWEEN_SIDES = r"\W*(?:(?:<alternative>|<conjunction>|<negation>|<yes_or_no>)\W+)?"
_IN_DOUBT = r"\b(?:<partly>|<refusal>|<step>|<nothing>)\b"
_SUBJECT = (
    r"(?:(?:<concludes>|<reviewed_qualifier>),? ){0,4}<reviewed> (?:<reviewed_qualifier> ){0,2}"
    r"(?:<copula> )?(?:(?:<fully>|<concludes>|indeed) )?"
)
_PROSE_LEAD_IN = rf"\W*(?:<that> )?(?:{_SUBJECT}|<pronoun> <copula> )?(?:<filler> )?"
_NOT_THE_VERDICT = r"\b<step> \d+\W{0,4}$|\b<supposing>\b[^.!?\]]*$|\b(?:this|that) $"


class VerdictReading(Struct, frozen=True):
    verdict: Verdict | None = None
    span: Span | None = None


def _verdict(match: re.Match[str]) -> Verdict:
    rejects = bool(match["incorrect"]) != bool(match["negated"])
    return Verdict.INCORRECT if rejects else Verdict.CORRECT


def _reading(view: View, match: re.Match[str]) -> VerdictReading:
    return VerdictReading(_verdict(match), view.locate(*match.span()))


def _judgements(text: str) -> list[re.Match[str]]:
    """The words that judge, unlike the "correct" of "the correct date is 24 February"."""
    matches = pattern(_JUDGEMENT).finditer(text)
    return [match for match in matches if not pattern(_NAMES_A_THING).match(text, match.end())]


def _is_two_sided(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    adjacent = pattern(_BETWEEN_SIDES).fullmatch(text, first.end(), second.start())
    offers_a_value = re.match(r":? (?:\w+ )?\d|:", text[second.end() :])
    return bool(adjacent) and not offers_a_value and _verdict(first) is not _verdict(second)


def _under_label(cover: View, in_prose: bool) -> VerdictReading | None:
    """None when the label is followed by no judgement at all."""
    text = cover.text
    if not (judgements := _judgements(text)):
        return None
    first = judgements[0]
    lead_in = text[: first.start()]
    if in_prose and not pattern(_PROSE_LEAD_IN).fullmatch(lead_in):
        return None
    two_sided = len(judgements) > 1 and _is_two_sided(text, first, judgements[1])
    if two_sided or pattern(_IN_DOUBT).search(text, 0, first.start() + len(first["negated"] or "")):
        return VerdictReading()
    if re.search(r"\w", lead_in) and len({_verdict(match) for match in judgements}) > 1:
        return _of_the_answer(cover, judgements)
    return _reading(cover, first)


def _of_the_answer(cover: View, judgements: list[re.Match[str]]) -> VerdictReading:
    """Of "the method is right but the answer is wrong", the part about the answer."""
    about = [m for m in judgements if pattern(f"{_SUBJECT}$").search(cover.text, 0, m.start())]
    return _reading(cover, about[0]) if len(about) == 1 else VerdictReading()


def _labelled(review: View) -> VerdictReading | None:
    labels = list(pattern(f"<verdict_label>{LABEL_END}").finditer(review.text))
    for label in islice(distinct_backwards(labels), _MOST_LABELS):
        before = review.text[max(0, label.start() - 80) : label.start()].rpartition("\n")[2]
        if (
            not label_form(review, label)
            or is_aside(review, label)
            or pattern(_NOT_THE_VERDICT).search(before)
        ):
            continue
        if pattern(r"<verdict_label>.*(?:\b<alternative>\b|[/|])\W*$").search(before):
            return VerdictReading()
        if reading := _under_label(covered(review, label.end()), bool(label["phrase"])):
            return reading
    return None


def _unlabelled(review: View) -> VerdictReading:
    """A last line that is nothing but a verdict, or a last sentence that judges the answer."""
    line = next(last_lines(review), None)
    if line is None or step_start(line.text):
        return VerdictReading()
    start, _ = sentence_spans(line)[-1]
    closing = pattern(rf"\W*(?P<subject>{_SUBJECT})?(?P<word>{_JUDGEMENT})[^\w?]*")
    if not (match := closing.fullmatch(line.text, start)):
        return VerdictReading()
    span = line.locate(*match.span("word"))
    before = review.source[: span[0]].rstrip("*_#> \t").replace("\r", "")
    set_apart = not before or before.endswith("\n\n") or review.source[slice(*span)].isupper()
    if match["subject"] or (set_apart and not start):
        return VerdictReading(_verdict(match), span)
    return VerdictReading()


def read_verdict(review: str) -> VerdictReading:
    """The last verdict given. Critics stray into English, so it may be in any language."""
    view = folded(review)
    return _labelled(view) or _unlabelled(view)
