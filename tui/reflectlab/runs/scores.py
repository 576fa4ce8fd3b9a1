"""Adding up the results of a run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import comb
from typing import Any

from reflectlab.core.outcomes import Change, CriticGrade, Outcome, compare, grade_critic
from reflectlab.core.steps import Arm, ArmResult
from reflectlab.tasks.task import Task


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided chance of a split this uneven, if the arm made no difference."""
    changed = fixed + broken
    tail = sum(comb(changed, few) for few in range(min(fixed, broken) + 1))
    return min(1.0, 2 * tail / (1 << changed))


@dataclass
class ArmScore:
    arm: Arm
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    changes: Counter[Change | None] = field(default_factory=Counter)
    critic: Counter[CriticGrade] = field(default_factory=Counter)
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    estimated: bool = False

    def add(self, result: ArmResult) -> None:
        self.outcomes[result.grade.outcome] += 1
        self.changes[compare(result.first, result.grade.outcome)] += 1
        if result.reviewed:
            self.critic[grade_critic(result.first, result.verdict)] += 1
        self.calls += result.calls
        self.tokens_in += result.usage.tokens_in
        self.tokens_out += result.usage.tokens_out
        self.estimated |= result.usage.estimated

    @property
    def scored(self) -> int:
        return self.outcomes.total() - self.outcomes[Outcome.DOWN]

    @property
    def share(self) -> float | None:
        return self.outcomes[Outcome.RIGHT] / self.scored if self.scored else None

    @property
    def p_value(self) -> float:
        return mcnemar(self.changes[Change.FIXED], self.changes[Change.BROKEN])

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {outcome.value: self.outcomes[outcome] for outcome in Outcome}
        fields |= {"calls": self.calls, "tokens_in": self.tokens_in, "tokens_out": self.tokens_out}
        fields["tokens_estimated"] = self.estimated
        if self.arm is not Arm.NONE:
            fields["fixed"] = self.changes[Change.FIXED]
            fields["broken"] = self.changes[Change.BROKEN]
            fields["p_value"] = self.p_value
        if self.arm is Arm.CRITIC:
            fields["caught"] = self.critic[CriticGrade.CAUGHT]
            fields["missed"] = self.critic[CriticGrade.MISSED]
            fields["false_alarms"] = self.critic[CriticGrade.FALSE_ALARM]
            fields["agreed"] = self.critic[CriticGrade.AGREED]
            fields["no_verdict"] = self.critic[CriticGrade.NO_VERDICT]
        return fields


class Scores:
    """The first answer is always scored, since every other arm is measured against it."""

    def __init__(
        self, tasks: Sequence[Task], arms: Iterable[Arm], results: Iterable[ArmResult]
    ) -> None:
        self.arms = {arm: ArmScore(arm) for arm in (Arm.NONE, *arms)}
        places = {task.id: place for place, task in enumerate(tasks)}
        order = list(self.arms)
        self.results = sorted(
            (result for result in results if result.task in places and result.arm in self.arms),
            key=lambda result: (places[result.task], result.sample, order.index(result.arm)),
        )
        for result in self.results:
            self.arms[result.arm].add(result)
        self.unfinished = len(tasks) * len(self.arms) - len(self.results)

    @property
    def any_down(self) -> bool:
        return any(score.outcomes[Outcome.DOWN] for score in self.arms.values())

    def as_json(self, run: str, model: str | None) -> dict[str, Any]:
        return {
            "run": run,
            "model": model,
            "arms": {arm.value: score.as_json() for arm, score in self.arms.items()},
            "results": [_result_json(result) for result in self.results],
        }


def _result_json(result: ArmResult) -> dict[str, Any]:
    return {
        "task": result.task,
        "arm": result.arm.value,
        "outcome": result.grade.outcome.value,
        "answer": result.grade.answer,
        "rounds": result.rounds,
        "seconds": result.seconds,
        "detail": result.grade.detail,
    }
