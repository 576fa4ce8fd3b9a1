"""Places that everyone can be sent to, and what a seat needs to get there."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reflectlab.classroom.link import LONGEST_MESSAGE
from reflectlab.classroom.progress.messages import GoTo
from reflectlab.core.errors import UserError
from reflectlab.core.handout_receipts import digest
from reflectlab.core.languages import usual_lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.handouts import archive, packing
from reflectlab.handouts.contents import Handout, text_of
from reflectlab.handouts.members import stem_of, within
from reflectlab.handouts.needs import with_needs
from reflectlab.handouts.privacy import refuse_private
from reflectlab.lessons.lesson import Lesson, in_language, parse_lesson
from reflectlab.lessons.library import all_lessons, shipped_lessons_dir
from reflectlab.runs.bench.state import BenchState
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task

# As text, bytes take a third more.
_LARGEST_SENT = LONGEST_MESSAGE // 2


@dataclass(frozen=True)
class Place:
    label: str
    title: str
    task: Task | None = None
    lesson: Path | None = None
    is_own: bool = False
    """The teacher's, so a seat may not have it."""

    def directions(self) -> GoTo | None:
        """It may read the disk. None for a place that is nowhere."""
        number, title = time.time_ns(), one_line(self.title, 100)
        if self.lesson:
            handout = _packed(self.lesson) if self.is_own else b""
            return GoTo(number, title, lesson=self.lesson.name, handout=handout)
        return GoTo(number, title, self.task) if self.task else None


def places_for(bench_state: BenchState, handout: Path | None) -> list[Place]:
    """The task on the teacher's bench, the lessons, and then every other task."""
    given = archive.read_handout(handout) if handout else Handout("", None, [], {})
    own, in_hand = dict.fromkeys(TaskStore().all()), bench_state.task
    suites = (task for suite in bench_state.suites() for task in suite)
    tasks = dict.fromkeys([*given.tasks, *own, *bench_state.selection.tasks, *suites])
    return [
        Place(tr("On your bench"), in_hand.bare_prompt, in_hand, is_own=in_hand in own),
        *_lessons(given),
        *(Place(task.id, task.bare_prompt, task, is_own=task in own) for task in tasks),
    ]


def _lessons(given: Handout) -> Iterator[Place]:
    def title(lesson: Lesson) -> str:
        return in_language(lesson.title, lesson.nearest(usual_lang()))

    listed = []
    for it in all_lessons():
        if it.lesson:
            is_own = it.path.parent != shipped_lessons_dir()
            label = it.path.stem if is_own else tr("Lesson {number}", number=it.number)
            listed.append(it.lesson)
            yield Place(label, title(it.lesson), lesson=it.path, is_own=is_own)
    for name in within("lessons", given.files):
        if (lesson := parse_lesson(text_of(name, given.files[name]), name)) not in listed:
            yield Place(stem_of(name), title(lesson), lesson=Path(name))


def _packed(lesson: Path) -> bytes:
    """As a handout. Sent again after a change, it updates the seat's copy."""
    title = f"lesson {digest(lesson.name.encode(errors='replace'))[:8]}"
    alone = Handout(title, None, [], packing.lesson_files([lesson]), packing.id_for(title))
    contents = archive.members_of(with_needs(alone))
    refuse_private(contents)
    if len(content := archive.zipped(contents)) > _LARGEST_SENT:
        raise UserError(
            tr(
                "With its recordings, this lesson is over {most} MB. Pack it as a handout, and "
                "start the class with that.",
                most=_LARGEST_SENT // 10**6,
            )
        )
    # A fault is better shown to the teacher once than to every learner.
    archive.unzipped(content)
    return content
