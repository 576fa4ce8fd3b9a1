"""`optimize` on tasks that have nothing to do with short messages."""

import csv
import json
import re
from collections import Counter

import pytest
from scipy import stats

import reflectlab
from reflectlab.reports.kinds import json_of, page_of, report_of
from reflectlab.runs.log.history import own_runs, read_run
from tests.loopback import Raw, refuses, says
from tests.sms_model import asked, rows_file

LABELS = ["billing", "bug", "other"]
WORDS = {"billing": "invoice", "bug": "crash", "other": "greeting"}
USELESS = "Be brief."


def ticket(n, **more):
    label = LABELS[n % 3]
    check = {"kind": "label", "expected": label, "labels": LABELS}
    return {"id": f"t{n}", "prompt": f"Case {n:05} is my {WORDS[label]}", "check": check, **more}


def is_proposal(text):
    return "Write a better instruction" in text


def learner(body):
    """It knows only the rules that it is told, and as the proposer adds one from a failure."""
    text = asked(body)
    rules = dict(re.findall(r"An? (\w+) means (\w+)\.", text))
    if is_proposal(text):
        failure = re.search(r"is my (\w+).*?expects: (\w+)", text, re.DOTALL)
        rules |= [failure.groups()] if failure else []
        return " ".join(f"A {word} means {label}." for word, label in rules.items()) or USELESS
    return f"ANSWER: {rules.get(re.findall(r'is my (.+)', text)[-1], 'other')}"


def proposing(write):
    return lambda body: write(asked(body)) if is_proposal(asked(body)) else learner(body)


@pytest.fixture
def optimize(command, server, tmp_path):
    server.script = [learner]

    def run(*flags, rows=None):
        file = rows_file(tmp_path, rows or [ticket(n) for n in range(60)])
        return command("optimize", file, "--base-url", server.url, *flags)

    return run


def sent(server):
    return [asked(body) for body in server.requests]


def test_the_search_learns_from_failures_and_only_the_winner_is_tested(optimize, server):
    found = optimize("--json").json
    lineage = {it["prompt"]: it for it in found["lineage"]}
    best = lineage[found["winners"]["check"]]
    parent = lineage[best["parent"]]
    assert (found["search"], found["finished"], found["judges"]) == ("reflective", True, {})
    assert [it["score"] for it in (lineage["base"], parent, best)] == pytest.approx(
        [1 / 3, 2 / 3, 1]
    )
    assert (parent["parent"], best["state"]) == ("base", "chosen")
    assert [it["what"] for it in best["changes"]] == ["same", "added"]
    assert best["changes"][0]["words"] == parent["text"]
    assert found["unseen"]["against_base"] == {
        "better": 20,
        "worse": 0,
        "same": 10,
        "p_value": pytest.approx(stats.binomtest(20, 20).pvalue),
    }
    tested = {name for name, it in found["prompts"].items() if it["unseen"]["examples"]}
    assert tested == {"base", best["prompt"]}
    assert found["calls"] == len(server.requests)


@pytest.mark.parametrize("search", ["reflective", "rewrite"])
def test_nothing_speaks_of_notices_or_messages(optimize, server, command, search):
    flags = "--search", search, "--few-shot", 2, "--best-of", 2, "--rubric", "generic"
    server.script = [lambda body: "4" if "Text to judge" in asked(body) else learner(body)]
    ran = optimize(*flags, "--limit", 12, "--save", "mine")
    said = [ran.out, ran.err, optimize(*flags, "--dry-run", "--json").out, *sent(server)]
    said += [command("runs", "export", "last", "--format", it).out for it in ("json", "md", "csv")]
    said.append(reflectlab.load_prompt("mine"))
    assert ran.code == 0
    assert all(said)
    assert not [it for text in said for it in re.findall(r"(?i).*(?:notice|message).*", text)]


def test_the_report_opens_with_its_finding_and_then_the_lineage(optimize, command):
    optimize()
    run = read_run(next(own_runs()))
    result, lineage, *_ = page_of(report_of(run.header, run.tasks, run.results.values())).sections
    [finding] = result.blocks
    assert re.match(r"variant-\d scores 1.00 .* on 30 unseen .* against 0.33", finding.text)
    assert lineage.blocks[0].rows[0].cells == ["base", "–", "not chosen", "–", "0.33", "30/30"]
    assert lineage.blocks[1].text.startswith("base → variant-")
    rows = list(csv.reader(command("runs", "export", "last", "--format", "csv").out.splitlines()))
    assert len(rows) == 1 + sum(task.group != "proposal" for task in run.tasks)


