import msgspec
import pytest

from reflectlab.checks.grading import grade_reply
from reflectlab.checks.spec import Check, Fact
from reflectlab.core.explanations import explain
from reflectlab.core.outcomes import CheckFault, Grade, Outcome
from reflectlab.core.steps import CheckStep
from reflectlab.core.translation import use_language
from reflectlab.runs.log.history import read_run, recordings
from tests.translations import write_pseudo_language

FACTS = (Fact("ticket", "text", "INC-7"), Fact("branches", "number", 77))
CHECK = Check("facts", FACTS, max_words=5, decoys=(Fact("old", "text", "OPS-3"),))


def found(grade):
    return grade.score, [(fault.code, fault.name) for fault in grade.faults]


@pytest.mark.parametrize(
    ("check", "reply", "score", "faults"),
    [
        (Check("number", 4), "Answer: 4", 1, []),
        (Check("number", 4), "Answer: 5", 0, [("wrong", "")]),
        (Check("number", 4), "", 0, [("no_answer", "")]),
        (Check("contains", "fox"), "A dog", 0, [("wrong", "")]),
        (CHECK, "INC-7 at 77 branches", 1, []),
        (CHECK, "INC-7, OPS-3, 77 branches", 1, [("decoy", "old")]),
        (CHECK, "See INC-7", 0.5, [("missing", "branches")]),
        (CHECK, "INC-7 is at all our 77 branches", 0, [("over_limit", "")]),
        (CHECK, "", 0, [("missing", "ticket"), ("missing", "branches")]),
    ],
)
def test_a_grade_has_a_score_and_named_faults(check, reply, score, faults):
    assert found(grade_reply(check, reply, prompt="", lang="en")) == (score, faults)


def test_only_a_reply_that_was_down_or_had_no_key_has_no_score():
    assert found(Grade(Outcome.DOWN, "")) == (None, [])
    assert found(Grade(Outcome.NO_ANSWER, "", keyless=True)) == (None, [])
    assert found(Grade(Outcome.CUT_OFF, "")) == (0, [("cut_off", "")])


def test_a_checks_own_score_and_faults_survive_the_log():
    untidy = CheckFault("untidy", explain("test.untidy", "untidy"), costs=False)
    grade = Grade(Outcome.WRONG, "", part_score=0.25, own_faults=(untidy,))
    read = msgspec.json.decode(msgspec.json.encode(grade), type=Grade)
    assert found(read) == (0.25, [("wrong", ""), ("untidy", "")])
    assert {*read.faults} == {*grade.faults}


@pytest.mark.parametrize("entry", recordings(), ids=lambda entry: entry.path.stem)
def test_every_recorded_grade_has_them(entry):
    run = read_run(entry)
    steps = (step for step in run.steps if isinstance(step, CheckStep))
    for grade in (it.grade for it in (*steps, *run.results.values()) if not it.grade.keyless):
        is_right = grade.outcome is Outcome.RIGHT
        assert 0 <= grade.score <= 1
        assert (grade.score == 1) == is_right != any(fault.costs for fault in grade.faults)


def test_a_fault_is_translated_for_people_and_not_for_scripts(tmp_path):
    [fault] = grade_reply(CHECK, "See INC-7", prompt="", lang="en").faults
    write_pseudo_language(tmp_path)
    use_language("pl", tmp_path)
    try:
        assert str(fault.text) == "«lacks «branches»»"
        assert fault.as_json == {"code": "missing", "name": "branches", "text": "lacks branches"}
    finally:
        use_language("en")
