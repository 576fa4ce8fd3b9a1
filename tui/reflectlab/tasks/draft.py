"""A task while it is being typed."""

from msgspec import Struct
from msgspec.structs import asdict, replace

from reflectlab.checks.spec import Check, Fact, Kind
from reflectlab.core.languages import Lang
from reflectlab.tasks.details import read_word_limit
from reflectlab.tasks.fact_lines import read_fact
from reflectlab.tasks.instructions import material_after_edit
from reflectlab.tasks.task import Task, make_check, make_task

WorkFile = tuple[str, str]
"""A name and a text."""


class Draft(Struct, frozen=True):
    """It keeps the fields of every kind of check, and uses those of the chosen kind."""

    prompt: str = ""
    kind: Kind = "number"
    expected: str | int | float = ""
    lang: Lang = "en"
    group: str = ""
    path: str = ""
    facts: tuple[Fact | str, ...] = ()
    """Text is a line as typed."""
    decoys: tuple[Fact | str, ...] = ()
    max_words: str = ""
    files: tuple[WorkFile, ...] | None = None
    memories: tuple[str, ...] | None = None

    @classmethod
    def of(cls, task: Task) -> "Draft":
        check = task.check
        return cls(
            prompt=task.prompt,
            kind=check.kind,
            expected="" if check.facts else check.value,
            lang=task.lang,
            group=task.group,
            path=check.path or "",
            facts=check.facts,
            decoys=check.decoys,
            max_words="" if check.max_words is None else str(check.max_words),
            files=None if task.files is None else tuple(task.files.items()),
            memories=task.memories,
        )

    @property
    def expects_nothing(self) -> bool:
        return not (self.facts if self.kind == "facts" else str(self.expected).strip())

    @property
    def missing(self) -> list[str]:
        lacks = {
            "a prompt": not self.prompt.strip(),
            "a file's name": self.kind == "file" and not self.path.strip(),
            "a fact" if self.kind == "facts" else "an expected value": self.expects_nothing,
        }
        return [name for name, lacking in lacks.items() if lacking]

    def to_check(self) -> Check:
        if self.kind != "facts":
            path = self.path if self.kind == "file" else None
            return make_check(self.kind, self.expected, self.lang, path=path)
        return make_check(
            self.kind,
            [read_fact(item, "expected") for item in self.facts],
            self.lang,
            max_words=read_word_limit(self.max_words),
            decoys=[read_fact(item, "decoys") for item in self.decoys],
        )

    def to_task(self, original: Task | None = None) -> Task:
        """The fields that a draft does not have come from `original`."""
        task = make_task(
            prompt=self.prompt,
            lang=self.lang,
            group=self.group,
            files=self.files,
            memories=self.memories,
            **asdict(self.to_check()),
        )
        if original is None:
            return task
        return replace(
            task,
            reply=original.reply,
            finish_reason=original.finish_reason,
            material=material_after_edit(original, task.prompt),
            temperature=original.temperature,
        )
