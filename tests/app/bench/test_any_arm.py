"""The bench shows an arm by its table entry and its events' addresses, whatever the arm is."""

import asyncio
import threading

import msgspec
import pytest

from reflectlab.app.bench.presenter import PresenterScreen, SpoilerFilter
from reflectlab.checks.spec import Check
from reflectlab.core.conversation import Message
from reflectlab.core.events import Progress, Streamed
from reflectlab.core.judging import Judge, Rubric
from reflectlab.core.steps import Address, Role
from reflectlab.core.thinking import Piece
from reflectlab.patterns.arms.kind import ArmKind
from reflectlab.patterns.arms.table import ARMS
from reflectlab.patterns.attempts import Attempt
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
from tests.loopback import listing, says
from tests.samples import REVIEW, RIGHT, TASK, WRONG, said_by, task_file


async def choose(pilot, view, arm):
    while view.state.arm != arm:
        await pilot.press("a")


def add_pair(monkeypatch, at_once):
    """An arm that asks twice, and has the first reply checked."""

    async def ask_twice(context, chain, last):
        asks = [
            chain.ask(Role.AUTHOR, context.roles.author, [Message("user", word)], part=part)
            for part, word in enumerate(("one", "two"))
        ]
        replies = await asyncio.gather(*asks) if at_once else [await it for it in asks]
        return Attempt(replies[0], await chain.check(context.roles.checker, replies[0]))

    monkeypatch.setitem(ARMS, "pair", ArmKind(name="pair", summary="Twice.", one_round=ask_twice))


def answer_pair(server, one, two):
    replies = {"one": one, "two": two}
    server.script = [lambda body: replies.get(body["messages"][-1]["content"], WRONG)]


def counted(view):
    """Each revision's row of the Tokens pane: its number, and its tokens out."""
    rows = (row.split() for row in view.tokens.text.splitlines())
    return {row[1]: row[3] for row in rows if row[:1] == ["revise"]}


@pytest.mark.parametrize("last_to_end", [0, 1])
async def test_two_calls_at_once_each_stream_into_their_own_place(server, monkeypatch, last_to_end):
    add_pair(monkeypatch, at_once=True)
    gates = threading.Event(), threading.Event()
    answer_pair(
        server,
        says("Alpha begins ", gates[0], "and ends.\nANSWER: 391"),
        says("Beta starts ", gates[1], "and\nstops, much later on.\nANSWER: 7"),
    )
    async with open_bench(server.url) as (pilot, view):
        await choose(pilot, view, "pair")
        await pilot.press("r")
        await until(lambda: "Alpha begins" in view.author.text and "Beta" in view.author.text)
        gates[1 - last_to_end].set()
        await until(lambda: view.state.calls[2 - last_to_end].result)
        assert "▶revise" in strip(pilot)
        gates[last_to_end].set()
        await until(lambda: view.state.result and "✓ RIGHT" in view.checker.text)
        assert words(view.author).endswith(
            "revised answer Alpha begins and ends. ANSWER: 391 "
            "revised answer · part 2 Beta starts and stops, much later on. ANSWER: 7"
        )
        assert styled(view.author, "reverse") == ["381", "391"]
        assert strip(pilot) == "✓answer ✗check ✓revise ✓check"
        one, two = (str(call.usage.tokens_out) for call in view.state.calls[1:])
        assert counted(view) == {"1": one, "2": two} and one != two
        bench, shown = pilot.app.bench, view.state
        bench.launch(0)
        await until(lambda: view.state is not shown and view.state.result)
        assert (len(bench.session.tree.steps), bench.session.turns_shown) == (5, 3)


@pytest.mark.parametrize("at_once", [False, True])
async def test_each_of_a_rounds_calls_takes_a_key_press(server, monkeypatch, at_once):
    add_pair(monkeypatch, at_once)
    answer_pair(server, says("Alpha", finish="length"), RIGHT)
    async with open_bench(server.url) as (pilot, view):
        await choose(pilot, view, "pair")
        session = pilot.app.bench.session
        for turn in (1, 2):
            await pilot.press("space")
            await until(lambda turn=turn: session.turns_shown == turn and session.held)
        await until(lambda: "▷revise" in strip(pilot))
        await pilot.press("space")
        await until(lambda: view.state.result and len(counted(view)) == 2)
        first, second = words(view.author).split("part 2")
        assert "unfinished" in first and second.strip() == " ".join(RIGHT.split())
        assert "✂revise" in strip(pilot)


