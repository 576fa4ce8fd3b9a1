from pathlib import Path

import pytest

from reflectlab.app.bench.invitation import invitation
from reflectlab.app.status import describe_source
from reflectlab.core import paths
from reflectlab.core.prompts import load_prompts, shipped_templates
from reflectlab.core.settings import Layer, resolve
from reflectlab.lessons.lesson import parse_lesson
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.history import recordings
from reflectlab.runs.log.records import Plan
from reflectlab.tasks.prompts.rubrics import load_rubric
from tests.handouts.school import everything_in

THINK = 'answer = "Think twice. {question} {format}"\n'
LESSON = 'format = 1\ntitle = "Sums"\n[[step]]\nsay = "Read it."\nopen.task = "my-1"\n'


@pytest.fixture
def hand_out(teacher, learner):
    def packing(*flags, name="week.zip"):
        teacher.ok("pack", name, *flags)
        return learner.ok("open", name)

    return packing


def test_a_dry_run_and_a_second_opening_change_nothing(teacher, learner, recorded):
    teacher.write("prompts/en.toml", THINK)
    teacher.ok("pack", "week.zip", "--run", recorded)
    said = learner.ok("open", "week.zip", "--dry-run")
    assert "Would add: 1 task, 2 files" in said
    assert "changes the prompts" in said
    assert not learner.home.exists()
    learner.add("Mine")
    assert f"reflectlab --replay {recorded}" in learner.ok("open", "week.zip")
    before = everything_in(learner.home)
    assert "Nothing needs to change" in learner.ok("open", "week.zip")
    assert everything_in(learner.home) == before


def test_an_update_changes_only_what_the_learner_has_not(teacher, learner, hand_out):
    learner.add("Mine")
    for prompt in ("Changed", "Dropped", "Edited", "Both", "Edited and dropped"):
        teacher.add(prompt)
    assert "my-1 as my-1~2" in hand_out()
    learner.edit("Edited", "My edit")
    learner.edit("Both", "My both")
    teacher.edit("Changed", "Changed again")
    teacher.edit("Both", "Their both")
    teacher.ok("tasks", "remove", "my-2")
    teacher.ok("tasks", "remove", "my-5")
    assert "Added: 1 task. Updated: 1 task. Removed: 1 task." in hand_out()
    own = {"my-1": "Mine", "my-3": "My edit", "my-4": "My both", "my-5": "My edit and dropped"}
    assert learner.tasks == own | {"my-1~2": "Changed again", "my-4~2": "Their both"}
    assert "Nothing needs to change" in hand_out()
    learner.ok("open", "--remove", "week")
    assert learner.tasks == own
    assert not (learner.home / "handouts").exists()


def test_removal_spares_what_was_there_and_what_another_handout_holds(teacher, learner, hand_out):
    learner.add("Had already")
    teacher.add("Had already")
    teacher.add("First")
    hand_out(name="one.zip")
    teacher.add("Second")
    hand_out("--title", "Week 2", name="two.zip")
    assert "week-2" in learner.ok("open", "--list")
    assert "You have: " in learner("open", "--remove", "three").err
    learner.ok("open", "--remove", "one.zip")
    assert list(learner.tasks.values()) == ["Had already", "First", "Second"]
    learner.ok("open", "--remove", "Week 2")
    assert list(learner.tasks.values()) == ["Had already"]


def test_templates_lie_beneath_the_learners_and_in_the_data_folder(
    teacher, command, monkeypatch, tmp_path
):
    teacher.write("prompts/en.toml", f'{THINK}format_text = "Theirs"')
    teacher.ok("pack", "week.zip")
    monkeypatch.delenv("REFLECTLAB_HOME")
    for kind in ("data", "config"):
        place = tmp_path / kind
        monkeypatch.setattr(paths.platformdirs, f"user_{kind}_path", lambda *_, at=place, **__: at)
    (tmp_path / "config/prompts").mkdir(parents=True)
    (tmp_path / "config/prompts/en.toml").write_bytes(b'format_text = "Mine"')
    before = everything_in(tmp_path / "config")
    said = command("open", "week.zip").out
    assert "changes the prompts that your runs in English use: answer." in said
    assert "Your own format_text" in said
    assert "reflectlab open --remove week" in said
    assert everything_in(tmp_path / "config") == before
    assert load_prompts("en").fill("answer", question="Q", format="F") == "Think twice. Q F"
    assert load_prompts("en").fill("format_text") == "Mine"
    assert "no longer use" in command("open", "--remove", "week").out
    assert load_prompts("en").templates["answer"] == shipped_templates("en")["answer"]


def test_rubrics_lie_between_the_shipped_and_the_learners(teacher, learner, hand_out):
    teacher.write("rubrics/generic.txt", "Their generic")
    teacher.write("rubrics/kind.en.txt", "Their kind")
    learner.write("rubrics/kind.txt", "My kind")
    said = hand_out()
    assert "changes the rubric generic" in said
    assert "Your own rubric kind still comes before" in said
    assert load_rubric("generic", "pl").text == "Their generic"
    assert load_rubric("kind", "en").text == "My kind"


