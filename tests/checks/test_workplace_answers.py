"""Answers as an engineer's sheet has them: sizes, durations, prices, links and Y or N."""

import pytest

import reflectlab
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.core.errors import UserError
from reflectlab.tasks.files.export import exported
from reflectlab.tasks.files.reading import read_file
from reflectlab.tasks.task import make_task
from tests.app.tasks.screen_host import hosting


@pytest.mark.parametrize(
    ("prompt", "expected", "reply", "outcome"),
    [
        ("How much storage is included?", "5 TB", "ANSWER: 5 GB", "wrong"),
        ("How much storage is included?", "5 TB", "You get **5** gigabytes.", "wrong"),
        ("How much storage is included?", "5 TB", "ANSWER: 5GB", "wrong"),
        ("How much storage is included?", "5 TB", "ANSWER: 5 terabytes", "right"),
        ("How much storage is included?", "5 TB", "ANSWER: 5", "right"),
        ("How long is a token valid?", "15 minutes", "It is valid for 15 hours.", "wrong"),
        ("How long is a token valid?", "15 minutes", "ANSWER: 15 min", "right"),
        ("How long is a token valid?", "15 minutes", "ANSWER: 15\nHours do not apply.", "right"),
        ("How long is shipping?", "5 days", "ANSWER: 5 working days", "right"),
        ("How many mugs?", "5 mugs", "ANSWER: 5 cups", "right"),
        ("Jak długo jest ważny token?", "15 minut", "ODPOWIEDŹ: 15 godzin", "wrong"),
        ("Jak długo jest ważny token?", "15 minut", "ANSWER: 15 minutes", "right"),
        ("Quantos dias tem o prazo?", "30 dias", "RESPOSTA: 30 meses", "wrong"),
        ("What was the revenue?", "$1.2M", "ANSWER: $1.2 million", "right"),
        ("What was the revenue?", "$1.2m", "ANSWER: 1,200,000", "right"),
        ("What was the revenue?", "$1.2M", "ANSWER: $1.2B", "wrong"),
        ("What was the revenue?", "5", "ANSWER: $5m", "wrong"),
        ("Which resolution?", "4K", "ANSWER: 4000", "wrong"),
        ("Where do I write?", "a@acme.io", "ANSWER: [a@acme.io](mailto:a@acme.io)", "right"),
        ("Where do I write?", "a@acme.io", "ANSWER: [b@acme.io](mailto:b@acme.io)", "wrong"),
        ("What is the capital of Tunisia?", "Tunis", "Tunis is the capital of Tunisia.", "right"),
        ("What is the capital of Tunisia?", "Tunis", "The capital of Tunisia is Tunis.", "right"),
        ("What is the capital of Tunisia?", "Tunis", "The capital is Tunis.", "right"),
        ("Which is larger, Earth or Mars?", "Earth", "The larger planet is Earth.", "right"),
        ("Which is larger, Earth or Mars?", "Earth", "The Earth is larger.", "right"),
        ("Which is larger, Earth or Mars?", "Earth", "Mars is larger than Earth.", "wrong"),
        ("Which is faster, Redis or Postgres?", "Redis", "Redis is faster than Postgres.", "right"),
        ("Which is smaller, Earth or Mars?", "Mars", "Mars is larger than Earth.", "wrong"),
        ("Which is smaller, Earth or Mars?", "Mars", "Mars is the larger one.", "wrong"),
        ("Is the port open or closed?", "closed", "The port is closed.", "right"),
        ("Co jest większe, Ziemia czy Mars?", "Ziemia", "Ziemia jest większa.", "right"),
        ("Which plan has SSO?", "Enterprise", "The Enterprise plan.", "right"),
        ("Which plan is free?", "Starter", "The Starter plan is free.", "right"),
        ("Which plan is free?", "Starter plan", "The Starter plan is free.", "right"),
        ("Which plan is free?", "Starter", "The Starter Plus plan.", "wrong"),
        ("Który pakiet jest darmowy?", "Start", "ODPOWIEDŹ: pakiet Start", "right"),
        ("Which city is the largest?", "Mexico City", "ANSWER: Mexico", "wrong"),
        ("Which state has the city?", "Kansas", "ANSWER: Kansas City", "wrong"),
        ("How far is it?", "5", "ANSWER: $5m$", "right"),
    ],
)
def test_a_reply_to_a_row(prompt, expected, reply, outcome):
    assert reflectlab.grade(reply, expected=expected, prompt=prompt).outcome == outcome


@pytest.mark.parametrize(
    ("expected", "answer", "outcome"),
    [
        ("25 MB", "25MB", "right"),
        ("25 MB", "25 megabytes", "right"),
        ("2h", "2 hours", "right"),
        ("25 MB", "25GB", "wrong"),
        ("-5°C", "−5 °C", "right"),
        ("3-5 days", "3 to 5 days", "right"),
        ("3-5 days", "35 days", "wrong"),
        ("1 2", "12", "wrong"),
    ],
)
def test_a_text_with_an_amount(expected, answer, outcome):
    assert reflectlab.grade(f"ANSWER: {answer}", kind="text", expected=expected).outcome == outcome


def test_another_accepted_answer_may_have_another_unit():
    task = make_task(prompt="How long?", kind="number", expected="30 minutes", also="0.5 hours")
    assert reflectlab.grade("ANSWER: 0.5 hours", task=task).outcome == "right"
    found = reflectlab.grade("ANSWER: 30 hours", task=task)
    assert (found.outcome, found.detail) == ("wrong", "The unit is hours, and not minutes.")


def test_a_unit_that_cannot_be_checked_is_refused():
    with pytest.raises(UserError, match="not a unit that can be checked"):
        make_task(prompt="How many?", kind="number", expected=5, answer_unit="mugs")


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_unit_outlives_an_export(tmp_path, format):
    task = make_task(id="a", prompt="How far?", kind="number", expected="5 km")
    (path := tmp_path / f"tasks.{format}").write_text(exported([task], format), encoding="utf-8")
    assert [it.check.answer_unit for it in read_file(path).tasks] == ["km"]


def test_a_unit_changes_no_id_that_a_store_may_have():
    bare, with_unit = (
        reflectlab.load_tasks({"prompt": "How far?", "expected": it, "tolerance": 1})[0]
        for it in ("5", "5 km")
    )
    assert bare.id == with_unit.id


def test_a_column_of_y_and_n_is_yes_and_no():
    rows = [{"question": "Is SSO included?", "answer": it} for it in "YN"]
    outcomes = [reflectlab.grade("Yes, it is.", task=it) for it in reflectlab.load_tasks(rows)]
    assert [it.outcome for it in outcomes] == ["right", "wrong"]


async def test_the_editor_shows_and_keeps_a_saved_unit():
    task = make_task(id="a", prompt="How far is it?", kind="number", expected="5 km")
    async with hosting(EditorScreen, task) as (_, editor):
        assert editor.form.extras["answer_unit"].parent.display
        assert editor.form.draft.to_task().check == task.check
