"""Optimisation of a prompt, as an experiment that writes more tasks as it goes."""

from collections.abc import Sequence
from contextlib import suppress

from reflectlab.core.events import Emit
from reflectlab.core.judging import Judge
from reflectlab.core.optimise_settings import OptimiseSettings
from reflectlab.core.steps import Arm
from reflectlab.core.translation import tr, tr_plural
from reflectlab.models.server.thinking_room import counting_calls
from reflectlab.patterns.optimise.budget import Costs, choosers_of
from reflectlab.patterns.optimise.loop import Optimiser
from reflectlab.patterns.optimise.trials import Trial, doubt_about_winner, winner
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.trials import trials_of
from reflectlab.runs.log.records import Plan
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.prompts.examples import TRAINING, UNSEEN, in_split
from reflectlab.tasks.task import Task


class _Interrupted(Exception):
    """A choice is never made on part of the evidence."""


class Optimisation(Experiment):
    async def _work(self, watch: Emit, tell: Warn) -> None:
        plan = self.header.plan
        assert plan.search
        training, unseen = in_split(self.tasks, TRAINING), in_split(self.tasks, UNSEEN)
        costs = costs_of(plan, self.tasks)
        results = plan.search.variants + len(plan.scored_arms) * costs.most_replies
        expected = min(results, costs.most_calls)
        self.tally.to_come = max(0, expected - self.tally.total)

        async def try_all(tasks: Sequence[Task]) -> list[Trial]:
            self._add(tasks)
            await self._run_tasks(tasks, watch)
            if len(trials := trials_of(plan, tasks, self.results)) < len(tasks):
                raise _Interrupted
            return trials

        def on_trained(trials: Sequence[Trial]) -> None:
            self.tally.to_come = 0
            _announce_winners(plan, trials, tell)

        prompts = self.setup.prompts[training[0].lang]
        with suppress(_Interrupted), counting_calls(bool(plan.search.budget)):
            optimiser = Optimiser(plan.search, prompts, try_all, plan.judges, on_trained)
            await optimiser.run(training, unseen)


def _announce_winners(plan: Plan, trials: Sequence[Trial], tell: Warn) -> None:
    assert plan.search
    choosers = choosers_of(plan.search, plan.judges)
    chosen = ", ".join(f"{by} → {winner(trials, by) or '–'}" for by in choosers)
    tell(tr("Chosen on the training examples: {chosen}. Now for the unseen ones.", chosen=chosen))
    for by in choosers:
        if doubt := doubt_about_winner(trials, by):
            tell(doubt)


def optimise_plan(settings: OptimiseSettings, judges: Sequence[Judge]) -> Plan:
    arms = (Arm.NONE, Arm.JUDGE) if judges else (Arm.NONE,)
    return Plan(arms, judges=tuple(judges), search=settings)


def costs_of(plan: Plan, examples: Sequence[Task]) -> Costs:
    assert plan.search
    training, unseen = (len(in_split(examples, split)) for split in (TRAINING, UNSEEN))
    return Costs(plan.search, plan.judges, training, unseen)


def most_calls(plan: Plan, examples: Sequence[Task]) -> dict[str, int | None]:
    """Each is the most that there can be. Under a budget, the parts cannot all reach theirs."""
    costs = costs_of(plan, examples)
    return {
        "calls": costs.most_calls,
        "proposals": costs.settings.variants,
        "messages" if costs.settings.sms else "replies": costs.most_replies,
        "judges": costs.most_replies * (costs.a_reply - 1),
        "reserved_for_unseen": costs.reserved,
        "budget": costs.settings.budget,
        "training": costs.training,
        "unseen": costs.unseen,
    }


def describe_calls(plan: Plan, examples: Sequence[Task]) -> str:
    costs = costs_of(plan, examples)
    replies, judged = costs.most_replies, costs.most_replies * (costs.a_reply - 1)
    if costs.settings.is_reflective:
        base = costs.training * costs.a_reply
        search = costs.most_calls - costs.reserved - base
        parts = [
            tr("{calls:,} to try the base", calls=base),
            tr("{calls:,} for the search", calls=search),
            tr("{calls:,} kept for the unseen test", calls=costs.reserved),
        ]
    else:
        parts = [
            tr_plural("{n:,} proposal", "{n:,} proposals", costs.settings.variants),
            tr_plural("{n:,} reply", "{n:,} replies", replies),
        ]
        if judged:
            parts.append(tr_plural("{n:,} short judge call", "{n:,} short judge calls", judged))
    total, listed = costs.most_calls, " · ".join(parts)
    return tr_plural(
        "Up to {n:,} call: {parts}.", "Up to {n:,} calls: {parts}.", total, parts=listed
    )
