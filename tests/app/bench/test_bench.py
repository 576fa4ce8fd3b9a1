import asyncio
import threading

import msgspec
import pytest

from reflectlab.app.help import HelpScreen
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.core.config import load_config
from reflectlab.core.steps import Arm
from reflectlab.runs.log.history import own_runs, read_run
from tests.app.bench_driver import (
    open_bench,
    run_to_end,
    strip,
    styled,
    until,
    visible,
    words,
)
from tests.loopback import PROMPT_TOKENS, Raw, delta, listing, says
from tests.samples import REVIEW, RIGHT, TASK, WRONG


async def test_it_opens_ready_on_a_task_and_the_critic_arm(server):
    async with open_bench(server.url, task=None) as (pilot, view):
        assert (view.state.task.id, view.state.arm) == ("working-days-01", Arm.CRITIC)
        titles = [pane.title for pane in view.query("Pane")]
        assert titles == ["Author", "Critic", "Checker", "Tokens"]
        await until(lambda: "vLLM · stand-in" in pilot.app.status.plain)
        assert (server.requests, list(own_runs())) == ([], [])


async def test_space_takes_one_step_at_a_time(server):
    server.script = [WRONG, REVIEW, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("space")
        await until(lambda: strip(pilot) == "✓answer ✗check ▷review ○revise ○check")
        assert len(server.requests) == 1
        assert "expected the number 391 first ✗ WRONG read 381" in words(view.checker)
        await pilot.press("space")
        await until(lambda: "▷revise" in strip(pilot))
        assert (
            view.critic.text
            == "1  ✓ 17 times 20 is 340.\n2  ✗ 17 times 3 is 51.\nVERDICT: INCORRECT"
        )
        assert "✓ CAUGHT" in view.checker.text
        await pilot.press("space")
        await until(lambda: view.state.result)
        assert "↑ FIXED" in view.checker.text
        assert styled(view.author, "reverse") == ["381", "391"]
        spent = len(f"{WRONG} {REVIEW} {RIGHT}".split())
        assert f"total {3 * PROMPT_TOKENS} {spent}" in words(view.tokens)
        await pilot.press("space")
        assert len(server.requests) == 3


async def test_a_step_is_marked_when_its_tag_arrives_and_counts_tick(server):
    tagged, ended = threading.Event(), threading.Event()
    server.script = [RIGHT, says("1. It holds together", tagged, " [fails]", ended, live=False)]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("r")
        await until(
            lambda: view.critic.text == "1    It holds together▌" and "~4" in view.tokens.text
        )
        tagged.set()
        await until(lambda: view.critic.text.startswith("1  ✗ It holds together"))
        ended.set()
        await until(lambda: view.state.result)
        assert "NO VERDICT" in view.checker.text
        assert "~" not in view.tokens.text


async def test_escape_closes_the_stream_and_space_starts_the_step_again(server):
    server.script = [RIGHT, says("1. So far", threading.Event()), REVIEW, WRONG]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("r")
        await until(lambda: "So far" in view.critic.text)
        await pilot.press("escape")
        assert await asyncio.to_thread(server.hung_up.wait, 5)
        assert strip(pilot) == "✓answer ✓check ■review ○revise ○check"
        assert "So far" in view.critic.text
        await run_to_end(pilot)
        assert (len(server.requests), "So far" in view.critic.text) == (4, False)
        assert "FALSE ALARM" in view.checker.text
        assert "BROKEN" in view.checker.text


async def test_a_broken_stream_is_down_and_one_key_retries_it(server):
    server.script = [Raw([delta(content="ANSWER: 3")], reset=True), RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await run_to_end(pilot)
        assert "↯ DOWN" in view.checker.text
        assert "ANSWER: 3" in view.author.text
        assert "down" in pilot.app.status.plain
        await pilot.press("space")
        await until(lambda: "✓ RIGHT" in view.checker.text and "down" not in pilot.app.status.plain)


async def test_another_arm_keeps_the_first_answer_and_shows_the_exact_feedback(server):
    server.script = [WRONG, REVIEW, WRONG, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await run_to_end(pilot)
        await pilot.press("a")
        await until(lambda: strip(pilot) == "✓answer ✗check ▷revise ○check")
        await run_to_end(pilot)
        assert len(server.requests) == 4
        assert view.critic.text.endswith(server.requests[-1]["messages"][-1]["content"])
    (entry,) = own_runs()
    assert read_run(entry).arms == [Arm.NONE, Arm.CRITIC, Arm.TEST]


async def test_a_logged_run_replays_through_the_same_panes_with_no_request(server):
    server.script = [says(delta(reasoning="Let me see."), WRONG), REVIEW, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await run_to_end(pilot)
        live = [pane.text for pane in (view.author, view.critic, view.checker)]
        assert "┆ Let me see." in live[0]
        await pilot.press("h", *"product", "enter")
        await until(lambda: "replay · stand-in" in pilot.app.status.plain)
        await run_to_end(pilot)
        replayed = [pane.text for pane in (view.author, view.critic, view.checker)]
        assert replayed[0].count(" · recorded") == 2
        unmarked = [text.replace("review · recorded\n", "") for text in replayed]
        assert [text.replace(" · recorded", "") for text in unmarked] == live
        assert (len(server.requests), len(list(own_runs()))) == (3, 1)


async def test_with_no_server_it_opens_on_a_labelled_recording():
    async with open_bench() as (pilot, view):
        assert "replay · SmolLM2-1.7B-Instruct" in pilot.app.status.plain
        await pilot.press("space")
        await until(lambda: "▷review" in strip(pilot))
        assert view.state.grades[0].read in view.author.text
        pilot.app.bench.open_task(TASK)
        await pilot.press("space")
        await until(lambda: isinstance(pilot.app.screen, ConfirmScreen))
        assert not view.state.calls


async def test_a_pane_follows_until_scrolled_back(server):
    more, end = threading.Event(), threading.Event()
    first, second = ("".join(f"{name} {n}\n" for n in range(80)) for name in ("early", "late"))
    server.script = [says(first, more, second, end)]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("space")
        await until(lambda: "early 79" in visible(view.author))
        await pilot.press("up", "up", "up")
        await pilot.wait_for_scheduled_animations()
        held = visible(view.author)
        more.set()
        await until(lambda: "late 79" in view.author.text)
        assert visible(view.author) == held
        await pilot.press("end")
        assert "late 79" in visible(view.author)
        await pilot.resize_terminal(80, 24)
        await pilot.pause()
        assert "late 79" in visible(view.author)


async def test_a_pane_can_be_enlarged_and_copied_from(server):
    server.script = [f"**Well.** {WRONG}", REVIEW, RIGHT]
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("space")
        await until(lambda: view.state.grades)
        await pilot.press("c")
        assert pilot.app.clipboard == f"**Well.** {WRONG}"
        await pilot.mouse_down(view.author, (8, 2))
        await pilot.hover(view.author, (14, 2))
        await pilot.mouse_up(view.author, (14, 2))
        await pilot.press("c")
        assert pilot.app.clipboard == "That is"
        await pilot.press("tab", "z")
        assert (view.critic.region, view.author.display) == (view.region, False)
        await pilot.press("escape")
        assert view.author.display


async def test_a_task_is_picked_by_searching(server):
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("t", *"week-07", "enter")
        await until(lambda: view.state.task.id == "day-of-the-week-07")
        await pilot.press("right", "l")
        assert (view.state.task.id, view.state.task.lang) == ("add-days-07", "pl")


async def test_brackets_and_escape_codes_are_only_shown(server):
    hostile = "[/x] [bold] \x1b[2J \x9b1m \u202e"
    server.pages["/v1/models"] = listing(id=hostile)
    server.script = [says(delta(content="\x1b"), f"]0;title\x07 {hostile}\nANSWER: 5 {hostile}")]
    task = msgspec.structs.replace(TASK, id=hostile, prompt=hostile)
    async with open_bench(server.url, task=task) as (pilot, view):
        await run_to_end(pilot)
        assert "␛]0;title␇ [/x] [bold] ␛[2J" in visible(view.author)
        for keys in ([], ["t"], ["escape", "h"], ["escape", "m"]):
            await pilot.press(*keys)
            await pilot.pause()
            drawn = "".join(row.text for row in pilot.app.screen._compositor.render_strips())
            assert "[/x]" in drawn
            assert not set(drawn) & set("\x1b\x07\x9b\u202e")


async def test_help_and_the_palette_list_every_action_and_the_theme_is_kept(server):
    async with open_bench(server.url) as (pilot, view):
        await pilot.press("question_mark")
        assert isinstance(pilot.app.screen, HelpScreen)
        shown = pilot.app.screen.query_one("Pane").text
        assert all(binding.tooltip in shown for binding in pilot.app.bench.BINDINGS)
        await pilot.press("escape", "ctrl+p", *"After the")
        await until(lambda: pilot.app.screen.query_one("CommandList").highlighted == 0)
        await pilot.press("enter")
        await until(lambda: view.state.arm == Arm.TEST)
        await pilot.press("ctrl+t")
        await until(lambda: load_config().theme == "reflect-light")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_a_small_window_is_mentioned_before_the_run(server, size):
    server.pages["/v1/models"] = listing(max_model_len=4096)
    async with open_bench(server.url, size) as (_, view):
        await until(lambda: "4,096 tokens" in " ".join(visible(view.tokens).split()))
        assert "32768" in visible(view.tokens)
