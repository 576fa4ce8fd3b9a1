import csv
import io
import json
import re

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.reports.arms.report import Report
from reflectlab.reports.export import FORMATS
from tests.reports.arms.test_report import NASTY, header, results, tasks
from tests.reports.rendering import render


@pytest.fixture
def hostile():
    odd, plain = tasks(2)
    rows = [
        replace(row, task=NASTY, grade=replace(row.grade, answer=NASTY))
        if row.task == "t0"
        else row
        for row in results("wr", test="rr")
    ]
    named = replace(header("test", model=NASTY), title=NASTY)
    return Report(named, [replace(odd, id=NASTY, group=NASTY), plain], rows)


def test_markdown_keeps_names_as_text(hostile):
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(render(hostile, "md"))
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text"}
    assert [span.content for span in spans].count(one_line(NASTY)) == 2
    assert "1/2" in [span.content for span in spans]


def test_html_is_escaped_and_stands_alone(hostile):
    page = render(hostile, "html")
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|<link|<img|src=|href=|url\(|@import|\x1b", page)
    assert '<rect class="share" y="3" width="50.00%"' in page


def test_csv_has_a_row_a_result_and_no_formula(hostile):
    rows = list(csv.DictReader(io.StringIO(render(hostile, "csv"))))
    assert [row["change"] for row in rows] == ["", "fixed", "", "unchanged"]
    assert "<script>" in rows[0]["answer"]
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]


def test_json_keeps_names_exactly(hostile):
    assert json.loads(render(hostile, "json"))["results"][0]["task"] == NASTY


@pytest.mark.parametrize("format", sorted({*FORMATS} - {"svg"}))
def test_a_run_with_no_results_exports(format):
    empty = Report(header("critic", "test", "retry", rounds=2, repeat=2), tasks(2), [])
    assert "task" in render(empty, format)


def test_an_unknown_format_names_the_known_ones(hostile):
    with pytest.raises(UserError, match="md, html, csv, json"):
        render(hostile, "pdf")
