"""The task that a learner is typing, kept so that it outlives the seat's process."""

from contextlib import suppress
from pathlib import Path

import msgspec

from reflectlab.app.app import ReflectApp
from reflectlab.app.tasks.editor import EditorScreen, Unsaved
from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.paths import data_dir


class UnsavedTask:
    def __init__(self, app: ReflectApp) -> None:
        self._app = app
        self._kept: Unsaved | None = None

    async def reopen(self) -> None:
        with suppress(OSError, UserError, *UNREADABLE_JSON):
            self._kept = kept = msgspec.json.decode(_path().read_bytes(), type=Unsaved)
            await self._app.push_screen(EditorScreen.reopened(kept))

    def keep(self) -> None:
        """It runs at each key, so it does not wait for the disk."""
        editors = [it for it in self._app.screen_stack if isinstance(it, EditorScreen)]
        if editors and not editors[-1].is_mounted:
            return
        if (unsaved := editors[-1].unsaved if editors else None) == self._kept:
            return
        self._kept = unsaved
        with suppress(OSError):
            if unsaved:
                _path().write_bytes(msgspec.json.encode(unsaved))
            else:
                _path().unlink()


def _path() -> Path:
    return data_dir() / "unsaved-task.json"
