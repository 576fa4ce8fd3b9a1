import threading

import pytest

from reflectlab.checks.spec import Check
from reflectlab.core.outcomes import Outcome
from reflectlab.patterns.roles import KeyChecker
from reflectlab.tasks.task import Task


def task(kind="number", expected="4", id="sum"):
    return Task(id=id, prompt="What is 2 and 2?", check=Check(kind, expected), lang="en")


@pytest.mark.parametrize(
    ("may_hold", "kind", "reply", "on_the_loop"),
    [
        (True, "number", "4", True),
        (False, "number", "4", False),
        (True, "number", "Well. " * 400 + "4", False),
        (True, "regex", "4", False),
    ],
    ids=["short", "beside a screen", "long", "a user's pattern"],
)
async def test_only_a_short_check_holds_the_loop(monkeypatch, may_hold, kind, reply, on_the_loop):
    monkeypatch.setattr(KeyChecker, "grade", lambda *_: threading.current_thread())
    thread = await KeyChecker(may_hold_the_loop=may_hold)(task(kind), reply)
    assert (thread is threading.current_thread()) is on_the_loop


async def test_a_grade_is_given_again_only_for_the_same_task_and_reply():
    check = KeyChecker(may_hold_the_loop=True)
    asked = [(task(), "4"), (task(), "5"), (task(expected="5", id="other"), "4"), (task(), "4")]
    outcomes = [(await check(*it)).outcome for it in asked]
    assert outcomes == [Outcome.RIGHT, Outcome.WRONG, Outcome.WRONG, Outcome.RIGHT]
