import csv
import io
import json

import pytest

from reflectlab.reports.render.layout import Layout
from reflectlab.reports.render.page import Page, Row, Table, sections_of
from reflectlab.tasks.prompts.rubrics import parse_rubric
from tests.loopback import listing, recorded, refuses
from tests.sms_model import asked, rates, rows_file

ROW = {"id": "a", "prompt": "What is 17 times 3?", "reply": "It is 51."}
KEY = {"check": {"kind": "number", "expected": 51}}


@pytest.fixture
def judge(command, server, tmp_path):
    def run(*flags, rows=(ROW,), at="--base-url"):
        return command("judge", rows_file(tmp_path, rows), at, server.url, *flags)

    return run


def lines(ran):
    return [json.loads(line) for line in ran.out.splitlines()]


def flowing(ran):
    return " ".join(ran.out.split())


@pytest.mark.parametrize("at", ["--base-url", "--judge-base-url"])
def test_a_score_is_weighted_and_only_the_judge_is_called(judge, server, at):
    server.script = [rates({"4": 0.4, " 4": 0.08, "5": 0.24, "2": 0.08, "The": 0.15})]
    [row] = lines(ran := judge("--json", at=at))
    assert (ran.code, row["id"], row["weighted"], len(server.requests)) == (0, "a", True, 1)
    assert (row["score"], row["covered"]) == pytest.approx((4.1, 0.8))
    assert row["distribution"] == pytest.approx({"1": 0, "2": 0.1, "3": 0, "4": 0.6, "5": 0.3})
    assert "a 4.10 0% ···· 10% ▍··· 0% ···· 60% ██▍· 30% █▎·· 80%" in flowing(judge(at=at))


@pytest.mark.parametrize("kind", ["vllm", "ollama", "llamacpp"])
def test_a_real_reply_is_weighted(judge, server, kind):
    server.script = [recorded(kind, "judge-digit")]
    [row] = lines(judge("--json"))
    shares = row["distribution"]
    assert row["score"] == pytest.approx(sum(int(point) * it for point, it in shares.items()))


def test_a_call_asks_for_few_tokens_with_the_rubric_first(judge, server, tmp_path):
    (rubric := tmp_path / "a,b.txt").write_text("Be severe.", encoding="utf-8")
    server.script = ["3"]
    assert "Up to 1 short judge call" in judge("--rubric", rubric).err
    [body] = server.requests
    assert asked(body).startswith("Be severe.")
    assert (body["max_tokens"], body["logprobs"]) == (5, True)


def test_progress_counts_each_reply_once(judge, server):
    server.script = ["3"]
    told = judge(rows=[ROW, {**ROW, "id": "b", "reply": "Fifty."}]).err.splitlines()
    assert [it.split()[0] for it in told if "generic 3" in it] == ["1/2", "2/2"]


def test_a_plain_digit_is_labelled_and_no_digit_is_no_score(judge, server):
    server.script = [lambda body: "4" if "It is 51." in asked(body) else "Well, I think"]
    rows = [ROW, {**ROW, "id": "b", "reply": "Fifty."}]
    plain, none = lines(judge("--json", rows=rows))
    assert (plain["score"], plain["weighted"], plain["distribution"]) == (4, False, None)
    assert (none["score"], none["weighted"], none["distribution"]) == (None, False, None)
    text = flowing(judge(rows=rows))
    assert "a 4 (plain) b no score" in text
    assert 'b has no score. The judge wrote "Well, I think"' in text
    assert "generic 4.00 0 1 1" in text


def test_a_server_that_refuses_logprobs_gives_the_plain_digit(judge, server):
    refusal = refuses(400, "logprobs is not supported")
    server.script = [lambda body: refusal if body.get("logprobs") else "2"]
    [row] = lines(ran := judge("--json"))
    assert (ran.code, row["score"], row["weighted"]) == (0, 2, False)


def test_criteria_are_asked_one_by_one(judge, server, tmp_path):
    rubric = tmp_path / "two.txt"
    rubric.write_text("Be fair.\n[yes/no]\nIs it short?\nIs it rude?", encoding="utf-8")
    yes, no = rates({"Yes": 0.9, "No": 0.1}), rates({"Yes": 0.2, "No": 0.8})
    server.script = [lambda body: yes if "short?" in asked(body) else no]
    [row] = lines(judge("--rubric", rubric, "--json"))
    assert [it["question"] for it in row["criteria"]] == ["Is it short?", "Is it rude?"]
    assert [it["yes"] for it in row["criteria"]] == pytest.approx([0.9, 0.2])
    assert (row["score"], row["distribution"]) == (pytest.approx(1 + 4 * 0.55), None)
    assert "a 3.20 yes 90% no 80% 100% · Q1: Is it short?" in flowing(judge("--rubric", rubric))


def test_a_jury_on_two_servers_needs_no_other(command, start_server, tmp_path):
    near, far = start_server(), start_server()
    near.pages["/v1/models"] = {"data": [{"id": "kind"}, {"id": "mute"}]}
    near.script = [lambda body: rates({"5": 0.5, "4": 0.5}) if body["model"] == "kind" else "Hm"]
    far.pages["/v1/models"], far.script = listing(id="harsh"), ["2"]
    jury = f"kind@{near.url},mute@{near.url}, harsh@{far.url}"
    [row] = lines(command("judge", rows_file(tmp_path, [ROW]), "--jury", jury, "--json"))
    scores = {name: it["score"] for name, it in row["judges"].items()}
    assert scores == {"generic by kind": 4.5, "generic by mute": None, "generic by harsh": 2}
    assert (row["score"], row["disagreement"], row["weighted"]) == (3.25, 2.5, False)
    assert "a 3.25 2/3 2.50" in flowing(command("runs", "show", "last"))


