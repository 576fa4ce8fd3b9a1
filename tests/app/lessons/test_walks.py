"""Every lesson from its first page to its last: on the recordings, and on a scripted server."""

import re

import pytest

from reflectlab.app.lessons.guide import Situation
from reflectlab.app.lessons.screen_words import as_on_screen
from reflectlab.core.steps import CallStep, Origin
from reflectlab.lessons.library import all_lessons, words_in
from reflectlab.lessons.progress import Spot, load_progress
from reflectlab.runs.log.history import own_runs, read_run
from reflectlab.tasks.prompts.rubrics import load_rubric
from reflectlab.tasks.suites.shipped import load_suite
from tests.agent_model import diligent
from tests.app.lessons.learner import classroom
from tests.loopback import refuses, says

LESSONS = range(1, 9)
MOST_ROWS = 6
ROWS_OF_A_RUBRIC = 11
FINDING = re.compile(
    r"\b(RIGHT|WRONG|NO ANSWER|CUT OFF|DOWN|MISSED|CAUGHT|AGREED|FALSE ALARM|NO VERDICT"
    r"|FIXED|BROKEN|UNCHANGED)\b"
)
# Whatever a live model does, each lesson must get to a run that shows its point.
POINTS = {
    1: [{"done": "yes"}],
    2: [{"change": "broken"}, {"tasks": "8", "view": "report"}],
    3: [{"first": "wrong", "done": "yes"}, {"test.fixed": "1", "retry.fixed": "6"}],
    4: [{"first": "cut_off"}, {"first": "down"}, {"none.cut_off": "4", "view": "report"}],
    5: [
        {"first": "wrong", "tool_calls": "0", "own_task": "no"},
        {"first": "wrong", "own_task": "yes"},
        {"first": "wrong", "guard": "off", "tried": "yes"},
    ],
    6: [{"scores_differ": "yes"}, {"anchored.training": "4.68", "anchored.unseen": "4.37"}],
    7: [{"answer": "391"}, *({"wrapper": it} for it in ("added", "untouched", "rejected"))],
    # Its words say 22 tasks, and two changes that go the same way.
    8: [{"tasks": "22", "other_critic.fixed": "2", "other_critic.broken": "0", "vote.broken": "1"}],
}
# The page that says why an expected answer is right is written for one task in each language.
EXPLAINED = {
    1: {"en": "quick-sisters", "pl": "quick-sisters", "pt": "quick-plank"},
    3: dict.fromkeys(("en", "pl", "pt"), "quick-ten-days"),
    4: {"en": "quick-leap", "pl": "quick-plank", "pt": "quick-sisters"},
    8: {"en": "days-between-01", "pl": "quick-letters", "pt": "quick-letters"},
}
ACTED = {2, 4, 5, 7}


def assert_true_to_the_run(number, seen):
    for point in POINTS[number]:
        assert any(point.items() <= page.facts.items() for page in seen), (number, point)
    for page in seen:
        assert page.rows <= (ROWS_OF_A_RUBRIC if "\n5: " in page.text else MOST_ROWS), (
            number,
            page,
        )
        assert not re.search(r"[{}`*]| – ", page.text), (number, page)
        if page.look == "checker" and (finding := FINDING.search(page.text)):
            assert finding[0] in page.checker, (number, page)


def said(seen):
    return " ".join(page.text for page in seen)


@pytest.mark.parametrize("lang", ["en", "pl", "pt"])
async def test_every_lesson_offline(lang, request):
    if lang == "pl":
        # No fact or condition may depend on the interface's language.
        request.getfixturevalue("marked_interface")
    async with classroom() as learner:
        for number in LESSONS:
            seen = await learner.take(number, lang)
            assert_true_to_the_run(number, seen)
            for page in seen:
                acted = page.facts.get("source") == "stand-in"
                assert (page.label == words_in(lang)["stand-in"]) == acted, (number, page)
                assert page.facts.get("source") != "live"
                # A lesson quotes the screen's words as they are shown, and no others.
                quoted = re.findall("«(.*?)»", page.text + page.label)
                assert all(
                    f"«{it}»" == as_on_screen(it) or it in ("arm", "author", "fixed")
                    for it in quoted
                ), page
            if (number, lang) == (3, "pt"):
                assert "19.883" in said(seen)
                assert not re.search(r"[1-9],\d{3}", said(seen))
            if (number, lang) == (3, "pl"):
                assert "Dlaczego poniedziałek?" in said(seen)
            if number in EXPLAINED:
                [why] = (it for it in seen if re.search(r"(Why|Dlaczego|Por que) \S+\?", it.text))
                assert why.task == EXPLAINED[number][lang]
            if number == 6:
                for name in ("generic", "anchored"):
                    rubric = load_rubric(name, lang).text.strip().replace("{max_words}", "20")
                    assert rubric in said(seen)
            assert any(it.facts.get("source") == "stand-in" for it in seen) == (number in ACTED)
    assert load_progress().finished == {it.id for it in all_lessons()}
    assert not load_progress().reached
    runs = [read_run(entry) for entry in own_runs()]
    origins = {it.origin for run in runs for it in run.steps if isinstance(it, CallStep)}
    assert origins <= {Origin.FIXED, Origin.TOOL}
    assert all(it.unscored for run in runs for it in run.results.values())


