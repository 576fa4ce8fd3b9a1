import json
import re
from random import Random

import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, confusion_matrix

import reflectlab
from reflectlab.core.errors import UserError
from reflectlab.reports.judges.saved_replies import saved_replies
from reflectlab.tasks.prompts.rubrics import load_rubric, parse_rubric, rubric_source
from reflectlab.tasks.ratings.store import RatingStore
from tests.loopback import says, tokens_of
from tests.sms_model import asked, rows_file

RANDOM = Random(0)
ROWS = [
    {"id": f"r{n}", "prompt": f"Question {n}?", "reply": f"good={good} noise={noise}", "mine": good}
    for n in range(60)
    for good, noise in [(RANDOM.randint(1, 5), RANDOM.randint(1, 5))]
]
QUESTIONS = "Read it \\{well}.\n[yes/no]\nIs it good?\nIs it noisy?\nIs it text?"


def reading(name):
    return lambda body: re.search(rf"{name}=(\d)", asked(body))[1]


def by_question(body):
    name = next((it for it in ("good", "nois") if f"Is it {it}" in asked(body)), None)
    return "yes" if not name or int(reading(name + "e?")(body)) > 3 else "no"


def flowing(text):
    return " ".join(text.split())


def lines(ran):
    return [json.loads(line) for line in ran.out.splitlines()]


@pytest.fixture
def judge(command, server, tmp_path):
    def run(*flags, rows=ROWS, rubric=None, by=None):
        server.script = [by or reading("good")]
        if rubric:
            (path := tmp_path / "own.txt").write_text(rubric, encoding="utf-8")
            flags = *flags, "--rubric", path
        source = rows if isinstance(rows, str) else rows_file(tmp_path, rows)
        return command("judge", source, "--base-url", server.url, *flags)

    return run


@pytest.fixture
def whole(command):
    return lambda: command("runs", "export", "last", "--format", "json").json


def test_the_report_leads_with_agreement_and_its_figures_are_the_libraries(
    judge, whole, command, server
):
    def erring(body):
        return reading("noise" if "1?" in asked(body) or "2?" in asked(body) else "good")(body)

    text = flowing(judge("--human", "mine", by=erring).out)
    report = whole()
    own, rows = report["human"]["generic"], report["results"]
    both = [[int(row[name]) for row in rows] for name in ("human", "score")]
    assert own["kappa"] == pytest.approx(cohen_kappa_score(*both, weights="quadratic"))
    assert own["spearman"] == pytest.approx(spearmanr(*both).statistic)
    assert own["confusion"] == confusion_matrix(*both).tolist()
    assert re.search(r"Against the ratings generic agrees \w+ with the 60 ratings: kappa", text)
    apart = {row["id"]: row["held_aside"] for row in rows if row["human"] != row["score"]}
    listed = [it["id"] for it in own["disagreements"]]
    assert any(apart.values())
    assert set(listed) == {id for id, held in apart.items() if not held}
    for format in ("md", "html"):
        page = command("runs", "export", "last", "--format", format).out
        assert re.findall(r"(r\d+): generic gave", page) == listed
    assert not any("mine" in asked(body) for body in server.requests)


def test_a_judges_settings_are_not_called_the_authors(judge):
    assert "· judge: max tokens 60" in judge("--limit", 1, "--judge-max-tokens", 60).out


def test_few_or_equal_ratings_cannot_tell(judge, server):
    assert "Too few ratings to tell" in judge("--human", "mine", "--limit", 5).out
    assert len(server.requests) == 5
    same = [row | {"mine": 4} for row in ROWS[:20]]
    assert "All 20 ratings are the same" in judge("--human", "mine", "--json", rows=same).err


