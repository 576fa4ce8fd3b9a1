import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.style import Style

from reflectlab.app.bench.panes.review import Review
from reflectlab.app.widgets.pane.code import code_line
from reflectlab.app.widgets.pane.document import Document
from reflectlab.app.widgets.pane.line import our_line
from reflectlab.app.widgets.pane.markdown import Markdown
from reflectlab.app.widgets.pane.pane import paint_row
from reflectlab.app.widgets.pane.passage import Passage
from reflectlab.core.thinking import ThinkingSplitter

FRAGMENTS = [
    "1. ",
    "2) ",
    "- ",
    "## ",
    "**",
    "*",
    "`",
    "```",
    "\n",
    "\n\n",
    " ",
    "word",
    "漢字",
    "\t",
]
FRAGMENTS += ["[holds]", "[fails]", "VERDICT: CORRECT", "<think>", "</think>", "\x1b", "\r\n"]
FRAGMENTS += ["```python\n", "def f(", '"""']
replies = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


def write(reply, styler=None, size=None):
    document, splitter = Document(), ThinkingSplitter()
    passage, size = Passage(document, styler or Markdown()), size or len(reply) + 1
    for start in range(0, len(reply), size):
        passage.write(splitter.feed(reply[start : start + size]))
        document.measure(30)
    passage.finish(splitter.finish())
    return document, passage


def shown(document):
    lines = (line for line in document.lines if not line.hidden)
    return [("".join(text for text, _ in line.gutter) + line.text).rstrip() for line in lines]


@pytest.mark.parametrize(
    ("reply", "lines"),
    [
        ("## Step 1\n\n\n- **bold** and `code`", ["Step 1", "", "• bold and code"]),
        ("3*4*5 and 2**3 + 4**2 and (1+2)*3*(4)", ["3*4*5 and 2**3 + 4**2 and (1+2)*3*(4)"]),
        ("#### 72\nList<String> a_b_c", ["#### 72", "List<String> a_b_c"]),
        ("```\n# **as is**\n```", ["▏# **as is**"]),
        ("````md\n```\n````\n*so*", ["▏md", "▏```", "so"]),
        (
            "def f(*a, **b):\n    # *sum*\nIt *adds*.",
            ["▏def f(*a, **b):", "▏    # *sum*", "It adds."],
        ),
        ("hm\nwell</think>\n\nSo.", ["┆ hm", "┆ well", "┆", "So."]),
    ],
)
def test_markdown_is_light_and_loses_no_meaning(reply, lines):
    assert shown(write(reply)[0]) == lines


@pytest.mark.parametrize(
    ("review", "lines"),
    [
        ("1. Sum.\n[holds]\n2. Date.", ["1  ✓ Sum.", "2    Date."]),
        ("**Step 1: Sum**\nIt is off. [fails]", ["1  ✗ Sum", "     It is off."]),
        (
            "1. This holds for all n, and nothing fails.",
            ["1    This holds for all n, and nothing fails."],
        ),
        ("It all looks fine. [holds]", ["It all looks fine. [holds]"]),
        ("1. Say [holds] if so or [fails] if not.", ["1    Say [holds] if so or [fails] if not."]),
        ("1. A [holds]\nB [fails]", ["1  ✗ A", "     B [fails]"]),
        ("1. A\nVERDICT: INCORRECT\n[fails]", ["1    A", "VERDICT: INCORRECT", "[fails]"]),
    ],
)
def test_a_step_has_only_the_mark_that_the_critic_gave_it(review, lines):
    assert shown(write(review, Review())[0]) == lines


@given(replies, st.integers(1, 7), st.sampled_from([Markdown(), Review()]))
def test_a_stream_ends_up_as_the_whole_text_would(reply, size, styler):
    streamed, whole = write(reply, styler, size)[0], write(reply, styler)[0]
    assert streamed.lines == whole.lines
    assert streamed.measure(30) == whole.measure(30)


@given(replies, replies)
def test_a_highlight_lands_on_its_span(before, after):
    document, passage = write(f"{before}</think>{before} NEEDLE {after}".replace("<think>", ""))
    if (start := passage.text.find("NEEDLE")) >= 0:
        passage.highlight((start, start + 6), "marked")
        runs = [
            text for line in document.lines for text, style, _ in line.runs if style == "marked"
        ]
        assert runs == ["NEEDLE"]


@given(st.text("ab 漢😀é", max_size=200), st.integers(8, 40))
def test_rows_cover_the_line_and_fit_the_width(text, width):
    starts = our_line(text).row_starts(width)
    rows = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    assert "".join(rows) == text
    assert all(cell_len(row.rstrip()) <= width for row in rows)


def test_an_endless_line_is_kept_whole_in_parts():
    reply = "endless words " * 3000 + "x" * 9000
    document, _ = write(reply, size=500)
    assert "".join(line.text for line in document.lines) == reply
    assert max(len(line.text) for line in document.lines) <= 4000


def test_a_string_keeps_its_colour_across_lines_and_no_further():
    code = 'text = """one\nif two\n\nthree""" if 4 else None\nimport five'
    lines = write(f"```python\n{code}\n```")[0].lines
    styles = {text: style for line in lines for text, style, _ in line.runs}
    assert styles['"""one'] == styles["if two"] == styles['three"""'] != styles["import"]
    assert styles["if"] == styles["import"] != styles["4"]


@given(st.integers(0, 50), st.text("ab 漢(", max_size=100), st.integers(9, 40))
def test_wrapped_code_loses_nothing_and_fits_under_its_indentation(spaces, text, width):
    line = code_line([(" " * spaces + text, "", 0)])
    bounds = pairwise([*line.row_starts(width), len(line.text)])
    rows = [paint_row(line, 0, it, width, None, lambda name: Style()).text for it in bounds]
    assert re.sub("[▏↳ ]", "", "".join(rows)) == text.replace(" ", "")
    assert all(row.startswith(f"▏{' ' * line.lead(width)}↳") for row in rows[1:])
