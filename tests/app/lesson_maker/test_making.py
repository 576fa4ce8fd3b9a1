import asyncio
from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace

from reflectlab.app.connect.screen import ConnectionScreen
from reflectlab.app.lesson_maker.answers import Lack
from reflectlab.app.lesson_maker.draft import drafts
from reflectlab.app.lesson_maker.save_handout import SaveHandoutScreen
from reflectlab.app.lesson_maker.screen import MakerScreen
from reflectlab.app.lesson_maker.tick_tasks import TickTasksScreen
from reflectlab.app.lesson_maker.words import WordsScreen
from reflectlab.app.lessons.screen import LessonsScreen
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.checks.spec import Check
from reflectlab.core.translation import use_language
from reflectlab.handouts.archive import read_handout
from reflectlab.handouts.installing import install
from reflectlab.lessons.progress import load_progress
from reflectlab.runs.log.history import own_runs
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.suites.shipped import load_suite
from reflectlab.tasks.task import Task
from tests.app.bench_driver import notices, open_bench, screen_of, until
from tests.app.lessons.conftest import no_reading_pace  # noqa: F401
from tests.app.lessons.learner import Learner, classroom
from tests.loopback import refuses, says

SUM = Task(id="żółć ação", prompt="What is 17 times 23?", lang="en", check=Check("number", 391))
CODE = Task(
    id="my-1", prompt="Napisz add(a, b).", lang="pl", check=Check("python", "assert add(2, 3) == 5")
)
AGENT = Task(
    id="note", prompt="Write hi in a.txt.", lang="en", check=Check("file", "hi", path="a.txt")
)
SENTENCE = "Is 2**3**2 in {x} or {answer}? [b]See[/b] `RIGHT` \\n"
EXPLANATION = "17 * 23 = 391\n**not** {381}"


def model(body):
    is_review = "VERDICT" in str(body["messages"]) or "WERDYKT" in str(body["messages"])
    return "VERDICT: CORRECT" if is_review else "ANSWER: 381"


@pytest.fixture(autouse=True)
def scripted(server, tmp_path, monkeypatch):
    server.script = [model]
    monkeypatch.chdir(tmp_path)


def store(*tasks):
    TaskStore().change_while_locked(tasks, ())


class Teacher:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    @property
    def maker(self):
        return next(it for it in self.app.screen_stack if isinstance(it, MakerScreen))

    @property
    def lacks(self):
        return [answer.lack for answer in self.maker.answers.values()]

    async def sees(self, kind):
        return await screen_of(self.pilot, kind)

    async def settles(self):
        maker = await self.sees(MakerScreen)
        await until(lambda: not any(it.node is maker for it in self.app.workers))

    async def opens(self, *keys):
        await self.press("5")
        await self.sees(LessonsScreen)
        await self.press("n")
        if keys:
            await self.sees(ListChooser)
            await self.press(*keys)
        await self.settles()

    async def begins(self, tasks, title="Sums", search=""):
        await self.press(*title, "enter")
        await self.sees(TickTasksScreen)
        await self.press(*search, *["enter", "down"] * tasks, "escape")
        await self.settles()

    async def records(self, lacks=None):
        before = self.app.runner.batch
        await self.press("r")
        await until(lambda: self.app.runner.batch is not before and not self.app.runner.running)
        await until(lambda: self.lacks == (lacks or [None] * len(self.maker.draft.items)))

    async def saves(self):
        await self.press("s")
        await self.sees(SaveHandoutScreen)
        await self.press("enter")
        await self.settles()
        return self.maker.draft.saved_to


@asynccontextmanager
async def making(url, *keys):
    async with open_bench(url, size=(80, 24), task=None) as (pilot, _):
        await (teacher := Teacher(pilot)).opens(*keys)
        yield teacher


