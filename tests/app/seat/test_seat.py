"""A learner's day in a seat: files, votes, and coming back."""

import asyncio
import gzip

import msgspec
import pytest

import reflectlab
from reflectlab.app.experiments.new_experiment import NewExperimentScreen
from reflectlab.app.experiments.screen import ExperimentsScreen
from reflectlab.app.keys import working_key
from reflectlab.app.seat.my_work import WorkScreen
from reflectlab.app.seat.vote import VoteScreen
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.tasks.import_tasks import ImportScreen
from reflectlab.app.tasks.screen import TasksScreen
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.core.translation import use_language
from reflectlab.core.urls import host_and_port
from reflectlab.handouts import archive
from reflectlab.handouts.contents import Handout
from reflectlab.runs.log.history import find_run, own_runs, read_run
from reflectlab.tasks.prompts.rubrics import RUBRICS
from reflectlab.tasks.store.store import TaskStore
from tests.app.bench_driver import notices, run_to_end, screen_of, until, words
from tests.loopback import refuses
from tests.samples import TASK

QUIZ = b"question,answer\nWhat is 6 x 7?,42\n"


def handout_of(*ids):
    tasks = [msgspec.structs.replace(TASK, id=it, prompt=f"{TASK.prompt} {it}") for it in ids]
    return archive.zipped(archive.members_of(Handout("Week 1", None, tasks, {}, "same")))


def stored():
    return [task.id for task in TaskStore().all()]


async def test_the_first_key_works_on_recordings_under_the_learners_name(sit_down):
    async with sit_down(size=(80, 24)) as seat:
        assert "Ana · ▶" in seat.shown
        await run_to_end(seat.pilot)
        assert seat.app.bench.view.state.result


async def test_a_step_that_no_recording_holds_offers_no_connection(sit_down):
    async with sit_down() as seat:
        seat.app.bench.open_task(TASK)
        await seat.pilot.press("space")
        await until(lambda: "this class has no live model" in notices(seat.pilot))
        assert seat.app.screen is seat.app.bench


async def test_the_place_in_the_queue_and_the_token_limit_are_shown(sit_down, server):
    server.script = ["ANSWER: 1"]
    async with sit_down(server.url, tokens=1) as seat:
        seat.app.wait_at(3)
        await until(lambda: "number 3 in the queue" in seat.shown)
        seat.app.wait_at(None)
        await run_to_end(seat.pilot)
        assert "in the queue" not in seat.shown
        assert "teacher" in seat.shown
        assert len(server.requests) <= 1


async def test_an_upload_is_imported_and_an_export_is_downloaded(sit_down, tmp_path):
    async with sit_down() as seat:
        await seat.pilot.press("2", "i")
        await until(lambda: seat.choosers)
        seat.upload("quiz.csv", QUIZ)
        await until(lambda: "6 x 7" in seat.shown)
        await seat.pilot.press("ctrl+s")
        await screen_of(seat.pilot, TasksScreen)
        await seat.pilot.press("x")
        seat.app.screen.query_one("#path").fill(str(tmp_path / "out.csv"))
        await seat.pilot.press("enter")
        await until(lambda: seat.downloads)
    assert b"6 x 7" in seat.downloads["out.csv"]
    assert list(tmp_path.rglob("out.csv")) == []


async def test_a_file_that_is_dropped_on_the_bench_opens_in_the_importer(sit_down):
    async with sit_down() as seat:
        seat.upload("quiz.csv", QUIZ)
        await screen_of(seat.pilot, ImportScreen)
        await until(lambda: "6 x 7" in seat.shown)
        assert seat.choosers == []


