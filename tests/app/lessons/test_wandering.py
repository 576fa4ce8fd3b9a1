"""Going back, straying, leaving and coming again."""

import asyncio
import random
import threading
from unittest.mock import patch

import pytest
from textual.timer import Timer

from reflectlab.app.lessons.guide import Guide, Situation
from reflectlab.app.lessons.screen import LessonsScreen
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.top_bar import Status
from reflectlab.core.steps import Role
from reflectlab.lessons.progress import load_progress, progress_path
from reflectlab.models.fixed import FixedReply
from tests.app.bench_driver import screen_of, until
from tests.app.lessons.learner import classroom
from tests.loopback import refuses, says


async def finds(learner, situation):
    await until(lambda: [it.situation for it in learner.app.screen.query(Guide)] == [situation])
    await until(lambda: not learner.lesson_runner.moving)


async def click_on(learner, widget, text):
    await learner.pilot.pause()
    rows = [widget.render_line(y).text for y in range(widget.size.height)]
    y = next(y for y, row in enumerate(rows) if text in row)
    inset = widget.content_region.offset - widget.region.offset
    await learner.pilot.click(widget, offset=inset + (rows[y].index(text), y))  # noqa: RUF005


async def test_going_back_rewinds_the_bench_and_pays_for_nothing_twice(server):
    server.script = ["ANSWER: 2"]
    async with classroom(server.url) as learner:
        await learner.begin(1, live=True)
        await learner.go_to(3)
        learner.press("backspace")
        await finds(learner, Situation.TO_PRESS)
        assert learner.app.bench.view.state.first_grade is None
        await learner.go_on()
        assert "read 2, but the expected answer is 3" in learner.text
    assert len(server.requests) == 1


@pytest.mark.parametrize("keys", [["x"], ["a"], ["2"], ["3"], ["n"], ["l"]])
async def test_one_key_comes_back_from_anywhere(keys):
    async with classroom() as learner:
        await learner.begin(1)
        await learner.go_to(7)
        session, text = learner.app.bench.session, learner.text
        await learner.pilot.press(*keys)
        await finds(learner, Situation.AWAY)
        learner.press("f8")
        await finds(learner, Situation.READING)
        await until(lambda: learner.app.bench.view.state.first_grade)
        assert (learner.app.bench.session, learner.text) == (session, text)


async def test_whoever_runs_ahead_after_the_last_prediction_misses_no_finding():
    async with classroom() as learner:
        await learner.begin(1)
        await learner.go_to(7)
        learner.press("r")
        await until(lambda: learner.app.bench.view.state.result)
        await learner.go_on()
        assert "UNCHANGED" in learner.text


async def test_a_stopped_stream_and_an_outage_can_both_be_retried(server):
    server.script = [says("Well", threading.Event()), refuses(400, "No"), "ANSWER: 3"]
    async with classroom(server.url) as learner:
        await learner.begin(1, live=True)
        await learner.go_on()
        learner.press("space")
        await until(lambda: "Well" in learner.app.bench.view.author.text)
        learner.press("escape")
        await finds(learner, Situation.TO_PRESS)
        learner.press("space")
        await finds(learner, Situation.DOWN)
        learner.press("space")
        await finds(learner, Situation.READING)
        assert "✓ As you predicted" in learner.text


async def test_leaving_puts_the_bench_back(server):
    async with classroom(server.url, rounds=3) as learner:
        bench_state, bench = learner.app.bench_state, learner.app.bench
        bench_state.set_stand_in(Role.CRITIC, FixedReply("VERDICT: CORRECT"))

        def settings():
            limit = bench_state.live.actors[Role.AUTHOR].settings.max_tokens
            return (
                bench_state.selection.plan,
                dict(bench_state.role_models.stand_ins),
                limit,
                bench.session,
            )

        before = settings()
        for number, step in ((5, 12), (6, 1), (7, 5)):
            await learner.begin(number, "pl")
            await learner.go_to(step)
            assert all(now != then for now, then in zip(settings(), before, strict=True))
            learner.press("f6")
            await screen_of(learner.pilot, LessonsScreen)
            assert settings() == before
            assert not bench.query(Guide) and not bench.has_class("guided")
    assert not server.requests


async def test_a_lesson_carries_on_from_its_last_scene_after_a_restart():
    async with classroom() as learner:
        await learner.begin(4, "pt")
        await learner.go_to(8)
    async with classroom() as learner:
        await learner.pilot.press("5")
        screen = await screen_of(learner.pilot, LessonsScreen)
        assert screen._row(screen.rows.items[3]).plain.startswith("◐ 4  Errada")
        await learner.pilot.press("down", "down", "down", "enter")
        await finds(learner, Situation.ASKING)
        assert learner.text.startswith("Agora o servidor")


