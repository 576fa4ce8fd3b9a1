"""Starting: the app gains its Class tab, for a class that is on or for a folder of handouts."""

from collections.abc import Callable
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


def teach(app: ReflectApp, room: Room, shared: SharedModel) -> None:
    live = LiveClass(room, shared)
    app.run_worker(live.follow(), group="class")
    app.ballot_box = room.ballot
    _add_tab(app, partial(ClassScreen, live, app.bench_state))
    app.push_screen(JoinScreen(room))


def show_collection(app: ReflectApp, collection: Collection, folder: Path) -> None:
    _add_tab(app, partial(CollectedScreen, collection, folder))


def _add_tab(app: ReflectApp, screen: Callable[[], Screen[None]]) -> None:
    app.class_screen = screen
    app.bench.query_one(TopBar).refresh(recompose=True)
    app.push_screen(screen())
