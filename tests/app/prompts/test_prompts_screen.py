import threading
from random import Random

import pytest

from reflectlab.app.bench.pickers import RunPicker
from reflectlab.app.prompts.forms.naming import NameScreen
from reflectlab.app.prompts.forms.new_judging import JudgeFileScreen
from reflectlab.app.prompts.forms.new_optimisation import NewOptimisationScreen
from reflectlab.app.prompts.screen import PromptsScreen
from reflectlab.app.prompts.view_strip import ViewStrip
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.writing import WritingScreen
from reflectlab.cli.main import main
from reflectlab.runs.log import history
from reflectlab.tasks.prompts.instructions import INSTRUCTIONS
from reflectlab.tasks.prompts.rubrics import load_rubric
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.suites.shipped import load_suite
from tests.app.bench_driver import notices, open_bench, screen_of, until, visible, words
from tests.app.prompts.prompts_driver import choose, filled, finds, open_prompts, rows, standing
from tests.cli.test_optimize_any import learner, ticket
from tests.loopback import says
from tests.sms_model import ALL, SMALL, SmsModel, asked, examples_file, rates, rows_file


@pytest.fixture
def optimised(server, tmp_path):
    """Makes a finished run, before the app has the event loop."""
    server.script = [SmsModel()]
    main(["optimize", examples_file(tmp_path), "--base-url", server.url, *map(str, SMALL)])
    return next(history.own_runs())


async def test_with_no_run_each_pane_says_what_will_appear(monkeypatch):
    monkeypatch.setattr(
        "reflectlab.app.experiments.run_screen.scored_runs", lambda judged: iter(())
    )
    async with open_bench() as (pilot, _):
        screen = await open_prompts(pilot, loaded=False)
        for text in (screen.picture.text, screen.report.text):
            assert "will appear" in text
        await pilot.press("d", "enter", "l", "enter", "w", "z", "escape", "escape", "s", "x")
        await until(lambda: "No run is open" in notices(pilot))
        await pilot.click("#steps", offset=(8, 1))
        assert type(pilot.app.screen).__name__ == "RepliesToRateScreen"


async def test_an_optimisation_is_counted_watched_stopped_and_resumed(server, tmp_path):
    model, held = SmsModel(), threading.Event()
    server.script = [
        lambda body: says(held) if "21 May" in asked(body) and not held.is_set() else model(body)
    ]
    async with open_bench(server.url, size=(80, 24)) as (pilot, _):
        screen = await open_prompts(pilot, loaded=False)
        await pilot.press("n")
        form = await screen_of(pilot, NewOptimisationScreen)
        for name, typed, said in (
            ("shots", "", "836 calls"),
            ("variants", "x", "from 0 to 100"),
            ("variants", "3", "471 calls"),
            ("examples", examples_file(tmp_path), "201 calls"),
        ):
            form.fields[name].value = typed
            await until(lambda said=said: said in str(form.calls.content))
        assert server.requests == []
        await pilot.press("enter")
        await until(lambda: "variant-2 base ━━━━━━━━ 1.00 ★ chosen" in rows(screen))
        await pilot.press("l")
        await until(lambda: "variant-1 │ 0.80 ★ 4.90 4.00 │ 0.80…" in rows(screen))
        await pilot.press("3")
        await until(lambda: pilot.app.screen is not screen)
        screen = await open_prompts(pilot)
        await until(lambda: "The search has chosen" in standing(screen))
        await pilot.press("escape", "escape")
        await until(lambda: "Not finished. r resumes." in standing(screen))
        held.set()
        await pilot.press("r")
        await until(lambda: "on 6 unseen examples" in standing(screen) and not screen.is_live)
        await until(lambda: "variant-2 ★ check, anchored 1.00" in words(screen.picture))
        await pilot.press("l")
        assert "variant-2 │ ★ 1.00 3.50 ★ 5.00 │ 1.00 3.50 5.00" in rows(screen)


async def test_disagreements_and_messages_open_on_the_bench(optimised):
    async with open_bench() as (pilot, view):
        screen = await open_prompts(pilot)
        await pilot.press("z")
        assert "generic rewards variant-1" in words(screen.report)
        await pilot.click(ViewStrip, offset=(48, 0))
        await pilot.press("down")
        assert "› variant-3/n11 ✗ 0.00 ▲ too high 3.50 by generic" in rows(screen)
        assert "over the limit of 12" in words(screen.lists.detail)
        await pilot.press("enter")
        await until(lambda: view.state.result and pilot.app.screen is pilot.app.bench)
        assert [it.score for it in view.state.result.judgements] == [3.5, 1]
        screen = await open_prompts(pilot)
        assert screen.lists.opened_task.id == "variant-3/n11"
        await pilot.press("escape", "up", "enter", "end", "enter")
        await until(lambda: view.state.task.id == "variant-1/n25" and view.state.result)


