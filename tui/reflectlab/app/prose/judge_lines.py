"""A judge's score, with the probabilities behind it as bars."""

from collections.abc import Iterator, Sequence

from textual.geometry import Size

from reflectlab.app.badges import DOUBTFUL, MUTED
from reflectlab.app.prose.line import Line, Styled, our_line
from reflectlab.core.judging import SCALE, Judge, Judgement, Jury, Rating
from reflectlab.core.text import one_line

_LONGEST_BAR = 40
_ROWS_A_JUDGE = 8
_COLUMNS = "▁▂▃▄▅▆▇█"
_LOW_COVER = 0.5


def judge_lines(judges: Sequence[Judge], found: Sequence[Judgement], room: Size) -> Iterator[Line]:
    roomy = len(judges) * _ROWS_A_JUDGE + 2 * (len(judges) > 1) <= room.height
    cells = max(4, min(room.width - len("5 100% "), _LONGEST_BAR)) if roomy else 0
    for place, judge in enumerate(judges):
        yield our_line((f"{one_line(judge.name, 60)} ", f"bold {MUTED}"), rule=True)
        if place < len(found):
            yield from _judgement(found[place], cells)
        else:
            yield our_line(("… to come. i shows the rubric, and k changes it.", MUTED))
    if (jury := Jury(found)).disagreement is not None:
        yield our_line(("jury ", f"bold {MUTED}"), rule=True)
        apart = f"  the mean; its judges are {jury.disagreement:.2f} apart"
        yield our_line((f"{jury.score:.2f} of 5", "bold"), (apart, MUTED))


def _judgement(found: Judgement, cells: int) -> Iterator[Line]:
    if found.criteria:
        for criterion, rating in zip(found.criteria, found.ratings, strict=False):
            yield our_line(one_line(criterion), gutter=((f"{_yes(rating):<9}", "$text-primary"),))
    if found.distribution:
        yield from _bars(found.distribution, cells) if cells else [_columns(found.distribution)]
    if found.score is None:
        yield our_line((f"No score. {found.why_not}", DOUBTFUL), gutter=(("? ", DOUBTFUL),))
    elif found.weighted:
        covered = min(rating.covered or 0 for rating in found.ratings)
        note = f"  weighted; covers {covered:.0%}{' of the probability' if cells else ''}"
        yield our_line(
            (f"{found.score:.2f} of 5", "bold"), (note, DOUBTFUL if covered < _LOW_COVER else MUTED)
        )
    else:
        yield our_line((f"{found.score:.3g} of 5", "bold"), ("  as written: no logprobs", DOUBTFUL))


def _bars(shares: Sequence[float], cells: int) -> Iterator[Line]:
    for point, share in zip(SCALE, shares, strict=False):
        full = round(share * cells)
        bar = ("■" * full, "$primary"), ("·" * (cells - full), f"dim {MUTED}")
        yield our_line((f"{point} ", "bold"), f"{share:4.0%} ", *bar)


def _columns(shares: Sequence[float]) -> Line:
    """The same on one row, where there is no room for five."""
    parts: list[Styled] = []
    for point, share in zip(SCALE, shares, strict=False):
        column = _COLUMNS[round(share * (len(_COLUMNS) - 1))]
        parts += [(str(point), "bold"), (column, "$primary"), (f"{share:.0%} ".ljust(5), MUTED)]
    return our_line(*parts)


def _yes(rating: Rating) -> str:
    if rating.value is None:
        return "?"
    return f"yes {rating.value:.0%}" if rating.distribution else "yes" if rating.value else "no"
