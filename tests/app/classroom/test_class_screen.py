import shutil
from pathlib import Path

import openpyxl
import pytest
import segno
from msgspec.structs import replace

from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.classroom.collected import CollectedScreen
from reflectlab.app.classroom.join import JoinScreen
from reflectlab.app.classroom.sending import PlacePicker
from reflectlab.app.classroom.start import show_collection
from reflectlab.app.classroom.work import LearnerRunScreen, WorkPicker
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.classroom.progress.collecting import collect
from reflectlab.classroom.progress.messages import Activity, Arrived
from reflectlab.core.steps import Role
from reflectlab.handouts.own_work import own_work
from reflectlab.handouts.packing import write_handout
from reflectlab.lessons.progress import Spot
from reflectlab.runs.log.records import ForkChanges
from reflectlab.tasks.store.store import TaskStore
from tests.app.bench_driver import make_app, notices, open_bench, run_to_end, screen_of, until
from tests.app.classroom.teaching import on_screen, teaching
from tests.app.every_screen import resize
from tests.handouts.school import everything_in
from tests.samples import REVIEW, RIGHT, TASK, WRONG

AT = Spot("2-blind-spots", 4, 12)
IN_LESSON = Activity(in_lesson=True)


def line_of(name, screen):
    return next(" ".join(it.split()) for it in screen.splitlines()[4:] if name in it)


@pytest.mark.parametrize("theme", ["reflect-dark", "reflect-light", "NO_COLOR"])
async def test_the_join_view_has_the_whole_qr_code_black_on_white(tmp_path, monkeypatch, theme):
    if theme == "NO_COLOR":
        monkeypatch.setenv("NO_COLOR", "1")
    async with teaching(tmp_path, size=(80, 24), joining=True) as class_:
        class_.app.theme = class_.app.theme if theme == "NO_COLOR" else theme
        for number in range(40):
            class_.room.add(f"[b]Learner {number}", "en")
        screen, room = await class_.look(), class_.room
        for words in (room.addresses[0], room.code, "40 have joined", "[b]Learner 39", "encrypted"):
            assert words in screen
        region, dots = class_.app.screen.qr.region, []
        for strip in class_.app.screen._compositor.render_strips()[region.y : region.bottom]:
            cells = [(c, it.style) for it in strip.crop(region.x, region.right) for c in it.text]
            for filled in ("▀█", "▄█"):
                colours = (it.color if c in filled else it.bgcolor for c, it in cells)
                dots.append([{0: 1, 255: 0}[it.triplet.red] for it in colours])
        wanted = [list(it) for it in segno.make_qr(room.join_address, "L").matrix_iter(border=4)]
        assert dots[: len(wanted)] == wanted


async def test_the_join_view_says_when_nobody_else_can_join_and_turns_the_address(tmp_path):
    async with teaching(tmp_path) as class_:
        class_.room.shared = False
        class_.room.addresses.append("http://10.0.0.2:8765")
        await class_.pilot.press("j", "a")
        await screen_of(class_.pilot, JoinScreen)
        assert "--share" in on_screen(class_.app) and "10.0.0.2" in on_screen(class_.app)


async def test_a_row_follows_its_seat_and_comes_back_after_a_restart(tmp_path):
    async with teaching(tmp_path) as class_:
        ana = await class_.join("[b]Ana", IN_LESSON)
        ana.learn(at=AT, finished={"1-who-was-right"}, predictions={"a": True, "b": False})
        ana.write(TASK)
        ana.learner.tokens = 1234
        row = "[b]Ana ━━━───── Lesson 2 · 4/12 ✓ 1 1 of 2 1 0 1,234"
        assert line_of("Ana", await class_.look()) == f"› ● {row}"
        screen = await class_.look(250)
        assert line_of("Ana", screen) == f"› ! {row} 4 min on one step"
        assert "Stuck: [b]Ana (on one step)" in screen
    async with teaching(tmp_path) as class_:
        screen = await class_.look()
        assert line_of("Ana", screen) == f"› ○ {row}" and "Was stuck for 4 min" in screen


async def test_nobody_is_stuck_while_the_whole_class_sits_still(tmp_path):
    async with teaching(tmp_path) as class_:
        seats = [await class_.join(name, IN_LESSON) for name in ("Ana", "Bo")]
        for seat in seats:
            seat.learn(at=AT)
            seat.learner.last_key_at = 0
        assert "Stuck:" not in await class_.look(600)


async def test_the_cursor_keeps_its_learner_among_sixty_at_any_size(tmp_path):
    async with teaching(tmp_path, size=(80, 24)) as class_:
        for number in range(59, 0, -1):
            class_.room.add(f"Learner {number}", "en")
        await class_.look()
        await class_.pilot.press("end", "up")
        class_.room.add("Ana", "en")
        await class_.look()
        assert class_.table.rows.current.name == "Learner 58"
        for key in ("down", "j"):
            await class_.pilot.press(key)
            for size in [(1, 1), (40, 12), (200, 60), (80, 24)]:
                await resize(class_.pilot, *size)
        assert "60 have joined" in on_screen(class_.app)


async def test_more_tokens_free_a_learner_and_removing_asks_first(tmp_path, server):
    async with teaching(tmp_path, server.url, tokens=1000) as class_:
        await class_.join("Ana")
        bo = await class_.join("Bo", Activity(failed="tokens"))
        bo.learner.tokens = 990
        assert "Bo (too few tokens)" in await class_.look(1)
        await class_.pilot.press("n", "t")
        assert "Bo now has 1,010 tokens left." in notices(class_.pilot)
        assert "Stuck:" not in await class_.look(1)
        for key, answer in ("xn", "wy", "xy"):
            assert len(class_.rows) == 2 and bo.learner.seat_code not in line_of(
                "Bo", await class_.look()
            )
            await class_.pilot.press(key)
            await screen_of(class_.pilot, ConfirmScreen)
            await class_.pilot.press(answer)
        assert [it.name for it in class_.rows] == ["Ana"]
        assert bo.learner.seat_code in notices(class_.pilot)


