import subprocess
import sys

import pytest

from reflectlab.checks.grading import grade_reply
from reflectlab.checks.kinds import regex
from reflectlab.checks.reviews.verdict import read_verdict
from reflectlab.checks.spec import Check

DATE = Check("date", "2027-02-24")
FIVE = Check("number", 5)


def grade(check, reply, **options):
    return grade_reply(check, reply, prompt="Work it out.", lang="en", **options)


@pytest.mark.parametrize(
    ("check", "reply", "read"),
    [
        (DATE, "Counting.\r\n**ANSWER:** February 24th, 2027.\r\n", "February 24th, 2027"),
        (DATE, "Zaz\u0307o\u0301łc\u0301\nODPOWIEDZ\u0301: 24 lutego 2027 r.", "24 lutego 2027"),
        (FIVE, r"İ ß so $\boxed{\frac{10}{2}}$", r"\frac{10}{2}"),
        (FIVE, "It costs 2 + 3 = **5** euros.", "5"),
        (Check("contains", "feijão"), "E\u0301 FEIJA\u0303O.", "FEIJA\u0303O"),
        (Check("regex", "ç.o"), "e\u0301 ac\u0327a\u0303o!", "c\u0327a\u0303o"),
    ],
)
def test_the_span_points_into_the_reply_as_passed(check, reply, read):
    result = grade(check, reply)
    assert result.outcome == "right"
    assert reply[slice(*result.span)] == result.read == read


@pytest.mark.parametrize(
    ("check", "reply", "detail"),
    [
        (DATE, "ANSWER: 23 February 2027", "The date is 1 day early."),
        (DATE, "ANSWER: Friday, 24 February 2027", "The weekday beside it does not fit"),
        (DATE, "ANSWER: 03/04/2027", '"03/04/2027" can be read day first or month first.'),
        (DATE, "ANSWER: 24 February", "no year"),
        (FIVE, "ANSWER: 7.5", "too high by 2.5"),
        (FIVE, "ANSWER: -95.00", "too low by 100."),
        (Check("number", 0.1), "ANSWER: 0.3", "too high by 0.2."),
        (Check("number", 10**40), f"ANSWER: {10**40 + 1}", "too high by 1."),
        (FIVE, "ANSWER: 5 or 6", '"5 or 6" gives more than one value.'),
        (FIVE, "ANSWER: not 5", "rejects"),
    ],
)
def test_the_detail_says_why(check, reply, detail):
    assert detail in grade(check, reply).detail


def test_strict_reading_needs_a_label():
    assert grade(FIVE, "It is 5.").unlabelled
    assert grade(FIVE, "It is 5.", strict=True).outcome == "no_answer"
    labelled = grade(FIVE, "The answer is 5.", strict=True)
    assert (labelled.outcome, labelled.unlabelled) == ("right", False)


def test_only_the_last_digits_of_a_float_are_forgiven():
    assert grade(Check("number", 1 / 3), "ANSWER: 1/3").outcome == "right"
    assert grade(Check("number", 1 / 3), "ANSWER: 0.333").outcome == "wrong"
    assert grade(Check("number", 10**20), f"ANSWER: {10**20 + 1}").outcome == "wrong"


def test_a_regex_that_runs_out_of_time_is_not_the_models_fault(monkeypatch):
    monkeypatch.setattr(regex, "MATCH_SECONDS", 0.01)
    assert grade(Check("regex", "(a|aa)+$"), "a" * 80 + "!").outcome == "down"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        pytest.param("ANSWER: 5\n" + "more words\n" * 100_000, "right", id="long"),
        pytest.param("word " * 100_000 + "so it is 5", "right", id="one line"),
        pytest.param("ANSWER: 5\n" + "ANSWER:\n" * 100_000, "right", id="labels"),
        pytest.param("ANSWER: 5" + "0" * 100_000, "no_answer", id="digits"),
        pytest.param("ANSWER: " + "5 " * 100_000, "no_answer", id="values"),
    ],
)
def test_runaway_replies(reply, outcome):
    assert grade(FIVE, reply).outcome == outcome


def test_the_verdicts_span_is_its_words():
    review = "1. Fine.\n**WERDYKT:** nie jest poprawna."
    assert review[slice(*read_verdict(review).span)] == "nie jest poprawna"


def test_importing_the_checks_loads_no_heavy_library():
    code = "import sys, reflectlab.checks.grading; print({'babel', 'regex'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
