import random

import pytest
from scipy import stats

from reflectlab.reports.pairs.report import Share
from reflectlab.reports.probes.paired import paired_difference
from reflectlab.reports.render.text_bars import whisker


@pytest.mark.parametrize("count", [2, 3, 4, 6, 7, 12, 31, 200, 5001])
def test_a_paired_difference_is_scipys(count):
    draw = random.Random(count)
    before = [draw.uniform(1, 5) for _ in range(count)]
    after = [it + draw.gauss(count**-0.5, 1) for it in before]
    found = paired_difference([a - b for a, b in zip(after, before, strict=True)])
    test = stats.ttest_rel(after, before)
    assert (found.low, found.high) == pytest.approx(tuple(test.confidence_interval()))
    assert found.p_value == pytest.approx(test.pvalue)


@pytest.mark.parametrize(("difference", "p"), [(0.0, 1), (2.0, 0)])
def test_differences_that_never_vary(difference, p):
    found = paired_difference([difference] * 8)
    assert (found.low, found.mean, found.high, found.p_value) == (*[difference] * 3, p)


@pytest.mark.parametrize(("count", "total"), [(0, 6), (67, 100), (12, 12)])
def test_a_shares_interval_is_scipys(count, total):
    interval = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert Share(count, total).interval == pytest.approx(tuple(interval))


def test_a_whisker_shows_whether_its_interval_holds_zero():
    assert whisker(2, (1, 3), (-4, 4), 9, mark=0) == "····│─●─·"
    assert whisker(1, (-1, 9), (-4, 4), 9, mark=0) == "···─┼●───"
