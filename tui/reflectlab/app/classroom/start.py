"""Starting: the app gains its Class tab, for a class that is on or for a folder of handouts."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.screen import Screen

from reflectlab.app.app import ReflectApp
from reflectlab.app.classroom.collected import CollectedScreen
from reflectlab.app.classroom.join import JoinScreen
from reflectlab.app.classroom.screen import ClassScreen
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.classroom.progress.collecting import Collection
from reflectlab.classroom.progress.live_class import LiveClass
from reflectlab.classroom.room import Room
from reflectlab.classroom.shared_model.teacher_side import SharedModel
from reflectlab.core.errors import UserError
from reflectlab.core.files import replace_file
from reflectlab.handouts.archive import read_handout
from reflectlab.handouts.members import within
from reflectlab.runs.log.history import Entry, read_entry


def teach(app: ReflectApp, room: Room, shared: SharedModel) -> None:
    live = LiveClass(room, shared)
    app.run_worker(live.follow(), group="class")
    # The seats say so if the handout has since gone bad.
    with suppress(OSError, UserError):
        app.bench_state.class_recordings = _recordings_of(room)
    app.ballot_box = room.ballot
    _add_tab(app, partial(ClassScreen, live, app.bench_state))
    app.push_screen(JoinScreen(room))


def _recordings_of(room: Room) -> list[Entry]:
    """So that the teacher can put the handout's answers to a vote, with no model."""
    files = read_handout(room.handout).files if room.handout else {}
    names = within("recordings", files)
    for name in names:
        replace_file(room.folder / name, files[name])
    return [read_entry(room.folder / name) for name in names]


def show_collection(app: ReflectApp, collection: Collection, folder: Path) -> None:
    _add_tab(app, partial(CollectedScreen, collection, folder))


def _add_tab(app: ReflectApp, screen: Callable[[], Screen[None]]) -> None:
    app.class_screen = screen
    app.bench.query_one(TopBar).refresh(recompose=True)
    app.push_screen(screen())
