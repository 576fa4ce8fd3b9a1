"""Real seats, each a process, behind the real server."""

import asyncio
import io
import time
import zipfile

import psutil
import pytest

from reflectlab.app.seat_process.pace import Pace
from reflectlab.classroom import limits
from reflectlab.classroom.seats import launcher
from reflectlab.classroom.seats.environment import seat_environment
from reflectlab.classroom.seats.uploads import uploads_in
from reflectlab.core.errors import UserError
from tests.classroom.held_class import eventually, held_class

QUIZ = b"question,answer\nHow many legs has a spider?,8\nHow many has an ant?,6\n"


@pytest.fixture
async def held(tmp_path, monkeypatch):
    monkeypatch.setenv("REFLECTLAB_API_KEY", "the-teachers-key")
    async with held_class(tmp_path / "class", most=2) as held:
        yield held


def process_of(held, name):
    return held.seating.running(held.learner(name))._process


async def test_a_reload_and_a_second_tab_get_the_same_living_app(held):
    first = await (ana := held.device()).sit("Ana")
    await first.press("W", then="Download my tasks")
    process = process_of(held, "Ana")
    assert "the-teachers-key" not in str(process.environ())
    await first.socket.close()
    await eventually(lambda: not held.learner("Ana").connected)
    second = await ana.sit(sees="Download my tasks")
    third = await ana.sit(sees="Download my tasks")
    assert await second.hears("closed") == "elsewhere"
    for nonsense in ("{", "[]", '["stdin", 1]', '["resize", {"width": 1e99, "height": null}]'):
        await third.socket.send_str(nonsense)
    await third.press("\x1b", then="Checker")
    assert process_of(held, "Ana") == process
    await third.socket.send_json(["stdin", "x" * limits.MESSAGE_BYTES])
    await third.reading
    assert third.socket.close_code != 1000 and process.is_running()


async def test_files_go_to_and_from_their_own_seat_only(held, monkeypatch):
    ana, bo = held.device(), held.device()
    await bo.join("Bo")
    assert (await bo.ask("/upload?name=quiz.csv", QUIZ)).status == 409
    tab, _ = await asyncio.gather(ana.sit("Ana"), bo.sit())
    assert (await ana.ask("/upload?name=../quiz.csv", QUIZ)).body == "quiz.csv"
    await tab.sees("How many legs has a spider?")
    assert (await ana.ask("/upload?name=quiz.csv", QUIZ)).body == "quiz-2.csv"
    assert (uploads_in(held.learner("Ana").folder) / "quiz.csv").read_bytes() == QUIZ
    assert not list(uploads_in(held.learner("Bo").folder).iterdir())

    monkeypatch.setattr(limits, "UPLOAD_BYTES", len(QUIZ))
    assert (await bo.ask("/upload?name=big.csv", QUIZ + b"\n")).status == 413
    monkeypatch.setattr(limits, "DISK_BYTES", 1)
    assert (await bo.ask("/upload?name=quiz.csv", QUIZ)).status == 507
    assert not list(uploads_in(held.learner("Bo").folder).iterdir())

    await (tab := await bo.sit()).press("n", then="New task")
    await tab.press("What is 6 times 7?\t\t42", then="42")
    await tab.press("\x13", then="handed in")
    await tab.press("W", then="Download my tasks")
    await tab.socket.send_json(["stdin", "\r"])
    path = f"/download/{await tab.hears('deliver_file_start')}"
    assert (await ana.ask(path)).status == 404
    response = await bo.http.get(path)
    assert response.headers["Content-Disposition"].startswith("attachment;")
    with zipfile.ZipFile(io.BytesIO(await response.read())) as archive:
        assert any(b"6 times 7" in archive.read(it) for it in archive.namelist())
    assert (await bo.ask(path)).status == 404


async def test_seats_end_when_idle_absent_dead_or_removed_and_come_back(held, monkeypatch):
    ana, bo, cy = (held.device() for _ in range(3))
    anas, bos = await asyncio.gather(ana.sit("Ana"), bo.sit("Bo"))
    ended = [process_of(held, name) for name in ("Ana", "Bo")]
    await cy.join("Cy")
    assert await (await cy.tab()).hears("closed") == "full"
    await bos.socket.close()
    await eventually(lambda: not held.learner("Bo").connected)
    cys = await cy.sit()

    process_of(held, "Cy").kill()
    assert await cys.hears("closed") == "stopped"
    held.seating.end_idle()
    assert held.seating.running(held.learner("Ana"))
    with monkeypatch.context() as patch:
        patch.setattr(limits, "IDLE_SECONDS", -1)
        held.seating.end_idle()
    assert await anas.hears("closed") == "idle"

    anas = await ana.sit()
    ended.append(process_of(held, "Ana"))
    held.room.remove(held.learner("Ana"))
    assert await anas.hears("closed") == "removed"
    await eventually(lambda: not any(map(psutil.Process.is_running, ended)))


def test_a_seat_is_told_nothing_that_was_not_chosen_for_it(monkeypatch):
    for name in ("OPENAI_API_KEY", "HF_TOKEN", "REFLECTLAB_BASE_URL", "EDITOR", "ANYTHING"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("PYTHONPATH", ".")
    assert "private" not in seat_environment().values()
    assert seat_environment()["PYTHONPATH"] != "."


async def test_a_seat_that_cannot_start_says_so_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "_PROGRAM", "reflectlab.no_such_module")
    async with held_class(tmp_path / "class") as held:
        with pytest.raises(UserError, match=r"seats\.log"):
            await held.seating.until_ready()
        await (ana := held.device()).join("Ana")
        assert await (await ana.tab()).hears("closed") == "stopped"


async def test_a_seat_waits_its_turn_to_draw_unless_a_key_was_pressed():
    pace = Pace()
    pace._due = time.monotonic() + 3600
    for _ in range(3):
        await pace._turn()
    frame = asyncio.create_task(pace._turn())
    for _ in range(200):
        await asyncio.sleep(0)
    assert not frame.done()
    pace.hurry()
    await frame