def test_an_edited_rubric_is_set_against_the_last_on_held_aside_ratings(judge, whole):
    first = judge("--human", "mine", "--json", rubric="Be vague.", by=reading("noise"))
    assert whole()["changes"] == []
    judge("--human", "mine", "--limit", 2, rubric="Be odd.")
    for _ in range(2):
        text = flowing(judge("--human", "mine", rubric="Be exact.").out)
        [change], held = whole()["changes"], [it for it in lines(first) if it["held_aside"]]
        both = [[int(row[name]) for row in held] for name in ("human", "score")]
        before = cohen_kappa_score(*both, labels=[1, 2, 3, 4, 5], weights="quadratic")
        assert (change["paired"], change["further"]) == (len(held), 0)
        assert change["difference"] == pytest.approx(1 - before)
        assert f"On {len(held)} held-aside ratings, own agrees more than own of run" in text


def test_two_rubrics_that_score_alike_are_not_told_apart(judge):
    ran = judge("--human", "mine", "--rubric", "generic", rubric="Be exact.")
    assert "own is not clearly better or worse than generic" in flowing(ran.out)


def test_a_runs_replies_keep_their_model_their_grade_and_their_ratings(
    judge, command, server, tmp_path
):
    tasks = [{"id": it, "prompt": f"{it}?", "kind": "number", "expected": 1} for it in "ab"]
    server.script = [
        lambda body: "ANSWER: 1" if "a?" in str(body) or body["messages"][1:] else "ANSWER: 2"
    ]
    command("run", rows_file(tmp_path, tasks), "--arms", "critic", "--base-url", server.url)
    saved = saved_replies("last", (said := []).append)
    assert "1 reply that a later step changed" in said[0]
    RatingStore().rate(saved.tasks[1], 2, "wrong")
    server.requests.clear()
    rows = lines(judge("--json", rows=saved.run.header.id, by="3"))
    assert [(it["id"], it["model"], it["check"]["outcome"], it["human"]) for it in rows] == [
        ("a", "stand-in", "right", None),
        ("b", "stand-in", "wrong", 2),
        ("b/critic", "stand-in", "right", None),
    ]
    assert len(server.requests) == 3
    assert lines(judge("--json", rows="last", by="3")) == rows
    [row] = lines(judge("--json", rows=[{"prompt": "b?", "reply": "ANSWER: 2"}], by="3"))
    assert (row["human"], row["note"], row["model"]) == (2, "wrong", None)
    assert "A run has no columns" in judge("--human", "x", rows="last").err
    assert "No run is called nothing" in judge(rows="nothing").err


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_an_export_is_read_back_as_the_same_ratings(command, tmp_path, name):
    chat = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}]
    chat += [{"role": "assistant", "content": "Hello"}, {"role": "user", "content": "Żółć?"}]
    rows = [{"prompt": "=1+1", "reply": '-"two",\r\n  2'}, {"prompt": "Say nothing.", "reply": ""}]
    rows.append({"prompt": chat, "reply": "Tak"})
    store = RatingStore()
    for task, score in zip(
        saved_replies(rows_file(tmp_path, rows), print).tasks, (1, 3.5, 5), strict=True
    ):
        store.rate(task, score, "@note")
    assert command("ratings", "export", "-o", tmp_path / name).code == 0
    back = saved_replies(tmp_path / name, print, human="rating").tasks
    assert [it.provenance.rating for it in back] == [it for _, it in store.all()]
    assert list(map(store.get, back)) == [it for _, it in store.all()]


def test_a_chat_is_exactly_what_the_judge_is_sent(judge, command, server, tmp_path):
    rows = lines(judge("--json", "--human", "mine", rubric="Up to {max_words} words."))
    flags = "--human", "mine", "--format", "chat", "--rubric", tmp_path / "own.txt"
    chats = lines(command("ratings", "export", tmp_path / "rows.jsonl", *flags))
    sent = sorted(json.dumps(body["messages"], sort_keys=True) for body in server.requests)
    assert sorted(json.dumps(it["messages"][:-1], sort_keys=True) for it in chats) == sent
    assert [it["messages"][-1]["content"] for it in chats] == [str(it["mine"]) for it in ROWS]
    fewer = lines(command("ratings", "export", tmp_path / "rows.jsonl", *flags, "--training"))
    assert fewer == [it for it, row in zip(chats, rows, strict=True) if not row["held_aside"]]


