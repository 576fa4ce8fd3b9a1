"""Rating replies blind, and testing a judge against those ratings."""

import csv
import json
import re

import pytest

from reflectlab.app.prompts.forms.naming import NameScreen
from reflectlab.app.prompts.forms.new_judging import JudgeFileScreen
from reflectlab.app.prompts.forms.to_rate import RepliesToRateScreen
from reflectlab.app.prompts.rating import NoteScreen, RatingScreen
from reflectlab.app.widgets.writing import WritingScreen
from reflectlab.cli.main import main
from reflectlab.runs.log.history import own_runs
from reflectlab.tasks.prompts.rubrics import RUBRICS, load_rubric
from reflectlab.tasks.ratings.store import RatingStore
from tests.app.bench_driver import notices, open_bench, screen_of, until, words
from tests.app.prompts.prompts_driver import choose, filled, finds, open_prompts, rows
from tests.sms_model import asked, rates, rows_file


def worth(text):
    return int(re.search(r"worth (\d)", text)[1])


def replies(folder, count, **more):
    made = [
        {"id": f"r{n}", "prompt": f"Question {n}?", "reply": f"Reply {n}, worth {n % 5 + 1}."}
        | {name: value(n) for name, value in more.items()}
        for n in range(count)
    ]
    return rows_file(folder, made)


async def start_rating(pilot, said="you have rated", **values):
    await pilot.press("a")
    await filled(pilot, RepliesToRateScreen, said, **values)
    await pilot.press("enter")
    return await screen_of(pilot, RatingScreen)


def saved():
    return {task.reply: (it.score, it.note) for task, it in RatingStore().all()}


def whole_screen(pilot):
    return "\n".join(it.text for it in pilot.app.screen._compositor.render_strips())


async def test_rating_skipping_noting_taking_back_and_carrying_on(tmp_path):
    file = replies(tmp_path, 5)
    async with open_bench(size=(80, 24)) as (pilot, _):
        await open_prompts(pilot)
        screen = await start_rating(pilot, file=file)
        order = [it.reply for it in screen.queue.tasks]
        await pilot.press("u", "j", "4", "right", "n")
        await screen_of(pilot, NoteScreen)
        await pilot.press(*"[b]12", "enter")
        await screen_of(pilot, RatingScreen)
        await pilot.press("2", "5")
        assert saved() == {order[0]: (4, ""), order[2]: (2, "[b]12"), order[3]: (5, "")}
        await pilot.press("u")
        assert words(screen.reply) == order[3] and order[3] not in saved()
        await pilot.press("left")
        assert "● 2 poor" in whole_screen(pilot) and "Note: [b]12" in whole_screen(pilot)
        await pilot.click("#scale", offset=(36, 0))
        assert saved()[order[2]] == (3, "[b]12")
    async with open_bench(size=(80, 24)) as (pilot, _):
        await open_prompts(pilot)
        screen = await start_rating(pilot, "5 different replies, and you have rated 2")
        assert words(screen.reply) == order[3]
        await pilot.press("1", "1")
        assert words(screen.reply) == order[1]
        await pilot.press("1", "5", "n", "right")
        assert "Every reply is rated" in words(screen.reply) and "5 of 5" in whole_screen(pilot)
        assert sorted(score for score, _ in saved().values()) == [1, 1, 1, 3, 4]


async def test_nothing_in_view_gives_a_run_away_and_a_long_reply_scrolls(server, tmp_path):
    async with open_bench(size=(80, 24)) as (pilot, _):
        await open_prompts(pilot)
        screen = await start_rating(pilot, file="quick-en-granite-3.3-2b")
        for _ in range(4):
            task, seen = screen.queue.current, whole_screen(pilot)
            assert task.provenance.model and task.provenance.grade
            assert not any(it in seen for it in ("granite", task.id, "critic", "RIGHT", "WRONG"))
            await pilot.press("right")
        await pilot.press("escape")
        long = {"prompt": "Why?", "reply": "\n".join(f"\x1b[31m[red]line {n}" for n in range(99))}
        screen = await start_rating(pilot, "1 reply", file=rows_file(tmp_path, [long]))
        await pilot.press("end")
        assert "[red]line 98" in whole_screen(pilot) and "\x1b" not in whole_screen(pilot)


async def test_a_rating_that_cannot_be_saved_is_not_counted(tmp_path, home):
    async with open_bench() as (pilot, _):
        await open_prompts(pilot)
        screen = await start_rating(pilot, file=replies(tmp_path, 2))
        (home / "ratings.jsonl").mkdir(parents=True)
        await pilot.press("3")
        assert "was not saved" in notices(pilot)
        assert (screen.queue.place, screen.queue.ratings) == (0, {})