async def test_the_wrapper_switch_saving_and_exporting(optimised, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with open_bench(size=(80, 24)) as (pilot, _):
        screen = await open_prompts(pilot)
        await pilot.press("l", "down", "w")
        await until(lambda: "│ 0.80 4.90 4.00 0.50 variant-2" in rows(screen))
        assert "3 pushed over the limit" in words(screen.lists.detail)
        await pilot.press("down", "s")
        ask = await screen_of(pilot, NameScreen)
        await pilot.press("/", "enter")
        assert "letters, digits" in str(ask.remark.content)
        await pilot.press("backspace", *"best", "enter")
        await until(lambda: "Saved variant-2" in notices(pilot))
        await pilot.press("x")
        await screen_of(pilot, ListChooser)
        await pilot.press("enter")
        await until(lambda: ".html" in notices(pilot))
    assert INSTRUCTIONS.read("best", "en") == ("best", ALL)
    assert "With the wrapper" in next(tmp_path.glob("*.html")).read_text(encoding="utf-8")


async def test_a_file_is_judged_and_the_optimisation_is_found_again(optimised, server, tmp_path):
    server.script = [rates({"4": 0.5, "5": 0.5})]
    file = rows_file(tmp_path, [{"id": "a", "prompt": "Why?", "reply": "[b]Because[/b]."}])
    async with open_bench(server.url) as (pilot, _):
        screen = await open_prompts(pilot)
        await pilot.press("j")
        (await screen_of(pilot, JudgeFileScreen)).fields["file"].value = file
        await pilot.press("enter")
        await until(lambda: "1 row judged" in standing(screen))
        await pilot.pause()
        assert "press a to rate" in standing(screen)
        assert "a – 4.50 [b]Because[/b]." in rows(screen)
        await pilot.press("h")
        await screen_of(pilot, RunPicker)
        await pilot.press(*"examples", "enter")
        await until(lambda: "variant-2 scores" in standing(screen))
        screen.load(next(history.own_runs()))
        await until(lambda: "1 row judged" in standing(screen))


async def test_a_rubric_and_an_example_are_added_and_a_bad_text_is_not_lost():
    async with open_bench() as (pilot, _):
        await open_prompts(pilot, loaded=False)
        await choose(pilot, "New rubric")
        await screen_of(pilot, NameScreen)
        await pilot.press(*"own", "enter")
        first = await screen_of(pilot, WritingScreen)
        first.box.insert("Be fair.\n[yes/no]")
        await pilot.press("ctrl+s")
        await until(lambda: "one a line" in notices(pilot) and pilot.app.screen is not first)
        (await screen_of(pilot, WritingScreen)).box.insert("\nIs it short?")
        await pilot.press("ctrl+s")
        await until(lambda: "name it under Rubrics" in notices(pilot))
        await choose(pilot, "New SMS example")
        form = (await screen_of(pilot, EditorScreen)).form
        form.prompt.insert(" Call us.")
        form.extras["max_words"].value = "25"
        await pilot.press("ctrl+s")
        await until(lambda: "type mine" in notices(pilot))
    assert load_rubric("own", "en").criteria == ("Is it short?",)
    [example] = TaskStore().all()
    assert example.material == load_suite("sms", "en")[0].material + " Call us."
    assert example.prompt.endswith(example.material) and "at most 25 words" in example.prompt


async def test_the_form_opens_as_it_last_started_an_optimisation(server):
    server.script = [SmsModel()]
    async with open_bench(server.url) as (pilot, _):
        await open_prompts(pilot, loaded=False)
        await pilot.press("n")
        form = await screen_of(pilot, NewOptimisationScreen)
        form.fields["variants"].value = form.fields["samples"].value = "0"
        await pilot.press("enter")
        await until(lambda: pilot.app.runner.experiment and not pilot.app.runner.running)
        counted = str(form.calls.content)
        await pilot.press("n")
        again = await screen_of(pilot, NewOptimisationScreen)
        await until(lambda: str(again.calls.content) == counted)
        assert "0 proposals" in counted


@pytest.mark.parametrize("size", [(80, 24), (130, 40)])
async def test_no_order_of_keys_breaks_the_screen(optimised, size):
    keys = [
        "f",
        "c",
        "l",
        "d",
        "z",
        "w",
        "enter",
        "escape",
        "down",
        "end",
        "left",
        "right",
        "tab",
        "r",
        "4",
    ]
    random = Random(size[0])
    async with open_bench(size=size) as (pilot, _):
        await open_prompts(pilot)
        for key in random.choices(keys, k=30):
            await pilot.press(key if isinstance(pilot.app.screen, PromptsScreen) else "f5")
        await pilot.press("f2")
        await until(lambda: pilot.app.screen is pilot.app.bench)
        assert "variant-2 scores" in standing(await open_prompts(pilot))


async def test_a_rubric_that_was_changed_elsewhere_is_replaced_only_after_a_yes(home):
    async with open_bench() as (pilot, _):
        await open_prompts(pilot, loaded=False)
        await choose(pilot, "Rubric: generic")
        (await screen_of(pilot, WritingScreen)).box.insert("Typed here. ")
        (home / "rubrics").mkdir(parents=True)
        (home / "rubrics" / "generic.en.txt").write_bytes(b"Typed elsewhere.")
        for answer in "ny":
            await screen_of(pilot, WritingScreen)
            await pilot.press("ctrl+s")
            await screen_of(pilot, ConfirmScreen)
            assert load_rubric("generic", "en").text == "Typed elsewhere."
            await pilot.press(answer)
        await until(lambda: "Saved" in notices(pilot))
    assert "Typed here." in load_rubric("generic", "en").text


async def test_any_task_is_optimised_within_a_budget_and_shows_its_lineage(server, tmp_path):
    server.script = [learner]
    file = rows_file(tmp_path, [ticket(n) for n in range(60)])
    async with open_bench(server.url, size=(80, 24)) as (pilot, view):
        screen = await open_prompts(pilot)
        await pilot.press("n")
        await filled(pilot, NewOptimisationScreen, "✗", examples=file, budget="2")
        await filled(pilot, NewOptimisationScreen, "Up to", budget="400")
        await pilot.press("enter")
        await finds(pilot, screen, "unseen examples (0 cut off")
        report = screen.figures.report
        assert report.settings.budget == 400 >= len(server.requests) and not report.judges
        assert screen.has_class("no-list") and f"{report.best} ★ check 1.00" in words(
            screen.picture
        )
        await pilot.press("c")
        [best] = (it for it in report.candidates if it.name == report.best)
        assert f"› {best.name} {best.parent} ━━━━━━━━ 1.00 ★ chosen" in rows(screen)
        assert "✗ dropped" in rows(screen) and best.parent != "base"
        assert f"{best.parent_text} [+A " in words(screen.lists.detail)
        seen = rows(screen) + words(screen.lists.detail)
        await pilot.press("l", "right", "left", "d", "w", "z")
        assert "notice" not in seen + rows(screen) + words(screen.report) + standing(screen)
        await pilot.press("c", "enter", "enter")
        await until(lambda: view.state.result and pilot.app.screen is pilot.app.bench)
        assert view.state.task.id.startswith(f"{best.name}/")


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_the_screen_opens_on_the_picture_and_saves_the_winner(optimised, size):
    async with open_bench(size=size) as (pilot, _):
        screen = await open_prompts(pilot)
        assert "variant-2 ★" in visible(screen.picture) and not screen.report.display
        await pilot.press("s")
        await screen_of(pilot, NameScreen)
        await pilot.press("w", "enter")
        await until(lambda: "Saved variant-2" in notices(pilot))


async def test_the_form_takes_options_asks_how_they_count_and_names_a_proposer(server, tmp_path):
    server.script = [lambda body: "ANSWER: A"]
    made = [{"prompt": f"Q{n}?", "x": "red", "y": "tan", "z": "jet", "target": 2} for n in range(4)]
    async with open_bench(server.url, size=(80, 24)) as (pilot, _):
        screen = await open_prompts(pilot)
        await pilot.press("n")
        values = {"examples": rows_file(tmp_path, made), "choices_from": "x, y, z"}
        await filled(pilot, NewOptimisationScreen, "“First index”", **values)
        await filled(pilot, NewOptimisationScreen, "✗", first_index="1", proposer="@")
        await filled(pilot, NewOptimisationScreen, "Up to", proposer=f"big@{server.url}")
        await pilot.press("enter")
        await until(lambda: any(it["model"] == "big" for it in server.requests))
        assert screen.shown.tasks[0].check.expected == "B"
