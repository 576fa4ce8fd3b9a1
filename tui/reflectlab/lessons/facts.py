"""Facts: what a lesson can know of the run on screen, and its conditions on them."""

import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.outcomes import Change, CriticGrade, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import SCORED_ARMS

Facts = Mapping[str, str]
"""None depends on the interface's language. One that the run has not settled yet is absent."""


class Figure(str):
    """A fact that is a number. A page shows the text, and a condition orders by the value."""

    value: float

    @classmethod
    def of(cls, value: float, text: str) -> "Figure":
        figure = cls(text)
        figure.value = value
        return figure


class Quotation(str):
    """A fact that is a whole text, with its lines."""


OTHER_CRITIC = "other_critic"
"""The arm `critic:MODEL`, in the name of a fact."""
_YES_NO = ("yes", "no")
_ARM_FIGURES = (
    *("right", "wrong", "no_answer", "cut_off", "down", "scored", "share"),
    *("fixed", "broken", "p", "calls", "tokens"),
)
_JUDGE_FIGURES = ("score", "agreement", "winner", "training", "unseen", "checked")
_FREE = (
    *("model", "key", "answer", "revised_answer", "tokens", "added_tokens", "limit", "tool_calls"),
    *("missing", "words", "word_limit", "wrapped", "generic.rubric", "anchored.rubric"),
    *("anchored.due", "anchored.off_by"),
    *("tasks", "caught", "missed", "false_alarm", "agreed", "test_better", "test_worse", "test_p"),
    *(f"{arm}.{it}" for arm in (*SCORED_ARMS, OTHER_CRITIC) for it in _ARM_FIGURES),
    *(f"{judge}.{it}" for judge in ("generic", "anchored", "check") for it in _JUDGE_FIGURES),
    *("prompts", "base.checked", "few_shot.checked"),
)
KNOWN: dict[str, tuple[str, ...]] = {
    "lang": tuple(LANGUAGES),
    "source": ("recording", "live", "stand-in"),
    "first": tuple(Outcome),
    "revised": tuple(Outcome),
    "critic": tuple(CriticGrade),
    "change": tuple(Change),
    "done": ("yes",),
    "handed_out": _YES_NO,
    "own_task": _YES_NO,
    "key_in_prompt": _YES_NO,
    "author": ("model", "fixed", "person"),
    "guard": ("on", "off"),
    "tried": _YES_NO,
    "over_limit": _YES_NO,
    "scores_differ": _YES_NO,
    "wrapper": ("added", "untouched", "rejected"),
    "view": ("list", "report"),
    **dict.fromkeys(_FREE, ()),
}
"""Each fact, with its values where they are few."""

_CLAUSE = re.compile(r"(?P<no>not )?(?P<fact>[\w.]+)(?: ?(?P<sign>!=|<=|>=|[=<>]) ?(?P<value>.+))?")
_ORDERS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_EXAMPLE = "first = wrong|no_answer and test.p < 0.05 and not done"


@dataclass(frozen=True)
class _Clause:
    fact: str
    sign: str
    values: tuple[str, ...]

    def holds(self, facts: Facts) -> bool:
        if self.fact not in facts or self.sign in ("known", "unknown"):
            return self.sign == ("known" if self.fact in facts else "unknown")
        if self.sign in _ORDERS:
            bound = self.values[0]
            own, other = _number(facts[self.fact]), _number(facts.get(bound, bound))
            return own is not None and other is not None and _ORDERS[self.sign](own, other)
        return (facts[self.fact] in self.values) == (self.sign == "=")


def holds(condition: str | bool, facts: Facts) -> bool:
    """An empty condition always holds. A comparison with an absent fact never does."""
    if isinstance(condition, bool):
        return condition
    return all(clause.holds(facts) for clause in read_condition(condition))


def read_condition(condition: str) -> list[_Clause]:
    words = " ".join(condition.split())
    return [_read_clause(clause) for clause in words.split(" and ")] if words else []


def _read_clause(text: str) -> _Clause:
    if not (found := _CLAUSE.fullmatch(text)) or (found["no"] and found["sign"]):
        raise UserError(
            tr(
                "“{text}” is not a condition. Write it like: {example}.",
                text=one_line(text, 60),
                example=_EXAMPLE,
            )
        )
    fact, sign = known_fact(found["fact"]), found["sign"]
    if not sign:
        return _Clause(fact, "unknown" if found["no"] else "known", ())
    if sign in _ORDERS:
        other = found["value"]
        return _Clause(fact, sign, (known_fact(other) if _number(other) is None else other,))
    values = tuple(value.strip() for value in found["value"].split("|"))
    for value in values:
        if KNOWN[fact] and value not in KNOWN[fact]:
            allowed = ", ".join(KNOWN[fact])
            raise UserError(
                tr(
                    "{fact} is never “{value}”. Use one of: {allowed}.",
                    fact=fact,
                    value=one_line(value, 40),
                    allowed=allowed,
                )
            )
    return _Clause(fact, sign, values)


def known_fact(name: str) -> str:
    if name not in KNOWN:
        remedy = suggestion(name, KNOWN) or tr("See the list in docs/reference/teaching.md.")
        raise UserError(
            tr("There is no fact “{name}”. {remedy}", name=one_line(name, 40), remedy=remedy)
        )
    return name


def suggestion(word: str, among: Iterable[str]) -> str:
    close = get_close_matches(one_line(word, 80), list(among), n=2)
    if close[1:]:
        return tr("Did you mean {one} or {other}?", one=close[0], other=close[1])
    return tr("Did you mean {name}?", name=close[0]) if close else ""


def _number(written: str) -> float | None:
    """Besides a figure, a condition's own bound or a model's answer may be a number."""
    if isinstance(written, Figure):
        return written.value
    try:
        return float(written.replace(",", "").removesuffix("%"))
    except ValueError:
        return None
