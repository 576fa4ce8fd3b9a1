from contextlib import asynccontextmanager

from reflectlab.app.bench.presenter import PresenterScreen
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.classroom.screen import ClassScreen
from tests.app.bench_driver import screen_of, until
from tests.app.classroom.teaching import on_screen, teaching
from tests.samples import REVIEW, TASK, WRONG

RIGHT_BUTTON, WRONG_BUTTON = 0, 1


async def present(class_):
    await screen_of(class_.pilot, BenchScreen)
    await class_.pilot.press("P")
    screen = await screen_of(class_.pilot, PresenterScreen)
    assert not class_.room.ballot.is_open
    await class_.pilot.press("space")
    await until(lambda: class_.room.ballot.is_open and screen.session.held)
    return screen


@asynccontextmanager
async def voting(folder, server):
    server.script = [WRONG, REVIEW]
    async with teaching(folder, server.url, size=(80, 24)) as class_:
        learners = [(await class_.join(name)).learner for name in "ABCD"]
        await class_.pilot.press("1")
        yield class_, await present(class_), learners


def ballot(screen):
    return " ".join(screen.ballot.render().plain.replace("█", "").replace("▸", "").split())


async def test_votes_are_hidden_until_the_reveal_and_add_to_the_hands(tmp_path, server):
    async with voting(tmp_path, server) as (class_, screen, (a, b, c, _)):
        box, pilot = class_.room.ballot, class_.pilot
        about = box.seen_by(a).about
        assert TASK.prompt in about and WRONG in about and "391" not in about
        for learner, choice in [(a, RIGHT_BUTTON), (a, WRONG_BUTTON), (b, WRONG_BUTTON)]:
            box.cast(learner, choice)
        box.cast(c, RIGHT_BUTTON)
        await pilot.press("w", "space")
        await until(lambda: screen.session.turns_shown == 2 and "3 of 4" in ballot(screen))
        assert ballot(screen) == "y It is right ? w It is wrong 1+? 3 of 4 have voted"
        await pilot.press("enter")
        await until(lambda: "critic" in ballot(screen))
        assert ballot(screen) == (
            "y It is right 1 w It is wrong 3 ◀ so it was "
            "The room: 1 of 1 right · The critic: 1 of 1 right"
        )
        assert (box.seen_by(a).counts, box.seen_by(a).right) == ((1, 2), WRONG_BUTTON)
        await pilot.press("right")
        assert not box.seen_by(a).choices and "right 0 " in ballot(screen)
        assert [it.votes for it in class_.rows] == [1, 1, 1, 0]


async def test_leaving_the_presenter_ends_the_vote_and_coming_back_loses_none(tmp_path, server):
    async with voting(tmp_path, server) as (class_, _, learners):
        box = class_.room.ballot
        box.cast(learners[0], WRONG_BUTTON)
        await class_.pilot.press("escape", "6")
        await screen_of(class_.pilot, ClassScreen)
        assert not box.is_open and "wrong" not in on_screen(class_.app)
        await class_.pilot.press("1")
        assert "1 of 4" in ballot(await present(class_))
