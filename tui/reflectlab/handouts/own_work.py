"""A learner's own work, as a handout for their teacher."""

from pathlib import Path

from reflectlab.core.errors import UserError
from reflectlab.core.handout_folders import RECEIPT
from reflectlab.core.handout_receipts import Claim, Receipt, digest_of_file, receipt_in
from reflectlab.core.paths import data_dir
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.handouts import packing
from reflectlab.handouts.contents import LONGEST_NAME, Handout, check_recording, name_of
from reflectlab.handouts.installing import task_digest
from reflectlab.handouts.members import LARGEST_HANDOUT, MOST_MEMBERS
from reflectlab.handouts.privacy import refuse_private
from reflectlab.lessons.progress import load_progress
from reflectlab.runs.log.history import own_runs
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task


def written_tasks(folder: Path) -> list[Task]:
    """Those in a data folder's store, less any that are still as a handout installed them."""
    given = {claim for receipt in _receipts_in(folder) for claim in receipt.tasks.values()}
    tasks = TaskStore(folder / "tasks.json").all()
    return [task for task in tasks if Claim(task.id, task_digest(task)) not in given]


def _receipts_in(folder: Path) -> list[Receipt]:
    return [it for path in folder.glob(f"handouts/*/{RECEIPT}") if (it := receipt_in(path.parent))]


def own_work(name: str, tell: Warn, *, title: str = "", runs: bool = True) -> Handout:
    """The title is the learner's name, unless one is given or the name cannot be a title."""
    if not (name := one_line(" ".join(name.split()), LONGEST_NAME)):
        raise UserError(tr("The name is empty. Give the one that your teacher knows you by."))
    try:
        name_of(title := title or name)
    except UserError:
        title = "work"
    given = {claim for receipt in _receipts_in(data_dir()) for claim in receipt.files.values()}
    files = {
        member: content
        for member, content in packing.own_files(tell).items()
        if Claim(member, digest_of_file(data_dir() / member)) not in given
    }
    files |= _newest_runs(tell) if runs else {}
    tasks = written_tasks(data_dir())
    return Handout(title, None, tasks, files, packing.id_for(title), name, load_progress())


def _newest_runs(tell: Warn) -> dict[str, bytes]:
    """They get half of a handout's room. One that cannot be packed must not hold up the rest."""
    files: dict[str, bytes] = {}
    room = LARGEST_HANDOUT // 2
    for entry in own_runs():
        room -= entry.path.stat().st_size
        if room < 0 or len(files) >= MOST_MEMBERS // 2:
            tell(tr("Left out {id} and older runs, for lack of room.", id=entry.path.stem))
            break
        try:
            refuse_private(found := packing.recorded_runs([str(entry.path)], tell))
            for member, log in found.items():
                check_recording(member, log)
        except UserError as error:
            tell(tr("Left out a run. {error}", error=error))
        else:
            files |= found
    return files
