"""Installing a handout in the data folder, and removing it again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.handout_folders import RECEIPT, handouts_dir
from reflectlab.core.handout_receipts import (
    Claim,
    Receipt,
    digest,
    digest_of_file,
    receipt_in,
    receipts,
)
from reflectlab.core.paths import data_dir
from reflectlab.core.translation import tr
from reflectlab.handouts.contents import Handout, name_of
from reflectlab.handouts.lessons import following
from reflectlab.handouts.members import FOLDERS, folder_of, is_member, stem_of, within
from reflectlab.handouts.reconciling import Holdings, InstallChanges
from reflectlab.tasks.store.database import locked
from reflectlab.tasks.store.merging import id_stem
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task


@dataclass(frozen=True)
class Installation:
    handout: Handout
    tasks: InstallChanges
    files: InstallChanges
    name: str
    """What this computer calls it, and its folder."""
    is_update: bool


def plan(handout: Handout) -> Installation:
    """What installing it would do. It writes nothing.

    It takes the place of its own earlier version, and otherwise a name that no other has.
    """
    opened, stem = receipts(), name_of(handout.title)
    for name, before in opened.items():
        if name.partition(".")[0] == stem and (before.id or "") == handout.id:
            planned = _plan(handout, name)
            if handout.id or _is_the_same(planned, before):
                return planned
    names = chain([stem], (f"{stem}.{number}" for number in count(2)))
    return _plan(handout, next(name for name in names if _is_free(name, handout)))


def plan_removal(name: str) -> Installation:
    return _plan(Handout(name, None, [], {}), name)


def install(handout: Handout) -> Installation:
    with locked(TaskStore().path):
        planned = plan(handout)
        claims = planned.tasks.claims, planned.files.claims
        _carry_out(planned, Receipt(handout.title, *claims, id=handout.id))
    return planned


def remove(name: str) -> Installation:
    with locked(TaskStore().path):
        planned = plan_removal(name)
        _carry_out(planned, None)
    return planned


def _plan(handout: Handout, name: str) -> Installation:
    others = receipts()
    before = others.pop(name, None)
    tasks = _task_holdings(before, others).reconcile(
        {task.id: task_digest(task) for task in handout.tasks}
    )
    ids = {id: claim.place for id, claim in tasks.claims.items()}
    renamed = _recording_names(handout, before, others)
    handout = following(handout, ids, renamed)
    files = _file_holdings(name, before, others).reconcile(
        {member: digest(content) for member, content in handout.files.items()}
    )
    files.beside |= {old: new for old, new in renamed.items() if new in files.added}
    return Installation(handout, tasks, files, name, before is not None)


def _is_the_same(planned: Installation, before: Receipt) -> bool:
    """With no id, a handout is known only by holding just what was installed."""

    def digests(*claims: dict[str, Claim]) -> list[dict[str, str]]:
        return [{name: claim.digest for name, claim in each.items()} for each in claims]

    return digests(planned.tasks.claims, planned.files.claims) == digests(
        before.tasks, before.files
    )


def _is_free(name: str, handout: Handout) -> bool:
    """A folder with no sound receipt is used again, unless that would cost it a recording."""
    home = handouts_dir() / name
    return receipt_in(home) is None and all(
        path.read_bytes() == handout.files.get(f"recordings/{path.name}")
        for path in home.glob("recordings/*.jsonl")
    )


def _recording_names(
    handout: Handout, before: Receipt | None, others: dict[str, Receipt]
) -> dict[str, str]:
    """New names for those whose own means another handout's recording."""
    theirs = {name: it.digest for other in others.values() for name, it in other.files.items()}
    own = {name: it.digest for name, it in (before.files if before else {}).items()}
    renamed: dict[str, str] = {}
    for name in within("recordings", handout.files):
        wanted = digest(handout.files[name])
        spare = (f"recordings/{stem_of(name)[:70]}-{number}.jsonl" for number in count(2))
        unused = (it for it in spare if it not in (*handout.files, *renamed.values()))
        for place in chain([name], unused):
            if wanted in (own.get(place), theirs.get(place, wanted)):
                renamed |= {name: place} if place != name else {}
                break
    return renamed


def task_digest(task: Task) -> str:
    return digest(msgspec.json.encode(replace(task, id=""), order="deterministic"))


def _task_holdings(before: Receipt | None, others: dict[str, Receipt]) -> Holdings:
    def ids(id: str) -> Iterator[str]:
        yield id
        yield from (f"{id_stem(id)}~{number}" for number in count(2))

    held = {task.id: task_digest(task) for task in TaskStore().all()}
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
    home = handouts_dir() / planned.name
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
            tr(
                "Cannot write in {folder}: {cause}. Free some space or check the folder's "
                "permissions, and run this again.",
                folder=data_dir(),
                cause=error.strerror,
            )
        ) from None
    finally:
        for folder in (*(home / name for name in FOLDERS), home, home.parent):
            with suppress(OSError):
                folder.rmdir()


def _refuse_links(paths: list[Path]) -> None:
    for folder in {path.parent for path in paths}:
        if not folder.resolve().is_relative_to(data_dir().resolve()):
            raise UserError(
                tr(
                    "{folder} leads out of the data folder by a link, and a handout writes only "
                    "inside it. Nothing was changed. Put a real folder there, and run this again.",
                    folder=folder,
                )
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
