import json
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from tests.loopback import PROMPT_TOKENS, listing, recorded, refuses, says
from tests.samples import REVIEW, RIGHT, TASK, WRONG, task_file
from tests.translations import write_pseudo_language

CASES = Path(__file__).parents[2] / "fixtures" / "cases"


def fixes_when_told(body):
    last = body["messages"][-1]["content"]
    return REVIEW if last.startswith("Review") else RIGHT if body["messages"][1:] else WRONG


@pytest.fixture
def run(command, server, tmp_path):
    server.script = [fixes_when_told]
    return lambda *flags: command("run", task_file(tmp_path), "--base-url", server.url, *flags)


def test_json_counts_what_each_arm_added(run):
    ran = run("--json")
    arms = ran.json["arms"]
    assert (ran.code, ran.json["model"], list(arms)) == (0, "stand-in", ["none", "critic", "test"])
    assert [arm["right"] for arm in arms.values()] == [0, 1, 1]
    assert [arm["tokens_in"] for arm in arms.values()] == [PROMPT_TOKENS * n for n in (1, 2, 1)]
    assert arms["critic"]["tokens_out"] == len(REVIEW.split()) + len(RIGHT.split())
    assert [arms["critic"][name] for name in ("calls", "fixed", "caught", "missed")] == [2, 1, 1, 0]
    rows = [(row["arm"], row["outcome"], row["answer"]) for row in ran.json["results"]]
    assert rows == [("none", "wrong", "381"), ("critic", "right", "391"), ("test", "right", "391")]


def test_the_log_gives_the_same_scores_again(run, command):
    ran = run("--json")
    assert command("runs", "show", "last", "--json").json == ran.json
    assert ran.json["run"] in command("runs", "list").out


@pytest.mark.parametrize(("arms", "code"), [("none", 1), ("none,test", 0), ("test,none", 1)])
def test_min_score_looks_at_the_last_arm(run, arms, code):
    assert run("--arms", arms, "--min-score", "0.5").code == code


def test_with_no_arms_min_score_looks_at_the_first_answers(run, command):
    ran = run("--min-score", "0.9")
    assert (ran.code, "The approach none scored 0," in ran.err) == (1, True)
    resume = "run", "--resume", "last", "--min-score", "0.9"
    assert command(*resume).code == 1
    assert command(*resume, "--arms", "none,critic,test").code == 0


@pytest.mark.parametrize("arms", ["none", "critic", "test"])
def test_min_score_counts_no_given_reply_either_way(command, server, tmp_path, arms):
    def code(*tasks):
        flags = "--base-url", server.url, "--arms", arms, "--min-score", "0.5"
        return command("run", task_file(tmp_path, *tasks), *flags).code

    given = msgspec.structs.replace(TASK, id="given", reply=RIGHT)
    assert (code(given), server.requests) == (2, [])
    server.script = [WRONG]
    assert code(given, TASK) == 1
    server.script = [RIGHT]
    assert code(given, TASK) == 0


def test_min_score_does_not_pass_over_agent_tasks(command, server, tmp_path):
    flags = "--base-url", server.url, "--arms", "critic", "--min-score", "0.5"
    ran = command("run", task_file(tmp_path), "agent", *flags)
    assert (ran.code, "pass over the agent tasks" in ran.err, server.requests) == (2, True, [])


def test_a_dead_server_is_down_and_beats_min_score(command, dead_url):
    ran = command("run", "calendar", "--base-url", dead_url, "--json", "--min-score", "1")
    assert ran.code == 3
    assert {(arm["down"], arm["wrong"]) for arm in ran.json["arms"].values()} == {(60, 0)}
    assert "Start the server" in ran.err


def test_the_key_reaches_its_own_server_and_nothing_else(
    run, server, start_server, home, monkeypatch
):
    monkeypatch.setenv("REFLECTLAB_API_KEY", "sk-hush")
    critic = start_server()
    critic.script = [REVIEW]
    server.script = [WRONG, refuses(400, "sk-hush is out of credit")]
    ran = run("--critic-base-url", critic.url, "--arms", "critic")
    assert {sent["Authorization"] for sent in server.headers} == {"Bearer sk-hush"}
    assert len(critic.requests) == 1
    (log,) = (home / "runs").iterdir()
    assert "hush" not in f"{critic.headers} {ran} {log.read_bytes()}"


def test_a_discovered_server_needs_no_flags_and_gets_no_key(command, server, monkeypatch):
    monkeypatch.setenv("REFLECTLAB_API_KEY", "sk-hush")
    monkeypatch.setenv("REFLECTLAB_DISCOVER", server.url)
    assert command("run", "days-between-01", "--arms", "none").code == 0
    assert len(server.requests) == 1
    assert "hush" not in str(server.headers)


