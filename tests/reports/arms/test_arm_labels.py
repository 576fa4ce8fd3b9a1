"""Reports follow from the table of arms, and an arm's label is a user's text."""

import csv
import io

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from rich.cells import cell_len

from reflectlab.api.summary import plain_text, summary
from reflectlab.core.outcomes import Verdict
from reflectlab.core.steps import ServerInfo
from reflectlab.patterns.arms import table
from reflectlab.reports.arms import report as report_module
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.comparison_content import comparison_page
from reflectlab.reports.arms.comparison_json import comparison_json
from reflectlab.reports.arms.report import Report
from reflectlab.reports.kinds import json_of, page_of
from reflectlab.reports.render.layout import Layout
from tests.reports.arms.test_report import header, pick, report, results, said, tasks
from tests.reports.rendering import render

LONG = "critic:org/some_model-7B-Instruct@http://a-long-host-name.test:8000/v1"
ODD = "critic:<b>*x*_y_|[z](w)\x1b[2J"


def reviewed(*labels, **served):
    """Of one wrong answer, which only the first critic catches and has fixed."""
    first, *others = results("w", **dict.fromkeys(labels, "w") | {labels[0]: "r"})
    verdicts = [Verdict.INCORRECT, *[Verdict.CORRECT] * len(others)]
    rows = [replace(it, reviewed=True, verdict=verdicts[at]) for at, it in enumerate(others)]
    return Report(replace(header(*labels), named_servers=served), tasks(1), [first, *rows])


def test_each_critic_has_its_own_figures_and_is_named():
    own = reviewed("critic", "critic:big")
    arms = json_of(own)["arms"]
    assert pick(arms["critic"], "caught", "missed", "fixed") == [1, 0, 1]
    assert pick(arms["critic:big"], "caught", "missed", "fixed") == [0, 1, 0]
    _, usual, big = said(own).split("The critic against the checker: ")
    assert usual.startswith("critic group") and "author's own model" in usual
    assert big.startswith("critic:big group") and "The critic is big." in big
    assert said(own).count("caught or missed") == 1


def test_a_long_label_is_folded_and_the_figures_stay_in_columns():
    lines = summary(reviewed("critic", LONG)).splitlines()
    headings, *rows, last = lines[lines.index("Right answers") + 1 :][:5]
    assert {len(row) for row in rows} == {len(headings)}
    assert rows[-1].split()[0] + last.strip() == LONG
    assert rows[-1].split()[1:] == ["0/1", "0", "0%", "0–79%"]


@pytest.mark.parametrize("width", [16, 40, 58, 60, 80])
def test_no_line_is_wider_than_the_screen(width):
    own = reviewed("critic:" + "模型" * 30, LONG)
    layout = Layout(width, lambda bar, room: [("#" * room, "bar")])
    for page in (page_of(own), comparison_page(Comparison(own, reviewed("critic", LONG)))):
        assert max(cell_len("".join(it for it, _ in line)) for line in layout.page(page)) <= width


def test_a_label_stays_text_in_every_format():
    own, shown = reviewed(ODD), ODD.replace("\x1b", "␛")
    blocks = MarkdownIt().enable("table").parse(render(own, "md"))
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text"}
    assert f"The critic against the checker: {shown}" in [span.content for span in spans]
    assert "<b>" not in render(own, "html")
    assert [row["arm"] for row in csv.DictReader(io.StringIO(render(own, "csv")))][1] == shown
    assert ODD in json_of(own)["arms"]
    assert shown in summary(own) and "\x1b" not in summary(own) + render(own, "html")


def test_a_comparison_names_each_critic():
    label = "critic:my_big"
    before = reviewed("critic", label, **{label: ServerInfo("vllm", "http://a/v1", "old")})
    after = reviewed("critic", label, LONG, **{label: ServerInfo("vllm", "http://a/v1", "new")})
    comparison = Comparison(before, after)
    assert [
        tuple(it.values()) for it in comparison_json(comparison)["settings"] if ":" in it["setting"]
    ] == [
        (f"{label} model", "old", "new"),
        (f"{LONG} base_url", None, "http://a-long-host-name.test:8000/v1"),
        (f"{LONG} model", None, "org/some_model-7B-Instruct"),
    ]
    text = " ".join(plain_text(comparison_page(comparison)).split())
    assert f"{label} before after model old new" in text


def test_a_new_arm_is_reported_as_its_entry_in_the_table_says(monkeypatch):
    monkeypatch.setitem(table.ARMS, "hint", table.ARMS["test"]._replace(name="hint"))
    monkeypatch.setattr(report_module, "SCORED_ARMS", (*table.SCORED_ARMS, "hint"))
    own = report("www", hint="rrr", test="rww", retry="rww")
    hint = json_of(own)["arms"]["hint"]
    assert pick(hint, "p_value", "against_retry") == [0.5, {"pairs": 3, "better": 2, "worse": 0}]
    assert "hint: 3 fixed, 0 broken." in said(own)
    assert "In test, retry and hint the expected answer chooses" in said(own)