async def test_a_lesson_by_mouse_alone():
    async with classroom() as learner:
        await learner.pilot.click("Tab:last-of-type")
        screen = await screen_of(learner.pilot, LessonsScreen)
        await click_on(learner, screen.query_one("#switches"), "Polski")
        await click_on(learner, screen.query_one("#summary"), "zacznij")
        await finds(learner, Situation.ASKING)
        await click_on(learner, learner.guide.words, "Nie odpowie")
        await finds(learner, Situation.TO_PRESS)
        assert learner.page.pending.choice == 1
        await click_on(learner, learner.guide.keys, "space")
        await finds(learner, Situation.READING)
        await click_on(learner, learner.guide.keys, "wyjdź")
        await screen_of(learner.pilot, LessonsScreen)
    assert load_progress().lang == "pl"


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_the_guide_covers_nothing(size):
    async with classroom(size=size) as learner:
        await learner.begin(1, "pl")
        for step in (1, 3):
            await learner.go_to(step)
            await learner.pilot.pause()
            view, guide = learner.app.bench.view, learner.guide
            assert view.region.bottom <= guide.region.y < guide.region.bottom == size[1]
            assert view.author.size.height >= 3
        assert view.checker.max_scroll_y == 0
        assert view.checker.region.bottom <= guide.region.y
        assert learner.app.bench.query_one(Status).size.width >= len("▶ RECORDING · granite-3.3")


async def test_an_idle_lesson_sets_nothing_going():
    def going():
        waits = (task.get_stack()[0].f_locals.get("self") for task in asyncio.all_tasks())
        return [it for it in waits if isinstance(it, Timer) and it._active.is_set()]

    async with classroom() as learner:
        await learner.begin(1)
        await learner.go_to(3)
        await until(lambda: not going())
        with patch.object(learner.lesson_runner, "catch_up") as told:
            # The events of the last step run out, where a loop of them would not.
            async with asyncio.timeout(60):
                while True:
                    told.reset_mock()
                    await learner.pilot.pause()
                    if not told.called:
                        break
        assert not going()


async def test_the_keys_are_the_same_wherever_the_focus_is():
    async with classroom() as learner:
        await learner.begin(1)
        await learner.pilot.press("tab")
        assert learner.app.focused is not learner.guide
        assert " enter " in learner.guide.keys.content.plain
        await learner.pilot.press("down", "tab", "enter")
        await finds(learner, Situation.TO_PRESS)
        assert learner.page.pending.choice == 1


async def test_faulty_files_block_nothing(home):
    (home / "lessons").mkdir(parents=True)
    progress_path().write_bytes(b"\xff{")
    (home / "lessons" / "a.toml").write_text("format = 1\ntitle = 'A'\n[[step]]", encoding="utf-8")
    (home / "lessons" / "b.toml").write_text(
        """format = 1
        title = "B"
        [[step]]
        open.recording = "calender-en-smollm2-1.7b"
        say = "Never shown."
        [[step]]
        say = "Nor this."
        [[step]]
        open = { recording = "calendar-en-smollm2-1.7b", task = "add-days-01" }
        say = "[b]The key is {key}. {key.__class__!r}"
        """,
        encoding="utf-8",
    )
    async with classroom() as learner:
        await learner.pilot.press("5")
        screen = await screen_of(learner.pilot, LessonsScreen)
        await learner.pilot.press("end", "up", "enter")
        assert "a.toml, step 1: It says nothing" in screen.query_one("#summary").content.plain
        await learner.pilot.press("down", "enter")
        await finds(learner, Situation.READING)
        assert "b.toml, step 1: There is no recording" in learner.text
        assert "Did you mean calendar-en-smollm2-1.7b" in learner.text
        await learner.go_on()
        assert learner.text == "[b]The key is 2029-07-13. {key.__class__!r}"
        await learner.go_on()
    assert load_progress().finished == {"own/b"}


def has_left(app):
    """Whatever was typed into the editor is given up."""
    if isinstance(app.screen, ConfirmScreen) and app.screen.is_mounted:
        app.screen.dismiss(True)
    return isinstance(app.screen, LessonsScreen) and app.screen.is_mounted


@pytest.mark.parametrize("number", [2, 5])
async def test_random_keys_never_strand_a_lesson(number, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = ["enter"] * 6 + ["f8"] * 6 + ["space", "r", "z", "backspace", "escape", "down", "tab"]
    keys += ["a", "x", "right", "left_square_bracket", "g", "u", *"1234", "P", "i"]
    chance = random.Random(number)
    async with classroom() as learner:
        await learner.begin(number)
        for _ in range(60):
            learner.press(chance.choice(keys))
            await learner.pilot.pause(0)
        # The app takes this key at once, so it would overtake any that a widget still holds.
        await learner.pilot.pause()
        learner.press("f6")
        await until(lambda: has_left(learner.app))
        assert learner.app.lesson_runner is None
        assert (
            learner.app.bench_state.selection.plan.guard
            and not learner.app.bench_state.role_models.stand_ins
        )
