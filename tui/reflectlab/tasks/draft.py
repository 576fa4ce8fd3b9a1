"""A task while it is being typed."""

from msgspec import Struct

from reflectlab.checks.spec import Check, Kind
from reflectlab.core.languages import Lang
from reflectlab.tasks.task import Task, make_check, make_task


class Draft(Struct, frozen=True):
    prompt: str = ""
    kind: Kind = "number"
    expected: str | int | float = ""
    lang: Lang = "en"
    group: str = ""

    @classmethod
    def of(cls, task: Task) -> "Draft":
        return cls(task.prompt, task.check.kind, task.check.value, task.lang, task.group)

    def to_check(self) -> Check:
        return make_check(self.kind, self.expected, self.lang)

    def to_task(self) -> Task:
        return make_task(
            prompt=self.prompt,
            kind=self.kind,
            expected=self.expected,
            lang=self.lang,
            group=self.group,
        )
