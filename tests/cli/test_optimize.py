import json
import re

import pytest
from scipy import stats

from reflectlab.core.translation import use_language
from tests.loopback import refuses, says
from tests.sms_model import (
    ALL,
    NO_TICKET,
    SMALL,
    WORDY,
    SmsModel,
    asked,
    example,
    examples_file,
    rows_file,
)
from tests.translations import write_pseudo_language

WINNERS = {"check": "variant-2", "generic": "variant-1", "anchored": "variant-2"}


@pytest.fixture
def optimize(command, server, tmp_path):
    server.script = [SmsModel()]

    def run(*flags, file=None):
        file = file or examples_file(tmp_path)
        return command("optimize", file, "--base-url", server.url, *SMALL, *flags)

    return run


def flowing(ran):
    return " ".join(ran.out.split())


def test_each_evaluator_chooses_and_the_headline_is_the_unseen_figure(optimize, server):
    found = (ran := optimize("--json")).json
    assert ran.err.startswith("Up to 165 calls: 3 proposals · 54 replies · 108 short")
    assert (ran.code, found["calls"], len(server.requests)) == (0, 165, 165)
    assert found["winners"] == WINNERS
    wilson = stats.binomtest(6, 6).proportion_ci(method="wilson")
    assert found["unseen"]["interval"] == pytest.approx([wilson.low, 1])
    assert found["unseen"]["against_base"] == {
        "better": 6,
        "worse": 0,
        "same": 0,
        "p_value": 1 / 32,
    }
    assert found["headline"].startswith("variant-2 scores 1.00 (95% CI 0.61–1.00) on 6 unseen")
    base, wordy = (found["prompts"][name]["unseen"] for name in ("base", "variant-3"))
    assert (base["missing"], wordy["over_limit"]) == ({"ticket": 6, "branches": 6}, 6)
    assert wordy["faults"] == [
        {"code": "over_limit", "name": None, "text": "over the word limit", "replies": 6}
    ]
    generic = found["judges"]["generic"]
    expected = stats.spearmanr([0.6, 0.8, 1, 0], [3.5, 4.9, 3.5, 3.5]).statistic
    assert (generic["spearman_prompts"], generic["is_author"]) == (pytest.approx(expected), True)
    pairs = [(it["check"]["share"], it["judges"]["generic"]["score"]) for it in found["results"]]
    assert generic["spearman_messages"] == pytest.approx(stats.spearmanr(pairs).statistic)
    assert found["judges"]["anchored"]["mean_complete"] == 5
    assert found["rewarded_despite_a_loss"] == [
        {"judge": "generic", "prompt": "variant-1", "rival": "variant-2", "fact": "ticket"}
    ]
    best_of = [it for it in found["ways"] if it["method"] == "best-of"]
    assert [it["chosen_by"] for it in best_of if it["against_base"]["p_value"] is None] == ["check"]
    costs = {(it["prompt"], it["chosen_by"]): it["each_use"] for it in found["ways"]}
    assert (costs["few-shot", None]["calls"], costs["best-of-2", "check"]["judge_calls"]) == (1, 0)
    assert list(costs["best-of-2", "generic"].values()) == [2, 2, 82, 12]


def test_neither_the_proposer_nor_the_choice_can_see_the_unseen_examples(
    optimize, server, tmp_path
):
    def optimised(unseen):
        server.requests = []
        rows = [example(day, "training") for day in (10, 11, 12)] + unseen
        found = optimize("--json", file=rows_file(tmp_path, rows)).json
        secrets = [str(row["check"]["expected"][at]["value"]) for row in unseen for at in (0, 3)]
        bodies = [json.dumps(body) for body in server.requests]
        tells = [any(secret in body for secret in secrets) for body in bodies]
        # Every proposal, and each training message with its two judges, comes before any of them.
        assert tells.index(True) == tells.count(False) == 3 + 4 * 3 * 3
        return found, sorted(bodies[: tells.index(True)])

    usual, before = optimised([example(day, "unseen") for day in (20, 21)])
    # Under this limit only the base fits, so a choice that saw these would be the base.
    tight = [example(day, "unseen") for day in range(22, 30)]
    for row in tight:
        row["check"]["max_words"] = 6
    other, again = optimised(tight)
    assert before == again
    assert usual["winners"] == other["winners"] == WINNERS
    assert other["headline"].startswith("No variant beat the base: variant-2 led in training")


