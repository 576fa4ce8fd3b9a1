import threading

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from reflectlab.app.bench.pickers import RunPicker
from reflectlab.app.experiments.new_experiment import NewExperimentScreen
from reflectlab.app.experiments.result_grid import short_labels
from reflectlab.app.experiments.screen import ExperimentsScreen
from reflectlab.app.experiments.watch import WatchScreen
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.core.outcomes import Outcome
from reflectlab.core.settings import Layer, resolve
from reflectlab.core.steps import Arm
from reflectlab.patterns.arms.table import SCORED_ARMS
from tests.app.bench_driver import notices, open_bench, screen_of, until, words
from tests.loopback import Raw, refuses, says
from tests.samples import REVIEW, RIGHT, TASK, WRONG, task_file


async def open_experiments(pilot):
    await pilot.press("3")
    screen = await screen_of(pilot, ExperimentsScreen)
    await until(lambda: screen.shown)
    await pilot.pause()
    return screen


def standing(screen):
    return str(screen.query_one("#standing").content)


async def test_the_first_launch_shows_the_recording_and_a_cell_opens_on_the_bench():
    async with open_bench() as (pilot, view):
        screen = await open_experiments(pilot)
        assert (len(screen.grid.items), "replay" in standing(screen)) == (22, True)
        assert "working days" in screen.report.text
        await pilot.press(*"ffffff")
        cut = {
            it.task for it in screen.shown.results.values() if it.grade.outcome is Outcome.CUT_OFF
        }
        assert {task.id for task, _ in screen.grid.items} == cut
        await pilot.press("down", "right")
        task, _ = screen.grid.current
        await pilot.press("enter")
        await until(lambda: view.state.result and pilot.app.screen is pilot.app.bench)
        arm = "critic:granite-3.3-8b"
        assert view.state.result == screen.shown.results[task.id, 0, arm]
        assert (await open_experiments(pilot)).grid.current[0] == task


async def test_the_notice_of_a_finished_run_counts_what_was_down(server, tmp_path):
    server.script = [WRONG, refuses(403, "No.")]
    async with open_bench(server.url) as (pilot, _):
        await open_experiments(pilot)
        await pilot.press("n")
        form = await screen_of(pilot, NewExperimentScreen)
        form.what.value, form.arms[Arm.TEST].value = task_file(tmp_path), False
        await pilot.press("enter")
        await until(lambda: "has finished: 2/2" in str(notices(pilot)))
        assert "· 1 down." in str(notices(pilot))


