"""Bars and intervals drawn in characters, to stand in the cell of a table."""

_EIGHTHS = " ▏▎▍▌▋▊▉"


def bar(share: float, width: int) -> str:
    whole, part = divmod(round(share * width * 8), 8)
    return f"{'█' * whole + _EIGHTHS[part].strip():·<{width}}"


def whisker(
    value: float,
    interval: tuple[float, float],
    ends: tuple[float, float],
    cells: int,
    mark: float | None = None,
) -> str:
    """`ends` are the values at the left and the right. `mark` is one to compare with, as zero."""

    def place(at: float) -> int:
        return min(cells - 1, max(0, round((at - ends[0]) / (ends[1] - ends[0]) * (cells - 1))))

    line = ["·"] * cells
    low, high = map(place, interval)
    line[low : high + 1] = "─" * (high + 1 - low)
    if mark is not None:
        line[place(mark)] = "┼" if interval[0] <= mark <= interval[1] else "│"
    line[place(value)] = "●"
    return "".join(line)