def test_an_export_refuses_what_would_do_nothing_or_harm(command, tmp_path):
    assert "no ratings to export" in command("ratings", "export").err
    (store := RatingStore()).rate(saved_replies(rows_file(tmp_path, ROWS), print).tasks[0], 4)
    for flags, words in [
        (["--rubric", "generic"], "is for --format chat"),
        (["--format", "chat", "--rubric", "checklist"], "asks for a score"),
        (["--human", "mine"], "Give the file"),
        (["-o", store.path, "--force"], "no output is ever written there"),
    ]:
        assert words in command("ratings", "export", *flags).err


def test_fitted_criteria_are_saved_as_a_rubric_that_applies_the_weights(judge, whole, server):
    ran = judge("--human", "mine", "--save", "fitted", rubric=QUESTIONS, by=by_question)
    report = whole()
    fit = report["fits"]["own"]
    assert fit["examples"] == sum(not row["held_aside"] for row in report["results"])
    assert [it["question"] for it in fit["criteria"] if it["matters"]] == ["Is it good?"]
    assert fit["error"]["fitted"] < min(fit["error"]["plain_mean"], fit["error"]["constant"])
    assert "1 of the 3 questions of own matters" in flowing(ran.out)
    saved = load_rubric("fitted", "en")
    assert (saved.text, "Is it text?" in saved.criteria) == ("Read it {well}.", False)
    weights = {it["question"]: it["weight"] for it in fit["criteria"]}
    for row in lines(judge("--rubric", "fitted", "--json", "--limit", 9, by=by_question)):
        added = sum(weights[it["question"]] * it["yes"] for it in row["criteria"])
        assert row["score"] == pytest.approx(fit["start"] + added)


def test_criteria_are_fitted_to_a_check_where_there_are_no_ratings(judge, whole, command):
    keys = ("good=[45]", "regex")
    rows = [row | dict(zip(("expected", "kind"), keys, strict=True)) for row in ROWS[:30]]
    judge(rows=rows, rubric=QUESTIONS, by=by_question)
    fit = whole()["fits"]["own"]
    assert (fit["to"], fit["criteria"][0]["question"]) == ("check", "Is it good?")
    assert command("runs", "save", "last", "checked").code == 0
    assert load_rubric("checked", "en").weights == pytest.approx((1, 4), abs=0.1)


def test_questions_that_say_nothing_are_not_claimed_to(judge):
    noisy = "[yes/no]\nIs it noisy?\nIs it text?"
    ran = judge("--human", "mine", rubric=noisy, by=by_question)
    assert "do not clearly beat a constant" in flowing(ran.out)


def test_saving_with_nothing_to_fit_is_refused_before_any_call(judge, server):
    assert "nothing to fit" in judge("--human", "mine", "--save", "x").err
    assert "nothing to fit" in judge("--save", "x", rubric=QUESTIONS).err
    assert not server.requests


def test_a_rubric_that_shows_its_own_form_is_offered_no_other(command, server, tmp_path):
    server.script, rubric = [lambda body: '{"score": 4}'], tmp_path / "own.txt"
    rubric.write_text('Is it kind? Reply only {"score": <1-5>}', "utf-8")
    file = rows_file(tmp_path, [{"prompt": "Hello?", "reply": "Hi."}])
    ran = command("judge", file, "--rubric", rubric, "--json", "--base-url", server.url)
    assert ran.json["score"] == 4 and "Score:" not in asked(server.requests[0])


