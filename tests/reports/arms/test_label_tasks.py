from msgspec.structs import replace

from reflectlab.checks.spec import Check
from reflectlab.reports.arms.report import Report
from reflectlab.reports.kinds import json_of
from tests.reports.arms.test_report import header, results, said, tasks
from tests.reports.rendering import render


def labelled(labels, outcomes, expected, read):
    own = [
        replace(task, check=Check("label", key, labels=tuple(labels)))
        for task, key in zip(tasks(len(expected)), expected, strict=True)
    ]
    rows = [
        replace(it, grade=replace(it.grade, answer=answer))
        for it, answer in zip(results(outcomes), read, strict=True)
    ]
    return Report(header(), own, rows)


def test_the_matrix_sets_expected_against_read_and_leaves_out_what_was_down():
    own = labelled(
        ["bug", "billing", "other"],
        "rwwncd",
        ["bug", "Bug", "bug", "billing", "billing", "other"],
        ["bug", "other", "other", None, None, None],
    )
    matrix = "expected bug billing other no answer cut off bug 1 0 2 0 0 billing 0 0 0 1 1 other 0"
    assert matrix in said(own)
    assert "| bug | 1 | 0 | 2 | 0 | 0 |" in render(own, "md")
    assert ">no answer</th>" in render(own, "html").split("<h2>Labels")[1]
    assert json_of(own)["arms"]["none"]["confusion"] == {
        "labels": ["bug", "billing", "other"],
        "expected": {
            "bug": {"read": {"bug": 1, "other": 2}, "no_answer": 0, "cut_off": 0},
            "billing": {"read": {}, "no_answer": 1, "cut_off": 1},
        },
    }


def test_long_labels_are_numbered_so_that_the_matrix_fits():
    labels = [f"a rather long label {it}" for it in "abcde"]
    text = said(labelled(labels, "w", [labels[0]], [labels[4]]))
    assert "expected #1 #2 #3 #4 #5 no answer #1 a rather long label a 0 0 0 0 1 0" in text


def test_many_labels_give_the_commonest_confusions():
    labels = [f"l{it}" for it in range(77)]
    own = labelled(labels, "rnww", ["l0", "l1", "l2", "l2"], ["l0", None, "l9", "l9"])
    assert "among 77 labels. expected read tasks l2 l9 2 l1 (no answer) 1 " in said(own)