async def test_a_report_is_downloaded_and_a_rubric_is_kept(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press("3")
        screen = await screen_of(seat.pilot, ExperimentsScreen)
        await until(lambda: screen.shown)
        await seat.app.run_action("export", screen)
        await screen_of(seat.pilot, ListChooser)
        await seat.pilot.press("enter")
        await until(lambda: seat.downloads)
        RUBRICS.save("kind", "en", "Is it kind?", "rubric", force=False)
        assert "kind" in RUBRICS.names("en")
        await until(lambda: "browser's downloads" in notices(seat.pilot))
    ((name, content),) = seat.downloads.items()
    assert name.endswith(".html")
    assert b"</html>" in content


async def test_the_handout_is_installed_once_and_again_when_it_changes(sit_down, tmp_path):
    (handout := tmp_path / "week-1.zip").write_bytes(handout_of("first", "second"))
    async with sit_down(handout=handout) as seat:
        assert (stored(), seat.app.bench_state.task.id) == (["first", "second"], "first")
        TaskStore().remove("first")
    async with sit_down(handout=handout):
        assert stored() == ["second"]
    handout.write_bytes(handout_of("second", "third"))
    async with sit_down(handout=handout):
        assert stored() == ["second", "third"]


async def test_work_goes_home_as_a_handout_and_one_can_be_brought_in(sit_down, server):
    async with sit_down(server.url) as seat:
        TaskStore().add(TASK)
        await run_to_end(seat.pilot)
        await seat.pilot.press("W", "enter")
        await until(lambda: seat.downloads)
        seat.upload("home.zip", handout_of("from-home"))
        await until(lambda: "from-home" in stored())
    handout = archive.unzipped(seat.downloads["ana.zip"])
    assert (handout.learner, [it.id for it in handout.tasks]) == ("Ana", ["my-1"])
    assert [name.partition("/")[0] for name in handout.files] == ["recordings"]


async def test_quitting_offers_the_work_and_clearing_keeps_the_tasks(sit_down, server):
    async with sit_down(server.url) as seat:
        TaskStore().add(TASK)
        await run_to_end(seat.pilot)
        assert list(own_runs())
        await seat.pilot.press("ctrl+q")
        await screen_of(seat.pilot, WorkScreen)
        await seat.pilot.press("end", "enter")
        await screen_of(seat.pilot, ConfirmScreen)
        await seat.pilot.press("y")
        await until(lambda: "are gone" in notices(seat.pilot))
        assert (list(own_runs()), stored(), seat.app.is_running) == ([], ["my-1"], True)


async def test_a_restart_shows_the_same_answer_without_asking_again(sit_down, server):
    server.script = ["It is a Tuesday, I think."]
    async with sit_down(server.url) as seat:
        await seat.pilot.press("right", "right", "space")
        await until(lambda: seat.app.bench.session.changed and seat.app.bench.session.held)
        task, tasks = seat.app.bench_state.task, seat.app.bench_state.selection.tasks
        await seat.pilot.press("2")
        await screen_of(seat.pilot, TasksScreen)
    for _ in range(2):
        async with sit_down(server.url) as seat:
            await screen_of(seat.pilot, TasksScreen)
            await until(lambda: "a Tuesday" in words(seat.app.bench.view.author))
            assert (seat.app.bench_state.task, len(server.requests)) == (task, 1)
            assert seat.app.bench_state.selection.tasks == tasks


async def test_a_restart_brings_back_the_task_that_was_being_typed(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press("2", "n")
        await screen_of(seat.pilot, EditorScreen)
        await seat.pilot.press(*"Capital?")
    async with sit_down():
        pass
    async with sit_down() as seat:
        editor = await screen_of(seat.pilot, EditorScreen)
        assert editor.form.draft.prompt == "Capital?" and editor.has_changes
        await seat.pilot.press("tab", "tab", *"Lima", "ctrl+s")
        await screen_of(seat.pilot, TasksScreen)
        await until(lambda: "1 task" in seat.shown)
        assert [it.check.kind for it in TaskStore().all()] == ["text"]
    async with sit_down() as seat:
        await screen_of(seat.pilot, TasksScreen)
        await seat.pilot.press("e")
        editor = await screen_of(seat.pilot, EditorScreen)
        assert not editor.has_changes
        await seat.pilot.press("!")
    async with sit_down() as seat:
        await screen_of(seat.pilot, EditorScreen)
        await seat.pilot.press("ctrl+s")
        await screen_of(seat.pilot, TasksScreen)
        assert [it.prompt for it in TaskStore().all()] == ["Capital?!"]


async def test_typing_comes_back_over_a_lesson_and_not_once_it_is_discarded(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press("5", "enter")
        await until(lambda: seat.app.lesson_runner and not seat.app.lesson_runner.moving)
        await seat.pilot.press("W", "down", "enter")
        await screen_of(seat.pilot, EditorScreen)
        await seat.pilot.press("a")
    async with sit_down() as seat:
        editor = await screen_of(seat.pilot, EditorScreen)
        await seat.pilot.press("b", "escape")
        confirm = await screen_of(seat.pilot, ConfirmScreen)
        assert editor.form.draft.prompt == "ab" and seat.app.lesson_runner
        confirm.dismiss(True)
        await until(lambda: seat.app.screen is seat.app.bench)
        await seat.pilot.pause()
    assert not list(seat.learner.folder.glob("unsaved*"))


async def test_no_recording_tells_a_seat_where_the_teachers_server_is(sit_down, server, tmp_path):
    server.script = ["ANSWER: 1", refuses(401, f"No key for {server.url}")]
    options = {"arms": "none", "limit": 2, "concurrency": 1, "base_url": server.url}
    await asyncio.to_thread(reflectlab.run, "quick", **options)
    log = next(own_runs()).path.read_bytes()
    given = Handout("Week 1", None, [], {"recordings/demo.jsonl": log})
    (handout := tmp_path / "week-1.zip").write_bytes(archive.zipped(archive.members_of(given)))
    async with sit_down(handout=handout) as seat:
        assert len(read_run(find_run("demo")).results) == 2
    host = host_and_port(server.url).encode()
    files = [it for it in seat.learner.folder.rglob("*") if it.is_file()]
    assert b'"outcome":"down"' in log and host in log
    assert not any(host in it.read_bytes() for it in files)


async def test_a_restart_carries_on_with_the_lesson(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press("5", "down", "enter")
        await until(lambda: seat.app.lesson_runner and not seat.app.lesson_runner.moving)
        lesson = seat.app.lesson_runner.lesson_file.id
    async with sit_down() as seat:
        await until(lambda: seat.app.lesson_runner and not seat.app.lesson_runner.moving)
        assert seat.app.lesson_runner.lesson_file.id == lesson


async def test_a_learner_has_one_vote_and_sees_the_counts_only_at_the_reveal(sit_down):
    async with sit_down() as seat:
        ballot = seat.room.ballot
        ballot.open("Is it [b]right[/b]?", ["Yes", "No"], "ANSWER: 7")
        await screen_of(seat.pilot, VoteScreen)
        assert "Is it [b]right[/b]?" in seat.shown
        await seat.pilot.press("space", "enter", "3")
        assert ballot.cast_count == 0
        await seat.pilot.press("1")
        await until(lambda: "Your vote: Yes" in notices(seat.pilot))
        await seat.pilot.press("V", "2")
        await until(lambda: "Your vote: No" in notices(seat.pilot))
        await seat.pilot.press("V")
        assert ballot.reveal(right=1) == [0, 1]
        await until(lambda: "✓ No: 1" in notices(seat.pilot) and seat.app.screen is seat.app.bench)


async def test_a_vote_waits_for_a_learner_who_is_writing(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press("n")
        editor = await screen_of(seat.pilot, EditorScreen)
        seat.room.ballot.open("Right?", ["Yes", "No"])
        await until(lambda: "The class is voting" in notices(seat.pilot))
        assert seat.app.screen is editor
        await seat.pilot.press("escape")
        await screen_of(seat.pilot, VoteScreen)


async def test_a_restart_keeps_the_language_that_was_chosen(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press("L", "down", "enter")
        await until(lambda: "Zadania" in seat.shown)
    use_language("en")
    async with sit_down() as seat:
        assert "Zadania" in seat.shown


async def test_the_palette_opens_by_a_key_that_a_browser_passes_on(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press(working_key("ctrl+p"), *"My work")
        await until(lambda: "Download your work" in seat.shown)
        await seat.pilot.press("enter")
        await screen_of(seat.pilot, WorkScreen)


async def test_an_experiment_runs_on_the_teachers_model(sit_down, server):
    async with sit_down(server.url) as seat:
        TaskStore().add(TASK)
        await seat.pilot.press("3", "n")
        form = await screen_of(seat.pilot, NewExperimentScreen)
        form.what.value = "mine"
        await seat.app.run_action("start", form)
        await until(lambda: server.requests and not seat.app.runner.running)
        (run,) = map(read_run, own_runs())
    assert [it.id for it in run.tasks] == ["my-1"]
    assert seat.learner.tokens


async def test_a_vote_is_cast_while_a_lesson_holds_its_keys_back(sit_down):
    async with sit_down() as seat:
        await seat.pilot.press("5", "enter")
        await until(lambda: seat.app.lesson_runner and not seat.app.lesson_runner.moving)
        seat.room.ballot.open("Right?", ["Yes", "No"])
        await screen_of(seat.pilot, VoteScreen)
        await seat.pilot.press("escape", "V", "down", "enter")
        await until(lambda: seat.room.ballot.cast_count)
        await seat.pilot.press("W")
        await screen_of(seat.pilot, WorkScreen)
        assert seat.app.lesson_runner


@pytest.mark.parametrize("name", ["large.zip", "large.csv.gz"])
async def test_a_small_upload_that_unpacks_large_is_refused(sit_down, name):
    rows = QUIZ * 800_000
    packed = archive.zipped({"tasks.jsonl": rows}) if name == "large.zip" else gzip.compress(rows)
    async with sit_down() as seat:
        seat.upload(name, packed)
        await until(lambda: "over 25 MB" in seat.shown)