def test_only_a_rubric_that_asks_for_reasons_or_a_form_wants_more_tokens():
    forms = ['End with "Score: <n>".', 'Write {"score": 4}.', "Ocena: X", "Justifique a nota."]
    forms += ["Be fair. Give a short explanation, then the score.", "Answer as `Score: 4`."]
    forms += ["Reasons first.", "Reply in the format Rating: 1-5", "Podaj krótkie uzasadnienie."]
    assert all(parse_rubric("a", it).wants_more for it in forms)
    others = ["Rate its reasoning. Score: 5 is best.", "Does it give reasons? Give 5 if so."]
    others += ["Give 5 for clear reasoning.", "Give a 1 if the explanation is wrong."]
    assert not any(parse_rubric("a", it).wants_more for it in others)
    assert not any(
        load_rubric(it, lang).wants_more
        for it in ("generic", "anchored")
        for lang in ("en", "pl", "pt")
    )


def test_weights_are_written_and_read_back_and_numbers_are_not_weights():
    rubric = parse_rubric("a", "[yes/no]\n[start 2]\n- [+1,5] Clear?\n[-0.25] Rude?")
    assert (rubric.criteria, rubric.weights) == (("Clear?", "Rude?"), (2, 1.5, -0.25))
    assert parse_rubric("a", rubric_source(rubric)) == rubric
    assert parse_rubric("a", "[yes/no]\n[1] Clear?\n[2] Rude?").weights == ()
    with pytest.raises(UserError, match="before every question"):
        parse_rubric("a", "[yes/no]\n[start 2]\n[+1] Clear?\nRude?")


@pytest.mark.parametrize(
    ("rubric", "limits"), [("Be fair.", [5, 600]), ("Explain your reasons first.", [600])]
)
def test_reasons_before_the_score_get_room(judge, server, command, rubric, limits):
    def wordy(body):
        words = tokens_of("It gives 2 of the facts and reads well. Score: 4")
        fits = len(words) <= body["max_tokens"]
        return says("".join(words[: body["max_tokens"]]), finish="stop" if fits else "length")

    [row] = lines(judge("--json", "--limit", 1, rubric=rubric, by=wordy))
    # Between the two comes a run's one trial of whether the judge thinks unasked.
    sent = [body["max_tokens"] for body in server.requests]
    assert (row["score"], sent[::2]) == (4, limits)
    assert lines(command("run", "--resume", "last", "--json")) == [row]
    assert len(server.requests) == len(sent)


@pytest.mark.parametrize(
    ("rubric", "is_terse"),
    [("Be fair.", True), ('Reply in JSON: {"score": 4}', False), ("Explain your reasons.", False)],
)
@pytest.mark.parametrize("flags", [(), ("--pairwise",)])
def test_the_last_request_never_contradicts_the_rubric(judge, server, rubric, is_terse, flags):
    rows = [{"prompt": "Q?", "output_1": "x", "output_2": "y"}] if flags else ROWS[:1]
    [row] = lines(judge("--json", *flags, rows=rows, rubric=rubric, by="A" if flags else "4"))
    last = asked(server.requests[0]).splitlines()[-1]
    assert ("nothing else" in last, "instructions at the top" in last) == (is_terse, not is_terse)
    assert row["why_not"] is None


def test_every_view_shows_the_grade_that_a_reply_got_in_its_run(judge, server, tmp_path):
    tasks = rows_file(tmp_path, [{"id": "a", "prompt": "One?", "kind": "number", "expected": 1}])
    reflectlab.run(tasks, model=lambda _: "ANSWER: 2", checker=lambda *_: True, arms=["none"])
    ran = judge("--json", rows="last", by="3")
    assert lines(ran)[0]["check"]["outcome"] == "right"
    assert re.findall(r"/1  a  \w+ +(\w+)", ran.err) == ["right"]
    assert {it["outcome"] for it in reflectlab.read_run("last").rows()} == {"right"}


def test_a_picture_in_characters_keeps_its_widths_in_html(judge, command):
    judge("--human", "mine", "--limit", 5)
    page = command("runs", "export", "last", "--format", "html").out
    assert page.count('<span class="drawn">█') == page.count(">█") > 0