def test_best_of_n_keeps_what_each_evaluator_likes(optimize, server):
    model, turns = SmsModel(), {}

    def sampling(body):
        text = asked(body)
        if body["temperature"] and "instruction now" not in text:
            turn = next(turns.setdefault(text, iter((ALL, NO_TICKET))))
            return model({"messages": [{"content": f"{turn} {text}"}]})
        return model(body)

    server.script = [sampling]
    ways = optimize("--json").json["ways"]
    kept = {it["chosen_by"]: it["check"] for it in ways if it["method"] == "best-of"}
    assert kept == pytest.approx({"check": 1, "generic": 0.8, "anchored": 1})


def test_no_gain_is_a_normal_result_and_dropped_proposals_are_named(optimize, server):
    server.script = [SmsModel((WORDY, f'"{WORDY}"', says("Half a", finish="length")))]
    text = flowing(ran := optimize())
    assert ran.code == 0
    assert "No variant beat the base in training. The base scores 0.60 (95% CI" in text
    assert "variant-2 was the same as another prompt. variant-3 was cut off" in text
    assert "no few-shot prompt, because no training reply passed" in text
    assert "generic undefined (2) undefined (30) – (0) 3.50 (30)" in text
    assert "Few-shot scores" not in text
    assert "generic hardly tells the prompts apart" in text


def test_a_judge_with_no_digit_has_no_score_and_no_winner(optimize, server):
    model = SmsModel()
    server.script = [lambda body: "Nice" if "clarity" in asked(body) else model(body)]
    found = optimize("--json").json
    generic = found["judges"]["generic"]
    assert (found["winners"]["generic"], generic["mean"], generic["missing"]) == (None, None, 54)
    assert "generic" not in {it["chosen_by"] for it in found["ways"]}
    assert "The judge generic gave no score at all." in flowing(optimize())


def test_the_wrapper_counts_apart_what_it_pushed_over_the_limit(optimize, command):
    table = "base 0.60 0.80 6 0 variant-1 0.80 0.50 6 3 variant-2 1.00 1.00 0 0"
    text = flowing(optimize("--wrapper"))
    assert text.index("Result") < text.index(table) < text.index("Which judge")
    assert text.count("With the wrapper") == 1
    assert table in flowing(command("runs", "show", "last", "--wrapper"))
    plain = flowing(command("runs", "show", "last"))
    assert ("wrapper" in plain, "Few-shot scores 1.00" in plain) == (False, True)


@pytest.mark.parametrize("day", [11, 21])
def test_an_outage_chooses_nothing_early_and_resumes_with_no_call_twice(
    optimize, server, command, day
):
    model, answered = SmsModel(), []

    def flaky(body):
        text = asked(body)
        if "five facts" in text and f"Dear friends {day} May" in text and not mended:
            return refuses(500, "Oh")
        answered.append(body)
        return model(body)

    server.script, mended = [flaky], False
    first = optimize("--json", "--save", "best")
    assert (first.code, first.json["down"], first.json["finished"]) == (3, 1, False)
    assert first.json["winners"] == (WINNERS if day == 21 else dict.fromkeys(WINNERS))
    assert ("No winner yet" in first.err) == (day == 11)
    for format in ("md", "html"):
        assert "down for 1 task" in command("runs", "export", "last", "--format", format).out
    mended = True
    ran = command("run", "--resume", "last", "--json")
    assert (ran.code, ran.json["winners"], ran.json["finished"]) == (0, WINNERS, True)
    assert len(answered) == ran.json["calls"] == 165


def test_a_log_that_names_each_prompt_only_in_the_ids_opens_and_resumes(optimize, command, home):
    whole = optimize("--json").json
    log = next((home / "runs").glob("*.jsonl"))
    old, removed = re.subn(rb',"pairing":\{.*?\}', b"", log.read_bytes())
    assert removed == 3 + 54
    log.write_bytes(old)
    assert command("runs", "show", "last", "--json").json == whole
    log.write_bytes(b"".join(old.splitlines(keepends=True)[:120]))
    assert command("run", "--resume", "last", "--json").json == whole


