"""A review as numbered steps, each marked once the critic has tagged it."""

import msgspec
from msgspec import Struct

from reflectlab.app.widgets.badges import BAD, GOOD
from reflectlab.app.widgets.pane.line import Line, Run, Styled, make_line, restyle
from reflectlab.app.widgets.pane.markdown import Markdown, inline_runs
from reflectlab.checks.reviews.verdict import read_verdict
from reflectlab.checks.text.review_steps import step_start, step_tag

_MARKS = {True: ("✓ ", f"bold {GOOD}"), False: ("✗ ", f"bold {BAD}"), None: ("  ", "")}
_LONGEST_VERDICT_LINE = 60


class Review(Struct, frozen=True):
    markdown: Markdown = Markdown()
    number: int | None = None
    """The step that the last line belongs to."""
    begins_here: bool = True
    holds: bool | None = None

    def style(self, source: str, start: int, finished: bool) -> tuple[Line, "Review"]:
        line, markdown = self.markdown.style(source, start, finished)
        is_code = line.is_code
        is_nested = self.number is not None and source.startswith(("   ", "\t"))
        if not (is_code or is_nested) and (step := step_start(source)):
            state = Review(markdown, step.number)
            line = make_line(_step_runs(source, start, step.end), state._gutter())
        elif self.number is None or self._is_verdict(source):
            return line, Review(markdown)
        else:
            state = Review(markdown, self.number, False, self.holds)
            margin = (" " * sum(len(part) for part, _ in self._gutter()), "")
            hang = (margin[0] + line.hang[0], line.hang[1])
            gutter, indent = (margin, *line.gutter), len(margin[0]) + line.indent
            # The numbers already set the steps apart.
            hidden = line.hidden or not (is_code or source.strip())
            line = msgspec.structs.replace(
                line, gutter=gutter, indent=indent, hang=hang, hidden=hidden
            )
        return (line, state) if is_code else state._take_tag(line, source, start, finished)

    def _take_tag(
        self, line: Line, source: str, start: int, finished: bool
    ) -> tuple[Line, "Review"]:
        tag = step_tag(source, finished)
        if tag is None:
            return line, self
        # The mark stands for the tag. One that contradicts it stays in the text.
        if self.holds in (None, tag.holds):
            runs = restyle(line.runs, (start + tag.span[0], start + tag.span[1]), None)
            while runs and not runs[0][0].strip():
                del runs[0]
            if runs:
                text, style, at = runs[0]
                runs[0] = (text.lstrip(), style, at + len(text) - len(text.lstrip()))
            line = make_line(runs, line.gutter)
            line = msgspec.structs.replace(line, hidden=not runs and not self.begins_here)
        return line, msgspec.structs.replace(self, holds=tag.holds and self.holds is not False)

    def _is_verdict(self, source: str) -> bool:
        short = 0 < len(source) <= _LONGEST_VERDICT_LINE
        return short and read_verdict(source).verdict is not None

    def _gutter(self) -> tuple[Styled, ...]:
        return (f"{self.number:<2} ", "bold $text-primary"), _MARKS[self.holds]

    def mark(self) -> tuple[bool, tuple[Styled, ...]] | None:
        return None if self.number is None else (self.begins_here, self._gutter())


def _step_runs(source: str, start: int, end: int) -> list[Run]:
    """The text after the number, where a bold title may have begun before it."""
    return restyle(inline_runs(source, start), (start, start + end), None)
