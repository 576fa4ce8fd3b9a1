"""The answers of a draft: what the logs hold for each task, and how to get what they lack."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain, islice

from reflectlab.app.lesson_maker.draft import Draft, Item
from reflectlab.core.errors import UserError
from reflectlab.core.settings import Settings
from reflectlab.core.steps import MAIN_BRANCH, Arm, ArmResult, CallStep, Origin, Role
from reflectlab.core.translation import tr_later
from reflectlab.models.model import LiveModel
from reflectlab.runs.authorship import authors, is_given
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.resume import resume
from reflectlab.runs.experiment.tally import is_unsettled
from reflectlab.runs.log.history import Entry, PastRun, own_runs, read_run, recordings
from reflectlab.runs.log.lesson_runs import named_run
from reflectlab.runs.log.records import Plan, RunKind
from reflectlab.runs.log.writer import Warn
from reflectlab.runs.setup import Setup

_RUNS_SEARCHED = 200
_MOST_OFFERS = 8


class Lack(Enum):
    """Why a task has no answer to show."""

    UNRECORDED = tr_later("not recorded")
    # Translators: said of a task that was changed after its answer was recorded.
    EDITED = tr_later("edited since")
    DOWN = "down"


@dataclass(frozen=True)
class Answer:
    lack: Lack | None = Lack.UNRECORDED
    run: PastRun | None = None
    """If it holds the task as it now is."""
    first: ArmResult | None = None
    result: ArmResult | None = None
    """Of the lesson's arm."""
    reply: str = ""
    review: str = ""


@dataclass(frozen=True, eq=False)
class Offer:
    """A past run that has answers which the draft lacks."""

    entry: Entry
    model: str
    items: tuple[Item, ...]


def read_answers(draft: Draft) -> dict[Item, Answer]:
    items = list(draft.items)
    ids, runs = {item.task.id for item in items}, {}
    for name in {item.run for item in items if item.run}:
        # A run that is gone or damaged is recorded again.
        with suppress(UserError):
            if entry := named_run(name):
                runs[name] = read_run(entry, lambda at: at.task in ids and at.sample == 0)
    return {item: _answer(draft, item, runs.get(item.run)) for item in items}


def _answer(draft: Draft, item: Item, run: PastRun | None) -> Answer:
    task = item.task
    if run is None or task not in run.tasks:
        was_held = run and any(it.id == task.id for it in run.tasks)
        return Answer(Lack.EDITED if was_held else Lack.UNRECORDED)
    first, result = (run.results.get((task.id, 0, arm)) for arm in (Arm.NONE, draft.arm_of(task)))
    if is_unsettled(result):
        return Answer(Lack.DOWN if result else Lack.UNRECORDED, run, first, result)
    texts = {
        (step.address.arm, step.address.role): step.result.text
        for step in run.steps
        if isinstance(step, CallStep)
        and (step.address.task, step.branch) == (task.id, MAIN_BRANCH)
        and (step.address.arm == Arm.NONE or step.address.round == 1)
    }
    reply, review = (Arm.NONE, Role.AUTHOR), (draft.arm_of(task), Role.CRITIC)
    return Answer(None, run, first, result, texts.get(reply, ""), texts.get(review, ""))


def offers(draft: Draft, lacking: Sequence[Item]) -> list[Offer]:
    """Those that have the most come first, and then the newest."""
    found, languages = [], {item.task.lang for item in lacking}
    for entry in chain(islice(own_runs(), _RUNS_SEARCHED), recordings()):
        header = entry.header
        is_usual = not (header.is_judged or header.plan.agent or header.plan.own_checker)
        if is_usual and languages & set(header.prompts):
            with suppress(UserError):
                run = read_run(entry, steps=False)
                if held := tuple(item for item in lacking if _answers(run, draft, item)):
                    model = authors(header, [item.task for item in held])
                    found.append(Offer(entry, model or "", held))
    return sorted(found, key=lambda it: -len(it.items))[:_MOST_OFFERS]


def _answers(run: PastRun, draft: Draft, item: Item) -> bool:
    result = run.results.get((item.task.id, 0, draft.arm_of(item.task)))
    if result is None or is_unsettled(result) or item.task not in run.tasks:
        return False
    return result.origin is Origin.MODEL or is_given(item.task)


def experiments(
    draft: Draft,
    lacking: Mapping[Item, Answer],
    settings: Settings,
    loaded: Mapping[str, LiveModel] | None,
    warn: Warn,
) -> list[Experiment]:
    """What records the rest. Each item is told which run will have its answer."""
    # A learner's computer has the tasks' checks, and not the teacher's own checker.
    settings = replace(settings, checker=None)
    resumed: dict[str, Experiment] = {}
    groups: list[dict[str, Item]] = []
    for item, answer in lacking.items():
        if (run := answer.run) and _can_resume(run, draft, item, settings):
            if item.run not in resumed:
                resumed[item.run] = resume(
                    Entry(run.path, run.header), settings, warn, None, loaded
                )
            continue
        # A run tells its tasks apart by id, and a shipped task has one id in every language.
        if (group := next((it for it in groups if item.task.id not in it), None)) is None:
            groups.append(group := {})
        group[item.task.id] = item
    plan = Plan((Arm.NONE, Arm.CRITIC) if draft.with_critic else (Arm.NONE,), revise_always=False)
    batch = list(resumed.values())
    for group in groups:
        tasks, setup = [item.task for item in group.values()], Setup.live(settings, plan, loaded)
        batch.append(new := Experiment.new([draft.title or "lesson"], tasks, setup, warn))
        for item in group.values():
            item.run = new.log.id
    return batch


def _can_resume(run: PastRun, draft: Draft, item: Item, settings: Settings) -> bool:
    """Not once the teacher has turned to another model, perhaps because that one was down."""
    header = run.header
    is_same = all(
        (then.base_url, now.model and then.model) == (now.base_url, now.model)
        for role in (Role.AUTHOR, Role.CRITIC)
        for then, now in [(header.all_roles[role], settings.roles[role])]
    )
    has_arm = draft.arm_of(item.task) in header.plan.arms_of(item.task)
    return run.names_own_servers and header.kind is RunKind.EXPERIMENT and has_arm and is_same