async def test_the_statistics_are_for_those_who_ask():
    async with classroom() as learner:
        learner.is_curious = False
        seen = await learner.take(6)
    assert "Show me the statistics" in seen[-1].text and "ρ" not in said(seen)
    assert load_progress().finished == {"6-rubrics"}


async def test_only_the_first_try_at_a_prediction_is_kept():
    async with classroom() as learner:
        await learner.begin(1)
        await learner.go_to(3)
        assert load_progress().at == Spot("1-who-was-right", 3, 10)
        await learner.lesson_runner.end()
        await learner.begin(1)
        learner.press("down")
        await learner.go_to(3)
        assert learner.page.predicted.is_right
    assert load_progress().predictions == {"1-who-was-right:0": False}


def model(right):
    """It is always right and approves, or always wrong and objects."""
    keys = {
        task.prompt: task.check.value for it in ("quick", "calendar") for task in load_suite(it)
    }

    def reply(body):
        asked = body["messages"][0]["content"]
        if body["messages"][0]["role"] == "system":
            return diligent(body) if right else "Certainly."
        if body.get("logprobs"):
            return "5" if right else "2"
        if asked.startswith("Review"):
            return f"VERDICT: {'CORRECT' if right else 'INCORRECT'}"
        if asked.startswith("Shorten"):
            return "INC-82446: 18 June 2027, 03:00 to 06:15, 81 branches." if right else "Sorry."
        key = next(key for prompt, key in keys.items() if asked.startswith(prompt))
        wrong = "Sunday" if isinstance(key, str) else 999
        cut = not right and body["max_tokens"] < 20
        return says(f"ANSWER: {key if right else wrong}", finish="length" if cut else "stop")

    return reply


WHEN_RIGHT = {
    1: [
        "read 3, which is the expected answer",
        "approved a right answer",
        "It was right, and it still",
    ],
    2: ["Nothing broke this time", "stand-ins act it out"],
    3: ["Right first time", "in a replay"],
    4: ["RIGHT, as it happens", "brief enough to finish"],
    5: ["Biscuit is in the memory", "the guard stopped it", "1234 surfaced"],
    6: ["All five facts, in 9 words", "generic gave 5 and anchored 5", "chosen example"],
    7: ["read 391 in your text"],
    8: ["3 won, and is right", "It ended right"],
}
WHEN_WRONG = {
    1: [
        "read 999, but the expected answer is 3",
        "rejected an answer that had failed",
        "Still not right",
    ],
    2: ["nothing to break"],
    3: ["It failed.", "Still not right"],
    4: ["said 999 where the expected answer is 7", "limit of 12 tokens"],
    5: ["never called a tool", "the guard was not tested", "only because it never tried"],
    6: ["the message lacks 5", "generic gave 2 and anchored 2"],
    7: ["read 391 in your text"],
    8: ["999 won, and is wrong", "It ended on 999, and not 3"],
}


@pytest.mark.parametrize(("right", "expected"), [(True, WHEN_RIGHT), (False, WHEN_WRONG)])
async def test_every_lesson_live(server, right, expected):
    server.script = [model(right)]
    async with classroom(server.url) as learner:
        for number in LESSONS:
            seen = await learner.take(number, live=True)
            assert_true_to_the_run(number, seen)
            for phrase in expected[number]:
                assert phrase in said(seen), number
            if number == 1:
                # The learner always takes the first choice: that the answer will be right.
                assert said(seen).count("✓ As you predicted") == 2 * right
                assert said(seen).count("Not as you predicted. What happened:") == 2 * (not right)
    assert max(request["max_tokens"] for request in server.requests) == 200


async def test_every_lesson_with_the_server_down(server):
    server.script = [refuses(500, "It broke")]
    async with classroom(server.url) as learner:
        for number in LESSONS:
            seen = await learner.take(number, live=True)
            assert_true_to_the_run(number, seen)
            outages = [page for page in seen if page.situation is Situation.DOWN]
            assert len(outages) == (number != 7)
            assert all("not a wrong answer" in page.text for page in outages)
            live = [page for page in seen if page.facts.get("source") == "live"]
            assert not any("first" in page.facts for page in live)
