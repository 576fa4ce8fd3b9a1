"""Yes/no criteria, weighted to predict people's ratings or the check's outcomes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean
from typing import Literal, NamedTuple

from reflectlab.core.judging import SCALE, Judge, Rubric, score_on_scale, weighted_score
from reflectlab.patterns.optimise.trials import Trial
from reflectlab.reports.judges.elastic_net import Sums, Weights, tuned
from reflectlab.reports.judges.human import ENOUGH, Estimate, Rated
from reflectlab.reports.statistics import mean_interval
from reflectlab.tasks.ratings.store import reply_key

FOLDS = 5
_LEAST_THAT_MATTERS = 0.25
_PLACES = 3


class Example(NamedTuple):
    key: str
    answers: Sequence[float]
    target: float
    """From 1 to 5. A failed check is 1, and a passed one 5."""


class Errors(NamedTuple):
    """The root of the mean squared error, in points, on replies that were left out of the fit."""

    fitted: float
    plain_mean: float
    constant: float


@dataclass(frozen=True)
class Criterion:
    question: str
    weight: float
    folds: int
    """In how many of the folds it got a weight of the same sign."""

    @property
    def matters(self) -> bool:
        return self.folds == FOLDS and abs(self.weight) >= _LEAST_THAT_MATTERS


class Fit:
    """Its figures are there only if it `is_possible`."""

    def __init__(
        self, judge: Judge, to: Literal["ratings", "check"], targets: Iterable[tuple[Trial, float]]
    ) -> None:
        self.judge, self.to = judge, to
        self.examples = [
            Example(reply_key(trial.task), [it.value or 0.0 for it in own.ratings], target)
            for trial, target in targets
            if (own := trial.judgement(judge.name)) and own.score is not None
        ]
        self.needed = max(ENOUGH, 2 * len(judge.rubric.criteria))
        # Copies of a reply share a fold, or each would be tested on what it had taught.
        keys = sorted({it.key for it in self.examples})
        self.replies = len(keys)
        self._fold_of = {key: place % FOLDS for place, key in enumerate(keys)}

    @property
    def is_possible(self) -> bool:
        return self.replies >= self.needed and len({it.target for it in self.examples}) > 1

    @cached_property
    def _folds(self) -> list[Sums]:
        return [
            Sums.of((*it.answers, it.target) for it in self.examples if self._fold_of[it.key] == at)
            for at in range(FOLDS)
        ]

    @cached_property
    def _without_each_fold(self) -> list[tuple[Weights, float]]:
        """The weights and the constant. Even the penalty is chosen without that fold."""
        rests = ([it for it in self._folds if it is not own] for own in self._folds)
        return [(tuned(rest), Sums.total(rest).mean_target) for rest in rests]

    @cached_property
    def weights(self) -> Weights:
        return tuple(round(it, _PLACES) + 0.0 for it in tuned(self._folds))

    @cached_property
    def _squares(self) -> list[list[float]]:
        """For each example, in the order of Errors."""
        squares = []
        for key, answers, target in self.examples:
            weights, constant = self._without_each_fold[self._fold_of[key]]
            guesses = weighted_score(weights, answers), score_on_scale(fmean(answers)), constant
            squares.append([(guess - target) ** 2 for guess in guesses])
        return squares

    @cached_property
    def errors(self) -> Errors:
        return Errors(*(sqrt(fmean(it)) for it in zip(*self._squares, strict=True)))

    def gain_over(self, rival: Literal["plain_mean", "constant"]) -> Estimate:
        """In squared error, paired by reply. Above 0, the fitted weights do better."""
        place = Errors._fields.index(rival)
        gains = [it[place] - it[0] for it in self._squares]
        return Estimate(fmean(gains), *mean_interval(gains))

    @cached_property
    def criteria(self) -> list[Criterion]:
        """The weightiest first."""
        found = (
            Criterion(question, self.weights[at], self._folds_agreeing(at))
            for at, question in enumerate(self.judge.rubric.criteria, 1)
        )
        return sorted(found, key=lambda it: -abs(it.weight))

    def _folds_agreeing(self, at: int) -> int:
        return sum(own[at] * self.weights[at] > 0 for own, _ in self._without_each_fold)

    def rubric(self, name: str) -> Rubric:
        """Without the questions that have no weight, as each would cost a call."""
        kept = [it for it in self.criteria if it.weight]
        weights = self.weights[0], *(it.weight for it in kept)
        return Rubric(name, self.judge.rubric.text, tuple(it.question for it in kept), weights)


def fit_of(judge: Judge, trials: Sequence[Trial], rated: Sequence[Rated]) -> Fit | None:
    """To the ratings if they are enough, and else to the check. None if there is neither."""
    # The ratings that are held aside stay unseen, to test the fitted rubric on.
    shown = ((it.trial, it.rating.score) for it in rated if not it.held_aside)
    outcomes = [(it, SCALE[-1] if it.passed else SCALE[0]) for it in trials if not it.grade.keyless]
    fits = [Fit(judge, "ratings", shown)] * bool(rated)
    fits += [Fit(judge, "check", outcomes)] * bool(outcomes)
    return next((it for it in fits if it.is_possible), fits[0] if fits else None)
