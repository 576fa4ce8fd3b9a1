"""A draft: all that the teacher has chosen and typed. The lesson's file is made from it."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON, replace_file
from reflectlab.core.paths import data_dir
from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.core.translation import tr
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task

MOST_TASKS = 30
"""Each takes up to six of a lesson's 200 steps."""


class Item(Struct, eq=False):
    """A task of the lesson, with the teacher's words about it."""

    task: Task
    is_own: bool = False
    """It came from the task store, and follows any edit there."""
    run: str = ""
    """The name of the run or recording that has its answer."""
    sentence: str = ""
    explanation: str = ""


class Draft(Struct, eq=False):
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    title: str = ""
    with_critic: bool = True
    items: list[Item] = []
    unticked: list[Item] = []
    """Their words and answers come back if they are ticked again."""
    file: str = ""
    digest: str = ""
    """The name and the digest of the lesson's file, as it was last written."""
    saved_to: str = ""
    """Where its handout last went."""

    @property
    def path(self) -> Path:
        return _drafts_dir() / f"{self.id}.json"

    def arm_of(self, task: Task) -> ArmLabel:
        return Arm.CRITIC if self.with_critic and not task.is_agent else Arm.NONE

    def tick(self, tasks: list[Task], own: set[Task]) -> None:
        known = {item.task: item for item in (*self.unticked, *self.items)}
        self.items = [known.pop(task, Item(task, task in own)) for task in tasks]
        self.unticked = [it for it in known.values() if it.run or it.sentence or it.explanation]

    def follow_edits(self) -> None:
        """A task that has been deleted stays as it was."""
        stored = {task.id: task for task in TaskStore().all()}
        for item in (*self.items, *self.unticked):
            if item.is_own:
                item.task = stored.get(item.task.id, item.task)

    def refuse_empty(self) -> None:
        if not self.items:
            raise UserError(tr("The lesson has no tasks yet. Press t to tick some."))

    def save(self) -> None:
        if not (self.title or self.items or self.unticked or self.path.exists()):
            return
        try:
            replace_file(self.path, msgspec.json.encode(self))
        except OSError as error:
            raise cannot_write(self.path, error) from None


def cannot_write(path: Path, error: OSError) -> UserError:
    return UserError(
        tr(
            "Cannot save the lesson in {folder}: {cause}. Free some space, or check the folder's "
            "permissions.",
            folder=path.parent,
            cause=error.strerror,
        )
    )


def _drafts_dir() -> Path:
    return data_dir() / "lesson-drafts"


def drafts(warn: Warn) -> Iterator[Draft]:
    """The one changed last comes first."""
    for path in sorted(_drafts_dir().glob("*.json"), key=lambda it: -it.lstat().st_mtime_ns):
        try:
            draft = msgspec.json.decode(path.read_bytes(), type=Draft)
        except (OSError, UserError, *UNREADABLE_JSON):
            warn(tr("{path} is damaged, so its lesson cannot be changed here.", path=path))
        else:
            draft.id = path.stem
            yield draft
