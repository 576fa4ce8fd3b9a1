import shutil

import pytest

from reflectlab.core.steps import Arm
from reflectlab.runs.log.history import find_run, read_run, recordings
from reflectlab.runs.log.tree import RunTree, Track
from tests.cli.test_own_checker import python
from tests.cli.test_resume import answers
from tests.samples import RIGHT, task_file


def keyed(tmp_path, *keys):
    rows = (
        {"prompt": f"Question {n}.", "kind": "number", "expected": it} for n, it in enumerate(keys)
    )
    return task_file(tmp_path, *rows)


@pytest.fixture
def run(command, server):
    def run(what, *flags):
        server.script = [answers]
        ran = command("run", what, "--base-url", server.url, "--json", *flags)
        server.headers.clear()
        server.requests.clear()
        return ran.json

    return run


def test_a_corrected_key_moves_the_critics_grades_and_leaves_test_for_resume(
    command, server, run, tmp_path
):
    before = run(keyed(tmp_path, 381, 391, 391))
    assert [before["arms"]["critic"][it] for it in ("caught", "false_alarms")] == [2, 1]
    source = find_run("last").path
    logged = source.read_bytes()
    ran = command("runs", "regrade", "last", "--keys", keyed(tmp_path, 391, 391, 391), "--json")
    arms = ran.json["arms"]
    assert (ran.code, server.headers, source.read_bytes()) == (0, [], logged)
    assert [arms["critic"][it] for it in ("caught", "false_alarms", "right")] == [3, 0, 3]
    assert (arms["test"]["right"], arms["test"]["wrong"], ran.json["unfinished"]) == (2, 0, 1)
    assert arms["test"]["share"] is None
    assert "corrected expected answers 1" in command("runs", "list").out
    past = read_run(find_run("last"))
    assert (past.header.regraded_from, past.header.corrected_keys) == (before["run"], 1)
    assert len(RunTree(past.records_of(past.tasks[0].id, 0)).path(Track("main", Arm.CRITIC))) == 5
    ran = command("run", "--resume", "last", "--json")
    assert (ran.json["arms"]["test"]["right"], len(server.requests)) == (3, 1)


def test_an_answer_that_is_now_right_needs_no_second_try(command, run, tmp_path):
    run(keyed(tmp_path, 391))
    ran = command("runs", "regrade", "last", "--keys", keyed(tmp_path, 381), "--json")
    assert [ran.json["arms"]["test"][it] for it in ("right", "calls", "broken")] == [1, 0, 0]


def test_other_feedback_leaves_test_unfinished_and_retry_standing(command, run, tmp_path):
    run(keyed(tmp_path, 391), "--arms", "test,retry")
    (check := tmp_path / "check.py").write_text("print('Too low.'); raise SystemExit(1)")
    ran = command("runs", "regrade", "last", "--checker", python(check), "--json")
    assert [it["arm"] for it in ran.json["results"]] == ["none", "retry"]
    assert "--checker" in command("runs", "regrade", "last").err
    assert "--checker" in command("run", "--resume", "last").err


def test_the_store_corrects_a_key_only_for_the_same_prompt_and_a_run_that_came_from_it(
    command, run, tmp_path
):
    def store(prompt, key):
        command("tasks", "remove", "a")
        row = {"id": "a", "prompt": prompt, "kind": "number", "expected": key}
        path = task_file(tmp_path, row)
        assert command("tasks", "import", path).code == 0
        return path

    def right(id):
        return command("runs", "regrade", id, "--json").json["arms"]["none"]["right"]

    from_file, from_store = run(store("Question.", 1))["run"], run("mine")["run"]
    store("Another question.", 381)
    assert right(from_store) == 0
    store("Question.", 381)
    assert (right(from_store), right(from_file)) == (1, 0)


def test_keys_for_other_prompts_are_refused(command, run, tmp_path):
    run(keyed(tmp_path, 391))
    assert command("runs", "regrade", "last", "--keys", task_file(tmp_path)).code == 2


def test_a_copy_of_someone_elses_run_never_resumes_on_their_server(
    command, server, start_server, run, tmp_path
):
    run(keyed(tmp_path, 381), "--arms", f"test,critic,critic:stand-in@{server.url}")
    theirs = shutil.copy(find_run("last").path, tmp_path / "theirs.jsonl")
    command("runs", "regrade", theirs, "--keys", keyed(tmp_path, 391))
    assert "--base-url" in command("run", "--resume", "last").err
    mine = start_server()
    mine.script = [RIGHT]
    ran = command("run", "--resume", "last", "--base-url", mine.url, "--json")
    assert (ran.code, ran.json["arms"]["test"]["right"], server.headers) == (0, 1, [])
    assert command("run", "--resume", "last", "--json").json == ran.json


@pytest.mark.parametrize(
    "name", [it.path.stem for it in recordings() if it.shipped and not it.header.is_judged]
)
def test_every_shipped_experiment_keeps_its_first_answers_and_their_cost(command, name):
    before = command("runs", "show", name, "--json").json
    after = command("runs", "regrade", name, "--json").json
    assert (after["model"], after["arms"]["none"]) == (before["model"], before["arms"]["none"])
