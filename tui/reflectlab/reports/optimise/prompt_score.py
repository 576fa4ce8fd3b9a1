"""Prompt scores: how one prompt did on some examples."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum

from reflectlab.core.judging import score_on_scale, share_of_scale
from reflectlab.core.outcomes import CheckFault
from reflectlab.core.steps import Usage
from reflectlab.patterns.optimise.trials import (
    CHECK,
    Trial,
    is_patchy,
    mean_score,
    scored,
)
from reflectlab.reports.statistics import mcnemar, wilson
from reflectlab.tasks.prompts.examples import example_of

# A fault counts against a prompt if this much more of its replies have it than of another's.
_LOSS = 0.25


@dataclass(frozen=True)
class Duel:
    """One prompt against another, example by example."""

    better: int
    worse: int
    same: int

    def __str__(self) -> str:
        return f"+{self.better} −{self.worse}"

    @property
    def pairs(self) -> int:
        return self.better + self.worse + self.same

    @property
    def p_value(self) -> float:
        return mcnemar(self.better, self.worse)


@dataclass(frozen=True)
class PromptScore:
    trials: Sequence[Trial]
    down: int = 0
    """The examples that the server failed on, which are in no score."""
    goal: str = CHECK
    """The evaluator that is meant where none is named."""

    def mean(self, evaluator: str | None = None) -> float | None:
        return mean_score(self.trials, evaluator or self.goal)

    @cached_property
    def shares(self) -> dict[str, float]:
        """By example, each score that there is, from 0 to 1."""
        shares = ((example_of(it.task), it.share(self.goal)) for it in self.trials)
        return {at: share for at, share in shares if share is not None}

    def scored(self, evaluator: str) -> int:
        return scored(self.trials, evaluator)

    @property
    def interval(self) -> tuple[float, float]:
        """An example counts once, as the parts of one reply stand or fall together."""
        low, high = wilson(fsum(self.shares.values()), len(self.shares))
        return (low, high) if self.goal == CHECK else (score_on_scale(low), score_on_scale(high))

    def along_bar(self, score: float) -> float:
        """From 0 to 1, whichever scale the goal has."""
        return score if self.goal == CHECK else share_of_scale(score)

    def against(self, other: "PromptScore") -> Duel:
        gains = [it - other.shares[at] for at, it in self.shares.items() if at in other.shares]
        return Duel(sum(it > 0 for it in gains), sum(it < 0 for it in gains), gains.count(0))

    @cached_property
    def faults(self) -> Counter[CheckFault]:
        """How many replies have each."""
        return Counter(fault for trial in self.trials for fault in trial.grade.faults)

    def worse_than(self, other: "PromptScore") -> list[CheckFault]:
        """The costly faults that it has far more often, the widest gap first."""
        gaps = (self.faults - other.faults).most_common()
        return [fault for fault, gap in gaps if fault.costs and gap >= _LOSS * len(self.trials)]

    @property
    def cut_off(self) -> int:
        return sum(it.cut_off for it in self.trials)


@dataclass(frozen=True)
class Way:
    """A way to get replies, with what it took to write them."""

    method: str
    name: str
    chosen_by: str | None
    score: PromptScore
    calls: int
    judge_calls: int
    """Both are for each use."""
    usage: Usage
    """Over all the examples: the author's, and the judge's if `judge_counted`."""
    judge_counted: bool = False

    @property
    def tokens(self) -> tuple[float, float]:
        """In and out, for each use."""
        uses = len(self.score.trials)
        return self.usage.tokens_in / uses, self.usage.tokens_out / uses


@dataclass(frozen=True)
class Reward:
    """A judge put a prompt above a rival, although it fails a part of the key more often."""

    judge: str
    prompt: str
    rival: str
    fault: CheckFault


def rewards(
    judge: str, prompts: Mapping[str, PromptScore], rivals: Sequence[str]
) -> Iterator[Reward]:
    """At most one a prompt: against the first rival that shows it, for the part lost most."""
    judged = {name: own for name, own in prompts.items() if not is_patchy(own.trials, judge)}
    means = {name: it for name, own in judged.items() if (it := own.mean(judge)) is not None}
    for name in sorted(means, key=lambda name: -means[name]):
        for rival in (it for it in rivals if it in means and means[name] > means[it]):
            if lost := [it for it in prompts[name].worse_than(prompts[rival]) if it.name]:
                yield Reward(judge, name, rival, lost[0])
                break
