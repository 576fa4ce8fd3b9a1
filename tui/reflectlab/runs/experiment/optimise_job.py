"""What was asked of `optimize`, read and checked before anything is called."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path

import msgspec

from reflectlab.checks.spec import NO_KEY
from reflectlab.core.errors import UserError
from reflectlab.core.judging import Judge
from reflectlab.core.languages import Lang
from reflectlab.core.limits import MOST
from reflectlab.core.optimise_settings import (
    CHECK,
    FEWEST_TO_TELL,
    USUAL_EXAMPLES,
    Method,
    OptimiseSettings,
)
from reflectlab.core.settings import RoleSettings, Settings, check_option, is_built_in
from reflectlab.core.steps import Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.patterns.optimise.budget import Costs
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.optimisation import (
    Optimisation,
    costs_of,
    describe_calls,
    optimise_plan,
)
from reflectlab.runs.experiment.panel import Loaded, Panel
from reflectlab.runs.log.records import Plan
from reflectlab.runs.log.writer import Warn
from reflectlab.runs.setup import Setup
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.reading import TaskFile, read_file, read_questions
from reflectlab.tasks.lookup import find_tasks, tell_of
from reflectlab.tasks.notices import is_notice
from reflectlab.tasks.prompts.examples import as_examples
from reflectlab.tasks.prompts.instructions import BASE, NO_INSTRUCTION, load_instruction
from reflectlab.tasks.prompts.rubrics import USUAL_RUBRICS
from reflectlab.tasks.prompts.splits import (
    TRAINING,
    UNSEEN,
    Placed,
    sample,
    sizes_within,
    split_named,
    split_up,
)
from reflectlab.tasks.suites.shipped import GENERATED
from reflectlab.tasks.task import Task

_OUTSIDE_SMS = {"variants": 9, "shots": 0, "samples": 0}
_LEAST_TOKENS, _LEAST_FOR_A_PROPOSAL = 256, 1024
_TOKENS_A_WORD = 8
# Under a budget, examples are given up only if fewer variants than the first would fit, and then
# enough of them to fit the second.
_FEWEST_VARIANTS, _ROOMY = 2, 4
_change = msgspec.structs.replace


@dataclass(frozen=True)
class Examples:
    """Where the examples come from, and the prompt that they begin under."""

    source: str = "sms"
    lang: Lang | None = None
    seed: int | None = None
    max_words: int | None = None
    prompt: str | None = None
    options: FileOptions = INFERRED
    limit: int | None = None
    """The most to use, in both splits together."""


@dataclass(frozen=True)
class OptimiseJob:
    what: str
    tasks: Sequence[Task]
    plan: Plan
    proposer: str | None = None
    """MODEL or MODEL@URL, where it is not the author."""

    @classmethod
    def read(
        cls,
        asked: Examples,
        sizes: Mapping[str, int | None],
        panel: Panel,
        tell: Warn,
        method: Method | None = None,
        proposer: str | None = None,
    ) -> "OptimiseJob":
        """`sizes` has any of variants, shots, samples and budget that are not to be the usual."""
        has_judge = any(map(str.strip, (*panel.rubrics, *panel.models)))
        tasks = _with_limit(_without_agents(_find(asked, has_judge, tell), tell), asked.max_words)
        # The prompt `base` asks for a notice to be shortened, so naming it says what these are.
        lang, says_so = tasks[0].lang, asked.prompt == BASE
        sms = all(is_notice(task) or (says_so and task.check.facts) for task in tasks)
        named = asked.prompt or (BASE if sms else None)
        name, base = load_instruction(named, lang) if named else (BASE, NO_INSTRUCTION)
        usual = USUAL_RUBRICS if sms else USUAL_RUBRICS[:1]
        judges = panel.judges(usual, lang) if sms or has_judge else ()
        given = {field: it for field, it in sizes.items() if it is not None}
        wanted = OptimiseSettings(
            base,
            method=method or ("rewrite" if sms else "reflective"),
            sms=sms,
            goal=judges[0].name if any(it.check == NO_KEY for it in tasks) else CHECK,
            seed=asked.seed or 0,
        )
        wanted = _change(
            wanted,
            **({} if sms else _OUTSIDE_SMS) | given,
            proposer=bool(proposer) or not wanted.tests_every_prompt,
        )
        _refuse_unfit(wanted)
        placed = split_up(tasks, asked.seed if sms else wanted.seed)
        most = asked.limit or _examples_to_use(wanted, judges, placed)
        examples = as_examples(sample(placed, most, wanted.seed), base)
        if wanted.method == "rewrite" and len(examples) == len(tasks):
            _refuse_idle_seed(asked, tasks)
        wanted = _within_budget(costs_of(optimise_plan(wanted, judges), examples), given)
        plan = _change(optimise_plan(wanted, judges), prompt=None if name == BASE else name)
        for note in _account(plan, placed, examples, asked):
            tell(note)
        return cls(asked.source, examples, plan, proposer)

    @property
    def search(self) -> OptimiseSettings:
        assert self.plan.search
        return self.plan.search

    def ending_with(self, save_as: str | None, wrapper: bool) -> "OptimiseJob":
        wanted = _change(self.search, save_as=save_as, wrapper=wrapper)
        return replace(self, plan=_change(self.plan, search=wanted))

    @property
    def calls(self) -> str:
        return describe_calls(self.plan, self.tasks)

    def start(
        self, settings: Settings, warn: Warn, loaded: Loaded = None, keep_limit: bool = False
    ) -> Experiment:
        """The tasks' own checks are the measure here, so the user's own checker has no part."""
        proposer = self.proposer_like(settings.author) if self.search.proposer else settings.author
        settings = replace(settings, roles={**settings.roles, Role.CRITIC: proposer}, checker=None)
        fitted = settings if keep_limit else _with_room_for_a_reply(settings, self.tasks)
        return Optimisation.new(
            [self.what], self.tasks, Setup.live(fitted, self.plan, loaded), warn
        )

    def proposer_like(self, author: RoleSettings) -> RoleSettings:
        """What shapes the answers, such as a tight limit or a stop, would spoil a proposal."""
        room = max(author.max_tokens, _LEAST_FOR_A_PROPOSAL)
        own = _change(author, max_tokens=room, stop=(), system="")
        if not self.proposer:
            return own
        name, _, url = self.proposer.strip().partition("@")
        model = check_option("model", name, "--proposer")
        place = check_option("base_url", url, "--proposer") if url else own.base_url
        return _change(own, model=model, base_url=None if is_built_in(model) else place)


def _find(asked: Examples, has_judge: bool, tell: Warn) -> list[Task]:
    """A file is read as `run` reads it. Only if that fails may it be one of bare questions."""
    source, lang, options = asked.source, asked.lang, asked.options

    def read(name: str) -> list[Task]:
        try:
            file = read_file(Path(name), lang=lang, options=options)
        except UserError as error:
            if not (bare := _bare_questions(asked)):
                raise
            if not has_judge:
                remedy = tr(
                    "Where there is no expected answer, a judge can score replies: --rubric generic"
                )
                raise UserError(f"{error} {remedy}") from None
            file = bare
        tell_of(file := _with_split_column(file), name, tell)
        return file.tasks

    seed = asked.seed if source in GENERATED else None
    return find_tasks([source], lang=lang, seed=seed, options=options, reader=read)


def _bare_questions(asked: Examples) -> TaskFile | None:
    with suppress(UserError):
        file = read_questions(Path(asked.source), lang=asked.lang, options=asked.options)
        return file if any(task.check == NO_KEY for task in file.tasks) else None
    return None


def _with_split_column(file: TaskFile) -> TaskFile:
    """It takes the place of the groups, if it names both splits."""
    for column in (it for it in file.unused if it.strip().lower() == "split"):
        rows = (dict(zip(it.row.headers, it.row.values, strict=False)) for it in file.entries)
        groups = [str(row.get(column) or "").strip() for row in rows]
        if {TRAINING, UNSEEN} <= set(map(split_named, groups)):
            tasks = [_change(it, group=own) for it, own in zip(file.tasks, groups, strict=True)]
            return _change(file, tasks=tasks, unused=[it for it in file.unused if it != column])
    return file


def _without_agents(tasks: Sequence[Task], tell: Warn) -> list[Task]:
    """An agent makes any number of calls on a task, which no budget could allow for."""
    if not (usable := [task for task in tasks if task.check.facts or not task.is_agent]):
        raise UserError(
            tr("These are all agent tasks, which cannot be optimised. Name tasks with one reply.")
        )
    if others := len(tasks) - len(usable):
        tell(tr_plural("Left out: {n:,} agent task.", "Left out: {n:,} agent tasks.", others))
    return usable


def _with_limit(tasks: list[Task], max_words: int | None) -> list[Task]:
    if not (max_words and any(task.check.facts for task in tasks)):
        return tasks
    from reflectlab.checks.kinds.fact_finding.listed import settle_facts

    limited = [
        _change(it, check=_change(it.check, max_words=max_words)) if it.check.facts else it
        for it in tasks
    ]
    first = next(task for task in limited if task.check.facts)
    settle_facts(first.check, first.lang)
    return limited


def _refuse_idle_seed(asked: Examples, tasks: Sequence[Task]) -> None:
    is_settled = asked.source not in GENERATED and all(split_named(it.group) for it in tasks)
    if asked.seed is not None and is_settled:
        raise UserError(
            tr("A seed would do nothing here, as every example names its split. Leave out --seed.")
        )


def _refuse_unfit(wanted: OptimiseSettings) -> None:
    if wanted.samples == 1:
        raise UserError(tr("The best of 1 is the base prompt. Give 2 or more, or 0 for none."))
    if wanted.shots and wanted.goal != CHECK:
        raise UserError(
            tr("Few-shot takes replies that passed a check, and there is none. Leave it out.")
        )


def _examples_to_use(
    wanted: OptimiseSettings, judges: Sequence[Judge], placed: Sequence[Placed]
) -> int:
    has = Counter(split for _, split in placed)

    def is_over(variants: int, examples: int) -> bool:
        sizes = sizes_within(has, examples)
        costs = Costs(wanted, judges, sizes[TRAINING], sizes[UNSEEN])
        return costs.calls(min(variants, wanted.variants)) > (wanted.budget or inf)

    most = len(placed) if wanted.tests_every_prompt else min(len(placed), USUAL_EXAMPLES)
    if most == len(placed) and not is_over(_FEWEST_VARIANTS, most):
        return most
    return max(2, bisect_left(range(1, most + 1), True, key=partial(is_over, _ROOMY)))


def _within_budget(costs: Costs, given: Mapping[str, int]) -> OptimiseSettings:
    """Blind rewriting proposes fewer. The reflective search goes on while there are calls."""
    wanted = costs.settings
    if not (budget := wanted.budget):
        return wanted
    if budget < (least := costs.calls(min(1, wanted.variants))):
        raise UserError(
            tr(
                "A budget of {budget:,} cannot try one variant and test it. Give --budget "
                "{least} or more.",
                budget=budget,
                least=least,
            )
        )
    if wanted.is_reflective:
        most = min(given.get("variants", MOST["variants"]), 1 + budget - least)
    else:
        most = max(it for it in range(wanted.variants + 1) if costs.calls(it) <= budget)
    return _change(wanted, variants=most)


def _account(
    plan: Plan, placed: Sequence[Placed], examples: Sequence[Task], asked: Examples
) -> Iterator[str]:
    """What became of the tasks."""
    costs = costs_of(plan, examples)
    if free := [split for task, split in placed if not split_named(task.group)]:
        sizes = tr_plural(
            "{n:,} example, {training:,} to training and {unseen:,} to unseen",
            "{n:,} examples, {training:,} to training and {unseen:,} to unseen",
            len(free),
            training=free.count(TRAINING),
            unseen=free.count(UNSEEN),
        )
        how = (
            tr("Shared out in order, for want of a split: {sizes}.", sizes=sizes)
            if costs.settings.sms and asked.seed is None
            else tr("Shared out with seed {seed}: {sizes}.", seed=costs.settings.seed, sizes=sizes)
        )
        yield f"{how} {tr('To choose, give each the group training or unseen.')}"
    if len(examples) < len(placed):
        using = tr(
            "Using {used:,} of the {total:,} examples: {training:,} for training and {unseen:,} "
            "unseen.",
            used=len(examples),
            total=len(placed),
            training=costs.training,
            unseen=costs.unseen,
        )
        yield using if asked.limit else f"{using} {tr('To choose how many, give --limit.')}"
    if costs.settings.goal != CHECK:
        judge = one_line(costs.settings.goal)
        yield tr("Not every example has a check, so the judge {judge} decides.", judge=judge)
    if costs.unseen < FEWEST_TO_TELL and not costs.settings.sms:
        yield tr_plural(
            "{n:,} unseen example is too few to tell whether a prompt is better.",
            "{n:,} unseen examples are too few to tell whether a prompt is better.",
            costs.unseen,
        )


def _with_room_for_a_reply(settings: Settings, examples: Sequence[Task]) -> Settings:
    """A reply many times over its word limit scores 0, so there is no use in waiting for more."""
    author, limits = settings.author, [task.check.max_words or 0 for task in examples]
    if author.think or author.max_tokens != RoleSettings().max_tokens or not all(limits):
        return settings
    room = min(author.max_tokens, max(_LEAST_TOKENS, _TOKENS_A_WORD * max(limits)))
    author = msgspec.structs.replace(author, max_tokens=room)
    return replace(settings, roles={**settings.roles, Role.AUTHOR: author})
