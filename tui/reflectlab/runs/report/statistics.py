"""The two formulas behind every interval and p value."""

from math import sqrt

_Z_95 = 1.959963984540054
SIGNIFICANT = 0.05


def wilson(right: float, total: float) -> tuple[float, float]:
    """The 95% Wilson score interval of a share. With nothing scored, any share is possible."""
    if not total:
        return 0.0, 1.0
    square = _Z_95 * _Z_95
    middle = (right + square / 2) / (total + square)
    reach = _Z_95 * sqrt(right * (total - right) / total + square / 4) / (total + square)
    return 0.0 if right == 0 else middle - reach, 1.0 if right == total else middle + reach


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided chance of a split this uneven, if the arm made no difference."""
    changed = fixed + broken
    tail = ways = 1
    for few in range(min(fixed, broken)):
        ways = ways * (changed - few) // (few + 1)
        tail += ways
    return min(1.0, 2 * tail / (1 << changed))
