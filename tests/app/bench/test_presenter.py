import pytest

from reflectlab.app.bench.presenter import PresenterScreen
from reflectlab.app.bench.presenter_letters import large
from tests.app.bench_driver import notices, open_bench, screen_of, styled, until, visible, words
from tests.samples import REVIEW, WRONG


async def present(pilot, turns):
    await pilot.press("P")
    screen = await screen_of(pilot, PresenterScreen)
    for turn in range(turns):
        await pilot.press("space")
        await until(lambda turn=turn: screen.session.turns_shown > turn and screen.session.held)
    await pilot.pause()
    return screen, screen.view


@pytest.mark.parametrize("review", [REVIEW, "It adds 41. So the answer is incorrect."])
async def test_nothing_is_given_away_until_the_reveal(server, review):
    server.script = [WRONG, review]
    async with open_bench(server.url, size=(80, 24)) as (pilot, bench):
        screen, view = await present(pilot, turns=2)
        assert view.enlarged is view.critic and "hidden until the reveal" in words(view.critic)
        shown = " ".join(map(words, (view.author, view.critic, view.checker))).lower()
        assert "391" not in shown and "correct" not in shown and not styled(view.author, "reverse")
        await pilot.press("r", "y", "y", "w", "w", "w", "Y", "enter")
        await until(lambda: "✓ CAUGHT" in words(view.checker))
        await pilot.press("y")
        assert view.enlarged is view.author and screen.reveal.display
        reveal = screen.reveal.render().plain
        assert "█" in reveal and "✗ WRONG" in reveal and "391" in reveal and "CAUGHT" in reveal
        assert "ANSWER" in visible(view.author)
        ballot = " ".join(screen.ballot.render().plain.split())
        assert "It is right 1 " in ballot and "It is wrong 3 " in ballot
        assert ballot.endswith("The room: 1 of 1 right · The critic: 1 of 1 right")
        await pilot.press("escape")
        await until(lambda: "✓ CAUGHT" in words(bench.checker))
    assert len(server.requests) == 2


async def test_the_test_arm_waits_for_the_reveal_and_the_next_task_is_hidden_again(server):
    server.script = [WRONG]
    async with open_bench(server.url) as (pilot, _):
        await pilot.press("a")
        screen, view = await present(pilot, turns=1)
        await pilot.press("r")
        assert "reveal" in notices(pilot) and "failed" not in words(view.critic)
        await pilot.press("enter", "right", "space")
        await until(lambda: len(server.requests) == 2 and screen.session.held)
        await pilot.pause()
        assert "hidden" in words(view.checker) and screen.ballot.vote.truth is None


async def test_a_judges_score_is_hidden_and_a_tie_is_no_majority(server):
    server.script = [WRONG, "2"]
    async with open_bench(server.url) as (pilot, _):
        await pilot.press("k", "enter")
        await until(lambda: pilot.app.bench.session.held and pilot.app.bench.view.state.first_grade)
        screen, view = await present(pilot, turns=0)
        await until(lambda: screen.session.held)
        await pilot.press("r")
        await until(lambda: len(server.requests) == 2 and not screen.session_worker.running)
        await until(lambda: "hidden until the reveal" in words(view.critic))
        await pilot.press("y", "w", "enter")
        await until(lambda: view.state.judgements)
        assert screen.ballot.render().plain.endswith("\nThe room: 0 of 1 right (1 tie)")


@pytest.mark.parametrize(
    "keys", ["1 7 enter 5 enter", "y 1 7 w 5 escape", "1 8 backspace 7 enter 0 5 enter"]
)
async def test_a_count_of_hands_is_typed_and_its_enter_reveals_nothing(server, keys):
    server.script = [WRONG]
    async with open_bench(server.url) as (pilot, _):
        screen, _ = await present(pilot, turns=1)
        await pilot.press(*keys.split(), "f3")
        assert pilot.app.screen is screen and not screen.revealed
        assert screen.ballot.vote.hands == {True: 17, False: 5}
        screen.ballot.take_sent(0, 13)
        await pilot.press("enter")
        await until(lambda: "The room: 1 of 1 right" in screen.ballot.render().plain)


async def test_leaving_by_mistake_shows_no_answer_and_loses_no_vote(server):
    server.script = [WRONG]
    async with open_bench(server.url) as (pilot, bench):
        await present(pilot, turns=1)
        await pilot.press("w", "w", "escape")
        await until(lambda: pilot.app.bench.session.held)
        assert not bench.state.first_grade and "391" not in words(bench.checker)
        screen, _ = await present(pilot, turns=1)
        assert screen.ballot.vote.hands[False] == 2 and len(server.requests) == 1


@pytest.mark.parametrize("word", ["WRONG", "ŹLE", "UCIĘTE", "BRAK ODP.", "SEM RESPOSTA"])
def test_large_letters_fit_their_room(word):
    rows = large(word, 78, 6)
    assert 3 <= len(rows) <= 6 and all(len(row) <= 78 for row in rows)
    assert large(word, 10, 6) == large("ошибка", 78, 6) == []
