"""Trials, each one prompt on one example, and choosing among prompts by an evaluator."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from reflectlab.core.judging import Judgement, share_of_scale
from reflectlab.core.optimise_settings import CHECK as CHECK
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.tasks.prompts.examples import candidate_of, example_of
from reflectlab.tasks.prompts.instructions import BASE
from reflectlab.tasks.task import Task

FEW_SHOT, SAMPLE = "few-shot", "sample"
TIE = 1e-9
_ONE_IN = 5


@dataclass(frozen=True)
class Trial:
    task: Task
    reply: str
    grade: Grade
    judgements: Sequence[Judgement] = ()

    @property
    def candidate(self) -> str:
        return candidate_of(self.task)

    @property
    def check_score(self) -> float:
        """A trial is never down, and one with no key is compared with nothing."""
        return self.grade.score or 0.0

    @property
    def passed(self) -> bool:
        return self.grade.outcome is Outcome.RIGHT

    @property
    def cut_off(self) -> bool:
        return self.grade.outcome is Outcome.CUT_OFF

    def judgement(self, judge: str) -> Judgement | None:
        return next((it for it in self.judgements if it.judge == judge), None)

    def score(self, evaluator: str) -> float | None:
        if evaluator == CHECK:
            return self.check_score
        return own.score if (own := self.judgement(evaluator)) else None

    def share(self, evaluator: str) -> float | None:
        """The score from 0 to 1, which a judge gives from 1 to 5."""
        score = self.score(evaluator)
        return score if score is None or evaluator == CHECK else share_of_scale(score)


Try = Callable[[Sequence[Task]], Awaitable[list[Trial]]]
"""Has every task answered, checked and judged, many at once."""


def mean_score(trials: Iterable[Trial], evaluator: str) -> float | None:
    """Over the replies that have a score. A missing one is never given a value."""
    scores = [score for trial in trials if (score := trial.score(evaluator)) is not None]
    return fmean(scores) if scores else None


def scored(trials: Iterable[Trial], evaluator: str) -> int:
    return sum(trial.score(evaluator) is not None for trial in trials)


def is_patchy(trials: Sequence[Trial], evaluator: str) -> bool:
    """A fifth or more have no score, so a mean may not speak for them all."""
    return _ONE_IN * (len(trials) - scored(trials, evaluator)) >= len(trials) > 0


def doubt_about_winner(training: Sequence[Trial], evaluator: str) -> str | None:
    """A warning, if many scores are missing overall or from the winner's own."""
    if not (name := winner(training, evaluator)):
        return None
    own = by_candidate(training)[name]
    if not (is_patchy(training, evaluator) or is_patchy(own, evaluator)):
        return None
    overall = tr_plural(
        "Do not rely on the choice of {judge}: it scored only {scored:,} of {n:,} training reply.",
        "Do not rely on the choice of {judge}: it scored only {scored:,} of {n:,} "
        "training replies.",
        len(training),
        judge=one_line(evaluator),
        scored=scored(training, evaluator),
    )
    of_the_winner = tr(
        "For {prompt}, it scored {scored:,} of {total:,}.",
        prompt=name,
        scored=scored(own, evaluator),
        total=len(own),
    )
    return f"{overall} {of_the_winner}"


def by_candidate(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    grouped: dict[str, list[Trial]] = {}
    for trial in trials:
        grouped.setdefault(trial.candidate, []).append(trial)
    return grouped


def winner(training: Iterable[Trial], evaluator: str) -> str | None:
    """Ties go to the base, and then to the earlier variant. None if nothing has a score."""
    candidates = sorted(by_candidate(training).items(), key=lambda it: it[0] != BASE)
    means = {name: it for name, own in candidates if (it := mean_score(own, evaluator)) is not None}
    best = max(means.values(), default=0)
    return next((name for name, score in means.items() if score >= best - TIE), None)


def best_of(samples: Iterable[Trial], evaluator: str) -> list[Trial]:
    """For each example, the sample that the evaluator likes best, or else the first."""
    by_example: dict[str, list[Trial]] = {}
    for trial in samples:
        by_example.setdefault(example_of(trial.task), []).append(trial)
    return [max(own, key=lambda it: it.score(evaluator) or 0) for own in by_example.values()]