def test_a_lesson_keeps_clear_of_the_learners_and_follows_its_task(teacher, learner, hand_out):
    for computer, prompt in ((teacher, "Theirs"), (learner, "Mine")):
        computer.add(prompt)
        computer.write("lessons/sums.toml", LESSON.replace("Read it.", prompt))
    assert "lessons/sums.toml as lessons/sums-2.toml" in hand_out()
    (step,) = parse_lesson(learner.read("lessons/sums-2.toml"), "").steps
    assert (step.say, learner.tasks[step.open.task]) == ("Theirs", "Theirs")
    assert "Nothing needs to change" in hand_out()
    learner.ok("open", "--remove", "week")
    assert [path.name for path in learner.home.glob("lessons/*")] == ["sums.toml"]
    assert "Mine" in learner.read("lessons/sums.toml")


def test_the_teacher_hears_what_a_lesson_would_lack(teacher, recorded):
    more = f'[[step]]\nsay = "Watch."\nopen.recording = "{recorded}"'
    teacher.write("lessons/sums.toml", LESSON + more)
    said = teacher("pack", "week.zip", "--no-tasks").err
    assert "--run" not in said
    assert "--tasks my-1" in said
    assert "not packed" not in teacher("pack", "week.zip", "--run", recorded).err


def test_a_recording_is_listed_last_and_cannot_be_resumed(learner, hand_out, recorded, server):
    hand_out("--run", recorded)
    calls = len(server.requests)
    assert not (learner.home / "runs").exists()
    assert [(it.path.stem, it.shipped) for it in recordings()][-1] == (recorded, False)
    assert "handed out: mine" in learner.ok("runs", "list")
    assert "handed out: mine" in learner.ok("runs", "show", recorded)
    assert "not one of your runs" in learner("run", "--resume", recorded).err
    assert len(server.requests) == calls


def offline_at(task):
    bench_state = BenchState(resolve(Layer(), {}), Plan())
    bench_state.start(task)
    bench_state.open_session(print)
    return bench_state


def test_the_bench_calls_it_a_handed_out_replay(hand_out, recorded):
    hand_out("--run", recorded)
    bench_state = offline_at("my-1")
    assert describe_source(bench_state).plain.startswith("▶ replay, handed out")
    assert "replay of a run that was handed out" in invitation(bench_state)


def test_a_teacher_who_opens_their_own_handout_keeps_their_run(teacher, recorded):
    teacher.ok("pack", "week.zip", "--run", recorded)
    teacher.ok("open", "week.zip")
    assert "handed out" not in teacher.ok("runs", "show", recorded)
    teacher.ok("open", "--remove", "week")
    assert list(teacher.tasks) == ["my-1"]


@pytest.mark.parametrize("damaged", ["recordings/*", "receipt.json"])
def test_later_damage_is_passed_over_and_mended(learner, hand_out, recorded, damaged):
    hand_out("--run", recorded)
    (path,) = learner.home.glob(f"handouts/week/{damaged}")
    path.write_bytes(path.read_bytes() + b"junk\n")
    assert offline_at("my-1").replaying is None
    assert "Open its handout again" in learner("runs", "show", recorded).err
    learner.ok("open", "week.zip")
    assert recorded in learner.ok("runs", "list")
    assert len(learner.tasks) == 1


def test_format_1_still_opens(learner):
    said = learner.ok("open", Path(__file__).with_name("format-1.zip"))
    assert "http://127.0.0.1:8000/v1" in said
    assert learner.tasks == {"my-1": "What is 17 times 23?"}
    assert load_prompts("en").templates["answer"].startswith("Think twice.")
    assert load_rubric("kind", "en").text == "Is it kind?"
    assert parse_lesson(learner.read("lessons/sums.toml"), "").title == "Sums"
    assert "handed out: agent" in learner.ok("runs", "show", "class-demo")


def test_a_receipt_of_format_1_still_knows_what_it_installed(learner):
    learner.ok("open", Path(__file__).with_name("format-1.zip"))
    receipt = Path(__file__).with_name("receipt-format-1.json").read_text(encoding="utf-8")
    learner.write("handouts/week-1/receipt.json", receipt)
    assert "Removed: 1 task, 5 files." in learner.ok("open", "--remove", "week-1")


def test_prompts_names_the_handed_out_templates_in_force(teacher, learner, hand_out, command):
    teacher.write("prompts/en.toml", THINK)
    hand_out()
    assert "In force from the handout week: answer." in command("prompts").err
    learner.write("prompts/en.toml", THINK)
    assert "In force" not in command("prompts").err


def test_opening_ends_with_the_key_for_lessons(teacher, hand_out):
    teacher.add("What is 17 times 23?", 391)
    teacher.write("lessons/sums.toml", LESSON)
    assert "press 5 for the lessons" in hand_out().strip().splitlines()[-1]
