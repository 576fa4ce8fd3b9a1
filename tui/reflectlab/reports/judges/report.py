"""The judge report's figures, which an optimisation has too. They need only the results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from reflectlab.core.explanations import Explanation
from reflectlab.core.judging import Jury, share_of_scale
from reflectlab.core.optimise_settings import PROPOSAL
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import MAIN_BRANCH, Arm, ArmLabel, ArmResult, Usage, total_usage
from reflectlab.patterns.optimise.trials import Trial, is_patchy, mean_score
from reflectlab.reports.judges.earlier import changes_of
from reflectlab.reports.judges.fit import Fit, fit_of
from reflectlab.reports.judges.human import Change, HumanAgreement, Rated, rated_trials
from reflectlab.reports.statistics import spearman
from reflectlab.runs.experiment.tally import cell_of
from reflectlab.runs.experiment.trials import trials_of
from reflectlab.runs.log.records import Header, RunKind
from reflectlab.tasks.ratings.store import RatingStore
from reflectlab.tasks.task import Task

# Just under a fifth, so that full marks for a reply with one part in five wrong count.
_LEAST_GAP = 0.19


@dataclass(frozen=True)
class Case:
    """A judge's score of one reply, beside the check's."""

    trial: Trial
    judge: str
    score: float

    @property
    def gap(self) -> float:
        """With the judge's 1 to 5 laid over the check's 0 to 1. Above 0, the judge is kinder."""
        return share_of_scale(self.score) - self.trial.check_score


def widest_first(cases: Iterable[Case]) -> list[Case]:
    apart = (case for case in cases if abs(case.gap) >= _LEAST_GAP)
    return sorted(apart, key=lambda case: -abs(case.gap))


class Agreement:
    def __init__(self, judge: str, trials: Sequence[Trial]) -> None:
        self.judge = judge
        scored = [(it, score) for it in trials if (score := it.score(judge)) is not None]
        self.weighted = sum(own.weighted for it, _ in scored if (own := it.judgement(judge)))
        self.plain = len(scored) - self.weighted
        self.missing = len(trials) - len(scored)
        self.is_patchy = is_patchy(trials, judge)
        self.scored = len(scored)
        self.mean = mean_score(trials, judge)
        self.cases = [Case(it, judge, score) for it, score in scored if not it.grade.keyless]

    @cached_property
    def correlation(self) -> float | None:
        return spearman([(case.trial.check_score, case.score) for case in self.cases])

    def among(self, passed: bool) -> list[Trial]:
        """A reply that was cut off is in neither."""
        return [it.trial for it in self.cases if it.trial.passed is passed and not it.trial.cut_off]

    @property
    def cut_off(self) -> list[Trial]:
        return [case.trial for case in self.cases if case.trial.cut_off]

    def mean_among(self, passed: bool) -> float | None:
        return mean_score(self.among(passed), self.judge)

    @cached_property
    def disagreements(self) -> list[Case]:
        return widest_first(self.cases)


class Judged:
    def __init__(self, header: Header, tasks: Sequence[Task], results: Iterable[ArmResult]) -> None:
        self.header, self.tasks = header, list(tasks)
        self.results = {cell_of(it): it for it in results if it.branch == MAIN_BRANCH}
        self.judges = [judge.name for judge in header.plan.judges]
        proposes = header.kind is RunKind.OPTIMISE
        self.judged_tasks = [it for it in tasks if not (proposes and it.group == PROPOSAL)]
        """The tasks whose replies are for the judges."""
        self.trials: list[Trial] = trials_of(header.plan, self.judged_tasks, self.results)
        self.trial_of = {trial.task.id: trial for trial in self.trials}

    def result(self, task: Task, arm: ArmLabel) -> ArmResult | None:
        return self.results.get((task.id, 0, arm))

    def why_down(self, task: Task) -> Explanation | None:
        grades = (it.grade for arm in (Arm.NONE, Arm.JUDGE) if (it := self.result(task, arm)))
        return next((it.why for it in grades if it.outcome is Outcome.DOWN), None)

    @cached_property
    def down(self) -> int:
        return sum(self.why_down(task) is not None for task in self.tasks)

    @property
    def finished(self) -> bool:
        return (
            len(self.trials) == len(self.judged_tasks) and len(self.tasks) >= self.header.task_count
        )

    @cached_property
    def agreements(self) -> list[Agreement]:
        return [Agreement(judge, self.trials) for judge in self.judges]

    @cached_property
    def disagreements(self) -> list[Case]:
        return widest_first(case for it in self.agreements for case in it.disagreements)

    @cached_property
    def jury_disagreement(self) -> float | None:
        """How far apart a reply's highest and lowest score are, on average."""
        juries = (Jury(trial.judgements) for trial in self.trials)
        apart = [jury.disagreement for jury in juries if jury.disagreement is not None]
        return fmean(apart) if apart else None

    def cost(self, tasks: Iterable[Task], arm: ArmLabel) -> tuple[int, Usage]:
        """Calls and tokens."""
        results = [result for task in tasks if (result := self.result(task, arm))]
        return sum(it.calls for it in results), total_usage(it.usage for it in results)

    @property
    def costs(self) -> dict[str, tuple[int, Usage]]:
        return {"judges": self.cost(self.judged_tasks, Arm.JUDGE)}


class JudgeReport(Judged):
    """Of saved replies, from a file or from a run."""

    @cached_property
    def ratings(self) -> RatingStore:
        """They are read now, so those made since the run count too."""
        return RatingStore()

    @cached_property
    def rated(self) -> list[Rated]:
        return rated_trials(self.trials, self.ratings)

    @cached_property
    def human_agreements(self) -> list[HumanAgreement]:
        return [HumanAgreement(judge, self.rated) for judge in self.judges if self.rated]

    @cached_property
    def changes(self) -> list[Change]:
        return changes_of(self.header, self.trials, self.human_agreements)

    @cached_property
    def fits(self) -> list[Fit]:
        asking = (it for it in self.header.plan.judges if it.rubric.criteria)
        return [fit for judge in asking if (fit := fit_of(judge, self.trials, self.rated))]