def test_a_juror_that_is_down_is_named_and_the_others_keep_their_own(judge, server, command):
    server.pages["/v1/models"] = {"data": [{"id": it} for it in ("up", "dead", "last")]}
    server.script = [lambda body: refuses(500, "Oh") if body["model"] == "dead" else "4"]
    [row] = lines(judge("--jury", "up,dead,last", "--json", rows=[ROW | KEY]))
    up, dead, last = row["judges"].values()
    assert (row["down"], row["score"], row["check"]["outcome"]) == (True, None, "right")
    assert (up["score"], up["why_not"], "HTTP 500" in dead["why_not"]) == (4, None, True)
    assert last["why_not"] == "Not asked, as generic by dead was down."
    assert row["why_not"].startswith("The judge generic by dead is down.")
    assert "The judge generic by dead is down." in flowing(command("runs", "show", "last"))


def test_rows_of_an_agent_run_none(judge, server):
    server.script = ["3"]
    effect = {"check": {"kind": "file", "path": "out.txt", "expected": "x"}}
    rows = [{**ROW, "files": {"a.txt": "x"}, **effect}, {**ROW, "id": "b", "memories": []}]
    found = lines(judge("--json", rows=rows))
    assert [(it["score"], it["check"]) for it in found] == [(3, None)] * 2
    assert ["tools" in body for body in server.requests] == [False] * 2


def test_rows_with_checks_show_the_agreement_and_export(judge, server, command):
    rows = [{**ROW, **KEY}, {**ROW, **KEY, "id": "b", "reply": "=SUM(1) It is 50."}]
    server.script = [lambda body: "2" if "It is 51." in asked(body) else "5"]
    text = flowing(judge(rows=rows))
    assert "generic -1.00 (2) 2.00 (1) 5.00 (1)" in text
    assert text.index("b: generic gave 5.00, and the check 0.00") < text.index("a: generic gave 2")
    table = csv.DictReader(io.StringIO(command("runs", "export", "last", "--format", "csv").out))
    found = [(it["outcome"], it["score"], it["reply"][0]) for it in table]
    assert found == [("right", "2.0", "I"), ("wrong", "5.0", "'")]


def test_a_judge_that_was_down_resumes_with_no_finished_call_made_twice(judge, server, command):
    rows = [ROW, {**ROW, "id": "b", "reply": "Fifty."}]

    def flaky(body):
        return refuses(500, "Oh") if "Fifty" in asked(body) and "five facts" in asked(body) else "4"

    server.script = [flaky]
    done, down = lines(ran := judge("--rubric", "generic,anchored", "--json", rows=rows))
    assert (ran.code, done["score"], down["score"], down["down"]) == (3, 4, None, True)
    server.script, server.requests = ["2"], []
    ran = command("run", "--resume", "last", "--json")
    assert (ran.code, [it["score"] for it in lines(ran)], len(server.requests)) == (0, [4, 3], 1)


@pytest.mark.parametrize(
    ("flags", "row", "cause"),
    [
        (["--rubric", "generik"], ROW, "Use one of"),
        (["--jury", "@x"], ROW, "NAME@URL"),
        ([], {"prompt": "Why?"}, "reply"),
    ],
)
def test_bad_input_is_explained_before_any_call(judge, server, flags, row, cause):
    ran = judge(*flags, rows=[row])
    assert (ran.code, cause in ran.err, server.requests) == (2, True, [])


def test_with_no_server_it_is_the_judge_that_is_missed(command, tmp_path):
    assert "found for the judge" in command("judge", rows_file(tmp_path, [ROW])).err


def test_a_row_that_was_cut_off_is_not_among_the_failed(judge, server):
    server.script = [lambda body: "5" if "It is 5." in asked(body) else "2"]
    rows = [
        {**ROW, **KEY, "reply": "It is 5."},
        {**ROW, **KEY, "id": "b", "finish_reason": "length"},
    ]
    text = flowing(judge(rows=rows))
    assert "passed failed cut off generic undefined (2) – (0) 5.00 (1) 2.00 (1)" in text
    assert "1 of 2 given answers were cut off" in text


@pytest.mark.parametrize("line", ["[tak/nie]", "[Sim / Não]:", "[sim/nao]", "[sim/na\u0303o]"])
def test_questions_may_be_opened_in_any_language(line):
    assert parse_rubric("own", f"Be fair.\r\n{line}\r\nA?\r\nB?").criteria == ("A?", "B?")


def test_a_stacked_table_keeps_its_first_heading():
    table = Table(["checklist by a", "score", "covers"], [Row(["row-1", "4.00", "99%"])])
    page = Page("", "", (), sections_of([("Scores", iter([table]))]))
    shown = ["".join(text for text, _ in line) for line in Layout(20).page(page)]
    assert shown[2:4] == ["checklist by a", "row-1"]
