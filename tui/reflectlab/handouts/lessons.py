"""Lessons in a handout, and the tasks and recordings that they name."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import tomli_w

from reflectlab.core.languages import LANGUAGES
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.core.user_toml import parse_toml
from reflectlab.handouts.contents import Handout, text_of
from reflectlab.handouts.members import stem_of, within
from reflectlab.lessons.lesson import in_language, parse_lesson
from reflectlab.runs.log.history import read_run, recordings
from reflectlab.runs.log.lesson_runs import named_run
from reflectlab.tasks.store.store import TaskStore


def following(handout: Handout, ids: Mapping[str, str], renamed: Mapping[str, str]) -> Handout:
    """With its recordings renamed, and lessons that open tasks and recordings as named here."""
    stems = {stem_of(old): stem_of(new) for old, new in renamed.items()}
    files = {renamed.get(name, name): content for name, content in handout.files.items()}
    lessons = {
        name: _with_names(name, files[name], ids, stems) for name in within("lessons", files)
    }
    return replace(handout, files=files | lessons)


def _with_names(
    name: str, content: bytes, ids: Mapping[str, str], stems: Mapping[str, str]
) -> bytes:
    def moved(given: Any, names: Mapping[str, str]) -> Any:
        if isinstance(given, str):
            return names.get(given, given)
        return {lang: moved(given[lang], names) for lang in LANGUAGES if lang in given}

    table, changed = parse_toml(text_of(name, content), name), False
    for scene in (step.get("open", {}) for step in table["step"]):
        # A recording has its own copy of each task, under the teacher's id.
        field, names = ("recording", stems) if scene.get("recording") else ("task", ids)
        if (given := scene.get(field)) and moved(given, names) != given:
            scene[field], changed = moved(given, names), True
    return tomli_w.dumps(table, multiline_strings=True).encode() if changed else content


def left_behind(handout: Handout) -> Iterator[str]:
    """What a lesson opens that the teacher has, and a learner will not."""
    known = {stem_of(name) for name in within("recordings", handout.files)}
    known |= {it for run in recordings() if run.shipped for it in (run.path.stem, run.header.id)}
    for name in within("lessons", handout.files):
        lesson = parse_lesson(text_of(name, handout.files[name]), name)
        for run in sorted(lesson.recordings - known):
            yield tr(
                "{name} opens a recording that is not packed. Add: --run {run}", name=name, run=run
            )
        scenes = [it.open for it in lesson.steps if it.open and not it.open.recording]
        named = {in_language(it.task, lang) for it in scenes for lang in lesson.languages}
        if unpacked := named - {"", *(task.id for task in handout.tasks)}:
            for id in sorted(unpacked & {task.id for task in TaskStore().all()}):
                yield tr(
                    "{name} opens a task that is not packed. Add: --tasks {id}", name=name, id=id
                )


def outdated(handout: Handout) -> Iterator[str]:
    """Tasks that the teacher has edited since a lesson's answers to them were recorded."""
    own = {task.id: task for task in TaskStore().all()}
    for name in within("lessons", handout.files):
        lesson = parse_lesson(text_of(name, handout.files[name]), name)
        scenes = [it.open for it in lesson.steps if it.open and it.open.recording]
        opened = {in_language(it.task, lang) for it in scenes for lang in lesson.languages}
        for entry in filter(None, map(named_run, sorted(lesson.recordings))):
            if (run := read_run(entry, steps=False)).is_own:
                yield from (
                    tr(
                        "{name} shows {id} as it was recorded, and you have edited that task "
                        "since. Record it again to show the new one.",
                        name=name,
                        id=one_line(task.id, 60),
                    )
                    for task in run.tasks
                    if task.id in opened and own.get(task.id, task) != task
                )
