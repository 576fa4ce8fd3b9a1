"""The examples that a prompt is optimised on: some for training, and some kept unseen."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.tasks.instructions import BASE, instructed
from reflectlab.tasks.task import Task

TRAINING, UNSEEN = "training", "unseen"
_SPLITS = dict.fromkeys((TRAINING, "train", "treino", "trening"), TRAINING)
_SPLITS |= dict.fromkeys((UNSEEN, "test", "teste"), UNSEEN)


def as_examples(tasks: Sequence[Task], base: str, max_words: int | None = None) -> list[Task]:
    """Each task under the base instruction, with its split as its group."""
    if not (usable := [task for task in tasks if task.check.kind == "facts"]):
        raise UserError(
            "None of these tasks has a facts check, which a prompt is optimised against. "
            "Name the sms suite, or write examples whose kind is facts."
        )
    if max_words:
        from reflectlab.checks.facts import settle_facts

        settle_facts(with_word_limit(usable[0], max_words).check, usable[0].lang)
    examples = [
        replace(
            instructed(with_word_limit(task, max_words), base),
            id=f"{BASE}/{task.id}",
            group=split,
            reply=None,
            finish_reason=None,
            files=None,
            memories=None,
        )
        for task, split in zip(usable, _splits(usable), strict=True)
    ]
    _refuse_unfit(examples)
    return examples


def with_word_limit(task: Task, max_words: int | None) -> Task:
    return replace(task, check=replace(task.check, max_words=max_words or task.check.max_words))


def in_split(examples: Iterable[Task], split: str) -> list[Task]:
    return [task for task in examples if task.group == split and task.id.startswith(f"{BASE}/")]


def _splits(tasks: Sequence[Task]) -> list[str]:
    """A task whose group names no split goes to whichever has fewer so far."""
    named = [_SPLITS.get(task.group.strip().lower()) for task in tasks]
    lead, splits = named.count(TRAINING) - named.count(UNSEEN), []
    for split in named:
        if split is None:
            split, lead = (UNSEEN, lead - 1) if lead > 0 else (TRAINING, lead + 1)
        splits.append(split)
    return splits


def _refuse_unfit(examples: Sequence[Task]) -> None:
    training, unseen = in_split(examples, TRAINING), in_split(examples, UNSEEN)
    if not (training and unseen):
        raise UserError(
            f"There is no {UNSEEN if training else TRAINING} example. Give at least two examples, "
            f"with the group {TRAINING} or {UNSEEN}, or with neither to have them shared out."
        )
    if len({task.lang for task in examples}) > 1:
        raise UserError("One prompt serves one language. Choose the examples' with --lang.")
    seen = {" ".join((task.material or "").split()) for task in training}
    for task in unseen:
        if " ".join((task.material or "").split()) in seen:
            name = one_line(task.id.removeprefix(f"{BASE}/"))
            raise UserError(f"{name} is also a training example, so it is not unseen. Remove it.")
