import json
import shlex
import sys
import threading
from contextlib import nullcontext

import pytest

from reflectlab.app.bench.branches import BranchesScreen
from reflectlab.app.bench.fork_screen import ForkScreen
from reflectlab.app.bench.inspector import InspectorScreen
from reflectlab.app.bench.side_by_side import BothArmsScreen, CompareScreen
from reflectlab.app.connect.screen import ConnectionScreen
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.writing import WritingScreen
from reflectlab.core.settings import OwnChecker
from reflectlab.core.steps import CallStep, Origin
from reflectlab.models import recording
from reflectlab.runs.log.history import own_runs, read_run, recordings
from reflectlab.tasks.store.store import TaskStore
from tests.app.bench_driver import open_bench, run_to_end, screen_of, strip, styled, until, words
from tests.loopback import listing, refuses, says
from tests.samples import REVIEW, RIGHT, WRONG, said_by

ACCEPTS = "VERDICT: CORRECT"


@pytest.fixture(autouse=True)
def quick_replays(monkeypatch):
    monkeypatch.setattr(recording, "_LONGEST_SECONDS", 0)


async def step(pilot, then):
    await pilot.press("space")
    await until(lambda: f"▷{then}" in strip(pilot))


async def write(pilot, text, *keys):
    screen = await screen_of(pilot, WritingScreen)
    screen.box.text = text
    await pilot.press(*keys, "ctrl+s")
    await until(lambda: pilot.app.screen is not screen)
    await pilot.pause()


def logged():
    (entry,) = own_runs()
    return read_run(entry)


async def test_inspect_gives_the_exact_request_of_a_past_and_the_next_step(server):
    server.script = ["It's 381.\nANSWER: 381", REVIEW]
    async with open_bench(server.url) as (pilot, _):
        pilot.app.bench_state.settings.keys[server.url] = "hush"
        await step(pilot, "review")
        await pilot.press("i")
        inspector = await screen_of(pilot, InspectorScreen)
        assert server.requests[0]["messages"][0]["content"] in inspector.pane.text
        commands = []
        for _ in range(2):
            await pilot.press("c", "right")
            commands.append(shlex.split(pilot.app.clipboard))
        await pilot.press("escape")
        await step(pilot, "revise")
    assert [json.loads(command[-1]) for command in commands] == server.requests
    assert f"{server.url}/chat/completions" in commands[0]
    assert "Authorization: Bearer $REFLECTLAB_API_KEY" in commands[0]


