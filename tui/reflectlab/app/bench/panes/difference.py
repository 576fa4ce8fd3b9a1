"""Word difference: two texts as lines, each with the words that the other lacks marked."""

import re
from collections.abc import Iterable
from itertools import accumulate

from reflectlab.app.widgets.pane.line import OURS, Line, Run, make_line

_WORD = re.compile(r"\s*\S+")
_LONGEST_LINE = 4000
# Indel keeps the most words in common, but its memory grows with the square of the length.
_MOST_WORDS_FOR_INDEL = 20_000


def word_difference(
    left: str, right: str, styles: tuple[str, str]
) -> tuple[list[Line], list[Line]]:
    if left == right:
        lines = _lines([(left, "")])
        return lines, lines
    # It takes 4 MB, and few people compare.
    from rapidfuzz.distance import Indel, Levenshtein

    words = _WORD.findall(left), _WORD.findall(right)
    method = Indel if max(map(len, words)) <= _MOST_WORDS_FOR_INDEL else Levenshtein
    bare = [list(map(str.lstrip, side)) for side in words]
    changes = [op for op in method.opcodes(bare[0], bare[1]) if op.tag != "equal"]
    return (
        _marked(left, words[0], [(op.src_start, op.src_end) for op in changes], styles[0]),
        _marked(right, words[1], [(op.dest_start, op.dest_end) for op in changes], styles[1]),
    )


def _marked(
    text: str, words: list[str], changes: Iterable[tuple[int, int]], style: str
) -> list[Line]:
    starts = [0, *accumulate(map(len, words))]
    parts, at = [], 0
    for first, last in changes:
        if first < last:
            start = starts[first + 1] - len(words[first].lstrip())
            parts += [(text[at:start], ""), (text[start : starts[last]], style)]
            at = starts[last]
    return _lines([*parts, (text[at:], "")])


def _lines(parts: Iterable[tuple[str, str]]) -> list[Line]:
    rows: list[list[Run]] = [[]]
    length = 0
    for text, style in parts:
        first, *others = text.split("\n")
        if length > _LONGEST_LINE:
            rows.append([])
            length = 0
        rows[-1].append((first, style, OURS))
        rows += [[(line, style, OURS)] for line in others]
        length = len(others[-1]) if others else length + len(first)
    return [make_line(row) for row in rows]
