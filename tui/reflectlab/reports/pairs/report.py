"""The figures of pairs that were judged in both orders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from reflectlab.core.pairs import TIE, Choice, Pick
from reflectlab.core.steps import Arm
from reflectlab.reports.judges.report import Agreement, Judged
from reflectlab.reports.statistics import mcnemar, wilson
from reflectlab.tasks.task import Task

JURY = "jury"


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.count, self.total)


@dataclass(frozen=True)
class JudgedPair:
    """One judge's two choices, both numbered as in the task."""

    task: Task
    given: Choice
    swapped: Choice

    @property
    def label(self) -> Pick | None:
        return self.task.rival.label if self.task.rival else None

    @property
    def is_readable(self) -> bool:
        return bool(self.given.pick and self.swapped.pick)

    @property
    def is_steady(self) -> bool:
        return self.is_readable and self.given.pick == self.swapped.pick

    @property
    def changed_its_mind(self) -> bool:
        return self.is_readable and not self.is_steady

    @property
    def place_chosen(self) -> int | None:
        """1 if whichever came first won both times, and 2 if whichever came last did."""
        winners = self.given.winner, self.swapped.winner
        return self.given.winner if winners in ((1, 2), (2, 1)) else None

    @property
    def lean(self) -> float | None:
        """How much likelier a reply is to win when it comes first, from -1 to 1."""
        given, swapped = self.given.for_first, self.swapped.for_first
        return None if given is None or swapped is None else given - swapped


class PairScore:
    """An unreadable choice is not a right one. A pair that was down is in no figure."""

    def __init__(self, judge: str, pairs: Sequence[JudgedPair]) -> None:
        self.judge, self.pairs = judge, pairs
        self.labelled = [it for it in pairs if it.label in (1, 2)]
        self.right = self._among_labelled(lambda it: it.given.pick == it.label)
        self.right_swapped = self._among_labelled(lambda it: it.swapped.pick == it.label)
        self.right_in_both = self._among_labelled(
            lambda it: it.given.pick == it.swapped.pick == it.label
        )
        self.same_winner = Share(sum(it.is_steady for it in pairs), len(pairs))
        self.changed = [it for it in pairs if it.changed_its_mind]
        self.wrong_in_both = [
            it for it in self.labelled if it.is_steady and it.given.winner not in (None, it.label)
        ]
        self.unreadable = [it for it in pairs if not it.is_readable]
        self.first_both_times, self.last_both_times = (
            sum(it.place_chosen == place for it in pairs) for place in (1, 2)
        )
        choices = [own for it in pairs for own in (it.given, it.swapped)]
        self.ties = sum(it.pick == TIE for it in choices)

    def _among_labelled(self, holds: Callable[[JudgedPair], bool]) -> Share:
        return Share(sum(map(holds, self.labelled)), len(self.labelled))

    def wins(self, side: int) -> Share:
        """In both orders."""
        won = sum(it.is_steady and it.given.winner == side for it in self.pairs)
        return Share(won, len(self.pairs))

    @property
    def p_of_place(self) -> float:
        """The chance of so uneven a split, if it favoured neither place."""
        return mcnemar(self.first_both_times, self.last_both_times)


def judged_pair(report: Judged, task: Task, judge: str) -> JudgedPair | None:
    trial = report.trial_of.get(task.id)
    found = trial.judgement(judge) if trial else None
    return JudgedPair(task, *found.choices) if found and len(found.choices) == 2 else None


class PairReport(Judged):
    @cached_property
    def agreements(self) -> list[Agreement]:
        """No reply of a pair has a score."""
        return []

    @cached_property
    def scores(self) -> list[PairScore]:
        """The first is the run's own: its one judge, or else the jury, which each then follows."""
        each = [
            PairScore(judge, [it for task in self.tasks if (it := judged_pair(self, task, judge))])
            for judge in self.judges
        ]
        if not each[1:]:
            return each
        votes = zip(*(it.pairs for it in each), strict=False)
        pairs = [
            JudgedPair(
                own[0].task, _vote([it.given for it in own]), _vote([it.swapped for it in own])
            )
            for own in votes
        ]
        return [PairScore(JURY, pairs), *each]

    @cached_property
    def writers(self) -> tuple[str, ...]:
        """Who wrote every reply 1 and every reply 2, if they are the same two throughout."""
        names = {task.rival.names for task in self.tasks if task.rival}
        return names.pop() if len(names) == 1 else ()

    def why_unreadable(self, task: Task) -> str | None:
        """In English."""
        result = self.result(task, Arm.JUDGE)
        return (
            next((it.why_not for it in result.judgements if it.why_not), None) if result else None
        )


def _vote(choices: Sequence[Choice]) -> Choice:
    """A judge whose choice is unreadable has no vote."""
    if not (shares := [it.for_first for it in choices if it.for_first is not None]):
        return Choice()
    mean = round(fmean(shares), 9)
    weighted = all(it.first is not None for it in choices if it.pick)
    return Choice(1 if mean > 0.5 else 2 if mean < 0.5 else TIE, mean if weighted else None)
