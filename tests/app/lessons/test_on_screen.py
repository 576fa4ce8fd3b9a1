"""What a page talks about is on screen, and is called what it is."""

import pytest

from reflectlab.app.lessons.guide import Situation
from reflectlab.app.tasks.form import TaskForm
from tests.app.bench_driver import until, visible
from tests.app.lessons.learner import classroom
from tests.handouts.conftest import command, computers, recorded, teacher  # noqa: F401
from tests.loopback import refuses


async def rows_at(learner, words):
    """Those above the guide, on the first page that says this."""
    while words not in learner.text:
        await learner.go_on()
    await learner.pilot.pause()
    await learner.pilot.pause()
    strips = learner.app.screen._compositor.render_strips()
    return [strip.text for strip in strips[: learner.guide.region.y]]


@pytest.mark.parametrize(
    ("number", "pages"),
    [
        (1, {"but the expected": ["ANSWER: 2"], "MISSED": ["MISSED"]}),
        (2, {"Mistakes caught: 1. Missed: 4": ["caught", "missed"]}),
        (3, {"get lucky": ["FIXED"], "added 51 calls and 19,883": ["19,883"]}),
        (4, {"WRONG": ["WRONG"], "CUT OFF": ["CUT OFF", "768/768"]}),
        (6, {"two scores": ["4.99", "2.26"]}),
        (8, {"It changed 4 to 3": ["│ 3 "], "Of 22 first": ["6/22", "5/22", "8/22"]}),
        (6, {"marked ★": ["★ 0.48", "★ 4.68", "★ 5.00", "few-shot"], "it 1.00": ["few-shot"]}),
    ],
)
async def test_a_small_screen_shows_what_the_page_discusses(number, pages):
    async with classroom() as learner:
        await learner.begin(number)
        for words, shown in pages.items():
            screen = "\n".join(await rows_at(learner, words))
            assert [it for it in shown if it not in screen] == [], screen


async def test_a_section_is_found_by_its_english_title_in_any_language(marked_interface):
    async with classroom() as learner:
        await learner.begin(3)
        await rows_at(learner, "added 51 calls and 19,883")
        assert "\n«Tokens» ─" in visible(learner.app.screen.report)


async def test_a_cut_off_reply_can_be_read_and_scrolled():
    async with classroom() as learner:
        await learner.begin(4)
        await rows_at(learner, "going in circles")
        author = learner.app.bench.view.author
        end = author.scroll_y
        await learner.pilot.press("up")
        assert author.size.height >= 8 and author.scroll_y == end - 1


async def test_the_checker_alone_keeps_its_border():
    async with classroom() as learner:
        await learner.begin(1)
        rows = await rows_at(learner, "but the expected answer is")
        assert next(row for row in rows if "Checker" in row).endswith("╮")


@pytest.mark.parametrize(("expected", "praised"), [("biscuit", True), ("BiscuitRex", False)])
async def test_a_task_that_nobody_could_pass_is_not_praised(expected, praised):
    async with classroom() as learner:
        await learner.begin(5)
        await rows_at(learner, "Your turn")
        learner.press("d")
        await until(lambda: learner.app.screen.query(TaskForm) and learner.app.focused)
        await learner.pilot.pause()
        fields = learner.app.screen.query("TaskForm Input, TaskForm TextArea")
        field = next(it for it in fields if getattr(it, "value", None) == "Biscuit")
        field.value = expected
        await learner.pilot.press("ctrl+s")
        await until(lambda: "test the test" in learner.page.words.plain and learner._is_ready())
        await learner.go_on()
        assert ("was not fooled" in learner.text) == praised
        assert (f"{expected}, which is not in the prompt" in learner.text) != praised


async def test_turning_to_the_recordings_is_explained_and_remembered(server):
    server.script = [refuses(400, "No")]
    async with classroom(server.url) as learner:
        await learner.begin(3, live=True)
        await learner.go_on()
        assert learner.lesson_runner.situation is Situation.DOWN
        await learner.go_on()
        assert learner.text.startswith("The server failed, so this scene starts again")
        assert not learner.app.lessons_live


@pytest.mark.parametrize("screen", ["bench", "experiments"])
async def test_a_handed_out_recording_is_labelled_as_one(computers, teacher, recorded, screen):  # noqa: F811
    teacher.ok("pack", "week.zip", "--run", recorded)
    pupil = computers("pupil")
    pupil.ok("open", "week.zip")
    scene = f'{{ screen = "{screen}", recording = "{recorded}", arm = "none" }}'
    pupil.write(
        "lessons/a.toml", f'format = 1\ntitle = "A"\n[[step]]\nsay = "See."\nopen = {scene}'
    )
    async with classroom() as learner:
        await learner.begin("a")
        assert learner.guide.source.content.plain.startswith("handed out")
