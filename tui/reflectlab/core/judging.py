"""Judges: what one is told, and what it found."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct

from reflectlab.core.explanations import Explanation, Reason
from reflectlab.core.pairs import Choice, shown_choices
from reflectlab.core.translation import tr, tr_number

EDITED_MARK = " (edited)"
"""Ends the name of a rubric that was edited on the bench. It is translated only when shown."""
SCALE = (1, 2, 3, 4, 5)


def share_of_scale(score: float) -> float:
    """A score from 1 to 5, as a share from 0 to 1."""
    return (score - 1) / 4


def score_on_scale(share: float) -> float:
    return 1 + 4 * share


class Rubric(Struct, frozen=True, omit_defaults=True):
    name: str
    text: str
    criteria: tuple[str, ...] = ()
    """Yes/no questions, each asked by itself. With none, the judge gives a digit."""
    weights: tuple[float, ...] = ()
    """The score for no to every question, and then what each yes adds. With none, all are equal."""
    wants_more: bool = False
    """It asks for reasons or a form of reply, so a digit's few tokens would not do."""
    sets_form: bool = False
    """It says how to write the score. Offered another way too, a small model takes that."""


class Rating(Struct, frozen=True, omit_defaults=True):
    """One reply of a judge, read. A digit is from 1 to 5, and a yes or no from 0 to 1."""

    value: float | None = None
    """The mean by probability, else what the judge wrote, else None."""
    distribution: tuple[float, ...] | None = None
    """The probability of 1 to 5, or of no and yes, adding up to 1. None without logprobs."""
    covered: float | None = None
    """How much of all the probability at that token those answers held."""
    span: tuple[int, int] | None = None


class Judge(Struct, frozen=True, omit_defaults=True):
    """A rubric, and the model that applies it where that is not the judge role's own."""

    rubric: Rubric
    model: str | None = None
    base_url: str | None = None
    asks_again: bool = False
    """A reply that was cut off before its score is asked for once more, with room."""
    knows_notices: bool = False
    """Only a notice is shown to it as one. In older logs, any task with a facts check was."""

    @property
    def name(self) -> str:
        return f"{self.rubric.name} by {self.model}" if self.model else self.rubric.name

    @property
    def label(self) -> str:
        """The name in the user's language. Logs and JSON have `name`."""
        rubric = self.rubric.name
        if rubric.endswith(EDITED_MARK):
            rubric = tr("{rubric} (edited)", rubric=rubric.removesuffix(EDITED_MARK))
        return tr("{rubric} by {model}", rubric=rubric, model=self.model) if self.model else rubric

    @property
    def calls(self) -> int:
        return len(self.rubric.criteria) or 1


class Judgement(Struct, frozen=True, omit_defaults=True):
    """One judge on one reply: a rating, or one for each of its criteria."""

    judge: str
    ratings: tuple[Rating, ...]
    criteria: tuple[str, ...] = ()
    why_not: str | None = None
    """Why there is no score, in English."""
    reasons: tuple[Reason, ...] = ()
    choices: tuple[Choice, ...] = ()
    """Of a pair: in the given order, and then swapped. It has no ratings."""
    weights: tuple[float, ...] = ()
    """Those of its rubric."""

    @property
    def why(self) -> Explanation:
        return Explanation(self.why_not or "", self.reasons)

    @property
    def score(self) -> float | None:
        """From 1 to 5. With criteria of equal weight, 1 is no to all and 5 is yes to all."""
        values = [rating.value for rating in self.ratings if rating.value is not None]
        if self.why_not or not values:
            return None
        if self.weights:
            return weighted_score(self.weights, values)
        return score_on_scale(fmean(values)) if self.criteria else values[0]

    @property
    def weighted(self) -> bool:
        return self.score is not None and all(it.distribution for it in self.ratings)

    @property
    def coverage(self) -> float | None:
        """How much probability a weighted score rests on. Of several criteria, the least."""
        covered = [it.covered for it in self.ratings if it.covered is not None]
        return min(covered) if self.weighted and covered else None

    @property
    def shown(self) -> str:
        if self.choices:
            return shown_choices(self.choices)
        if self.score is None:
            return tr("no score")
        return (
            tr_number(self.score, ".2f")
            if self.weighted
            else tr("{score:.3g} (plain)", score=self.score)
        )

    @property
    def distribution(self) -> tuple[float, ...] | None:
        return self.ratings[0].distribution if self.weighted and not self.criteria else None


def weighted_score(weights: Sequence[float], answers: Sequence[float]) -> float:
    start, *rest = weights
    total = start + sum(weight * yes for weight, yes in zip(rest, answers, strict=False))
    return float(min(max(total, SCALE[0]), SCALE[-1]))


class Jury:
    """Several judgements of one reply. A judge that gave no score has no vote."""

    def __init__(self, judgements: Iterable[Judgement]) -> None:
        self.votes = [it for it in judgements if it.score is not None]
        scores = [it.score for it in self.votes if it.score is not None]
        self.score = fmean(scores) if scores else None
        self.disagreement = max(scores) - min(scores) if scores[1:] else None
        """How far apart the highest and the lowest score are."""
        self.weighted = bool(scores) and all(it.weighted for it in self.votes)

    @property
    def distribution(self) -> tuple[float, ...] | None:
        known = [own for it in self.votes if (own := it.distribution)]
        whole = known and len(known) == len(self.votes)
        return tuple(map(fmean, zip(*known, strict=True))) if whole else None
