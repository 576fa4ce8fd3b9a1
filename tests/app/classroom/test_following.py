from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace
from textual.widgets import TextArea

from reflectlab.app.classroom import reporting
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.classroom.progress.messages import Activity, Arrived, GoTo
from reflectlab.classroom.progress.places import places_for
from reflectlab.handouts.own_work import written_tasks
from reflectlab.tasks.store.store import TaskStore
from tests.app.bench_driver import make_app, notices, open_bench, screen_of, until
from tests.app.classroom.teaching import linked
from tests.loopback import refuses
from tests.samples import TASK

OWN = replace(TASK, id="zebras", prompt="How many zebras?")
LESSON = """format = 1
title = "Zebras"
[[step]]
open = { task = "my-1", source = "stand-in", author = ["ANSWER: 1"] }
say = "Count them."
"""


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(reporting, "_SECONDS_BETWEEN_LOOKS", 0.02)


@asynccontextmanager
async def seated(url=None):
    async with linked() as (teacher, seat), open_bench(url) as (pilot, _):
        told, arrived = [], []
        teacher.on(Activity, told.append)
        teacher.on(Arrived, arrived.append)
        reporting.report_to_teacher(pilot.app, seat)
        yield pilot, teacher, told, arrived


async def test_a_learner_who_is_typing_follows_only_afterwards():
    async with seated() as (pilot, teacher, told, arrived):
        await pilot.press("n")
        editor = await screen_of(pilot, EditorScreen)
        await pilot.press(*"Half")
        teacher.send(GoTo(7, task=OWN))
        await until(lambda: "when you finish" in notices(pilot) and told[-1].writing)
        await pilot.press("!")
        assert pilot.app.screen is editor and not arrived
        assert editor.query(TextArea).first().text == "Half!"
        await pilot.press("escape")
        await screen_of(pilot, ConfirmScreen)
        await pilot.press("y")
        await until(lambda: arrived)
        assert arrived == [Arrived(7)] and pilot.app.bench.session.task == OWN
        assert not TaskStore().all()


async def test_from_a_lesson_to_another_and_then_to_a_task():
    async with seated() as (pilot, teacher, told, arrived):
        for number in (1, 2):
            teacher.send(GoTo(number, lesson=str(number)))
            await until(lambda: len(arrived) == number)  # noqa: B023
            assert pilot.app.lesson_runner.lesson_file.number == number
        await until(lambda: told[-1].in_lesson)
        runner = pilot.app.lesson_runner
        pilot.app.action_tab("tasks")
        await until(lambda: told[-1].tab == "tasks")
        teacher.send(GoTo(3, lesson="2"))
        await until(lambda: runner.walk.is_in_place and not runner.moving)
        teacher.send(GoTo(4, task=OWN))
        await until(lambda: arrived[3:] and not told[-1].in_lesson)
        assert pilot.app.bench.session.task == OWN


async def test_the_teachers_own_lesson_comes_with_its_task(home, monkeypatch, tmp_path):
    TaskStore().add(OWN)
    (home / "lessons").mkdir()
    (home / "lessons" / "zebras.toml").write_text(LESSON)
    [place] = [it for it in places_for(make_app().bench_state, None) if it.title == "Zebras"]
    directions = place.directions()
    monkeypatch.setenv("REFLECTLAB_HOME", str(tmp_path / "seat"))
    learners_own = TaskStore().add(TASK)
    async with seated() as (pilot, teacher, _, arrived):
        teacher.send(directions)
        await until(lambda: arrived and not pilot.app.lesson_runner.moving)
        assert pilot.app.bench.session.task.prompt == OWN.prompt
    assert written_tasks(tmp_path / "seat") == [learners_own]


async def test_a_failed_call_and_the_open_tab_are_reported(server):
    server.script = [refuses(401, "No")]
    async with seated(server.url) as (pilot, _, told, _):
        await pilot.press("space")
        await until(lambda: told and told[-1].failed == "model")
        await pilot.press("2")
        await until(lambda: told[-1].tab == "tasks")
