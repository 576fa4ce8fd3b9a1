"""The arms that take a count, a tool or a model of their own, stepped through by hand."""

import json

import pytest

from reflectlab.app.bench.arm_picker import ArmPicker
from reflectlab.app.bench.fork_screen import ForkScreen
from reflectlab.app.bench.inspector import InspectorScreen
from reflectlab.app.bench.presenter import PresenterScreen
from reflectlab.app.bench.side_by_side import BothArmsScreen
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.writing import WritingScreen
from tests.app.bench_driver import (
    notices,
    open_bench,
    run_to_end,
    screen_of,
    strip,
    styled,
    until,
    words,
)
from tests.cli.conftest import command  # noqa: F401
from tests.loopback import Loopback, listing
from tests.samples import REVIEW, RIGHT, WRONG, said_by, task_file

SELF_TEST = "```python\nprint(17 * 23)\n```"


async def pick(pilot, name, argument=""):
    await pilot.press("A")
    picker = await screen_of(pilot, ArmPicker)
    picker.action_move(list(picker.rows.items).index(name) - picker.rows.cursor)
    await pilot.pause()
    picker.argument.value = argument
    await pilot.press("enter")
    return picker


async def step(pilot):
    bench = pilot.app.screen
    turns = bench.session.turns_shown
    await pilot.press("space")
    await until(
        lambda: (
            bench.session.turns_shown > turns
            and (bench.session.held or not bench.session_worker.running)
        )
    )


async def rewrite(pilot, text):
    (await screen_of(pilot, WritingScreen)).query_one("TextBox").text = text
    await pilot.press("ctrl+s")


def tally(pane):
    return words(pane).replace("■", "").replace("·", "").split()


