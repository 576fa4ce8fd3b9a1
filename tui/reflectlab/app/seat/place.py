"""A learner's place: where a seat was, kept so that it opens there again."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from reflectlab.app.app import ReflectApp
from reflectlab.app.lessons.screen import go_to_lesson
from reflectlab.app.widgets.top_bar import active_tab
from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.paths import data_dir
from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.lessons.library import all_lessons
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.history import find_run
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.task import Task


class SeatPlace(msgspec.Struct, frozen=True):
    task: Task
    arm: ArmLabel = Arm.CRITIC
    sample: int = 0
    run: str | None = None
    """The run that the learner had taken steps in, or had opened."""
    has_steps: bool = False
    tab: str = "bench"
    lesson: str | None = None
    lessons_live: bool = False

    def save(self) -> None:
        """Losing it loses no work, so it does not wait for the disk."""
        with suppress(OSError):
            _path().write_bytes(msgspec.json.encode(self))


def _path() -> Path:
    return data_dir() / "seat-place.json"


def load_place() -> SeatPlace | None:
    with suppress(OSError, *UNREADABLE_JSON):
        return msgspec.json.decode(_path().read_bytes(), type=SeatPlace)
    return None


def place_of(app: ReflectApp, before: SeatPlace | None) -> SeatPlace:
    """A lesson only borrows the bench, so the bench's part stays as it was before the lesson."""
    lesson = app.lesson_runner.lesson_file.id if app.lesson_runner else None
    return msgspec.structs.replace(
        before if lesson and before else _on_the_bench(app),
        tab=active_tab(app),
        lesson=lesson,
        lessons_live=app.lessons_live,
    )


def _on_the_bench(app: ReflectApp) -> SeatPlace:
    bench_state, session = app.bench_state, app.bench.session
    chosen, past = bench_state.selection, bench_state.replaying
    opened = past.path.stem if past and chosen.chose_past else None
    run = session.log.path.stem if session.changed else opened
    return SeatPlace(
        bench_state.task, session.track.arm, chosen.sample, run, bool(app.bench.view.state.calls)
    )


async def go_to(place: SeatPlace, app: ReflectApp) -> None:
    """It returns once the screen has settled, so that another may be opened over it."""
    app.lessons_live = place.lessons_live and app.bench_state.live is not None
    with suppress(UserError):
        _open_on_the_bench(place, app)
    lessons = all_lessons() if place.lesson else ()
    if lesson := next((it for it in lessons if it.id == place.lesson and it.lesson), None):
        await go_to_lesson(app, lesson)
        while app.lesson_runner and app.lesson_runner.moving:
            await asyncio.sleep(0.02)
    elif place.tab != "bench":
        await app.action_tab(place.tab).wait()


def _open_on_the_bench(place: SeatPlace, app: ReflectApp) -> None:
    bench_state, task = app.bench_state, place.task
    bench_state.selection = replace(bench_state.selection, arm=place.arm)
    app.bench.open_task(task, next((it for it in _lists(bench_state) if task in it), ()))
    if not place.run:
        return
    listed, entry = bench_state.selection, find_run(place.run)
    if place.has_steps:
        app.bench.open_result(entry, task, place.sample, place.arm)
    else:
        bench_state.open_past(entry)
        app.bench.open_task(task)
    if entry.header.by_hand:
        # Such a run holds one task, and the arrow keys should still lead to the others.
        bench_state.selection = replace(
            bench_state.selection, tasks=listed.tasks, place=listed.place
        )
        app.bench.take_over(app.bench.session)


def _lists(bench_state: BenchState) -> Iterator[list[Task]]:
    """Where a task may be from. Each is made only if those before it lack the task."""
    yield bench_state.selection.tasks
    yield TaskStore().all()
    yield from bench_state.suites()
