"""The optimisation report's figures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import dropwhile, takewhile

from reflectlab.core.optimise_settings import PROPOSAL
from reflectlab.core.steps import Arm, ArmResult, Role, Usage, total_usage
from reflectlab.patterns.optimise.budget import choosers_of
from reflectlab.patterns.optimise.proposals import Dropped, Proposals
from reflectlab.patterns.optimise.trials import (
    CHECK,
    FEW_SHOT,
    SAMPLE,
    Trial,
    best_of,
    by_candidate,
    doubt_about_winner,
    mean_score,
    winner,
)
from reflectlab.reports.judges.report import Judged
from reflectlab.reports.optimise.lineage import Candidate, State, own_words
from reflectlab.reports.optimise.prompt_score import PromptScore, Reward, Way, rewards
from reflectlab.reports.statistics import spearman
from reflectlab.runs.experiment.trials import evaluators, trials_of
from reflectlab.runs.log.records import Header
from reflectlab.tasks.prompts.examples import (
    TRAINING,
    UNSEEN,
    candidate_of,
    example_of,
    in_split,
    parent_of,
)
from reflectlab.tasks.prompts.instructions import BASE, NOTICE, QUESTION
from reflectlab.tasks.task import Task

REWRITTEN, BEST_OF = "rewritten", "best-of"


class OptimiseReport(Judged):
    def __init__(
        self,
        header: Header,
        tasks: Sequence[Task],
        results: Iterable[ArmResult],
        wrapper: bool = False,
    ) -> None:
        super().__init__(header, tasks, results)
        assert header.plan.search
        self.settings, self.wrapper = header.plan.search, wrapper
        self.goal = self.settings.goal
        self.evaluators = evaluators(header.plan)
        self.examples = {split: in_split(tasks, split) for split in (TRAINING, UNSEEN)}
        self.lang = tasks[0].lang
        self.has_facts = all(task.check.facts for task in self.examples[TRAINING])
        self._proposing = [task for task in tasks if task.group == PROPOSAL]
        self._proposals = trials_of(header.plan, self._proposing, self.results)
        self._trials = {
            split: by_candidate(it for it in self.trials if it.task.group == split)
            for split in self.examples
        }

    @cached_property
    def _read(self) -> Proposals | None:
        """Up to the first that is to come, as it may turn a later one into a repeat."""
        if not self.examples[TRAINING]:
            return None
        read, done = Proposals(self.settings, self.examples[TRAINING]), self._proposals
        pairs = takewhile(lambda it: it[0].task is it[1], zip(done, self._proposing, strict=False))
        read.read(trial for trial, _ in pairs)
        return read

    @cached_property
    def _variants(self) -> dict[str, str]:
        return self._read.usable if self._read else {}

    @cached_property
    def rivals(self) -> list[str]:
        """The prompts that run on the training examples, less those that fell behind."""
        return [BASE, *(it for it in self._variants if it not in self._fell_behind)]

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each prompt that was tried, as it would be saved."""
        texts = {BASE: self.settings.base, **self._variants}
        if shown := next((it for it in self.judged_tasks if candidate_of(it) == FEW_SHOT), None):
            before, _, after = shown.prompt.rpartition(shown.bare_prompt)
            texts[FEW_SHOT] = before + (NOTICE if self.settings.sms else QUESTION) + after
        return texts

    @cached_property
    def dropped(self) -> dict[str, Dropped]:
        """The proposals that are out of the running, and why."""
        why = dict.fromkeys(self._fell_behind, Dropped.BEHIND)
        why |= self._read.dropped if self._read else {}
        return {name: why[name] for name in map(candidate_of, self._proposing) if name in why}

    @cached_property
    def _testing(self) -> bool:
        """The unseen test has begun. The base's tasks for it are in the log from the start."""
        unseen = (it for it in self.judged_tasks if it.group == UNSEEN)
        return any(candidate_of(it) != BASE or self.result(it, Arm.NONE) for it in unseen)

    @cached_property
    def _fell_behind(self) -> set[str]:
        """Those that the search went on without, to a longer heat, a new round or the test."""
        if not self.settings.is_reflective:
            return set()
        begun = Counter(candidate_of(it) for it in self.judged_tasks if it.group == TRAINING)
        latest = takewhile(
            lambda it: it.group == PROPOSAL,
            dropwhile(lambda it: it.group != PROPOSAL, reversed(self.tasks)),
        )
        in_race = [] if self._testing else [candidate_of(it) for it in latest]
        front = max((begun[name] for name in in_race), default=0)
        return {
            name
            for name in self._variants
            if 0 < len(self.score_of(name, TRAINING).trials) == begun[name] < begun[BASE]
            and (name not in in_race or begun[name] < front)
        }

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The base and each proposal in order, also while the run is going."""
        written = {
            BASE: own_words(self.settings.base),
            **(self._read.written if self._read else {}),
        }
        parents = {BASE: None} | {candidate_of(it): parent_of(it) for it in self._proposing}
        return [
            Candidate(
                name,
                parent,
                written.get(name, ""),
                written.get(parent or "", ""),
                self.score_of(name, TRAINING),
                self._state_of(name),
                self.dropped.get(name),
            )
            for name, parent in parents.items()
        ]

    def _state_of(self, name: str) -> State:
        if name in self.dropped:
            return "dropped"
        return "chosen" if name == self.best else "complete" if self._ran_all(name) else "running"

    def _ran_all(self, name: str) -> bool:
        return len(self.score_of(name, TRAINING).trials) == len(self.examples[TRAINING])

    @cached_property
    def _down(self) -> list[Task]:
        return [it for it in self.judged_tasks if self.why_down(it) is not None]

    @cached_property
    def _down_counts(self) -> Counter[tuple[str, str]]:
        return Counter((candidate_of(it), it.group) for it in self._down)

    def score_of(self, name: str, split: str) -> PromptScore:
        trials = self._trials[split].get(name, ())
        return PromptScore(trials, self._down_counts[name, split], self.goal)

    def overall(self, name: str) -> PromptScore:
        trials = [it for own in self._trials.values() for it in own.get(name, ())]
        return PromptScore(trials, goal=self.goal)

    @cached_property
    def trained(self) -> bool:
        all_proposed = (
            self._testing
            if self.settings.is_reflective
            else len(self._proposals) >= self.settings.variants
        )
        return bool(self._read) and all_proposed and all(map(self._ran_all, self.rivals))

    @property
    def finished(self) -> bool:
        return self.trained and super().finished

    @cached_property
    def winners(self) -> dict[str, str | None]:
        """By each evaluator that chooses. Empty until training is complete."""
        choosers = choosers_of(self.settings, self.header.plan.judges) if self.trained else []
        return {it: winner(self._training, it) for it in choosers}

    @property
    def best(self) -> str | None:
        """The goal's winner, which is the result."""
        return self.winners.get(self.goal)

    @property
    def leader(self) -> str | None:
        """The best so far, of those that have run on every training example."""
        return winner((it for it in self._training if self._ran_all(it.candidate)), self.goal)

    @cached_property
    def _training(self) -> list[Trial]:
        return [it for name in self.rivals for it in self.score_of(name, TRAINING).trials]

    @cached_property
    def doubts(self) -> dict[str, str]:
        """For each judge whose winner rests on few scores, a warning."""
        return {by: it for by in self.winners if (it := doubt_about_winner(self._training, by))}

    def prompt_means(self, judge: str) -> dict[str, tuple[float, float]]:
        """The check's and the judge's mean of each prompt, on the training examples."""
        means = {}
        for name in self.rivals if self.goal == CHECK else ():
            trials = self.score_of(name, TRAINING).trials
            checked, judged = mean_score(trials, CHECK), mean_score(trials, judge)
            if checked is not None and judged is not None:
                means[name] = checked, judged
        return means

    def prompt_correlation(self, judge: str) -> float | None:
        return spearman(list(self.prompt_means(judge).values()))

    @cached_property
    def rewards(self) -> list[Reward]:
        if not (best := self.winners.get(CHECK)):
            return []
        scores = {name: self.score_of(name, TRAINING) for name in self.rivals}
        judges = (it for it in self.judges if it not in self.doubts)
        return [it for judge in judges for it in rewards(judge, scores, (best, BASE))]

    @cached_property
    def ways(self) -> list[Way]:
        """Each way to better replies, on the unseen examples."""
        chosen = [(REWRITTEN, name, by) for by, name in self.winners.items() if name]
        ways = []
        for method, name, by in [(BASE, BASE, None), *chosen, (FEW_SHOT, FEW_SHOT, None)]:
            if (own := self.score_of(name, UNSEEN)).trials:
                usage = self.cost((it.task for it in own.trials), Arm.NONE)[1]
                ways.append(Way(method, name, by, own, 1, 0, usage))
        return ways + self._best_of_n()

    def _best_of_n(self) -> list[Way]:
        number = self.settings.samples
        names = [f"{SAMPLE}-{it}" for it in range(1, number + 1)]
        drawn = [self.score_of(name, UNSEEN).trials for name in names]
        if not drawn:
            return []
        whole = set.intersection(*({example_of(it.task) for it in own} for own in drawn))
        samples = [it for own in drawn for it in own if example_of(it.task) in whole]
        down = len({example_of(it) for it in self._down if candidate_of(it) in names})
        written, judged = (
            self.cost((it.task for it in samples), arm)[1] for arm in (Arm.NONE, Arm.JUDGE)
        )
        asked = {CHECK: 0} | {it.name: number * it.calls for it in self.header.plan.judges}
        ways = []
        for by, calls in asked.items():
            if by in self.evaluators and mean_score(samples, by) is not None:
                # A result has the tokens of all its judges as one sum.
                counted = self.judges == [by]
                usage = total_usage((written, judged)) if counted else written
                kept = PromptScore(best_of(samples, by), down, self.goal)
                ways.append(
                    Way(BEST_OF, f"{BEST_OF}-{number}", by, kept, number, calls, usage, counted)
                )
        return ways

    @cached_property
    def own_judges(self) -> list[str]:
        """The judges that are the author's model."""
        header = self.header
        author = {header.model_name(), header.all_roles[Role.AUTHOR].model} - {None}
        author |= {info.model for role, info in header.servers.items() if role is Role.AUTHOR}
        usual = header.model_name(Role.JUDGE)
        return [it.name for it in header.plan.judges if (it.model or usual) in author]

    @property
    def proposer(self) -> str | None:
        """The model that wrote the proposals."""
        return self.header.model_name(Role.CRITIC if self.settings.proposer else Role.AUTHOR)

    @property
    def costs(self) -> dict[str, tuple[int, Usage]]:
        return {
            "proposals": self.cost(self._proposing, Arm.NONE),
            "messages": self.cost(self.judged_tasks, Arm.NONE),
            **(super().costs if self.judges else {}),
        }
