"""Scores of one arm. Each task weighs one, however often it was repeated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from statistics import fmean
from typing import TypeVar

from reflectlab.core.outcomes import Change, CriticGrade, Outcome, compare, grade_critic
from reflectlab.core.steps import ArmResult, Usage, total_usage
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.reports.statistics import mcnemar, wilson

Repeats = Sequence[ArmResult]
"""One task's results in one arm."""
Pairs = tuple[tuple[Outcome, Outcome], ...]
"""One task's outcomes before and after, a pair for each repeat."""
Finding = TypeVar("Finding")


def weigh(findings: Iterable[tuple[Finding, int]]) -> defaultdict[Finding, Fraction]:
    """Counts in tasks. Each finding comes with the number of repeats that share its task."""
    weights: defaultdict[Finding, Fraction] = defaultdict(Fraction)
    for (finding, repeats), times in Counter(findings).items():
        weights[finding] += Fraction(times, repeats)
    return weights


def pair_up(before: Repeats, after: Repeats) -> Pairs:
    """Like with like: setting one try against the mean of many would favour one side."""
    earlier = {result.sample: result.grade.outcome for result in before}
    return tuple([(earlier[it.sample], it.grade.outcome) for it in after if it.sample in earlier])


def net_change(pairs: Pairs) -> Change | None:
    """Which way a task went more often, or None when every pair has a side that was down."""
    changes = [change for pair in pairs if (change := compare(*pair))]
    lead = changes.count(Change.FIXED) - changes.count(Change.BROKEN)
    if not lead:
        return Change.UNCHANGED if changes else None
    return Change.FIXED if lead > 0 else Change.BROKEN


@dataclass(frozen=True)
class Score:
    outcomes: defaultdict[Outcome, Fraction]
    lost_failures: Fraction = Fraction()
    """Failed answers whose second try was down or is missing. Right ones need none, so a share
    would flatter."""

    @property
    def right(self) -> Fraction:
        return self.outcomes[Outcome.RIGHT]

    @property
    def down(self) -> Fraction:
        return self.outcomes[Outcome.DOWN]

    @cached_property
    def scored(self) -> Fraction:
        return sum(self.outcomes.values(), -self.down)

    @property
    def share(self) -> float | None:
        return float(self.right / self.scored) if self.scored and not self.lost_failures else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(float(self.right), float(self.scored))


class Changes:
    """How many tasks got better and worse. Each has one vote in the test."""

    def __init__(self, tasks: Iterable[Pairs]) -> None:
        votes: Counter[Change | None] = Counter()
        self.net_fixes = 0
        """Fixes less breaks over every repeat, to set against the tokens of every repeat."""
        for pairs, times in Counter(tasks).items():
            votes[net_change(pairs)] += times
            each = [compare(*pair) for pair in pairs]
            self.net_fixes += times * (each.count(Change.FIXED) - each.count(Change.BROKEN))
        self.fixed, self.broken = votes[Change.FIXED], votes[Change.BROKEN]
        self.paired = votes.total() - votes[None]

    @cached_property
    def p_value(self) -> float:
        return mcnemar(self.fixed, self.broken)


@dataclass(frozen=True)
class RoundScore:
    score: Score
    """Where every task stood after this round, those that had stopped earlier included."""
    ran: Fraction
    usage: Usage


def _is_lost_failure(result: ArmResult) -> bool:
    went_down = result.grade.outcome is Outcome.DOWN and result.first is not Outcome.DOWN
    return went_down and arm_kind(result.arm).uses_key


def _is_loop(result: ArmResult) -> bool:
    is_cut = result.grade.outcome is Outcome.CUT_OFF
    return is_cut and any(reason.code == "reply.loop" for reason in result.grade.reasons)


class ArmScore:
    """One arm over some tasks. Each figure is worked out when first asked for."""

    def __init__(self, tasks: Sequence[Repeats], untried: Fraction = Fraction()) -> None:
        self.tasks = tasks
        self._untried = untried

    @cached_property
    def score(self) -> Score:
        outcomes = weigh([(it.grade.outcome, len(task)) for task in self.tasks for it in task])
        if not outcomes.get(Outcome.DOWN):
            return Score(outcomes, self._untried)
        lost = weigh((_is_lost_failure(it), len(task)) for task in self.tasks for it in task)
        return Score(outcomes, lost[True] + self._untried)

    @cached_property
    def changes(self) -> Changes:
        return Changes([tuple([(it.first, it.grade.outcome) for it in t]) for t in self.tasks])

    @cached_property
    def critic(self) -> defaultdict[CriticGrade, Fraction]:
        return weigh(
            (grade_critic(it.first, it.verdict), len(task))
            for task in self.tasks
            for it in task
            if it.reviewed
        )

    @cached_property
    def mean_score(self) -> float | None:
        """None unless a check gave credit for part of an answer."""
        if all(it.grade.part_score is None for task in self.tasks for it in task):
            return None
        scores = weigh((it.grade.score, len(task)) for task in self.tasks for it in task)
        known = {score: float(tasks) for score, tasks in scores.items() if score is not None}
        if not known or self.score.lost_failures:
            return None
        return fmean(known, list(known.values()))

    @cached_property
    def loops(self) -> Fraction:
        """Those of the cut-off answers that were stopped for repeating themselves."""
        return weigh((_is_loop(it), len(task)) for task in self.tasks for it in task)[True]

    @cached_property
    def calls(self) -> int:
        return sum([result.calls for task in self.tasks for result in task])

    @cached_property
    def usage(self) -> Usage:
        return total_usage([result.usage for task in self.tasks for result in task])

    @property
    def tokens_per_net_fix(self) -> float | None:
        tokens, fixes = self.usage.total, self.changes.net_fixes
        return tokens / fixes if fixes > 0 else None

    @cached_property
    def by_repeat(self) -> dict[int, Score]:
        counts = weigh([((it.sample, it.grade.outcome), 1) for task in self.tasks for it in task])
        scores: dict[int, Score] = {}
        for (sample, outcome), times in sorted(counts.items()):
            scores.setdefault(sample, Score(defaultdict(Fraction))).outcomes[outcome] = times
        return scores

    @cached_property
    def unsteady(self) -> int:
        """The tasks that were right in some repeats and not in others."""
        seen = Counter([frozenset([it.grade.outcome for it in task]) for task in self.tasks])
        return sum(
            times
            for outcomes, times in seen.items()
            if Outcome.RIGHT in outcomes and outcomes - {Outcome.RIGHT, Outcome.DOWN}
        )

    @cached_property
    def by_round(self) -> list[RoundScore]:
        most = max((len(it.by_round) for task in self.tasks for it in task), default=0)
        return [self._round(index) for index in range(most)]

    def _round(self, index: int) -> RoundScore:
        outcomes, ran, costs = [], [], []
        for task in self.tasks:
            for result in task:
                if index < len(result.by_round):
                    outcomes.append((result.by_round[index].outcome, len(task)))
                    ran.append((True, len(task)))
                    costs.append(result.by_round[index].usage)
                else:
                    outcomes.append((result.grade.outcome, len(task)))
        score = Score(weigh(outcomes), self.score.lost_failures)
        return RoundScore(score, weigh(ran)[True], total_usage(costs))
