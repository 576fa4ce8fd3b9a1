"""Report of one run, finished or not: its figures, from its results alone."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from operator import attrgetter

from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import MAIN_BRANCH, Arm, ArmLabel, ArmResult, Role
from reflectlab.patterns.arms.table import SCORED_ARMS, arm_kind, named_model, place_in_table
from reflectlab.reports.arms.findings import Test, corrected_together
from reflectlab.reports.scores import ArmScore, Changes, Score, pair_up, weigh
from reflectlab.runs.authorship import arm_label, is_given
from reflectlab.runs.log.records import Header
from reflectlab.runs.model_slots import arm_slots
from reflectlab.tasks.task import Task

_SAMPLE = attrgetter("sample")
_NO_SECOND_TRY = Outcome.RIGHT, Outcome.DOWN
_NEGLIGIBLE = Fraction(1, 20)
Overrules = Mapping[tuple[str, int, ArmLabel], Outcome]
"""A person's grades, by task, repeat and arm. They are shown apart, and change no figure."""


class Report:
    """The first answer is always scored, since every other arm is measured against it.

    No figure mixes a model's first answers with given ones. In a run that has both, the figures
    are the model's, and the rest are in `apart`.
    """

    def __init__(
        self,
        header: Header,
        tasks: Sequence[Task],
        results: Iterable[ArmResult],
        overrules: Overrules | None = None,
        is_live: bool = False,
    ) -> None:
        self.header = header
        self.is_live = is_live
        self.overrules = overrules or {}
        self.tasks = {task.id: task for task in tasks}
        own = [task for task in tasks if not is_given(task)]
        self.is_given = bool(tasks) and not own
        """Every first answer was given, so no figure is a model's own."""
        self.covered = {task.id: task for task in own or tasks}
        """The tasks that the figures are over."""
        self._results: dict[ArmLabel, dict[str, list[ArmResult]]] = defaultdict(dict)
        self._aside: set[tuple[str, ArmLabel, int, str]] = set()
        for result in results:
            if result.task in self.tasks:
                self._take(result)
        others = sorted(self._results, key=place_in_table)
        self.arms: dict[ArmLabel, ArmScore] = {
            arm: self.score_of(self.covered, arm)
            for arm in dict.fromkeys((*header.plan.scored_arms, *others))
            # A judge on the bench changes no answer, so it has no score of its own.
            if arm_kind(arm).name in SCORED_ARMS
        }

    def _take(self, result: ArmResult) -> None:
        if result.branch != MAIN_BRANCH or result.unscored is not None:
            self._aside.add((result.task, result.arm, result.sample, result.branch))
            return
        by_task = self._results[result.arm]
        if (repeats := by_task.get(result.task)) is None:
            by_task[result.task] = [result]
            return
        place = bisect_left(repeats, result.sample, key=_SAMPLE)
        # After a retry, the later result takes the earlier one's place.
        again = place < len(repeats) and repeats[place].sample == result.sample
        repeats[place : place + again] = [result]

    @cached_property
    def apart(self) -> "Report | None":
        given = [task for task in self.tasks.values() if task.id not in self.covered]
        if not given:
            return None
        return Report(self.header, given, self.results(), self.overrules, self.is_live)

    @property
    def parts(self) -> list["Report"]:
        return [self, self.apart] if self.apart else [self]

    def label(self, arm: ArmLabel) -> str:
        return arm_label(arm, self.is_given)

    def results_of(self, task: str, arm: ArmLabel) -> Sequence[ArmResult]:
        return self._results[arm].get(task, ())

    def results(self) -> Iterator[ArmResult]:
        """By task, then repeat, then arm."""
        for task in self.tasks:
            own = [result for arm in self.arms for result in self.results_of(task, arm)]
            yield from sorted(own, key=_SAMPLE)

    def score_of(self, tasks: Iterable[str], arm: ArmLabel) -> ArmScore:
        by_task, tasks = self._results[arm], list(tasks)
        tried = [by_task[task] for task in tasks if task in by_task]
        untried = self._untried(tasks if arm_kind(arm).uses_key else (), arm)
        # While a run goes on, a few second tries are always on their way.
        is_negligible = self.is_live and untried <= _NEGLIGIBLE * len(tried)
        return ArmScore(tried, Fraction() if is_negligible else untried)

    def _untried(self, tasks: Iterable[str], arm: ArmLabel) -> Fraction:
        """The failed first answers that the arm has yet to finish, in tasks."""
        untried = Fraction()
        for task in tasks:
            firsts, tried = self.results_of(task, Arm.NONE), self.results_of(task, arm)
            if len(tried) < len(firsts) and not self.header.plan.is_for_agent(self.tasks[task]):
                failed = {it.sample for it in firsts if it.grade.outcome not in _NO_SECOND_TRY}
                untried += Fraction(len(failed.difference(map(_SAMPLE, tried))), len(firsts))
        return untried

    def tasks_in(self, arm: ArmLabel) -> int:
        return len(self.covered) - (0 if arm == Arm.NONE else len(self.agent_tasks))

    @cached_property
    def agent_tasks(self) -> list[str]:
        return [task.id for task in self.covered.values() if self.header.plan.is_for_agent(task)]

    @cached_property
    def compared_tasks(self) -> list[str]:
        """Those that every arm takes. An agent's task takes none but the first."""
        agents = set(self.agent_tasks)
        return [task for task in self.covered if task not in agents] or self.agent_tasks

    @property
    def agent_results(self) -> list[ArmResult]:
        return [it for task in self.agent_tasks for it in self.results_of(task, Arm.NONE)]

    def share(self, arm: ArmLabel) -> float | None:
        """The share of right answers, or None when nothing was scored."""
        return self.arms[arm].score.share if arm in self.arms else None

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The ids of each group's tasks."""
        groups = defaultdict(list)
        for task in self.covered.values():
            groups[task.group].append(task.id)
        return dict(groups)

    def against_control(self, arm: ArmLabel, tasks: Iterable[str]) -> Changes | None:
        """What the arm did that its control did not, if the run has both."""
        control = arm_kind(arm).control
        if control is None or not (arm in self.arms and control in self.arms):
            return None
        before, after = self._results[control], self._results[arm]
        return Changes(pair_up(before.get(task, ()), after.get(task, ())) for task in tasks)

    def p_value(self, arm: ArmLabel, tasks: Iterable[str]) -> float | None:
        """An arm that uses the key always beats the first answer, so only a control can test it."""
        if arm_kind(arm).uses_key:
            versus = self.against_control(arm, tasks)
            return versus.p_value if versus and versus.paired else None
        return None if arm == Arm.NONE else self.score_of(tasks, arm).changes.p_value

    def tests_over(self, tasks: Iterable[str]) -> dict[ArmLabel, Test]:
        tests = []
        for arm in self.arms:
            if arm_kind(arm).uses_key:
                changes = self.against_control(arm, tasks)
            else:
                changes = None if arm == Arm.NONE else self.score_of(tasks, arm).changes
            tests += [Test(arm, changes)] if changes else []
        return {test.arm: test for test in corrected_together(tests)}

    @cached_property
    def tests(self) -> dict[ArmLabel, Test]:
        return self.tests_over(self.covered)

    def overruled(self, result: ArmResult) -> Outcome | None:
        return self.overrules.get((result.task, result.sample, result.arm))

    def after_overrules(self, arm: ArmLabel) -> tuple[int, Score]:
        """How many of the arm's grades a person overruled, and its score by theirs."""
        tasks = self.arms[arm].tasks
        grades = [(self.overruled(it), it, len(task)) for task in tasks for it in task]
        outcomes = weigh((theirs or it.grade.outcome, times) for theirs, it, times in grades)
        return sum(theirs is not None for theirs, _, _ in grades), Score(outcomes)

    @property
    def keyed_arms(self) -> list[ArmLabel]:
        return sorted((arm for arm in self.arms if arm_kind(arm).uses_key), key=place_in_table)

    @property
    def critic_arms(self) -> list[ArmLabel]:
        return [arm for arm in self.arms if arm_kind(arm).gives_verdict]

    def critic_of(self, arm: ArmLabel) -> str | None:
        """The model that wrote the arm's reviews."""
        if arm_slots([arm]).get(arm) is not Role.CRITIC:
            return self.header.model_name(Role.CRITIC)
        server = self.header.named_servers.get(arm)
        return server.model_name if server else named_model(arm)

    @property
    def model(self) -> str | None:
        """Who wrote the first answers that the figures are over, if a model did."""
        return None if self.is_given else self.author

    @property
    def author(self) -> str | None:
        """The author's name as the server serves it."""
        author = self.header.servers.get(Role.AUTHOR)
        return author.model if author else self.header.model_name()

    @property
    def any_down(self) -> bool:
        return any(arm.score.down for part in self.parts for arm in part.arms.values())

    @property
    def set_aside(self) -> int:
        return len(self._aside)

    @property
    def lost(self) -> int:
        """The tasks that never reached the log, as happens on a full disk."""
        return max(0, self.header.task_count - len(self.tasks))

    @property
    def unfinished(self) -> int:
        repeat = self.header.plan.repeat
        ended = sum(len(repeats) for arm in self.arms for repeats in self._results[arm].values())
        ended += sum(
            branch == MAIN_BRANCH
            and arm in self.arms
            and all(result.sample != sample for result in self.results_of(task, arm))
            for task, arm, sample, branch in self._aside
        )
        cells = sum(part.tasks_in(arm) for part in self.parts for arm in self.arms)
        return max(0, (cells + self.lost * len(self.arms)) * repeat - ended)

    @cached_property
    def given(self) -> int:
        """The tasks whose first answer came from the task file."""
        return sum(map(is_given, self.tasks.values()))