def test_no_unseen_example_reaches_the_proposer_or_the_choice(optimize, server):
    def search(unseen):
        server.requests = []
        rows = [ticket(n, group="train") for n in range(12)]
        optimize(rows=rows + [ticket(n, group="test") for n in unseen])
        tells = ["Case 001" in text for text in sent(server)]
        assert tells == sorted(tells)
        return sorted(sent(server)[: tells.index(True)])

    assert search(range(100, 112)) == search(range(102, 150, 3))


def test_a_useless_variant_is_dropped_before_it_has_run_on_everything(optimize, server):
    numbers = iter(range(100))
    server.script = [proposing(lambda text: f"{USELESS} {next(numbers)}")]
    found = optimize("--json").json
    variants = [(it["dropped"], it["examples"]) for it in found["lineage"][1:]]
    assert variants == [("fell behind", 12)] * 9
    assert found["headline"].startswith("No variant beat the base in training.")


def test_an_instruction_that_lists_answers_gets_no_credit(optimize, server):
    def memorising(body):
        text = asked(body)
        if is_proposal(text):
            pairs = re.findall(pattern, text, re.DOTALL)
            return " ".join(f"{case} -> {label};" for case, label in pairs)
        case = re.findall(r"Case (\d+)", text)[-1]
        return "ANSWER: " + [*re.findall(rf"{case}[\w ]* -> (\w+);", text), "other"][0]

    server.script = [memorising]
    pattern = r"(Case \d+ is my \w+).*?expects: (\w+)"
    assert set(optimize("--json").json["dropped"].values()) == {"copies training examples"}
    # A list in other words gets past that, and wins in training alone.
    pattern = r"Case (\d+) is my \w+.*?expects: (\w+)"
    found = optimize("--json", "--limit", 12).json
    assert re.match(r"No variant beat the base: variant-\d led in training", found["headline"])


@pytest.mark.parametrize("search", ["reflective", "rewrite"])
@pytest.mark.parametrize(("budget", "judged"), [(5, False), (47, False), (160, False), (130, True)])
def test_a_budget_caps_every_call_and_the_unseen_test_still_runs(
    optimize, server, search, budget, judged
):
    server.script = [lambda body: "4" if "Text to judge" in asked(body) else learner(body)]
    flags = "--json", "--search", search, "--budget", budget, *["--rubric", "generic"] * judged
    stated = optimize(*flags, "--dry-run").json
    assert server.requests == []
    found = (ran := optimize(*flags)).json
    assert max(map(int, re.findall(r"(?m)^ *\d+/(\d+) ", ran.err))) <= budget
    assert found["calls"] == len(server.requests) <= stated["calls"] <= budget
    assert (found["finished"], found["unseen"]["examples"]) == (True, stated["unseen"])


def test_a_column_named_split_holds_beside_the_groups(optimize):
    rows = [ticket(n, group="xy"[n % 2], split="train" if n < 9 else "test") for n in range(12)]
    ran = optimize("--json", "--variants", 0, rows=rows)
    unseen = {it["id"] for it in ran.json["results"] if it["split"] == "unseen"}
    assert (unseen, "left out" in ran.err) == ({"base/t9", "base/t10", "base/t11"}, False)


def test_a_huge_set_makes_no_huge_run(optimize):
    ran = optimize("--dry-run", "--json", rows=[ticket(n) for n in range(2000)])
    assert (ran.json["training"], ran.json["unseen"], ran.json["calls"]) == (60, 60, 729)
    assert "Using 120 of the 2,000 examples" in ran.err


def test_a_tiny_set_runs_and_says_that_it_is_too_small(optimize):
    ran = optimize("--json", rows=[ticket(n) for n in range(6)])
    assert (ran.code, ran.json["too_few"], ran.json["unseen"]["score"]) == (0, True, 1)
    assert "too few to tell" in ran.json["headline"]


def test_the_seed_decides_everything_and_timing_nothing(optimize, server):
    def requests(*flags):
        server.requests = []
        optimize(*flags)
        return Counter(sent(server))

    assert requests("--concurrency", 1) == requests("--concurrency", 16) != requests("--seed", 1)