async def test_an_experiment_is_watched_stopped_resumed_compared_and_exported(
    server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    server.script = [WRONG, says("1. So far", threading.Event()), REVIEW, RIGHT]
    async with open_bench(server.url) as (pilot, _):
        screen = await open_experiments(pilot)
        await pilot.press("n")
        form = await screen_of(pilot, NewExperimentScreen)
        form.what.value, form.arms[Arm.TEST].value = task_file(tmp_path), False
        await pilot.press("enter")
        await until(lambda: "1/2" in standing(screen) and "▶" in screen.grid.render_line(0).text)
        await pilot.press("enter")
        view = (await screen_of(pilot, WatchScreen)).view
        await until(lambda: "So far" in view.critic.text and "WRONG" in view.checker.text)
        await pilot.press("escape", "escape")
        await until(
            lambda: "1 of 2 results is left" in standing(screen) and server.hung_up.is_set()
        )
        await pilot.press("r")
        await until(
            lambda: "✓↑" in screen.grid.render_line(0).text and "1 fixed" in words(screen.report)
        )
        assert len(server.requests) == 4
        await pilot.press("x")
        await screen_of(pilot, ListChooser)
        await pilot.press("down", "down", "enter")
        await until(lambda: list(tmp_path.glob("*.csv")))
        await pilot.press("c")
        await screen_of(pilot, RunPicker)
        await pilot.press("enter")
        await until(lambda: screen.comparison and "granite-3.3-2b" in screen.report.text)
    assert f"{TASK.id},,critic,1,right" in next(tmp_path.glob("*.csv")).read_text(encoding="utf-8")


async def test_a_bad_order_is_explained_and_nothing_starts(server):
    async with open_bench(server.url, size=(80, 24)) as (pilot, _):
        await open_experiments(pilot)
        await pilot.press("n")
        form = await screen_of(pilot, NewExperimentScreen)
        for field, typed, cause in (
            (form.what, "calender", "calendar"),
            (form.numbers["rounds"], "x", "1 to 100"),
        ):
            field.value = typed
            await pilot.press("enter")
            await until(lambda cause=cause: cause in str(form.query_one("#problem").content))
        assert server.requests == []


async def test_given_replies_are_labelled_in_the_list_the_grid_and_the_top_bar(server, tmp_path):
    async with open_bench(server.url) as (pilot, view):
        screen = await open_experiments(pilot)
        await pilot.press("n")
        form = await screen_of(pilot, NewExperimentScreen)
        form.what.value = task_file(tmp_path, replace(TASK, reply=RIGHT))
        form.arms[Arm.CRITIC].value = False
        await pilot.press("enter")
        await until(lambda: "given+test" in words(screen.report) and not screen.is_live)
        screen.draw()
        assert "given replies" in standing(screen)
        assert "stand-in" not in standing(screen)
        assert "given product" in screen.grid.render_line(0).text
        await pilot.press("h")
        picker = await screen_of(pilot, RunPicker)
        await until(lambda: picker.rows.current)
        assert picker.describe(picker.rows.current).plain.endswith("given replies")
        await pilot.press("escape")
        await screen_of(pilot, ExperimentsScreen)
        await pilot.press("enter")
        await until(lambda: view.state.result and "given reply" in pilot.app.status.plain)
        assert "stand-in" not in pilot.app.status.plain


@pytest.mark.parametrize("width", [10, 14, 18])
def test_shortened_arms_fit_and_are_told_apart(width):
    models = ["big", "org/big", "big@http://a/v1", "big@http://b/v1", "模型" * 9, "模型" * 10]
    models += [f"org/Llama-3.1-{size}B-Instruct-Turbo" for size in (8, 70, 405)]
    arms = [*SCORED_ARMS, *(f"critic:{model}" for model in models)]
    short = short_labels(arms, width)
    assert len(set(short.values())) == len(arms)
    assert max(map(cell_len, short.values())) <= width
    assert [short[arm] for arm in ("none", "critic")] == ["first", "critic"]


async def test_arms_that_name_models_are_ordered_shown_and_opened_at_80_columns(server, tmp_path):
    def text(body):
        last = body["messages"][-1]["content"]
        if last.startswith("Review"):
            return REVIEW if body["model"] == "org/some-model" else "VERDICT: CORRECT"
        return RIGHT if "51" in last else WRONG

    def reply(body):
        name = body["model"].encode()
        return Raw([part.replace(b"stand-in", name) for part in says(text(body)).parts])

    names = ["big", "org/some-model", "org/some-model-of-another-size", "one-more-model"]
    server.script = [reply]
    server.pages["/v1/models"] = {"data": [{"id": it} for it in ("stand-in", *names)]}
    labels = [f"critic:{name}" for name in names]
    labels[1] = long = f"{labels[1]}@{server.url}"
    async with open_bench(server.url, size=(80, 24)) as (pilot, view):
        chosen = resolve(Layer({"base_url": server.url, "model": "stand-in"}), {})
        await pilot.app.bench_state.connect(chosen)
        screen = await open_experiments(pilot)
        await pilot.press("n")
        form = await screen_of(pilot, NewExperimentScreen)
        assert form.region.contains_region(form.query_one(".dialog").region)
        form.what.value = task_file(tmp_path)
        form.critics.value = ", ".join(label.removeprefix("critic:") for label in labels)
        await pilot.press("enter")
        await until(lambda: screen.shown.experiment and not screen.is_live)
        await screen_of(pilot, ExperimentsScreen)
        grid, headings = screen.grid, {}
        screen.draw()
        await pilot.press("left")
        for arm in grid.arms:
            assert grid.arm == arm and grid.heading().cell_length <= grid.size.width
            heading = headings[arm] = dict(grid.columns)[arm]
            start = f"{grid.heading().plain} ".index(f" {heading} ")
            assert ("✓↑" in grid.render_line(0).text[start : start + 6]) == (arm == long)
            assert f"({arm}):" in str(screen.query_one("#cell").content)
            await pilot.press("right")
        assert len(set(headings.values())) == 3 + len(labels)
        await pilot.press("z")
        assert f"{long}:1fixed" in "".join(screen.report.text.split())
        await pilot.press("z", "f", "f", "left", "left", "left", "enter")
        await until(lambda: view.state.result and pilot.app.screen is pilot.app.bench)
        assert view.state.result == screen.shown.results[TASK.id, 0, long]


@pytest.mark.parametrize(("key", "lang"), [("3", "pl"), ("4", "pt")])
async def test_a_screen_opens_on_a_recording_in_the_users_language(monkeypatch, key, lang):
    monkeypatch.setattr("reflectlab.app.experiments.run_screen.usual_lang", lambda: lang)
    async with open_bench(size=(80, 24)) as (pilot, _):
        await pilot.press(key)
        await until(lambda: getattr(pilot.app.screen, "shown", None))
        assert {(it.lang, it.is_agent) for it in pilot.app.screen.shown.tasks} == {(lang, False)}
