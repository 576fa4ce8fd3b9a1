"""A reply that came with its task is never scored under a model's name."""

import csv
import io
import json

import pytest

MODEL = "stand-in"
GIVEN = "question,reply,expected\nOne and one?,2,2\nTwo and two?,4,4\nTwo and three?,6,5\n"
MIXED = GIVEN + "Three and four?,,7\nFour and four?,,8\n"


@pytest.fixture
def run(command, server, tmp_path):
    server.script = ["ANSWER: 5"]

    def run(text, *flags, verb="run"):
        (file := tmp_path / "quiz.csv").write_text(text, encoding="utf-8")
        return command(verb, file, "--base-url", server.url, *flags)

    return run


def flowing(text):
    return " ".join(text.split())


def test_no_output_of_a_run_of_given_replies_names_the_model(run, command, server):
    ran = run(GIVEN, "--arms", "none")
    assert (ran.code, server.requests) == (0, [])
    assert "given 2/3" in flowing(ran.out)
    assert ran.err.count("  given  ") == 3
    outputs = [ran.out, command("runs", "compare", "last", "last").out]
    outputs += [command("runs", "export", "last", "--format", it).out for it in ("md", "html")]
    for text in outputs:
        assert "given replies" in text
        assert MODEL not in text
    found = command("runs", "show", "last", "--json").json
    assert (found["model"], found["given"]["tasks"]) == (None, 3)
    assert found["given"]["arms"] == found["arms"]
    assert MODEL not in json.dumps(found)


def test_the_models_score_covers_only_what_it_wrote(run, command):
    found = run(MIXED, "--arms", "none,test", "--json").json
    scores = [
        [(arm["right"], arm["wrong"], arm["calls"]) for arm in part["arms"].values()]
        for part in (found, found["given"])
    ]
    assert scores == [[(0, 2, 2), (0, 2, 2)], [(2, 1, 0), (3, 0, 1)]]
    assert (found["model"], found["tasks"], found["unfinished"]) == (MODEL, 5, 0)
    assert [(it["first_answer_by"], it["answer_by"]) for it in found["results"]] == [
        *[("given", "given")] * 5,
        ("given", "model"),
        *[("model", "model")] * 4,
    ]
    table = csv.DictReader(io.StringIO(command("runs", "export", "last", "--format", "csv").out))
    assert [(it["first_answer_by"], it["answer_by"]) for it in table] == [
        (it["first_answer_by"], it["answer_by"]) for it in found["results"]
    ]
    text = flowing(command("runs", "show", "last").out)
    assert f"3 given, 2 by {MODEL}" in text
    assert text.index("none 0/2") < text.index("(given replies)") < text.index("given+test 3/3")
    assert f"2 of the given replies as they were, and 1 that {MODEL} replaced" in text


def test_given_replies_do_not_carry_a_model_past_the_least_score(run):
    assert run(MIXED, "--arms", "none", "--min-score", "0.3").code == 1


def test_a_comparison_leaves_out_the_given_rows_of_a_mixed_run(run, command):
    before = run(MIXED, "--arms", "none", "--json").json["run"]
    after = run(MIXED.replace("reply", "notes"), "--arms", "none", "--json").json["run"]
    found = command("runs", "compare", before, after, "--json").json
    assert (found["shared_tasks"], found["arms"]["none"]["before"]["right"]) == (2, 0)
    assert (found["before"]["given"], found["after"]["given"]) == (3, 0)


def test_an_agent_is_not_credited_with_a_given_reply(run):
    text = "question,reply,expected,files\nOne and one?,2,2,{}\nTwo and two?,,4,{}\n"
    given, _, summary = run(text).out.splitlines()[-3:]
    assert "[given reply]" in given
    assert summary.startswith("right 0 of 1")
    assert summary.endswith("given replies, in no model's score: 1 of 1 right")


def test_a_judge_is_named_as_the_judge(run, command):
    ran = run(GIVEN.replace("reply", "answer"), verb="judge")
    assert f"given replies, judged by {MODEL}" in flowing(ran.out)
    found = command("runs", "export", "last", "--format", "json").json
    assert (found["model"], found["judged_by"]) == (None, [MODEL])
    table = csv.DictReader(io.StringIO(command("runs", "export", "last", "--format", "csv").out))
    assert {row["answer_by"] for row in (*table, *found["results"])} == {"given"}


@pytest.mark.parametrize(
    "headers",
    [
        "question,answer,expected",
        "input,Output,target",
        "pytanie,odpowiedź,poprawna odpowiedź",
        "pergunta,resposta,gabarito",
        "question,answer,reference",
    ],
)
def test_an_answer_that_could_be_either_stops_a_run_and_an_import(
    run, command, server, tmp_path, headers
):
    ran = run(f"{headers}\nOne and one?,3,2\n")
    for stopped in (ran, command("tasks", "import", tmp_path / "quiz.csv")):
        assert stopped.code == 2
        assert (
            f"“{headers.split(',')[1]}” could be the expected answer or a given reply"
            in stopped.err
        )
        assert "rename it “reply”" in stopped.err
    assert server.requests == []


def test_grade_needs_a_reply_and_so_has_no_doubt(run, command, tmp_path):
    assert run("question,answer,expected\nOne and one?,2,2\n").code == 2
    ran = command("grade", tmp_path / "quiz.csv")
    assert (ran.code, ran.json["outcome"]) == (0, "right")
    assert "given replies" in ran.err


@pytest.mark.parametrize(
    "text",
    [
        "question,answer,expected\nTwo and three?,,5\n",
        "question,answer,solution\nTwo and three?,5,Add them.\n",
        "question,answer,label\nTwo and three?,5,5\n",
    ],
)
def test_an_answer_that_leaves_no_doubt_is_run(run, text):
    found = run(text, "--arms", "none", "--json").json
    assert (found["arms"]["none"]["right"], found["given"]) == (1, None)


def test_imported_replies_are_still_given(command, server, tmp_path):
    (file := tmp_path / "quiz.csv").write_text(GIVEN, encoding="utf-8")
    command("tasks", "import", file)
    found = command("run", "mine", "--base-url", server.url, "--arms", "none", "--json").json
    assert (found["model"], found["given"]["tasks"]) == (None, 3)
