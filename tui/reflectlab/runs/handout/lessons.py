"""The tasks and recordings that a handout's lessons name."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import tomli_w

from reflectlab.core.languages import LANGUAGES
from reflectlab.runs.handout.contents import Handout, text_of
from reflectlab.runs.handout.members import stem_of, within
from reflectlab.runs.history import recordings
from reflectlab.tasks.lessons import in_language, parse_lesson
from reflectlab.tasks.store import TaskStore


def following(handout: Handout, ids: Mapping[str, str]) -> Handout:
    """With lessons that open the teacher's tasks under the ids that those get here."""
    lessons = {
        name: _with_ids(name, handout.files[name], ids) for name in within("lessons", handout.files)
    }
    return replace(handout, files=handout.files | lessons)


def _with_ids(name: str, content: bytes, ids: Mapping[str, str]) -> bytes:
    def moved(task: Any) -> Any:
        if isinstance(task, str):
            return ids.get(task, task)
        return {lang: moved(task[lang]) for lang in LANGUAGES if lang in task}

    table, changed = tomllib.loads(text_of(name, content)), False
    for scene in (step.get("open", {}) for step in table["step"]):
        # A recording has its own copy of each task, under the teacher's id.
        if (task := scene.get("task")) and not scene.get("recording") and moved(task) != task:
            scene["task"], changed = moved(task), True
    return tomli_w.dumps(table, multiline_strings=True).encode() if changed else content


def left_behind(handout: Handout) -> Iterator[str]:
    """What a lesson opens that the teacher has, and a learner will not."""
    known = {stem_of(name) for name in within("recordings", handout.files)}
    known |= {it for run in recordings() if run.shipped for it in (run.path.stem, run.header.id)}
    for name in within("lessons", handout.files):
        lesson = parse_lesson(text_of(name, handout.files[name]), name)
        for run in sorted(lesson.recordings - known):
            yield f"{name} opens a recording that is not packed. Add: --run {run}"
        scenes = [it.open for it in lesson.steps if it.open and not it.open.recording]
        named = {in_language(it.task, lang) for it in scenes for lang in lesson.languages}
        if unpacked := named - {"", *(task.id for task in handout.tasks)}:
            for id in sorted(unpacked & {task.id for task in TaskStore().all()}):
                yield f"{name} opens a task that is not packed. Add: --tasks {id}"
