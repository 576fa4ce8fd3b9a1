import pytest

from reflectlab.classroom.progress.messages import Activity
from reflectlab.classroom.progress.stuck import Stuck, StuckClock, Why
from reflectlab.lessons.progress import Spot

AT = Spot("1-first", 3, 9)


def tick(clock, seconds, at=AT, no_tokens=False, is_at_work=True, class_at_work=True, **activity):
    return clock.tick(
        seconds,
        Activity(**{"in_lesson": True} | activity),
        at,
        no_tokens=no_tokens,
        is_at_work=is_at_work,
        class_at_work=class_at_work,
    )


def test_three_minutes_on_one_step_is_stuck_until_the_next_step():
    clock = StuckClock()
    assert tick(clock, 179) is None
    assert tick(clock, 2) == Stuck(Why.STEP, 181, AT)
    assert tick(clock, 2, at=Spot("1-first", 4, 9)) is None


@pytest.mark.parametrize("excuse", [{"class_at_work": False}, {"waiting": True}, {"writing": True}])
def test_listening_waiting_and_writing_hold_the_clock_and_do_not_turn_it_back(excuse):
    clock = StuckClock()
    tick(clock, 170)
    assert tick(clock, 100, **excuse) is None
    assert tick(clock, 20).seconds == 190


def test_an_editor_left_untouched_is_no_excuse_and_outside_a_lesson_there_is_no_step():
    assert tick(StuckClock(), 200, writing=True, is_at_work=False).why is Why.STEP
    assert tick(StuckClock(), 2000, in_lesson=False) is None


@pytest.mark.parametrize(
    ("trouble", "seconds", "why"),
    [
        ({"no_tokens": True}, 1, Why.TOKENS),
        ({"failed": "tokens"}, 1, Why.TOKENS),
        ({"failed": "model"}, 31, Why.MODEL),
        ({"waiting": True}, 121, Why.WAITING),
    ],
)
def test_a_trouble_counts_once_it_has_lasted_and_ends_when_it_is_mended(trouble, seconds, why):
    clock = StuckClock()
    assert tick(clock, seconds - 1, **trouble) is None
    assert tick(clock, 1, **trouble).why is why
    assert tick(clock, 1) is None
