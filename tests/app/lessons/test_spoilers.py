"""No key, click or command gives away what a learner is asked to predict."""

import pytest
from textual import events

from reflectlab.app.lessons.guide import Situation
from reflectlab.app.lessons.screen import LessonsScreen
from tests.app.bench_driver import screen_of, until
from tests.app.lessons.learner import classroom

OF_THE_GUIDE = {"lesson_on", "tab('lessons')", "quit", "act('next')", "act('back')"}


def on_show(learner):
    app, session = learner.app, learner.app.bench.session
    return learner.page, session, session.track, {*session.seen}, app.bench.session_worker.running


def click(app, x, y):
    """As a terminal does. Pilot's own click goes straight to the screen, and skips the app."""
    for kind in (events.MouseDown, events.MouseUp):
        app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))


@pytest.mark.parametrize(
    ("step", "situation"), [(1, Situation.ASKING), (3, Situation.READING), (5, Situation.ASKING)]
)
async def test_no_binding_moves_the_run_before_a_prediction(step, situation):
    async with classroom() as learner:
        app, pilot = learner.app, learner.pilot
        await learner.begin(1)
        await learner.go_to(step)
        await pilot.pause()
        before, bound = on_show(learner), app.screen.active_bindings
        keys = [key for key, it in bound.items() if it.binding.action not in OF_THE_GUIDE]
        assert {"space", "r", "right_square_bracket", "i", "h", "P", "3", "ctrl+p"} <= {*keys}
        opened = set()
        for key in keys:
            await pilot.press(key)
            if app.screen is not app.bench:
                opened.add(type(app.screen).__name__)
                await pilot.press("ctrl+p", "3", "r", "escape")
            assert (app.screen, on_show(learner)) == (app.bench, before), key
        assert opened == {"HelpScreen", "LanguageScreen", "WholeQuestionScreen"}
        assert learner.lesson_runner.situation is situation
        assert "could give away" in learner.text


async def test_no_click_does_but_those_on_the_guide_work():
    async with classroom() as learner:
        app = learner.app
        await learner.begin(1)
        await learner.go_to(5)
        await learner.pilot.pause()
        await learner.pilot.press("r")
        before, words = on_show(learner), learner.guide.words.region
        for y in range(learner.guide.region.y):
            for x in range(0, 80, 3):
                click(app, x, y)
        await learner.pilot.pause()
        assert (app.screen, on_show(learner)) == (app.bench, before)
        click(app, words.x + 5, words.bottom - 1)
        await until(lambda: learner.page.pending)
        assert learner.page.pending.choice == 1


@pytest.mark.parametrize("key", ["space", "r"])
async def test_a_key_that_is_held_down_does_not_run_past_the_next_prediction(key):
    async with classroom() as learner:
        await learner.begin(1)
        await learner.go_to(2)
        for _ in range(40):
            learner.press(key)
            learner.press(key)
            await learner.pilot.pause(0)
        await learner.go_to(5)
        assert learner.page.step.is_prediction
        assert len(learner.app.bench.view.state.calls) == 1


async def test_the_way_out_stays_open():
    async with classroom() as learner:
        await learner.begin(1)
        await learner.pilot.press("5")
        await screen_of(learner.pilot, LessonsScreen)
