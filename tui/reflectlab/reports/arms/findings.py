"""Findings: the tests of a page, corrected together, and two sentences on what they show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.reports.render.page import CostPoint, Note
from reflectlab.reports.scores import Changes
from reflectlab.reports.statistics import SIGNIFICANT, holm


@dataclass(frozen=True)
class Test:
    """An arm of one run against another arm of it, or against the same arm of an earlier run."""

    arm: ArmLabel
    changes: Changes
    run: int = 0
    earlier_run: int | None = None
    corrected: float = 1.0
    """Its p, corrected for all the tests that were made with it."""

    @property
    def lead(self) -> int:
        """How many tasks more got better than worse, or 0 if that could be chance."""
        return self.changes.fixed - self.changes.broken if self.corrected < SIGNIFICANT else 0


def corrected_together(tests: Sequence[Test]) -> list[Test]:
    """One with no pair of answers is no test, and is dropped."""
    made = [test for test in tests if test.changes.paired]
    values = holm([test.changes.p_value for test in made])
    return [replace(test, corrected=p) for test, p in zip(made, values, strict=True)]


class Findings:
    """`points` and `names` go by a run's number and an arm. `runs` has the runs' names."""

    def __init__(
        self,
        tests: Sequence[Test],
        points: dict[tuple[int, ArmLabel], CostPoint],
        names: dict[tuple[int, ArmLabel], str],
        runs: Sequence[str],
        tasks: int,
    ) -> None:
        self._tests, self._points, self._runs, self._tasks = tests, points, runs, tasks
        self._names = names
        # With a run's name in each, fewer make a sentence that can be read.
        self._most = 2 if runs[1:] else 3
        # What anyone can deploy comes first, and then the largest effect.
        sure = sorted(
            (test for test in tests if test.lead),
            key=lambda test: (arm_kind(test.arm).uses_key, -abs(test.lead)),
        )
        # That one run beats another is said once, by their first answers if those show it.
        said: dict[object, Test] = {}
        for test in sure:
            key = test if test.earlier_run is None else (test.run, test.earlier_run, test.lead > 0)
            if key not in said or test.arm == Arm.NONE:
                said[key] = test
        self._helped = [test for test in said.values() if test.lead > 0]
        self._harmed = [test for test in said.values() if test.lead < 0]

    def sentences(self) -> Iterator[Note]:
        yield Note(self._what_helped(), "lead")
        if self._points:
            yield Note(self._what_it_cost(), "plain")

    def _what_helped(self) -> str:
        names = {
            "helped": _listed([self._described(test) for test in self._helped], self._most),
            "harmed": _listed([self._described(test) for test in self._harmed], self._most),
        }
        if self._helped and self._harmed:
            return tr("What helped beyond chance: {helped}; what did harm: {harmed}.", **names)
        if self._helped:
            return tr("What helped beyond chance: {helped}.", **names)
        if self._harmed:
            return tr("Nothing was shown to help, and {harmed} did harm beyond chance.", **names)
        keyed = any(arm_kind(arm).uses_key for _, arm in self._names)
        if not self._tests:
            return (
                tr(
                    "Nothing here can be tested: an approach that uses the expected answer "
                    "gains by luck alone."
                )
                if keyed
                else tr("There is no pair of answers yet to test against chance.")
            )
        if keyed:
            return tr_plural(
                "On {n:,} task, nothing was shown to help or harm beyond chance (using the "
                "expected answer, luck alone gives fixes).",
                "On {n:,} tasks, nothing was shown to help or harm beyond chance (using the "
                "expected answer, luck alone gives fixes).",
                self._tasks,
            )
        return tr_plural(
            "On {n:,} task, nothing was shown to help or harm beyond chance.",
            "On {n:,} tasks, nothing was shown to help or harm beyond chance.",
            self._tasks,
        )

    def _described(self, test: Test) -> str:
        if test.earlier_run is not None and test.arm == Arm.NONE:
            text = tr_later("{run} in place of {earlier} ({up:,} gained, {down:,} lost)")
        elif test.earlier_run is not None:
            text = tr_later("{run} in place of {earlier} ({arm}: {up:,} gained, {down:,} lost)")
        elif arm_kind(test.arm).uses_key:
            text = tr_later(
                "{name} (using the expected answer: {up:,} better than {control}, {down:,} worse)"
            )
        else:
            text = tr_later("{name} ({up:,} fixed, {down:,} broken)")
        return tr(
            text,
            name=self._names[test.run, test.arm],
            arm=one_line(test.arm.partition("@")[0]),
            control=arm_kind(test.arm).control,
            run=self._runs[test.run],
            earlier=self._runs[test.earlier_run or 0],
            up=test.changes.fixed,
            down=test.changes.broken,
        )

    def _what_it_cost(self) -> str:
        costs = {key: it for key, it in self._points.items() if it.tokens is not None}
        if not costs:
            return tr("No tokens were counted, so the cost is not known.")
        named = [*self._helped[: self._most], *self._harmed[: self._most]]
        keys = [key for test in named for key in (self._measured_from(test), (test.run, test.arm))]
        by_cost = sorted(costs, key=lambda key: costs[key].tokens or 0)
        if shown := [key for key in by_cost if key in keys]:
            each = [
                tr("{tokens} with {name}", tokens=costs[key].cost, name=self._priced(key))
                for key in shown
            ]
            return tr("In tokens, a task cost {costs}.", costs=_listed(each, len(each)))
        least, most = by_cost[0], by_cost[-1]
        if costs[least].cost == costs[most].cost:
            return tr("A task cost {tokens} tokens.", tokens=costs[least].cost)
        return tr(
            "A task cost from {least} tokens with {cheapest} to {most} with {dearest}.",
            least=costs[least].cost,
            cheapest=self._priced(least),
            most=costs[most].cost,
            dearest=self._priced(most),
        )

    def _priced(self, key: tuple[int, ArmLabel]) -> str:
        run, arm = key
        if arm != Arm.NONE:
            return self._names[key]
        if self._runs[1:]:
            return tr("{run} alone", run=self._runs[run])
        return tr("the first answer alone")

    @staticmethod
    def _measured_from(test: Test) -> tuple[int, ArmLabel]:
        if test.earlier_run is not None:
            return test.earlier_run, test.arm
        return test.run, arm_kind(test.arm).control or Arm.NONE


def _listed(items: Sequence[str], most: int) -> str:
    if not 1 < len(items) <= most:
        return first_few(items, most)
    return tr("{others} and {last}", others=", ".join(items[:-1]), last=items[-1])
