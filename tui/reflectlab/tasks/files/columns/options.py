"""The columns that hold a question's options."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from reflectlab.tasks.files.columns.assignment import Assignment
from reflectlab.tasks.files.columns.headers import KEY
from reflectlab.tasks.files.option_cells import has_flags
from reflectlab.tasks.files.words import column_names, has_column
from reflectlab.tasks.option_lines import LETTERS

_SERIES = (LETTERS.lower(), [str(n) for n in range(26)], [str(n) for n in range(1, 27)])
_FROM_TWO = ([str(n) for n in range(2, 27)],)
_LONGEST_DOUBTFUL_RUN = 3
_NAMES_AN_OPTION = re.compile(r"\W?(?:\w+[ _])?[a-z](?:\W.*)?|[a-z]+ ?\d")


def assign_options(columns: Assignment) -> None:
    if columns.found_options():
        return
    columns.assign("marked options", column_names("marked_options"))
    if not columns.found_options():
        keys = [it for it in columns.written if it in column_names(*KEY)]
        names = (it for it in column_names("options") if keys != [it] or columns.has("expected"))
        columns.assign("options", filter(columns.holds_many, names))
    if not columns.found_options() and has_flags(columns.first("answers")):
        columns.assign("options", ["answers"])
    if not columns.found_options():
        stems = [*column_names("option_stem"), ""]
        runs = [run for run in _runs(columns, stems) if _are_options(columns, run)]
        columns.spread("options", runs[0] if runs else [])
    if not columns.found_options():
        run = next(_runs(columns, column_names("wrong_stem"), least=1), [])
        if has_column(columns.written, "key") and not run:
            # The right one stands in the place of `Answer 1`.
            rest = _runs(columns, column_names("option_stem"), series=_FROM_TWO)
            run = next((it for it in rest if f"{it[0][:-1]}1" not in columns.written), [])
        columns.spread("wrong", [*run, *column_names("wrong", "wrong_list")])


def _runs(
    columns: Assignment,
    stems: Iterable[str],
    least: int = 2,
    series: Sequence[Sequence[str]] = _SERIES,
) -> Iterator[list[str]]:
    """Each series of columns such as Option A, Option B, or sol1, sol2."""
    squeezed = {name.replace(" ", ""): name for name in columns.written}
    for stem in stems:
        for ends in series:
            names = (stem.replace(" ", "") + end for end in ends)
            if len(run := list(takewhile(squeezed.__contains__, names))) >= least:
                yield [squeezed[name] for name in run]


def _are_options(columns: Assignment, run: list[str]) -> bool:
    """`a` and `b` may as well be the terms of a sum, and `answer 1` a saved reply."""
    stem = run[0][:-1].strip()
    if len(run) > _LONGEST_DOUBTFUL_RUN or (stem and stem not in column_names("answer")):
        return True
    keys = (it for it in column_names(*KEY) if it in columns.written and it not in run)
    key = columns.name_of("expected") or next(keys, "")
    cells = [[str(it).strip().lower() for it in columns.sample(name)] for name in (key, *run)]
    places = [str(at) for at in range(len(run) + 1)]
    fits = [
        own in (*options, *places) or bool(_NAMES_AN_OPTION.fullmatch(own))
        for own, *options in zip(*cells, strict=True)
        if options[0] != "none"
    ]
    return 2 * sum(fits) >= len(fits)