async def test_escape_stops_a_stream_while_another_call_waits(server, monkeypatch):
    add_pair(monkeypatch, at_once=True)
    answer_pair(server, says("Alpha", threading.Event()), RIGHT)
    async with open_bench(server.url) as (pilot, view):
        await choose(pilot, view, "pair")
        await pilot.press("space")
        await until(lambda: pilot.app.bench.session.held and view.state.first_grade)
        await pilot.press("space")
        await until(lambda: "Alpha" in view.author.text)
        await pilot.press("escape")
        assert "Alpha ■ Stopped" in words(view.author) and "■revise" in strip(pilot)


def test_a_verdict_is_masked_though_another_review_cuts_into_it():
    one, two = (Address(TASK.id, "critic", 1, Role.CRITIC, part=part) for part in (0, 1))
    said = (one, "VERDICT: IN"), (two, "It adds up.\n"), (one, "CORRECT\n")
    spoilers, shown = SpoilerFilter(), {one: "", two: ""}
    for at, text in said:
        for event in spoilers.let_through(Progress(at, Streamed([Piece(text)]))):
            shown[event.address] += "".join(piece.text for piece in event.update.pieces)
    assert shown == {one: "▒▒▒▒▒▒▒ hidden until the reveal\n", two: "It adds up.\n"}


@pytest.mark.parametrize("arm", ARMS)
async def test_the_presenter_looks_the_same_for_a_right_and_a_wrong_answer(server, arm):
    async def presented(key, opinion):
        server.script = [lambda body: RIGHT if len(server.requests) == before + 1 else opinion]
        before, task = (
            len(server.requests),
            msgspec.structs.replace(TASK, check=Check("number", key)),
        )
        judges = (Judge(Rubric("plain", "Score it.")),)
        async with open_bench(server.url, task=task, judges=judges, rounds=2) as (pilot, bench):
            await choose(pilot, bench, arm)
            await pilot.press("P")
            screen = await screen_of(pilot, PresenterScreen)
            view, session = screen.view, screen.session
            await until(lambda: session.held)
            await pilot.press("r")
            await until(
                lambda: (
                    session.turns_shown
                    and (session.held or not screen.session_worker.running)
                    and not view.state.is_streaming
                )
            )
            await pilot.press("space")
            await pilot.pause()
            steps = [row.split()[:1] for row in view.tokens.text.splitlines()]
            panes = [pane.document.lines for pane in (view.author, view.checker)]
            return panes, view.critic.text, steps, notices(pilot), screen.ballot.render()

    judged = ARMS[arm].has_judges
    right = await presented(391, "5" if judged else "VERDICT: CORRECT")
    # Another answer, or a test of it, is no finding, and may be shown.
    verdict = "VERDICT: INCORRECT" if ARMS[arm].gives_verdict else "VERDICT: CORRECT"
    assert right == await presented(392, "1" if judged else verdict)


@pytest.fixture
def run_of_two_critics(command, server, tmp_path):  # noqa: F811
    def reply(body):
        last = body["messages"][-1]["content"]
        if last.startswith("Review"):
            return said_by("Big", REVIEW) if body["model"] == "Big" else "VERDICT: CORRECT"
        return RIGHT if "51" in last else WRONG

    server.script = [reply]
    server.pages["/v1/models"] = {"data": [*listing()["data"], *listing(id="Big")["data"]]}
    argv = "--base-url", server.url, "--model", "stand-in", "--arms", "critic,critic:Big"
    assert command("run", task_file(tmp_path), *argv).code == 0


async def test_a_run_with_two_critics_is_stepped_through_with_each(run_of_two_critics, server):
    asked = len(server.requests)
    async with open_bench(replay="last") as (pilot, view):
        await run_to_end(pilot)
        assert view.state.arm == "critic" and "✗ MISSED" in view.checker.text
        await pilot.press("a")
        await until(lambda: view.state.arm == "critic:Big" and pilot.app.bench.session.held)
        assert strip(pilot) == "✓answer ✗check ▷review ○revise ○check"
        await pilot.press("space")
        await until(lambda: "✓ CAUGHT" in view.checker.text and pilot.app.bench.session.held)
        assert "17 times 3 is 51" in words(view.critic)
        await pilot.press("space")
        await until(lambda: "↑ FIXED" in view.checker.text)
    assert len(server.requests) == asked
