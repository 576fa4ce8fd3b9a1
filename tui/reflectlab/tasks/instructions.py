"""Saved prompts: an instruction that stands before a task's own text."""

from msgspec.structs import replace

from reflectlab.core.prompts import fill
from reflectlab.tasks.shelves import Shelf
from reflectlab.tasks.task import Task

INSTRUCTIONS = Shelf("instructions", "prompt")
BASE = "base"
USUAL_WORD_LIMIT = 20


def word_limit(task: Task) -> str:
    return str(task.check.max_words or USUAL_WORD_LIMIT)


def instructed(task: Task, instruction: str) -> Task:
    """The task under this instruction, in place of any that it had."""
    material = task.material or task.prompt
    template = instruction if "{notice}" in instruction else f"{instruction}\n\n{{notice}}"
    prompt = fill(template, notice=material, max_words=word_limit(task))
    return replace(task, prompt=prompt, material=material)


def under_prompt(tasks: list[Task], name_or_file: str | None) -> list[Task]:
    if name_or_file is None:
        return tasks
    texts = {lang: INSTRUCTIONS.read(name_or_file, lang)[1] for lang in {it.lang for it in tasks}}
    return [instructed(task, texts[task.lang]) for task in tasks]