@pytest.mark.parametrize("clashing", [False, True])
async def test_a_handout_works_with_no_model_in_another_language(
    server, tmp_path, monkeypatch, clashing
):
    store(SUM, CODE, AGENT, replace(SUM, id="exam", prompt="The secret exam?"))
    async with making(server.url) as teacher:
        await teacher.begins(3, "[b]Żółć *1*")
        await teacher.records()
        await teacher.press("w")
        words = await teacher.sees(WordsScreen)
        assert "ANSWER: 381" in words.pane.text
        words.sentence.insert(SENTENCE)
        words.explanation.insert(EXPLANATION)
        await teacher.press("escape")
        await teacher.settles()
        handout = read_handout(tmp_path / await teacher.saves())
    assert handout.tasks == [SUM, CODE, AGENT] and "secret" not in str(handout)

    calls = len(server.requests)
    monkeypatch.setenv("REFLECTLAB_HOME", str(tmp_path / "learner"))
    if clashing:
        store(*(replace(SUM, id=it.id, prompt="Mine?") for it in (SUM, CODE)))
    install(handout)
    use_language("pt")
    async with classroom() as learner:
        seen = await learner.take("b-żółć-1", "pt")
    texts = [page.text for page in seen]
    assert SENTENCE in texts[0] and "O modelo vai acertar?" in texts[0]
    assert any(EXPLANATION in text for text in texts)
    assert (seen[5].facts["answer"], seen[5].facts["critic"]) == ("381", "missed")
    assert seen[-1].facts["first"] == "wrong" and "O modelo vai acertar?" in texts[-3]
    assert {page.facts["source"] for page in seen} == {"recording"}
    assert len(server.requests) == calls


async def test_a_preview_is_no_progress_and_comes_back(server):
    store(SUM)
    async with making(server.url) as teacher:
        await teacher.begins(1)
        await teacher.press("p")
        assert "Press r to record" in notices(teacher.pilot)
        await teacher.records()
        await teacher.press("p")
        learner = Learner(teacher.pilot)
        await until(lambda: teacher.app.lesson_runner and learner._is_ready())
        await learner.go_to(6)
        assert "MISSED" in learner.text
        await teacher.press("enter")
        await teacher.settles()
        assert "Press s to save" in teacher.maker.news.content.plain
    assert not load_progress().finished


async def test_down_is_said_and_retried_in_the_same_run(server):
    store(SUM)
    server.script = [refuses(500, "out of memory")]
    async with making(server.url) as teacher:
        await teacher.begins(1)
        await teacher.records([Lack.DOWN])
        assert "out of memory" in teacher.maker.pane.text
        assert "try again" in teacher.maker.news.content.plain
        server.script = [model]
        await teacher.records()
    assert len(list(own_runs())) == 1


async def test_a_recording_that_is_stopped_carries_on(server):
    store(SUM)
    release = asyncio.Event()
    loop = asyncio.get_running_loop()

    def slow(body):
        asyncio.run_coroutine_threadsafe(release.wait(), loop).result()
        return model(body)

    server.script = [model, slow, model]
    async with making(server.url) as teacher:
        await teacher.begins(1)
        await teacher.press("r")
        await until(lambda: len(server.requests) == 2)
        await teacher.press("escape")
        await until(lambda: not teacher.app.runner.running)
        release.set()
        await teacher.records()
    assert len(server.requests) == 3 and len(list(own_runs())) == 1


async def test_words_outlive_quitting_unticking_and_an_edit_is_noticed(server, home):
    store(SUM)
    async with making(server.url) as teacher:
        await teacher.begins(1)
        await teacher.records()
        await teacher.press("enter")
        await teacher.sees(WordsScreen)
        await teacher.press(*"hi", "tab", *"why", "ctrl+q")
    assert "why" in (home / "lessons/sums.toml").read_text(encoding="utf-8")
    store(replace(SUM, check=Check("number", 381)))
    async with making(server.url, "down", "enter") as teacher:
        assert teacher.lacks == [Lack.EDITED]
        await teacher.press("t")
        await teacher.sees(TickTasksScreen)
        await teacher.press("space", "space", "escape")
        await teacher.settles()
        await teacher.press("s")
        await teacher.settles()
        await teacher.records()
        assert "RIGHT" in teacher.maker.pane.text
        (item,) = teacher.maker.draft.items
        assert (item.sentence, item.explanation) == ("hi", "why")