async def send_to(class_, words):
    before = class_.table.live.notes.sent_to
    await class_.pilot.press("s")
    await screen_of(class_.pilot, PlacePicker)
    await class_.pilot.press(*words, "enter")
    await until(lambda: class_.table.live.notes.sent_to != before)


async def test_everyone_is_sent_once_and_latecomers_too_until_that_is_stopped(tmp_path):
    own = TaskStore().add(replace(TASK, prompt="How many zebras?"))
    async with teaching(tmp_path) as class_:
        ana = await class_.join("Ana")
        await send_to(class_, "zebras")
        await until(lambda: ana.sent_to)
        assert ana.sent_to[0].task == own
        ana.link.send(Arrived(ana.sent_to[0].number))
        await until(lambda: class_.table.live.notes.arrived)
        assert "1 has gone to: How many zebras?" in await class_.look()
    async with teaching(tmp_path) as class_:
        ana = await class_.join(class_.room.learners[ana.learner.id])
        late = await class_.join("Bo")
        await until(lambda: late.sent_to)
        assert late.sent_to[0].task == own and not ana.sent_to
        await send_to(class_, "lesson 2")
        await until(lambda: ana.sent_to)
        assert ana.sent_to[0].lesson.startswith("2-")
        await send_to(class_, "nowhere")
        assert not (await class_.join("Caio")).sent_to


async def edited_run(server):
    """The model answers wrongly, and then the learner types the right answer in its place."""
    server.script = [WRONG, REVIEW, WRONG]
    async with open_bench(server.url) as (pilot, _):
        await run_to_end(pilot)
        session = pilot.app.bench.session
        first = session.shown_calls()[0]
        assert first.address.role is Role.AUTHOR
        session.fork(first.address, None, ForkChanges(text=RIGHT))
        pilot.app.bench.launch(0)
        await until(lambda: session.held)
    return session.log.path


async def test_a_learners_run_is_only_read_and_their_words_have_no_models_name(
    tmp_path, server, home
):
    log = await edited_run(server)
    # It ends before the check of their answer, which the replay then makes.
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:-1]))
    async with teaching(tmp_path / "class", server.url) as class_:
        ana, pilot = await class_.join("Ana"), class_.pilot
        ana.write(TASK)
        (ana.learner.folder / "runs").mkdir()
        shutil.move(log, ana.learner.folder / "runs")
        await class_.look()
        before, asked = everything_in(tmp_path), len(server.requests)
        await pilot.press("enter")
        await screen_of(pilot, WorkPicker)
        await pilot.press("down", "enter")
        run = await screen_of(pilot, LearnerRunScreen)
        await until(lambda: run.view.state.first_grade)
        await pilot.press("space", "r", "e")
        screen = on_screen(class_.app)
        assert "by Ana" in screen and "ANSWER: 391" in screen and "stand-in" not in screen
        await pilot.press("a")
        await until(lambda: run.view.state.result)
        assert "stand-in" in run.bar.content.plain and "381" in run.view.author.text
        await pilot.press("escape", "enter")
        await screen_of(pilot, WorkPicker)
        await pilot.press("enter")
        await screen_of(pilot, BenchScreen)
        assert class_.app.bench_state.task == replace(TASK, id="Ana/my-1")
        assert (everything_in(tmp_path), len(server.requests)) == (before, asked)


async def test_a_damaged_store_is_said_and_the_export_replaces_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reflectlab-class.xlsx").write_text("Marks", encoding="utf-8")
    async with teaching(tmp_path / "class") as class_:
        ana, bo = await class_.join("Ana"), await class_.join("=Bo")
        for seat in (ana, bo):
            seat.write(TASK)
        (bo.learner.folder / "tasks.json").write_text("{")
        assert "The task store" in await class_.look()
        await class_.pilot.press("e")
        await until(lambda: "Wrote" in notices(class_.pilot))
    learners, tasks = openpyxl.load_workbook("reflectlab-class-2.xlsx")
    assert [it.value for it in learners["A"]] == ["Learner", "=Bo", "Ana"]
    assert [it.value for it in tasks[2]] == ["Ana", "my-1", TASK.prompt, "number", "391"]
    assert Path("reflectlab-class.xlsx").read_text(encoding="utf-8") == "Marks"


async def test_a_collected_folder_opens_in_the_same_table(tmp_path, server):
    await edited_run(server)
    for folder in ("in", "spare"):
        (tmp_path / folder).mkdir()
    write_handout(own_work("Ana", print), tmp_path / "in" / "a.zip", force=False)
    app = make_app()
    collection = collect(tmp_path / "in", tmp_path / "spare")
    app.opening = lambda app: show_collection(app, collection, Path("in"))
    async with app.run_test(size=(80, 24)) as pilot:
        await screen_of(pilot, CollectedScreen)
        await pilot.press("1")
        await screen_of(pilot, BenchScreen)
        assert "6 Class" in on_screen(app)
        await pilot.press("6")
        await screen_of(pilot, CollectedScreen)
        await pilot.press("enter")
        await screen_of(pilot, WorkPicker)
        await pilot.press("enter")
        run = await screen_of(pilot, LearnerRunScreen)
        await until(lambda: "391" in run.view.author.text)


async def test_with_no_class_there_is_no_tab():
    async with open_bench() as (pilot, _):
        await pilot.press("6")
        assert pilot.app.screen is pilot.app.bench and "Class" not in on_screen(pilot.app)
