"""The numbered steps of a review, and the mark that the critic gave each one."""

import re

from msgspec import Struct

from reflectlab.checks.folding import Span, folded
from reflectlab.checks.grammar import pattern

# Only a line's two ends are looked at, so the cost does not grow with its length.
_EDGE = 80
_STEP = (
    r"[\s#>*_•-]{0,12}(?:"
    r"<step> ?#?(?P<named>\d{1,4})(?![\w]|[.,]\d)(?=[*_]{0,2}(?: ?[-:.)—(\[]|\s*$)|[*_]{2} )"
    r"|\(?(?P<listed>\d{1,3})(?=[*_]{0,2}[.)](?:[*_]{0,2}(?:\s|$)|\*\*)))"
    r"(?:[*_]{1,2}(?=[-:.)\s]|$))?(?: ?[:.)—]| ?-(?!\d))?(?:[*_]{1,2}(?=\s|$))?\s*"
)
_MARK = r"(?:(?P<fails><fails>)|<holds>)"
_TAG = rf"[*_`]{{0,3}}[\[(][*_` ✓✗]{{0,4}}{_MARK}[*_` .!]{{0,4}}[\])][*_`]{{0,3}}"
_BARE = rf"(?:(?<=[-:—→.] )|(?<=—)|^)\s*(?P<tag>[*_`]{{0,3}}{_MARK}[.!]?[*_`]{{0,3}})[.!\s✓✗✅❌]*$"
_CHOICE = r"[\"' ,]*(?:/|\||<alternative>|<conjunction>)?[\"' ]*"


class StepStart(Struct, frozen=True):
    number: int
    end: int
    """Where the step's own text begins."""


class StepTag(Struct, frozen=True):
    holds: bool
    span: Span


def step_start(line: str) -> StepStart | None:
    view = folded(line[:_EDGE])
    if not (match := pattern(_STEP).match(view.text)):
        return None
    return StepStart(int(match["named"] or match["listed"]), view.locate(*match.span())[1])


def _is_echoed(tags: list[re.Match[str]]) -> bool:
    """Whether the last tag is quoted from the instructions, as in "[holds] or [fails]"."""
    last, text = tags[-1], tags[-1].string
    if pattern(r"[\"']?(?: ?[/|]| <alternative>(?: *$| [\"'*`]*[\[(]))").match(text, last.end()):
        return True
    return len(tags) > 1 and bool(
        tags[-2]["fails"] != last["fails"]
        and pattern(_CHOICE).fullmatch(text, tags[-2].end(), last.start())
    )


def _closing_tag(line: str, finished: bool) -> StepTag | None:
    offset = max(0, len(line) - _EDGE)
    view = folded(line[offset:])
    if tags := list(pattern(_TAG).finditer(view.text)):
        match = None if _is_echoed(tags) else tags[-1]
    else:
        match = pattern(_BARE).search(view.text) if finished else None
    if not match:
        return None
    start, end = view.locate(*match.span("tag" if "tag" in match.groupdict() else 0))
    return StepTag(not match["fails"], (offset + start, offset + end))


def _opening_tag(line: str) -> StepTag | None:
    view = folded(line[: 2 * _EDGE])
    step = pattern(_STEP).match(view.text)
    tags = list(pattern(_TAG).finditer(view.text, step.end() if step else 0))
    if not tags or _is_echoed(tags[:1]) or _is_echoed(tags[:2]):
        return None
    return StepTag(not tags[0]["fails"], view.locate(*tags[0].span()))


def step_tag(line: str, finished: bool) -> StepTag | None:
    """A tag with no brackets counts only in a finished line, where no more words can follow it."""
    return _closing_tag(line, finished) or _opening_tag(line)