async def test_with_no_model_it_offers_a_recording_or_asks_for_one(tmp_path):
    async with making(None) as teacher:
        await teacher.begins(1, search="quick-sisters")
        await teacher.press("r")
        await teacher.sees(ListChooser)
        await teacher.press("home", "enter")
        await teacher.sees(ConnectionScreen)
        await teacher.press("escape")
        await teacher.settles()
        await teacher.press("r")
        await teacher.sees(ListChooser)
        await teacher.press("enter")
        await teacher.settles()
        assert list(read_handout(tmp_path / await teacher.saves()).files) == ["lessons/sums.toml"]


async def test_a_second_lesson_reuses_a_run_and_replaces_nothing(server, tmp_path, home):
    store(SUM, CODE)
    async with making(server.url) as teacher:
        await teacher.begins(2)
        await teacher.records()
        first, calls = read_handout(tmp_path / await teacher.saves()), len(server.requests)
        await teacher.opens("enter")
        await teacher.begins(1)
        await teacher.press("r")
        await teacher.sees(ListChooser)
        await teacher.press("down", "enter")
        await teacher.settles()
        await teacher.press("s")
        await teacher.sees(SaveHandoutScreen)
        await teacher.press("enter")
        await teacher.settles()
        second = read_handout(tmp_path / teacher.maker.draft.saved_to)
        assert len(server.requests) == calls and first.id != second.id
        assert "Napisz" in str(first.files) and "Napisz add" not in str(second.files)
        await teacher.press("D")
        await teacher.sees(ConfirmScreen)
        await teacher.press("y")
        await teacher.sees(LessonsScreen)
    assert [path.name for path in home.glob("lessons/*")] == ["sums.toml"]
    assert len(list(drafts(print))) == 1


async def test_a_file_that_was_edited_by_hand_is_left_alone(server, home):
    store(SUM)
    async with making(server.url) as teacher:
        await teacher.begins(1)
        await teacher.records()
        await teacher.saves()
        path = home / "lessons/sums.toml"
        path.write_bytes(edited := path.read_bytes() + b"# mine\n")
        await teacher.saves()
        await until(lambda: "sums-2.toml" in notices(teacher.pilot))
        assert path.read_bytes() == edited


async def test_a_click_ticks_and_a_space_in_a_search_does_not():
    store(SUM, CODE)
    async with making(None) as teacher:
        await teacher.press("a", "enter")
        ticking = await teacher.sees(TickTasksScreen)
        await teacher.pilot.click(ticking.rows, offset=(4, 1))
        await teacher.press(*"17", "space", *"times", "enter", "escape")
        await teacher.settles()
        await teacher.press("right_square_bracket")
        assert [item.task for item in teacher.maker.draft.items] == [SUM, CODE]


@pytest.mark.parametrize("with_critic", [True, False])
async def test_every_ending_and_two_tasks_with_one_id_make_a_lesson_that_ends(server, with_critic):
    def reply(body):
        asked = body["messages"][-1]["content"]
        return says("So", finish="length") if asked.startswith("Long?") else "Hmm."

    server.script = [reply]
    tasks = [
        replace(SUM, prompt="Long?"),
        SUM,
        replace(SUM, id="given", reply="ANSWER: 391"),
        load_suite("sms", "pt")[0],
    ]
    async with making(server.url) as teacher:
        await teacher.press("a", "tab", *([] if with_critic else ["space"]), "tab")
        teacher.maker.draft.tick(tasks, set())
        await teacher.records()
        await teacher.press("p")
        learner = Learner(teacher.pilot)
        await until(lambda: teacher.app.lesson_runner and learner._is_ready())
        steps, seen = teacher.app.lesson_runner.walk.lesson.steps, []
        while learner.page.number + 1 < len(steps):
            await learner.go_on()
            seen.append(learner.page)
    assert len(seen) == len(steps) - 1
    endings = [page.facts["first"] for page in seen if page.step.cases and not page.step.open]
    assert list(dict.fromkeys(endings)) == ["cut_off", "no_answer", "right", "wrong"]
    assert any("critic" in page.facts for page in seen) == with_critic
