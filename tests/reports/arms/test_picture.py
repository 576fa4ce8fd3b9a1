"""Right answers against tokens: its figures, its sentences and its three drawings."""

import random
from itertools import combinations
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from rich.cells import cell_len
from scipy.stats import binomtest

from reflectlab.core.errors import UserError
from reflectlab.core.steps import Usage
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.report import Report
from reflectlab.reports.kinds import json_of, page_of
from reflectlab.reports.render.cost_svg import Box, chart_svg, text_width
from reflectlab.reports.render.cost_text import draw_chart
from reflectlab.reports.render.page import CostChart, CostPoint, Interval
from reflectlab.reports.statistics import wilson
from tests.reports.arms.test_report import NASTY, header, report, results, said, tasks
from tests.reports.rendering import render

SVG = "{http://www.w3.org/2000/svg}"
NAMES = ("none", "critic", "critic:a-long-name-3.3-8b-instruct", "vote:5", "tool", "test", "retry")


def points(own):
    return {it.name: it for it in page_of(own).sections[0].blocks[-1].points}


def texts(svg):
    return [it.text for it in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_a_points_cost_is_the_first_answers_and_the_arms_over_what_was_scored():
    rows = results("rwwd", critic="rrdd")
    costs = [100, 200, 5000, 7000, 10, 30, 9000, 0]
    rows = [replace(it, usage=Usage(cost, cost)) for it, cost in zip(rows, costs, strict=True)]
    own = Report(header("critic"), tasks(4), rows)
    none, critic = points(own).values()
    assert (none.tokens, critic.tokens) == (2 * 5300 / 3, 340)
    assert json_of(own)["arms"]["critic"]["tokens_per_task"] == 340
    wanted = binomtest(1, 3).proportion_ci(method="wilson")
    assert (none.interval.low, none.interval.high) == pytest.approx(tuple(wanted))
    assert "the smallest n of a point is 2" in said(own)


def test_the_sentences_say_what_helped_what_harmed_and_the_cost():
    first = "w" * 9 + "r" * 9
    text = said(report(first, critic="w" * 18, tool="r" * 18, retry="r" * 18))
    assert (
        "What helped beyond chance: tool (9 fixed, 0 broken); what did harm: critic (0 fixed, 9 "
        "broken). In tokens, a task cost 15 with the first answer alone, 30 with critic and 30 "
        "with tool."
    ) in text
    assert (
        text.index("What helped") < text.index("●a first answer only") < text.index("Right answers")
    )


def test_an_arm_whose_share_would_flatter_is_named_and_not_drawn():
    own = report("rw", test="rd", critic="rr")
    assert list(points(own)) == ["none", "critic"]
    assert "Not drawn, with no share yet: test." in " ".join(texts(render(own, "svg")))


def test_tokens_that_are_unknown_are_not_drawn_as_none():
    rows = [replace(it, usage=None) for it in results("rw", critic="rr")]
    own = Report(header("critic"), tasks(2), rows)
    assert [it.tokens for it in points(own).values()] == [None, None]
    assert "the cost is not known" in said(own) and "unknown" in texts(render(own, "svg"))


def test_labels_that_would_shorten_alike_stay_whole():
    arms = ("critic:x/big@http://a/v1", "critic:x/big@http://b/v1", "critic:x/huge@http://a/v1")
    own = report("w", **dict.fromkeys(arms, "r"))
    assert list(points(own)) == ["none", *arms[:2], "critic:huge"]


def test_the_svg_stands_alone_and_marks_the_key_without_colour():
    named = replace(header("vote:5", "test", model=NASTY + "\uffff"), title=NASTY)
    own = Report(named, tasks(2), results("rw", **{"vote:5": "rw"}, test="rr"))
    found = texts(svg := render(own, "svg"))
    assert {"vote:5", "test*", "* uses the expected answer", "tokens per task", "100%"} <= set(
        found
    )
    assert any(it.startswith("n = 2 tasks.") for it in found)
    assert "<script" not in svg and 'stroke-dasharray="4 3"' in svg
    assert 'class="cost"' in render(own, "html")


def test_with_nothing_to_draw_the_svg_is_refused():
    with pytest.raises(UserError, match="no answer was scored"):
        render(report("dd"), "svg")
    other = Report(header(), tasks(1, prompt="Other?"), results("r"))
    with pytest.raises(UserError, match="share no task"):
        render(Comparison(report("r"), other), "svg")


def made_up(seed):
    """Few tasks and few costs make many points fall together."""
    dice = random.Random(seed)
    runs, total = 1 + seed % 3, dice.choice([2, 20, 5000])
    costs = dice.choice([[200], [0, 1], [None, 300], [90, 40_000], range(150, 1500)])
    drawn = []
    for run in range(runs):
        for name in NAMES:
            right = dice.randint(total // 2, total)
            interval = Interval(right / total, *wilson(right, total))
            drawn.append(CostPoint(name, run, interval, dice.choice(costs), False, name == "test"))
    return CostChart(drawn, [f"{'模型-' * 20}{run}" for run in range(runs)], total)


@pytest.mark.parametrize("seed", range(12))
def test_no_label_of_the_svg_covers_another_or_leaves_the_page(seed):
    root, boxes = ElementTree.fromstring(chart_svg(chart := made_up(seed), "Title")), []
    for text in (it for it in root.iter(f"{SVG}text") if it.get("paint-order")):
        x, y, width = float(text.get("x")), float(text.get("y")), text_width(text.text)
        left = x - width * (text.get("text-anchor") == "end")
        boxes.append(Box(left, y - 11, left + width, y + 3))
    assert len(boxes) >= len(chart.points)
    assert not any(one.meets(two) for one, two in combinations(boxes, 2))
    assert all(it.left > 0 and it.right < int(root.get("width")) and it.top > 0 for it in boxes)


@pytest.mark.parametrize("width", [24, 56, 76, 116])
def test_in_characters_every_letter_of_the_key_is_in_the_plot_once(width):
    for chart in map(made_up, range(12)):
        lines = list(draw_chart(chart, width))
        assert max(cell_len("".join(text for text, _ in line)) for line in lines) <= width
        marked = [text for line in lines for text, tone in line if tone in ("point", "keyed")]
        in_key = [text[1] for text in marked if len(text) == 2]
        in_plot = [text for text in marked if len(text) == 1 and text.isalpha()]
        assert len(in_key) == len(chart.points) and sorted(in_plot) == sorted(set(in_key))


def test_in_characters_a_point_stands_at_its_ticks():
    point = CostPoint("none", 0, Interval(0.4, 0.2, 0.6), 400)
    chart = CostChart([point, CostPoint("tool", 0, point.interval, 1000)], ["small"], 9)
    lines = ["".join(text for text, _ in line) for line in draw_chart(chart, 50)]
    column = next(it for it in lines if it.startswith(" 40%")).index("●a")
    ends = [next(it for it in lines if it.startswith(tick))[column] for tick in (" 60%", " 20%")]
    assert ends == ["┬", "┴"]
    assert next(it for it in lines if " 400 " in it).index("400") + 1 == column