@pytest.mark.parametrize(("window", "warns"), [(4096, True), (32768, False)])
def test_a_small_window_is_mentioned_before_the_run(run, server, window, warns):
    server.pages["/v1/models"] = listing(max_model_len=window)
    assert ("--max-model-len" in run().err.partition("1/3")[0]) is warns


def test_a_server_that_answers_to_any_name_is_reported_by_its_own(run, server):
    server.pages["/v1/models"] = listing("system")
    assert run("--model", "gpt-9", "--json").json["model"] == "stand-in"
    assert {sent["model"] for sent in server.requests} == {"gpt-9"}


def test_a_given_reply_stands_in_for_the_first_answer(command, server, tmp_path):
    server.script = [fixes_when_told]
    file = task_file(tmp_path, msgspec.structs.replace(TASK, reply=WRONG))
    arms = command("run", file, "--base-url", server.url, "--json").json["arms"]
    assert (arms["none"]["wrong"], arms["none"]["calls"], arms["critic"]["fixed"]) == (1, 0, 1)


def test_escape_codes_do_not_reach_the_terminal(command, server, tmp_path):
    server.pages["/v1/models"] = listing(id="\x1b[2Jmodel")
    server.script = [says("ANSWER: \x1b]0;title\x07\x9b31m")]
    row = {"id": "t", "prompt": "?", "check": {"kind": "text", "expected": "x"}}
    for flags in ([], ["--json"]):
        ran = command("run", task_file(tmp_path, row), "--base-url", server.url, *flags)
        assert ran.code == 0
        assert not set(ran.out + ran.err) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["run", "calendar"], "--base-url"),
        (["run", "calender", "--base-url", "h"], "calendar"),
        (["run", "calendar", "--arms", "critics"], "Choose from none"),
        (["--max-tokens", "0", "run", "calendar"], "--max-tokens must be"),
        (["run", "calendar", "--critic-temperature", "nan"], "--critic-temperature must be"),
        (["runs", "show", "nope"], "runs list"),
        (["grade", "missing.jsonl"], "missing.jsonl"),
        ([], "needs a terminal"),
    ],
)
def test_bad_usage_names_the_cause(command, argv, cause):
    ran = command(*argv)
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err


def test_grade_gives_each_case_its_wanted_result(command):
    file = CASES / "replies.jsonl"
    cases = map(json.loads, file.read_bytes().splitlines())
    rows = map(json.loads, command("grade", file).out.splitlines())
    for case, row in zip(cases, rows, strict=True):
        assert row | case["want"] | {"id": case["id"]} == row


def test_doctor_reports_abilities_with_the_flags_to_add(command, server, home):
    def as_default_vllm(body):
        if "tools" in body:
            return recorded("vllm", "tools-auto-without-parser")
        return recorded("vllm", "logprobs" if "logprobs" in body else "stream-continuous-usage")

    server.pages["/v1/models"], server.script = recorded("vllm", "models"), [as_default_vllm]
    ran = command("doctor", "--base-url", server.url)
    marks = {
        line[2:15].strip(): line[0] for line in ran.out.splitlines() if line[:1] in "✓✗" and line
    }
    assert [name for name in marks if marks[name] == "✓"] == [
        "streaming",
        "usage",
        "thinking",
        "logprobs",
    ]
    assert "--enable-auto-tool-choice" in ran.out
    assert str(home) in ran.out


def test_doctor_exits_with_3_when_the_server_is_down(command, dead_url):
    assert command("doctor", "--base-url", dead_url).code == 3


def test_help_imports_nothing_heavy():
    script = "from reflectlab.cli.main import main; main(['run', '--help'])"
    argv = [sys.executable, "-X", "importtime", "-c", script]
    imports = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    assert "reflectlab.cli.run" in imports or "reflectlab.cli.options" in imports
    assert not [name for name in ("textual", "openai", "asyncio", "babel") if name in imports]


def test_the_language_comes_from_the_environment_and_leaves_the_json_alone(server, tmp_path):
    write_pseudo_language(tmp_path)
    script = (
        "import sys, pathlib; from reflectlab.core import translation;"
        "translation.use_language.__defaults__ = (pathlib.Path(sys.argv.pop(1)),);"
        "import reflectlab.__main__"
    )

    def in_polish(*words):
        argv = [sys.executable, "-c", script, tmp_path, "run", *words]
        env = os.environ | {"REFLECTLAB_LANGUAGE": "pl_PL.UTF-8"}
        return subprocess.run(argv, capture_output=True, encoding="utf-8", env=env)

    shown = in_polish("--help").stdout
    assert shown.startswith("«usage: »") and "«run each task N times»" in shown
    ran = in_polish(task_file(tmp_path), "--base-url", server.url, "--json")
    assert "«To replay it" in ran.stderr and "«" not in str(json.loads(ran.stdout))
