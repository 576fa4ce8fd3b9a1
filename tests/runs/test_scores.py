import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from reflectlab.runs.scores import mcnemar


@given(st.integers(0, 300), st.integers(1, 300))
def test_mcnemar_agrees_with_scipy(fixed, broken):
    assert mcnemar(fixed, broken) == pytest.approx(binomtest(fixed, fixed + broken).pvalue)


def test_no_change_is_no_evidence():
    assert mcnemar(0, 0) == 1