def test_the_interfaces_language_changes_the_report_but_not_its_json(optimize, command, tmp_path):
    english = optimize("--json").json
    write_pseudo_language(tmp_path)
    use_language("pl", tmp_path)
    try:
        assert command("runs", "show", "last", "--json").json == english
        assert "the fault “«lacks «ticket»»”" in flowing(command("runs", "show", "last"))
    finally:
        use_language("en")


def test_every_stage_of_a_log_has_a_report(optimize, command, home, tmp_path):
    optimize()
    lines = next((home / "runs").glob("*.jsonl")).read_bytes().splitlines(keepends=True)
    for end in range(2, len(lines), 23):
        (part := tmp_path / "part.jsonl").write_bytes(b"".join(lines[:end]))
        assert "Not finished" in command("runs", "show", part, "--wrapper").out
        assert command("runs", "show", part, "--json").json["finished"] is False


def test_a_saved_prompt_is_used_later_and_replaces_none_for_good(
    optimize, command, server, home, tmp_path
):
    optimize("--save", "Best")
    server.requests = []
    ran = command("run", examples_file(tmp_path), "--prompt", "best", "--arms", "none", "--json",
                  "--base-url", server.url)  # fmt: skip
    assert ran.json["arms"]["none"]["right"] == 9
    assert all(asked(body).startswith(ALL) for body in server.requests)
    assert optimize("--prompt", "best", "--json").json["winners"]["check"] == "base"
    assert command("runs", "save", "last", "best", "--prompt", "few-shot").code == 0
    saved = (home / "instructions" / "best.en.txt").read_text(encoding="utf-8")
    assert ("{notice}" in saved, "20 May" in saved) == (True, False)
    assert (home / "instructions" / "best.en.bak").read_text(encoding="utf-8").strip() == ALL


def test_a_prompt_of_the_users_own_is_replaced_only_by_force(optimize, command, home):
    optimize()
    (home / "instructions").mkdir()
    (path := home / "instructions" / "best.en.txt").write_bytes(b"Mine")
    assert "--force" in command("runs", "save", "last", "best").err
    assert path.read_bytes() == b"Mine"
    assert command("runs", "save", "last", "best", "--force").code == 0
    assert command("runs", "save", "last", "best", "--prompt", "few-shot").code == 0
    assert path.with_suffix(".bak").read_bytes() == b"Mine"


def test_what_a_model_wrote_stays_text_in_every_export(optimize, server, command):
    server.script = [SmsModel((f"{ALL} <script>x</script>\n```\n# \x1b[31mhi",))]
    assert "\x1b" not in optimize().out
    html = command("runs", "export", "last", "--format", "html").out
    assert ("<script" in html, html.count("<figure>")) == (False, 2)
    assert "````text\nKeep ALL" in command("runs", "export", "last").out
    assert "run sms --prompt" in command("runs", "compare", "last", "last").err


def test_a_dry_run_counts_the_calls_with_no_server(command):
    assert command("optimise", "--dry-run").out.startswith("Up to 836 calls")
    flags = "--rubric", "checklist", "--few-shot", 0, "--best-of", 0, "--lang", "pl"
    assert command("optimize", "--dry-run", "--json", *flags).json["calls"] == 8 + 216 * 6


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--save", "../x"], "letters, digits"),
        (["--prompt", "nope"], "no prompt or file"),
        (["--max-words", 5000], "2,000"),
        (["agent"], "all agent tasks"),
    ],
)
def test_bad_input_is_explained_before_any_call(command, server, flags, cause):
    ran = command("optimize", *flags, "--base-url", server.url)
    assert (ran.code, cause in ran.err, server.requests) == (2, True, [])


def test_a_judge_that_chooses_by_length_is_pointed_out(optimize, server):
    model = SmsModel()

    def fond_of_length(body):
        text = asked(body)
        return str(text.count("INC-") + 1) if "clarity" in text else model(body)

    server.script = [fond_of_length]
    said = "generic chose variant-3, which has the fault “over the word limit” in 3 of 3 training"
    assert said in flowing(optimize())


@pytest.mark.parametrize(
    ("training", "unseen"),
    [
        ("Training set", "TESTING"),
        ("train", "hold-out"),
        ("treningowe", "testowe"),
        ("Zbiór uczący", "walidacyjny"),
        ("treinamento", "Validação"),
        ("dados de treino", "validation"),
    ],
)
def test_the_usual_names_of_splits_are_understood(optimize, tmp_path, training, unseen):
    rows = [example(20, unseen), example(21, unseen), example(10, training)]
    ran = optimize("--json", file=rows_file(tmp_path, rows))
    splits = [it["split"] for it in ran.json["results"] if it["id"].startswith("base/")]
    assert (splits, "Shared out" in ran.err) == (["unseen", "unseen", "training"], False)