@pytest.mark.parametrize("lasts", [10, 31, 40, 75, 130])
def test_an_outage_at_any_point_resumes_with_no_call_twice(optimize, server, command, lasts):
    whole = optimize("--json").json
    expected, answered = Counter(sent(server)), []

    def failing(body):
        if len(answered) >= lasts:
            return refuses(401, "no")
        answered.append(asked(body))
        return learner(body)

    server.script = [failing]
    assert optimize("--save", "later").code == 3
    server.script, server.requests = [learner], []
    resumed = command("run", "--resume", "last", "--json").json
    assert Counter(answered + sent(server)) == expected
    assert (resumed["lineage"], resumed["headline"]) == (whole["lineage"], whole["headline"])
    assert reflectlab.load_prompt("later") == whole["prompts"][whole["unseen"]["prompt"]]["text"]


def test_a_running_search_never_takes_back_a_fate(optimize, server):
    turns = iter(range(100))
    server.script = [
        proposing(lambda text: f"{n}." if (n := next(turns)) % 3 else learner_says(text))
    ]
    optimize("--concurrency", 1)
    entry, fates = next(own_runs()), []
    lines = entry.path.read_bytes().splitlines(keepends=True)
    for end in [*range(62, len(lines), 11), len(lines)]:
        entry.path.write_bytes(b"".join(lines[:end]))
        run = read_run(entry, steps=False)
        report = report_of(run.header, run.tasks, run.results.values())
        page_of(report)
        assert json_of(report)["finished"] == (end == len(lines))
        fates.append(set(report.dropped))
    assert all(now <= fates[-1] for now in fates)
    assert any(set() < now < fates[-1] for now in fates)


def learner_says(text):
    return learner({"messages": [{"role": "user", "content": text}]})


def test_a_saved_prompt_asks_what_the_winner_was_asked(optimize, server, command, tmp_path):
    chat = [{"role": "system", "content": "You sort mail."}, {"role": "user", "content": "Hello"}]
    chat.append({"role": "assistant", "content": "Yes?"})
    rows = [ticket(n) for n in range(12)]
    for row in rows:
        row["messages"] = [*chat, {"role": "user", "content": row.pop("prompt")}]
    optimize("--save", "sorter", rows=rows)
    before = [body["messages"] for body in server.requests]
    assert all("[system] You sort mail." in it for it in sent(server) if is_proposal(it))
    server.requests = []
    flags = "--prompt", "sorter", "--arms", "none", "--base-url", server.url
    command("run", rows_file(tmp_path, rows), *flags)
    after = [body["messages"] for body in server.requests]
    assert len(after) == 12
    assert all(it in before and it[:3] == chat for it in after)
    assert all(it[3]["content"].startswith(reflectlab.load_prompt("sorter")) for it in after)


def test_bare_questions_are_optimised_by_a_judge(optimize, server):
    def model(body):
        text = asked(body)
        if is_proposal(text):
            return "Be kind." if "A judge gave it 2.0" in text and "clarity" in text else ""
        if "Text to judge" in text:
            return "5" if "Gladly" in text else "2"
        return "Gladly." if "Be kind." in text else "No."

    server.script, rows = [model], [{"prompt": f"Help me with job {n}."} for n in range(24)]
    ran = optimize(rows=rows)
    assert (ran.code, "--rubric" in ran.err, server.requests) == (2, True, [])
    found = optimize("--json", "--rubric", "generic", rows=rows).json
    assert (found["goal"], found["winners"]) == ("generic", {"generic": "variant-1"})
    low = stats.binomtest(12, 12).proportion_ci(method="wilson").low
    assert (found["unseen"]["score"], found["unseen"]["check"]) == (5, None)
    assert found["unseen"]["interval"] == pytest.approx([1 + 4 * low, 5])
    assert "Scores are from the judge generic" in optimize(
        "--rubric", "generic", rows=rows
    ).out.replace("\n", " ")


def test_a_judge_that_gives_no_score_chooses_nothing(optimize, server):
    server.script = [lambda body: "Hm."]
    ran = optimize("--rubric", "generic", rows=[{"prompt": f"Job {n}?"} for n in range(4)])
    assert (ran.code, "No result: generic scored no training reply." in ran.out) == (0, True)


def test_the_proposer_never_reads_a_hidden_test(optimize, server):
    server.script = [
        lambda body: "Think." if is_proposal(asked(body)) else "```python\ndef f(x): return 1\n```"
    ]
    checks = (
        {"kind": "python", "expected": f"assert f(0) == {n}", "hidden": "assert f(7319) == 8642"}
        for n in (1, 2, 1, 2)
    )
    rows = [
        {"prompt": f"Write f number {n}.", "check": it, "group": "train" if n < 2 else "test"}
        for n, it in enumerate(checks)
    ]
    assert optimize("--variants", 1, rows=rows).code == 0
    [proposal] = filter(is_proposal, sent(server))
    assert ("assert f(0) == 2" in proposal, "a hidden test fails" in proposal) == (True, True)
    assert not re.search("7319|8642", json.dumps(server.requests))


