"""`test` and `retry` cannot break an answer, so only one against the other shows anything."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from reflectlab.app.lessons.facts import report_facts
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.comparison_content import comparison_page
from reflectlab.reports.arms.comparison_json import comparison_json
from reflectlab.reports.arms.report import Report
from reflectlab.reports.kinds import json_of, page_of
from reflectlab.reports.render.page import Note
from tests.reports.arms.test_report import header, report, results, said, tasks
from tests.reports.rendering import render

WRONG, RIGHT = "w" * 8, "r" * 8


def claims(page):
    notes = (it for section in page.sections for it in section.blocks if isinstance(it, Note))
    said = ("be chance", "What helped")
    return [it.text for it in notes if any(words in it.text for words in said)]


@pytest.mark.parametrize("arm", ["test", "retry"])
def test_alone_neither_is_tested(arm):
    own = report(WRONG, **{arm: RIGHT})
    found = json_of(own)
    assert (found["arms"][arm]["fixed"], found["arms"][arm]["p_value"]) == (8, None)
    assert found["groups"][""][arm]["p_value"] is None
    assert claims(page_of(own)) == []
    assert "chance" not in render(own, "html") + render(own, "md")
    assert f"{arm}.p" not in report_facts(own, Path())


def test_test_is_tested_against_retry_in_the_whole_and_in_each_group():
    grouped = [replace(task, group="ab"[n >= 6]) for n, task in enumerate(tasks(8))]
    own = Report(header("test", "retry"), grouped, results(WRONG, test=RIGHT, retry="wwwwwwrd"))
    found = json_of(own)
    assert [found["arms"][arm]["p_value"] for arm in ("test", "retry")] == [1 / 32, None]
    assert found["arms"]["test"]["against_retry"] == {"pairs": 7, "better": 6, "worse": 0}
    assert [group["test"]["p_value"] for group in found["groups"].values()] == [1 / 32, 1]
    assert claims(page_of(own)) == [
        "What helped beyond chance: test (using the expected answer: 6 better than retry, "
        "0 worse).",
        "test against retry: 6 better, 0 worse: this is unlikely to be chance, p = 0.031.",
    ]
    facts = report_facts(own, Path())
    assert (facts["test.p"], facts["test_p"], "retry.p" in facts) == ("0.031", "0.031", False)


def test_as_much_luck_in_both_shows_nothing():
    own = report(WRONG, test=RIGHT, retry=RIGHT)
    assert (json_of(own)["arms"]["test"]["p_value"], claims(page_of(own))) == (1, [])


def test_a_control_that_was_down_is_no_control():
    assert json_of(report(WRONG, test=RIGHT, retry="d" * 8))["arms"]["test"]["p_value"] is None


@pytest.mark.parametrize(("rounds", "p"), [(1, 1 / 128), (5, None)])
def test_more_rounds_are_not_tested_against_fewer(rounds, p):
    after = Report(header("retry", rounds=rounds), tasks(8), results(WRONG, retry=RIGHT))
    comparison = Comparison(report(WRONG, retry=WRONG), after)
    assert comparison_json(comparison)["arms"]["retry"]["p_value"] == p
    assert bool(claims(comparison_page(comparison))) is bool(p)


def test_an_outage_that_takes_only_failures_from_a_share_is_owned_up_to():
    assert "as low as 2/5" in said(report("rrwwwd", test="rrdddd"))
    assert "as low as" not in said(report("rrwd", test="rrwd"))
