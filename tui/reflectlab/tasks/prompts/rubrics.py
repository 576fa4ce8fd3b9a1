"""Rubrics: plain text, which a line `[yes/no]`, in any language, may follow with questions."""

import re

from reflectlab.checks.text.folding import searchable
from reflectlab.core.errors import UserError
from reflectlab.core.judging import Rubric
from reflectlab.core.languages import Lang
from reflectlab.core.translation import tr
from reflectlab.tasks.prompts.placeholders import with_known_fields
from reflectlab.tasks.prompts.text_library import TextLibrary

RUBRICS = TextLibrary("rubrics", "rubric")
USUAL_RUBRICS = ("generic", "anchored")
_MOST_CRITERIA = 50
_QUESTIONS = re.compile(
    r"^[ \t]*\[ ?(?:yes ?/ ?no|tak ?/ ?nie|sim ?/ ?n(?:ã|a\u0303?)o) ?\][ \t]*:?[ \t\r]*$",
    re.IGNORECASE | re.MULTILINE,
)
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_WEIGHT = re.compile(r"\[ ?([-+−]?\d{1,3}(?:[.,]\d+)?) ?\]\s+(?=\S)")
_START = re.compile(r"\[ ?start:? ([-+−]?\d{1,3}(?:[.,]\d+)?) ?\]", re.IGNORECASE)
_LABEL = r"\b(?:score|rating|ocena|nota)\**: ?\** ?"
# In folded text: a request for reasons, and a pattern for the reply.
_WANTS_REASONS = re.compile(
    r"\b(?:json|step[- ]by[- ]step|krok po kroku|passo a passo|uzasadnij|justifique)\b"
    r"|\b(?:explain|justify|wyjasnij|explique) (?:your|swoj\w+|sua|seu)\b|\byour reason"
    r"|(?:(?:^|[.:,] |\n)(?:(?:first|then|always|please|and) )*|\b(?:must|should) first )"
    r"(?:give|provide|write|state|offer|(?:begin|start) with|podaj|napisz|de|escreva) "
    r"(?:(?!(?:if|for|when|to|za|para|se)\b)[a-z]+ ){0,3}"
    r"(?:reasons?|reasoning|explanation|rationale|justification|feedback|critique|analysis"
    r"|uzasadnienie|powody|justificativa|explicacao|motivos)\b"
    r"|\b(?:reasons|reasoning|explain|think) (?:first|before)\b"
)
_SETS_FORM = re.compile(
    r"\[\[|\[result\]"
    rf"|[<\"](?:score|rating)[>\"]|{_LABEL}(?:[<\[{{(_#]|[nx]\b|1 ?- ?5\b)"
    rf"|(?:[\"'`]|\b(?:as|like|write|with|format?|form):? ){_LABEL}\d"
)


def load_rubric(name_or_file: str, lang: Lang) -> Rubric:
    return usable_rubric(*RUBRICS.read(name_or_file, lang))


def usable_rubric(name: str, source: str) -> Rubric:
    """For a judge that is about to be called, so every field in it must have a value."""
    return parse_rubric(name, with_known_fields(source, ["{max_words}"], name))


def parse_rubric(name: str, source: str) -> Rubric:
    text, *rest = _QUESTIONS.split(source)
    lines = (line.strip() for part in rest for line in part.splitlines())
    criteria, weights = _weighed([_BULLET.sub("", line) for line in lines if line])
    if rest and not 0 < len(criteria) <= _MOST_CRITERIA:
        raise UserError(
            tr(
                "Follow the line [yes/no] with 1 to {most} questions, one a line.",
                most=_MOST_CRITERIA,
            )
        )
    if not (text.strip() or criteria):
        raise UserError(tr("The rubric is empty. Write what the judge should look for."))
    folded = "" if criteria else searchable(text)
    sets_form = bool(_SETS_FORM.search(folded))
    wants_more = sets_form or bool(_WANTS_REASONS.search(folded))
    return Rubric(name, text.strip(), criteria, weights, wants_more, sets_form)


def _weighed(lines: list[str]) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """`[start 1.2]` and then `[+0.8] Is it…?`. Without that line, `[1]` only numbers a question."""
    start = _START.fullmatch(lines[0]) if lines else None
    found = [_WEIGHT.match(line) for line in lines[bool(start) :]]
    if not start and not any(it and not it[1].isdigit() for it in found):
        return tuple(lines), ()
    if not (start and all(found)):
        raise UserError(
            tr(
                "A rubric with weights needs a line such as [start 1] after [yes/no], and a "
                "weight such as [+0.5] before every question."
            )
        )
    marks = list(filter(None, found))
    weights = (float(it[1].replace(",", ".").replace("−", "-")) for it in (start, *marks))
    return tuple(it.string[it.end() :] for it in marks), tuple(weights)


def rubric_source(rubric: Rubric) -> str:
    """The text that `parse_rubric` reads back as this rubric."""
    lines = rubric.criteria
    if rubric.weights:
        start, *weights = rubric.weights
        weighed = (f"[{weight:+g}] {it}" for weight, it in zip(weights, lines, strict=True))
        lines = (f"[start {start:g}]", *weighed)
    questions = ("", "[yes/no]", *lines) if lines else ()
    return "\n".join((rubric.text, *questions)).strip()
