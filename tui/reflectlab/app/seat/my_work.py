"""A learner's work: taking it home, bringing it back, and making room for more."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile, ZipFile

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.inputs import hint
from reflectlab.classroom.seats.uploads import uploads_in
from reflectlab.core.paths import data_dir
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.handouts import archive, installing, summary
from reflectlab.handouts.contents import name_of
from reflectlab.handouts.own_work import own_work
from reflectlab.runs.log.writer import Warn, runs_dir
from reflectlab.tasks.files.sizes import limit_size

WorkChoice = Literal["download", "hand in", "upload", "clear"]


class WorkScreen(ListChooser[WorkChoice]):
    def __init__(self, name: str) -> None:
        labels: dict[WorkChoice, str] = {
            "download": tr("Download my tasks and runs, to open at home"),
            "hand in": tr("Write a task, and hand it in"),
            "upload": tr("Upload a task file, or work from home"),
            "clear": tr("Clear my runs and uploads, to make room"),
        }
        super().__init__(one_line(name), labels)

    def compose(self) -> ComposeResult:
        kept = tr("Your work is kept in the class. To leave, just close this page.")
        with self.dialog(self._title, tr("↑↓ move · enter choose · esc cancel")):
            yield Static(Content.assemble(hint(kept), "\n"))
            yield self.rows


def packed(name: str, tell: Warn) -> tuple[str, bytes]:
    """The learner's work as a handout, with a name for its file."""
    handout = own_work(name, tell)
    content = archive.zipped(archive.members_of(handout))
    # A file that would not open is better known of now than at home.
    archive.unzipped(content)
    return f"{name_of(handout.title)}.zip", content


def take_in(upload: Path) -> str:
    """Installs a handout, and says what that did. Its server, if it offers one, is passed over."""
    with suppress(OSError, ValueError, NotImplementedError, BadZipFile), ZipFile(upload) as zipped:
        limit_size(sum(it.file_size for it in zipped.infolist()), upload)
    return summary.outcome(installing.install(archive.read_handout(upload)), done=True)


def clear_runs_and_uploads() -> None:
    shutil.rmtree(runs_dir(), ignore_errors=True)
    for upload in uploads_in(data_dir()).iterdir():
        upload.unlink(missing_ok=True)
