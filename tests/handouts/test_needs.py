import asyncio

import pytest

from reflectlab.handouts.archive import read_handout
from tests.app.lessons.learner import classroom
from tests.handouts.school import members

LESSON = 'format = 1\ntitle = "Sums"\n[[step]]\nsay = "Look."\nopen.task = "my-1"\n'


@pytest.fixture
def run(teacher, server):
    teacher.add("What are 17 lots of 23?", 391)
    teacher.add("The secret exam?")
    server.script = ["ANSWER: 391"]
    return teacher("run", "mine", "--base-url", server.url, "--json").json["run"]


@pytest.mark.parametrize("named", [False, True])
def test_a_lesson_brings_its_task_and_only_its_part_of_a_run(teacher, learner, run, named):
    teacher.write("lessons/sums.toml", LESSON + f'open.recording = "{run}"' * named)
    teacher.ok("pack", "week.zip", "--lesson", "sums")
    held = members("week.zip")
    assert b"secret" not in b"".join(held.values())
    steps = held[f"recordings/{run}.jsonl"].decode().splitlines()
    logged = teacher.read(f"runs/{run}.jsonl").splitlines()
    assert all(line in logged for line in steps if not line.startswith('{"type":"run"'))
    learner.ok("open", "week.zip")
    assert learner.tasks == {"my-1": "What are 17 lots of 23?"}
    assert learner("runs", "show", run, "--json").json["arms"]["none"]["right"] == 1


def test_a_run_that_is_asked_for_goes_whole(teacher, run):
    teacher.write("lessons/sums.toml", LESSON + f'open.recording = "{run}"')
    teacher.ok("pack", "week.zip", "--tasks", "quick", "--run", run)
    held = members("week.zip")
    assert b"secret" in held[f"recordings/{run}.jsonl"] and b'"my-1"' in held["tasks.jsonl"]


def test_a_run_that_is_taken_along_must_hold_no_secret(teacher, run, monkeypatch):
    teacher.write("lessons/sums.toml", LESSON + f'open.recording = "{run}"')
    monkeypatch.setenv("REFLECTLAB_API_KEY", "ANSWER: 391")
    assert "one of your API keys" in teacher("pack", "week.zip").err


def test_a_task_that_was_edited_since_is_named(teacher, run):
    teacher.write("lessons/sums.toml", LESSON + f'open.recording = "{run}"')
    assert "edited" not in teacher("pack", "week.zip").err
    teacher.edit("17 lots", "18 lots")
    assert "shows my-1 as it was recorded" in teacher("pack", "week.zip").err


def test_work_that_is_handed_in_has_only_the_learners_own(teacher, learner, run, tmp_path):
    teacher.write("lessons/sums.toml", LESSON)
    teacher.ok("pack", "week.zip")
    learner.ok("open", "week.zip")
    learner.add("My own?")
    learner.write("lesson-progress.json", '{"format": 1, "finished": ["own/sums"]}')
    assert "your teacher" in learner("pack", "ana.zip", "--name", "Ana Ç").err
    work = read_handout(tmp_path / "ana.zip")
    assert (work.learner, work.progress.finished, work.files) == ("Ana Ç", {"own/sums"}, {})
    assert [task.prompt for task in work.tasks] == ["My own?"]
    teacher.ok("open", "ana.zip")
    assert not (teacher.home / "lesson-progress.json").exists()


def test_a_lesson_finds_its_recording_after_its_task_was_renamed(teacher, learner, run):
    teacher.write("lessons/sums.toml", LESSON)
    teacher.ok("pack", "week.zip", "--lesson", "sums")
    learner.add("My own?")
    learner.ok("open", "week.zip")

    async def first_page():
        async with classroom() as pupil:
            await pupil.begin("sums")
            return pupil.page.facts

    facts = asyncio.run(first_page())
    assert (facts["handed_out"], facts["key"]) == ("yes", "391")
