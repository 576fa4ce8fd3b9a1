"""Putting a handout into the data folder, and taking it out again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.handouts import handouts_dir
from reflectlab.core.paths import data_dir
from reflectlab.runs.handout.contents import Handout
from reflectlab.runs.handout.lessons import following
from reflectlab.runs.handout.members import NOUNS, folder_of, is_member, stem_of
from reflectlab.runs.handout.receipts import RECEIPT, Receipt, digest, digest_of_file, receipts
from reflectlab.runs.handout.reconciling import Changes, Holdings
from reflectlab.tasks.merging import id_stem
from reflectlab.tasks.store import TaskStore
from reflectlab.tasks.store_db import locked
from reflectlab.tasks.task import Task


@dataclass(frozen=True)
class Installation:
    handout: Handout
    tasks: Changes
    files: Changes
    is_update: bool


def plan(handout: Handout) -> Installation:
    """What installing it would do. It writes nothing."""
    others = receipts()
    before = others.pop(handout.name, None)
    tasks = _task_holdings(before, others).reconcile(
        {task.id: _task_digest(task) for task in handout.tasks}
    )
    handout = following(handout, {id: claim.place for id, claim in tasks.claims.items()})
    files = _file_holdings(handout.name, before, others).reconcile(
        {name: digest(content) for name, content in handout.files.items()}
    )
    return Installation(handout, tasks, files, before is not None)


def install(handout: Handout) -> Installation:
    with locked(TaskStore().path):
        planned = plan(handout)
        _carry_out(planned, Receipt(handout.title, planned.tasks.claims, planned.files.claims))
    return planned


def nothing_under(title: str) -> Handout:
    return Handout(title, None, [], {})


def remove(title: str) -> Installation:
    with locked(TaskStore().path):
        planned = plan(nothing_under(title))
        _carry_out(planned, None)
    return planned


def _task_digest(task: Task) -> str:
    return digest(msgspec.json.encode(replace(task, id=""), order="deterministic"))


def _task_holdings(before: Receipt | None, others: dict[str, Receipt]) -> Holdings:
    def ids(id: str) -> Iterator[str]:
        yield id
        yield from (f"{id_stem(id)}~{number}" for number in count(2))

    held = {task.id: _task_digest(task) for task in TaskStore().all()}
    shared = {claim for other in others.values() for claim in other.tasks.values()}
    return Holdings(held.get, ids, before.tasks if before else {}, shared)


def _file_holdings(handout: str, before: Receipt | None, others: dict[str, Receipt]) -> Holdings:
    home = f"{handouts_dir().name}/{handout}"
    claims = {
        name: claim
        for name, claim in (before.files if before else {}).items()
        if is_member(claim.place.removeprefix(f"{home}/"))
    }

    def places(name: str) -> Iterator[str]:
        if folder_of(name) != "lessons":
            yield f"{home}/{name}"
            return
        yield name
        stem, dot, lang = stem_of(name).partition(".")
        yield from (f"lessons/{stem[:70]}-{number}{dot}{lang}.toml" for number in count(2))

    def held(place: str) -> str | None:
        if not (path := data_dir() / place).exists():
            return None
        found, name = digest_of_file(path), place.removeprefix(f"{home}/")
        # Nobody edits a recording, so one that differs is damaged, and is put back.
        whole = folder_of(name) != "recordings" or (name in claims and claims[name].digest == found)
        return found if whole else None

    shared = {claim for other in others.values() for claim in other.files.values()}
    return Holdings(held, places, claims, shared, home=f"{home}/")


def _carry_out(planned: Installation, receipt: Receipt | None) -> None:
    home = handouts_dir() / planned.handout.name
    contents = {
        data_dir() / place: planned.handout.files[name]
        for name, place in planned.files.written.items()
    }
    gone = {data_dir() / place for place in planned.files.dropped}
    wanted = {home / name for name in planned.handout.files}
    gone |= set(home.glob("recordings/*.jsonl")) - wanted
    if receipt is None:
        gone.add(home / RECEIPT)
    elif receipt != receipts().get(home.name):
        contents[home / RECEIPT] = msgspec.json.encode(receipt)
    _refuse_links([*contents, *gone])
    try:
        _write(contents, planned)
        for path in gone:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot write in {data_dir()}: {error.strerror}. Free some space or check the "
            "folder's permissions, and run this again."
        ) from None
    finally:
        for folder in (*(home / name for name in NOUNS), home, home.parent):
            with suppress(OSError):
                folder.rmdir()


def _refuse_links(paths: list[Path]) -> None:
    for folder in {path.parent for path in paths}:
        if not folder.resolve().is_relative_to(data_dir().resolve()):
            raise UserError(
                f"{folder} leads out of the data folder by a link, and a handout writes only "
                "inside it. Nothing was changed. Put a real folder there, and run this again."
            )


def _write(contents: dict[Path, bytes], planned: Installation) -> None:
    """All that needs room on the disk is done before any file is put in its place."""
    with TemporaryDirectory(prefix="opening-", dir=data_dir()) as staging:
        drafts = {path: Path(staging, str(number)) for number, path in enumerate(contents)}
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        if planned.tasks:
            given = {task.id: task for task in planned.handout.tasks}
            written = [replace(given[name], id=id) for name, id in planned.tasks.written.items()]
            TaskStore().change_while_locked(written, planned.tasks.dropped)
        for path, draft in drafts.items():
            draft.replace(path)