def test_an_unknown_group_is_refused_beside_splits_and_else_shared_out(optimize, tmp_path):
    def among(*groups):
        rows = [example(day, group) for day, group in enumerate(groups, 10)]
        return optimize("--dry-run", file=rows_file(tmp_path, rows))

    ran = among("train", "test", "final")
    assert (ran.code, "“final” names no split" in ran.err) == (2, True)
    assert "3 examples, 2 to training and 1 to unseen" in among("north", "south", "").err
    assert "1 example, 0 to training and 1 to unseen" in among("train", "").err


def test_a_judge_that_scored_few_is_shown_with_its_n_and_accused_of_nothing(optimize, server):
    model = SmsModel()

    def rambling(body):
        text = asked(body)
        return "1 fact is missing" if "clarity" in text and "10 May" not in text else model(body)

    server.script = [rambling]
    text = flowing(ran := optimize())
    assert text.index("The judge generic scored only 4 of 54 replies") < text.index("Result")
    assert "(4) 3.50 (1) 3.97 (3)" in text
    assert ("variant-1 generic (few scores)" in text, "generic rewards" in text) == (True, False)
    doubt = "Do not rely on the choice of generic: it scored only 4 of 12 training replies"
    assert (doubt in text, doubt in ran.err) == (True, True)


def test_cut_off_and_down_stand_beside_the_headline(optimize, server):
    model = SmsModel()

    def failing(body):
        text = asked(body)
        if text.startswith(ALL) and "25 May" in text:
            return refuses(500, "Oh")
        cut = text.startswith(ALL) and ("20 May" in text or "21 May" in text)
        return says("Work on", finish="length") if cut else model(body)

    server.script = [failing]
    text = flowing(optimize())
    assert "on 5 of 6 unseen examples (2 cut off, 1 down)" in text
    assert "variant-2 5/6 0.60 3.50 4.20 2 1" in text
    assert "variant-2 were cut off. This run mostly measured its token limit (256" in text


def test_a_message_that_was_too_long_anyway_does_not_blame_the_token_limit(optimize, server):
    model = SmsModel()

    def rambling(body):
        cut = asked(body).startswith(ALL) and ("20 May" in asked(body) or "21 May" in asked(body))
        return says("word " * 21, finish="length") if cut else model(body)

    server.script = [rambling]
    text = flowing(optimize())
    assert "(2 cut off, 0 down)" in text and "mostly measured" not in text


@pytest.mark.parametrize("base", ["Notice:\n{notice}\n\nShorten it.", 'Shorten "{notice}" now.'])
def test_the_few_shot_prompt_has_its_notice_once_and_last(optimize, server, tmp_path, base):
    (path := tmp_path / "own.txt").write_text(base, encoding="utf-8")
    optimize("--prompt", path)
    texts = map(asked, server.requests)
    [sent] = [
        it for it in texts if it.startswith("Shorten") and "Message:" in it and "20 May" in it
    ]
    assert (sent.count("20 May"), sent.count("Notice:")) == (1, 2)
    assert sent.index("10 May") < sent.index("20 May")


def test_saving_says_what_base_means_and_advises_no_impossible_resume(
    optimize, command, home, tmp_path
):
    said = optimize("--save", "Base").err
    assert (
        "default for every later optimisation and sms run in English. To undo that, delete" in said
    )
    log = next((home / "runs").glob("*.jsonl"))
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:20]))
    assert "--resume" in command("runs", "save", "last", "x").err
    given = log.rename(tmp_path / log.name)
    said = command("runs", "save", given, "x").err
    assert ("--resume" in said, "--prompt: base" in said) == (False, True)


def test_best_of_n_counts_the_tokens_of_a_lone_judge(optimize):
    ways = optimize("--rubric", "generic", "--json").json["ways"]
    costs = {it["chosen_by"]: it["each_use"] for it in ways if it["method"] == "best-of"}
    assert (costs["check"]["tokens_in"], costs["generic"]["tokens_in"]) == (82, 164)