async def test_a_vote_is_counted_sample_by_sample_and_stops_once_decided(server):
    server.script = [WRONG, RIGHT, "No idea at all.", RIGHT, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await pick(pilot, "vote", "6")
        await step(pilot)
        assert view.critic.title == "Votes" and "1 of 6 counted" in view.critic.text
        assert strip(pilot) == "✓answer ✗check ▷sample 2/6 ○check"
        for _ in range(3):
            await step(pilot)
        assert " ".join(tally(view.critic)).startswith("2 391 1 381 first 1 no answer 4 of 6")
        await step(pilot)
        assert "391 wins" in words(view.critic) and "decided after 5 of 6" in view.critic.text
        assert strip(pilot) == "✓answer ✗check ✓sample 5/6 ✓check" and len(server.requests) == 5
        assert styled(view.author, "reverse") == ["381", "391"]
        assert "sample 5" in view.tokens.text and "↑ FIXED" in view.checker.text
        await pilot.press("left_square_bracket", "left_square_bracket")
        await until(lambda: "3 of 6 counted" in view.critic.text)
        assert "FIXED" not in view.checker.text and len(server.requests) == 5


async def test_editing_a_sample_changes_the_vote_on_a_branch(server):
    server.script = [WRONG, RIGHT, WRONG]
    async with open_bench(server.url) as (pilot, view):
        await pick(pilot, "vote", "3")
        await run_to_end(pilot)
        assert "381 wins" in words(view.critic)
        await pilot.press("e")
        await rewrite(pilot, RIGHT)
        await until(lambda: "391 wins" in words(view.critic) and view.state.result)
        assert view.state.result.unscored == "by hand" and len(server.requests) == 3


@pytest.mark.parametrize(("name", "typed"), [("vote", "1"), ("vote", "x"), ("critic", "@here")])
async def test_the_picker_says_what_is_wrong_and_stays(server, name, typed):
    async with open_bench(server.url) as (pilot, view):
        picker = await pick(pilot, name, typed)
        assert pilot.app.screen is picker and view.state.arm == "critic"
        assert "Write" in str(picker.query_one("#about").content)


async def test_a_self_test_and_its_output_show_in_the_second_pane_and_can_be_edited(server):
    server.script = [WRONG, SELF_TEST, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await pick(pilot, "tool")
        await step(pilot)
        assert strip(pilot) == "✓answer ✗check ▷own test ○output ○revise ○check"
        await step(pilot)
        assert strip(pilot) == "✓answer ✗check ✓own test ✓output ▷revise ○check"
        assert view.critic.title == "Tool" and "print" not in view.author.text
        assert words(view.critic).endswith("▏print(17 * 23) output 391")
        await pilot.press("e")
        await screen_of(pilot, ListChooser)
        await pilot.press("enter")
        await rewrite(pilot, "```python\nprint(1 / 0)\n```")
        await until(
            lambda: "ZeroDivisionError" in view.critic.text and pilot.app.bench.session.held
        )
        await step(pilot)
        assert "ZeroDivisionError" in server.requests[-1]["messages"][-1]["content"]
        assert "↑ FIXED" in view.checker.text and view.state.result.unscored


async def test_the_room_sees_the_votes_and_no_finding(server):
    server.script = [WRONG, RIGHT]
    async with open_bench(server.url) as (pilot, _):
        await pick(pilot, "vote", "3")
        await pilot.press("P")
        screen = await screen_of(pilot, PresenterScreen)
        await until(lambda: screen.session.held)
        for _ in range(3):
            await step(pilot)
        view = screen.view
        assert view.enlarged is view.critic and "391 wins" in words(view.critic)
        assert "hidden" in view.checker.text and not styled(view.author, "reverse")


async def test_an_arm_without_the_key_runs_beside_the_critic(server):
    def reply(body):
        is_review = body["messages"][-1]["content"].startswith("Review")
        return REVIEW if is_review else RIGHT if server.requests[1:] else WRONG

    server.script = [reply]
    async with open_bench(server.url) as (pilot, _):
        await pick(pilot, "vote", "3")
        await pilot.press("o")
        left, right = (await screen_of(pilot, BothArmsScreen)).columns
        await until(lambda: left.state.result and right.state.result)
        assert "CAUGHT" in left.checker.text and "decided" not in left.transcript.text
        assert "decided after 3 of 3" in right.transcript.text


@pytest.fixture
def other_server():
    other = Loopback()
    other.pages["/v1/models"], other.script = listing(id="Big"), [said_by("Big", REVIEW)]
    yield other
    other.close()


async def test_a_picked_reviewer_answers_and_a_log_cannot_pick_one(server, other_server):
    server.script, label = [WRONG, RIGHT], f"Big@{other_server.url}"
    async with open_bench(server.url) as (pilot, view):
        await pick(pilot, "critic", label)
        await run_to_end(pilot)
        assert [it["model"] for it in other_server.requests] == ["Big"]
        assert view.critic.title.startswith("Critic · Big") and not view.state.result.unscored
        assert pilot.app.bench.session.log.header.named_servers[view.state.arm].model == "Big"
    async with open_bench(server.url, replay="last") as (pilot, view):
        await step(pilot)
        await step(pilot)
        assert view.state.arm == f"critic:{label}" and "CAUGHT" in view.checker.text
        await pilot.press("f")
        await screen_of(pilot, ForkScreen)
        await pilot.press("enter")
        await until(lambda: "not connected" in notices(pilot))
    assert len(other_server.requests) == 1


@pytest.fixture
def experiment(command, server, tmp_path):  # noqa: F811
    server.script = [lambda body: SELF_TEST if len(body["messages"]) == 4 else RIGHT]
    argv = ["--base-url", server.url, "--arms", "vote:3,tool", "--system", "Be brief."]
    argv += ["--top-p", "0.5", "--stop", "END", "--sampling-seed", "7"]
    argv += ["--extra-body", '{"min_p": 0.1}']
    assert command("run", task_file(tmp_path), *argv).code == 0


async def test_an_experiments_arms_replay_and_a_fork_keeps_its_settings(experiment, server):
    sent = {"top_p": 0.5, "stop": ["END"], "seed": 7}
    asked = len(server.requests)
    async with open_bench(server.url, replay="last") as (pilot, view):
        await run_to_end(pilot)
        assert "decided after 2 of 3" in view.critic.text
        await pilot.press("a")
        await run_to_end(pilot)
        assert words(view.critic).endswith("output 391") and len(server.requests) == asked
        await pilot.press("i", *["left"] * 3)
        shown = words((await screen_of(pilot, InspectorScreen)).pane)
        assert all(f"{name} {json.dumps(it)}" in shown for name, it in sent.items())
        assert "min_p 0.1" in shown and "system Be brief." in shown
        await pilot.press("f")
        await screen_of(pilot, ForkScreen)
        await pilot.press("enter")
        await until(lambda: server.requests[asked:])
    fork = server.requests[asked]
    assert sent.items() <= fork.items() and fork.get("min_p") != 0.1
    assert [it["content"] for it in fork["messages"] if it["role"] == "system"] == ["Be brief."]
