"""From a draft to an ordinary lesson file, and to the handout that carries it."""

import tomllib
from collections.abc import Iterator, Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any
from zlib import crc32

import tomli_w

from reflectlab.app.lesson_maker.answers import Answer
from reflectlab.app.lesson_maker.draft import Draft, Item, cannot_write
from reflectlab.core.errors import UserError
from reflectlab.core.files import replace_file
from reflectlab.core.handout_receipts import digest
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.paths import shipped_dir
from reflectlab.core.translation import tr, tr_plural
from reflectlab.handouts import packing
from reflectlab.handouts.contents import Handout, name_of
from reflectlab.handouts.needs import with_needs
from reflectlab.lessons.lesson import FORMAT, parse_lesson
from reflectlab.lessons.library import own_lessons_dir

Table = dict[str, Any]


def refuse_unready(draft: Draft, answers: Mapping[Item, Answer]) -> None:
    draft.refuse_empty()
    if lacking := sum(item not in answers or bool(answers[item].lack) for item in draft.items):
        raise UserError(
            tr_plural(
                "{n:,} task has no answer yet. Press r to record it.",
                "{n:,} tasks have no answer yet. Press r to record them.",
                lacking,
            )
        )
    if not draft.title:
        raise UserError(tr("The lesson has no title yet. Type one at the top."))
    name_of(draft.title)


def lesson_text(draft: Draft, answers: Mapping[Item, Answer]) -> str:
    parts = tomllib.loads((shipped_dir() / "lesson-maker.toml").read_text(encoding="utf-8"))
    steps = [step for item in draft.items for step in _steps(draft, item, answers[item], parts)]
    places = [(at, step["open"]["task"]) for at, step in enumerate(steps) if "open" in step]
    table = {
        "format": FORMAT,
        # A learner's place in an earlier version is kept only if no task has moved.
        "edition": crc32(repr(places).encode()) % 1_000_000 + 1,
        "title": dict.fromkeys(LANGUAGES, draft.title),
        "summary": parts["summary"],
        "step": steps,
    }
    return tomli_w.dumps(table)


def _steps(draft: Draft, item: Item, answer: Answer, parts: Table) -> Iterator[Table]:
    # The teacher's words are about this very reply, so the lesson never asks a live model.
    scene = {"task": item.task.id, "recording": item.run, "source": "recording"}
    opening = {"open": scene | {"arm": draft.arm_of(item.task)}}
    yield opening | _typed(item.sentence) | parts["predict"]
    yield parts["agent" if item.task.is_agent else "answer"]
    yield parts["outcome"]
    if answer.result and answer.result.reviewed:
        yield from (parts["predict_review"], parts["review"], parts["finding"])
    if explanation := _typed(item.explanation):
        yield explanation | {"look": "author"}


def _typed(text: str) -> Table:
    return {"say": text.strip(), "plain": True} if text.strip() else {}


def publish(draft: Draft, answers: Mapping[Item, Answer]) -> Path:
    """The file is named after the title. One that has been edited by hand is left alone."""
    refuse_unready(draft, answers)
    text, stem, before = lesson_text(draft, answers), name_of(draft.title), written_file(draft)
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    paths = (own_lessons_dir() / f"{it}.toml" for it in stems)
    path = next(it for it in paths if it == before or not it.exists())
    parse_lesson(text, path.name)
    try:
        replace_file(path, text.encode())
        if before and before != path:
            before.unlink()
    except OSError as error:
        raise cannot_write(path, error) from None
    draft.file, draft.digest = path.name, digest(text.encode())
    draft.save()
    return path


def written_file(draft: Draft) -> Path | None:
    """The lesson's file, if it is still as it was written."""
    path = own_lessons_dir() / Path(draft.file).name
    return path if path.is_file() and digest(path.read_bytes()) == draft.digest else None


def handout_of(draft: Draft, lesson: Path) -> Handout:
    """Another lesson with the same title must not replace this one on a learner's computer."""
    id = digest(f"{packing.id_for(draft.title)} {draft.id}".encode())[:32]
    tasks = [item.task for item in draft.items if item.is_own]
    return with_needs(Handout(draft.title, None, tasks, packing.lesson_files([lesson]), id))


def delete(draft: Draft) -> None:
    try:
        for path in filter(None, (written_file(draft), draft.path)):
            path.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(draft.path, error) from None