async def test_finished_steps_can_be_walked_back_and_forth_for_nothing(server):
    server.script = [WRONG, REVIEW, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await run_to_end(pilot)
        await pilot.press("left_square_bracket", "left_square_bracket")
        await until(lambda: "▷review" in strip(pilot) and "VERDICT" not in view.critic.text)
        await pilot.press("right_square_bracket")
        await until(lambda: "▷revise" in strip(pilot))
        await pilot.click(pilot.app.bench.strip, offset=(39, 0))
        await until(lambda: "FIXED" in view.checker.text)
        assert len(server.requests) == 3


async def test_a_planted_mistake_reaches_the_critic_and_is_never_scored(server):
    server.script = [RIGHT, REVIEW, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await step(pilot, "review")
        await pilot.press("e")
        await write(pilot, WRONG)
        await run_to_end(pilot)
        assert WRONG in server.requests[1]["messages"][0]["content"]
        assert "first answer · by hand" in view.author.text
        assert all(word in view.checker.text for word in ("CAUGHT", "no model's score"))
    run = logged()
    assert [it.grade.outcome for it in run.results.values()] == ["right"]
    assert {it.unscored for it in run.forked_results} == {"by hand"}
    origins = [it.origin for it in run.steps if isinstance(it, CallStep)]
    assert origins == [Origin.MODEL, Origin.PERSON, Origin.MODEL, Origin.MODEL]


async def test_the_next_prompt_can_be_changed_in_an_outside_editor(server, tmp_path, monkeypatch):
    editor = tmp_path / "editor.py"
    editor.write_text("import sys; open(sys.argv[1], 'a').write('Be stern.')", encoding="utf-8")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{editor}"')
    async with open_bench(server.url) as (pilot, view):
        monkeypatch.setattr(pilot.app, "suspend", nullcontext)
        await step(pilot, "review")
        await pilot.press("p")
        await screen_of(pilot, WritingScreen)
        await pilot.press("ctrl+o", "ctrl+s")
        await until(lambda: "▷revise" in strip(pilot))
        assert server.requests[1]["messages"][0]["content"].endswith("INCORRECT.\nBe stern.")
        assert "prompt edited by hand" in view.critic.text


async def test_leaving_an_edit_asks_before_discarding_it(server):
    async with open_bench(server.url) as (pilot, _):
        await pilot.press("p")
        await screen_of(pilot, WritingScreen)
        await pilot.press("x", "escape")
        await screen_of(pilot, ConfirmScreen)
        await pilot.press("y")
        await until(lambda: pilot.app.screen is pilot.app.bench)
        assert (server.requests, list(own_runs())) == ([], [])


async def test_a_fork_pays_only_for_its_own_steps_and_is_found_again_after_a_restart(server):
    server.pages["/v1/models"]["data"].append({"id": "other"})
    server.script = [WRONG, ACCEPTS, WRONG, said_by("other", REVIEW), RIGHT]
    async with open_bench(server.url) as (pilot, _):
        await run_to_end(pilot)
        await pilot.press("left_square_bracket", "f")
        await screen_of(pilot, ForkScreen)
        await pilot.press("down", "down", *"0,9", "enter")
        await until(lambda: len(server.requests) == 4 and "▷revise" in strip(pilot))
        await run_to_end(pilot)
    asked = [(sent["model"], sent["temperature"]) for sent in server.requests[3:]]
    assert asked == [("other", 0.9), ("stand-in", 0)]
    async with open_bench(replay="last") as (pilot, view):
        await pilot.press("v")
        rows = (await screen_of(pilot, BranchesScreen)).rows
        assert "#1 review on other at 0.9" in rows.render_line(1).text
        await pilot.press("down", "c")
        left, right = (await screen_of(pilot, CompareScreen)).panes
        assert "Shared by both" in left.text
        assert styled(left, "underline") == ["CORRECT", "41.", "381"]
        assert styled(right, "underline")[-2:] == ["51.", "391"]
        await pilot.press("escape", "enter")
        await until(lambda: "FIXED" in view.checker.text)
        assert "review · other · temperature 0.9" in view.critic.text
    assert (len(server.requests), len(logged().forks)) == (5, 1)


async def test_both_arms_stream_at_once_from_one_first_answer(server):
    released = threading.Event()

    def by_prompt(body):
        last = body["messages"][-1]["content"]
        if last.startswith(("Review", "An automatic")):
            return says(REVIEW if last.startswith("Review") else RIGHT, released)
        return WRONG

    server.script = [by_prompt]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("o")
        critic, test = (await screen_of(pilot, BothArmsScreen)).columns
        await until(
            lambda: "17 times 3" in critic.transcript.text and "391" in test.transcript.text
        )
        released.set()
        await until(lambda: "UNCHANGED" in critic.checker.text and "FIXED" in test.checker.text)
        await pilot.press("escape")
        await until(lambda: "CAUGHT" in view.checker.text)
        assert len(server.requests) == 4


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_side_by_side_the_counts_are_always_named(server, size):
    server.script = [WRONG]
    async with open_bench(server.url, size) as (pilot, _):
        await pilot.press("o")
        critic, _ = (await screen_of(pilot, BothArmsScreen)).columns
        await until(lambda: "UNCHANGED" in critic.checker.text and "revise" in critic.tokens.text)
        await pilot.pause()
        assert ("in, out" in critic.tokens.text) == (size == (80, 24))
        assert bool(critic.tokens.scroll_y) == (size == (80, 24))


async def test_as_the_critic_you_are_graded_like_the_model(server):
    server.script = [RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("s")
        await screen_of(pilot, ListChooser)
        await pilot.press(*["down"] * 4, "enter")
        await until(lambda: "critic: you" in pilot.app.status.plain)
        await pilot.press("r")
        await screen_of(pilot, WritingScreen)
        await pilot.press("escape")
        await until(lambda: "▷review" in strip(pilot))
        await pilot.press("r")
        await write(pilot, "1. I doubt it.", "ctrl+g", "ctrl+g", "ctrl+g")
        await until(lambda: view.state.result and "you ! FALSE ALARM" in words(view.checker))
        assert (
            "1. I doubt it.\nVERDICT: INCORRECT\n" in server.requests[1]["messages"][-1]["content"]
        )
    assert [it.unscored for it in logged().results.values()] == [None, "by hand"]


async def test_a_fixed_reply_replaces_a_recorded_role_and_leaves_the_recording_alone():
    before = recordings()[0].path.read_bytes()
    async with open_bench() as (pilot, view):
        await pilot.press("s")
        await screen_of(pilot, ListChooser)
        await pilot.press(*["down"] * 5, "enter")
        await write(pilot, "Scripted.", "ctrl+g")
        await step(pilot, "review")
        await step(pilot, "revise")
        assert view.critic.text == "review · fixed reply\nScripted.\nVERDICT: INCORRECT"
    assert recordings()[0].path.read_bytes() == before
    assert (len(logged().tasks), len(logged().forks)) == (1, 1)


async def test_an_edit_in_a_recording_offers_a_model_and_shows_no_old_reply(server):
    server.script = [REVIEW]
    async with open_bench() as (pilot, view):
        await step(pilot, "review")
        await pilot.press("e")
        await write(pilot, "ANSWER: 1 May 2020")
        await pilot.press("space")
        await screen_of(pilot, ConfirmScreen)
        assert "VERDICT" not in view.critic.text
        await pilot.press("y")
        (await screen_of(pilot, ConnectionScreen)).author.server.value = server.url
        await pilot.press("ctrl+s")
        await until(lambda: "CAUGHT" in view.checker.text and "stand-in" in pilot.app.status.plain)
        assert "1 May 2020" in server.requests[0]["messages"][0]["content"]


async def test_rounds_go_on_until_the_critic_accepts_and_each_shows_its_cost(server):
    server.script = [WRONG, REVIEW, RIGHT, ACCEPTS, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("plus", "plus")
        await run_to_end(pilot)
        assert (view.state.rounds, len(server.requests)) == (3, 5)
        first, second = words(view.checker).split("round 2 · 82 in, 9 out")
        assert "FIXED" in first
        assert "AGREED" in second


async def test_guess_first_hides_the_checker_and_keeps_both_scores(server):
    server.script = [WRONG, ACCEPTS, WRONG]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("g", "r")
        await until(lambda: "Is this answer right?" in view.checker.text)
        await pilot.press("space")
        assert (view.state.grades, styled(view.author, "reverse")) == ({}, [])
        assert "391" not in view.checker.text
        await pilot.press("w")
        await until(lambda: view.state.result and "GUESSED IT" in view.checker.text)
        await until(lambda: view.checker.border_subtitle == "you 1/1 · critic 0/1")


async def test_just_ask_has_nothing_to_compare_with_and_can_be_saved(server):
    server.script = ["Paris.", ACCEPTS, "Paris."]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("j")
        await write(pilot, "The capital of France?")
        await until(lambda: view.state.result and "nothing is checked" in view.checker.text)
        assert server.requests[0]["messages"][0]["content"] == "The capital of France?"
        assert view.state.result.unscored == "no key"
        await pilot.press("d")
        (await screen_of(pilot, EditorScreen)).form.expected.value = "Paris"
        await pilot.press("ctrl+s")
        await until(lambda: view.state.task.id == "my-1")
    assert [task.prompt for task in TaskStore().all()] == ["The capital of France?"]


async def test_a_model_that_takes_over_is_named_and_kept_out_of_the_score(server, start_server):
    other = start_server()
    other.pages["/v1/models"] = listing(id="gamma")
    other.script = [said_by("gamma", REVIEW), said_by("gamma", RIGHT)]
    server.script = [WRONG]
    async with open_bench(server.url) as (pilot, _):
        await step(pilot, "review")
    async with open_bench(other.url, replay="last") as (pilot, view):
        await run_to_end(pilot)
        assert "revised answer · gamma" in view.author.text
    assert [it.unscored for it in logged().results.values()] == [None, "other settings"]


async def test_a_run_is_never_graded_by_two_checkers(server):
    async with open_bench(server.url, checker=OwnChecker("exit 0", 30)) as (pilot, _):
        await step(pilot, "review")
    async with open_bench(server.url, replay="last") as (pilot, view):
        await run_to_end(pilot)
        assert (view.state.grades[0].outcome, view.state.grades[1].outcome) == ("right", "down")
        assert "--checker" in view.checker.text


async def test_the_tree_tells_down_from_wrong_and_voids_a_guess(server):
    server.script = [WRONG, refuses(401, "no")]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("g", "r")
        await until(lambda: view.state.awaits_guess)
        await pilot.press("v", "escape")
        await until(lambda: view.state.result)
        await pilot.press("w", "v")
        assert "wrong → ↯ down" in (await screen_of(pilot, BranchesScreen)).rows.render_line(0).text
        assert view.checker.border_subtitle == "you 0/0"


async def test_both_arms_keeps_the_branch_and_asks_you_one_turn_at_a_time(server):
    server.script = [WRONG]
    async with open_bench(server.url) as (pilot, view):
        await step(pilot, "review")
        await step(pilot, "revise")
        await pilot.press("e")
        await write(pilot, "My own review.")
        await pilot.press("s")
        await screen_of(pilot, ListChooser)
        await pilot.press("down", "enter", "o")
        await screen_of(pilot, WritingScreen)
        *_, both, _ = pilot.app.screen_stack
        assert "My own review." in both.columns[0].transcript.text
        await pilot.press("escape")
        await until(lambda: pilot.app.screen is pilot.app.bench and "▷revise" in strip(pilot))
        assert "My own review." in view.critic.text