async def test_the_rated_replies_are_judged_and_exported(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.script = [rates({"5": 1})]
    async with open_bench(server.url) as (pilot, view):
        screen = await open_prompts(pilot)
        await start_rating(pilot, file=replies(tmp_path, 30))
        await pilot.press(*"111111")
        await choose(pilot, "ratings, as CSV", "x")
        await until(lambda: "reflectlab-ratings.csv" in notices(pilot))
        await pilot.press("j")
        await filled(pilot, JudgeFileScreen, "6 rows to judge")
        await pilot.press("enter")
        await finds(pilot, screen, "Too few ratings to tell")
        assert "rated 1 ▲ too high 5.00 by generic" in rows(screen)
        await choose(pilot, "fine-tuning", "x")
        await until(lambda: "fine-tuning.jsonl" in notices(pilot))
        worst = screen.lists.opened_task
        await pilot.press("enter")
        await until(lambda: view.state.task.id == worst.id and view.state.result)
        screen = await open_prompts(pilot)
        await pilot.press("j")
        await filled(pilot, JudgeFileScreen, "6 rows to judge", file="", rows="all")
    with (tmp_path / "reflectlab-ratings.csv").open(encoding="utf-8-sig") as file:
        assert [row["rating"] for row in csv.DictReader(file)] == ["1"] * 6
    chats = (tmp_path / "reflectlab-fine-tuning.jsonl").read_text().splitlines()
    assert [json.loads(it)["messages"][-1]["content"] for it in chats] == ["1"] * 6


def judge(body):
    """It sees a reply's worth only when it is told to, or asked."""
    text = asked(body)
    if "Is it high?" in text or "Is it odd?" in text:
        yes = worth(text) > 3 if "Is it high?" in text else len(text) % 2
        return rates({"yes" if yes else "no": 1})
    return rates({str(worth(text)) if "Mind the value." in text else "4": 1})


@pytest.fixture
def judged(server, tmp_path):
    server.script = [judge]
    file = replies(tmp_path, 75, mark=lambda n: n % 5 + 1)
    main(["judge", file, "--human", "mark", "--base-url", server.url])


async def edit_and_judge_again(pilot, name, added):
    await choose(pilot, "and judge again")
    if name:
        await screen_of(pilot, NameScreen)
        await pilot.press(*name, "enter")
    (await screen_of(pilot, WritingScreen)).box.insert(added)
    await pilot.press("ctrl+s")
    await filled(pilot, JudgeFileScreen, "75 rows to judge")
    await pilot.press("enter")


async def test_an_edited_rubric_shows_its_change_and_criteria_are_fitted(judged, server):
    shipped = load_rubric("generic", "en")
    async with open_bench(server.url, size=(80, 24)) as (pilot, _):
        screen = await open_prompts(pilot)
        await finds(pilot, screen, "generic does not clearly beat chance on the 75 ratings")
        assert "1 for full agreement" in words(screen.picture)
        await edit_and_judge_again(pilot, "own", " Mind the value.")
        await finds(pilot, screen, "own agrees closely")
        assert "held-aside ratings, own agrees more than generic" in words(screen.picture)
        await pilot.press("c", "s")
        assert "[yes/no]" in words(screen.picture) and pilot.app.screen is screen
        await edit_and_judge_again(pilot, "", "\n[yes/no]\nIs it high?\nIs it odd?")
        await until(lambda: screen.figures and screen.figures.report.fits)
        await finds(pilot, screen, "with the 75 ratings")
        await pilot.press("c")
        assert re.search(r"Is it high\? \+2\.\d\d █+ yes", words(screen.picture))
        await pilot.press("s")
        await screen_of(pilot, NameScreen)
        await pilot.press(*"fit", "enter")
        await until(lambda: "fit" in RUBRICS.names("en"))
    assert load_rubric("fit", "en").weights and load_rubric("generic", "en") == shipped
    assert len(list(own_runs())) == 3


async def test_a_file_is_read_as_the_form_says_and_a_note_needs_no_rating(tmp_path):
    sheet = tmp_path / "mail.csv"
    sheet.write_text("Topic,Words,reply\nTax,Is it due?,Yes.\nRent,How,much,now\n", "utf-8")
    async with open_bench(size=(80, 24)) as (pilot, _):
        await open_prompts(pilot)
        await pilot.press("a")
        values = {"file": str(sheet), "template": "{Topic}: {Words}"}
        await filled(pilot, RepliesToRateScreen, "add “Bad rows”", **values)
        await filled(pilot, RepliesToRateScreen, "1 reply", skip_bad="skip")
        await pilot.press("enter")
        assert words((await screen_of(pilot, RatingScreen)).question) == "Tax: Is it due?"
        await pilot.press("n")
        await screen_of(pilot, NoteScreen)
        await pilot.press(*"hm", "enter")
        await screen_of(pilot, RatingScreen)
    async with open_bench(size=(80, 24)) as (pilot, _):
        await open_prompts(pilot)
        await start_rating(pilot, "you have rated 0")
        assert "Note: hm" in whole_screen(pilot)
        await pilot.press("3")
        assert saved() == {"Yes.": (3, "hm")}