def test_the_proposer_has_its_own_model_and_room_to_write(optimize, server):
    def named(body):
        name = body["model"].encode()
        return Raw([it.replace(b"stand-in", name) for it in says(learner(body)).parts])

    server.script = [named]
    server.pages["/v1/models"] = {"data": [{"id": "small"}, {"id": "big"}]}
    flags = "--model", "small", "--proposer", "big", "--max-tokens", 9, "--stop", "."
    found = (ran := optimize("--json", "--limit", 6, *flags)).json
    assert ("proposer: " in ran.err, "critic" in ran.err) == (True, False)
    asks = {
        (is_proposal(asked(it)), it["model"], it["max_tokens"], "stop" in it)
        for it in server.requests
    }
    assert asks == {(False, "small", 9, True), (True, "big", 1024, False)}
    assert (found["model"], found["proposer"]) == ("small", "big")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--budget", 4], "--budget 5 or more"),
        (["--budget", 100, "--limit", 60], "--budget 121 or more"),
        (["--max-words", 9], "would do nothing"),
        (["--judge-model", "big"], "would do nothing"),
        (["--variants", 0, "--proposer", "big"], "would do nothing"),
        (["--save", "base"], "sms suite"),
    ],
)
def test_bad_input_is_explained_before_any_call(optimize, server, flags, cause):
    ran = optimize(*flags)
    assert (ran.code, cause in ran.err, server.requests) == (2, True, [])


def test_a_sheet_may_have_only_questions(command, tmp_path):
    sheet = tmp_path / "questions.csv"
    sheet.write_text("Question\n" + "".join(f"Help with {n}.\n" for n in range(24)), "utf-8")
    ran = command("optimize", sheet, "--rubric", "generic", "--dry-run")
    assert (ran.code, "12 to training and 12 to unseen" in ran.err) == (0, True)


def test_a_list_of_questions_needs_no_quotes_around_its_commas(command, server, tmp_path):
    questions = [f"Help with {n}{', please' * (n % 3)}{', now' * (n > 2)}." for n in range(8)]
    sheet = tmp_path / "questions.csv"
    sheet.write_text("\n".join(["Question", *questions]), "utf-8")
    server.script = [lambda body: "4"]
    refused = command("run", sheet, "--base-url", server.url)
    assert (refused.code, "the file has Question." in " ".join(refused.err.split())) == (2, True)
    ran = command("optimize", sheet, "--rubric", "generic", "--base-url", server.url)
    assert ran.code == 0
    assert all(any(it in text for text in sent(server)) for it in questions)


def with_facts(n, *names):
    facts = [{"name": it, "kind": "number", "value": n + 10} for it in names]
    check = {"kind": "facts", "expected": facts, "max_words": 9}
    return {"prompt": f"Sum up: bake cake {n} for {n + 10} minutes.", "check": check}


def test_facts_of_another_subject_are_not_taken_for_notices(optimize, server, command):
    server.script, rows = [lambda body: "4"], [with_facts(n, "minutes") for n in range(8)]
    assert optimize("--json", rows=rows).json["search"] == "reflective"
    assert not any("to judge" in it for it in sent(server))
    ran = optimize("--json", "--rubric", "generic", "--search", "rewrite", rows=rows)
    assert ran.json["prompts"]["base"]["training"]["missing"] == {"minutes": 4}
    said = [ran.out, ran.err, command("runs", "show", "last").out, *sent(server)]
    assert not [it for it in said if "notice" in it.lower()]


@pytest.mark.parametrize(
    ("names", "flags"), [(("ticket", "branches"), ()), (("minutes",), ("--prompt", "base"))]
)
def test_a_users_own_notices_keep_the_defaults_of_sms(optimize, names, flags):
    rows = [with_facts(n, *names) for n in range(24)]
    assert "836" in optimize("--dry-run", "--json", *flags, rows=rows).out


def test_a_budget_holds_with_a_judge_that_thinks_unasked(optimize, server):
    def model(body):
        if "Text to judge" not in asked(body):
            return f"Reply {len(server.requests)}."
        return "Let me see.</think>4" if body["max_tokens"] > 5 else says("Let me", finish="length")

    server.script, rows = [model], [{"prompt": f"Help me with job {n}."} for n in range(4)]
    found = optimize("--json", "--rubric", "generic", "--budget", 17, rows=rows).json
    assert (len(server.requests), found["unseen"]["score"]) == (found["calls"], 4)
