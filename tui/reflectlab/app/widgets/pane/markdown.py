"""Light Markdown, a line at a time. Whatever it does not know is shown as it was written."""

import re
from functools import lru_cache
from typing import Protocol, Self

from msgspec import Struct

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.pane.code import Code
from reflectlab.app.widgets.pane.line import Line, Run, Styled, make_line

_CODE = "$text-accent"
_BLOCK = re.compile(
    r"(?P<indent> {0,12})(?:(?P<heading>#{1,6} +(?=.*[^\W\d]))|(?P<bullet>[-*+] +)"
    r"|(?P<number>\d{1,6}[.)] +)|(?P<quote>> ?))"
)
_RULE = re.compile(r" {0,3}([-*_])\1{2,}\s*")
# A star after a word or a bracket is multiplication.
_INLINE = re.compile(
    r"`(?P<code>[^`]{1,300})`"
    r"|(?<![\w)*])\*\*(?P<bold>[^\s*].{0,300}?)(?<!\s)\*\*"
    r"|(?<![\w)*])\*(?P<italic>[^\s*][^*]{0,300}?)(?<!\s)\*(?![\w(*])"
)
_INLINE_STYLES = {"code": _CODE, "bold": "bold", "italic": "italic"}


class Styler(Protocol):
    """How far a reply has got. A growing line is styled again and again from the same state."""

    def style(self, source: str, start: int, finished: bool) -> tuple[Line, Self]: ...

    def mark(self) -> tuple[bool, tuple[Styled, ...]] | None:
        """Whether the last line began a step, and the gutter that its step now has."""


def inline_runs(source: str, start: int, skip: int = 0, style: str = "") -> list[Run]:
    runs = []
    if "*" in source or "`" in source:
        for found in _INLINE.finditer(source, skip):
            name = found.lastgroup or ""
            runs.append((source[skip : found.start()], style, start + skip))
            runs.append((found[name], f"{style} {_INLINE_STYLES[name]}", start + found.start(name)))
            skip = found.end()
    runs.append((source[skip:], style, start + skip))
    return runs


class Markdown(Struct, frozen=True):
    code: Code = Code()

    def style(self, source: str, start: int, finished: bool) -> tuple[Line, "Markdown"]:
        line, code = self.code.take(source, start)
        if line is None:
            is_rule = finished and _RULE.fullmatch(source)
            line = make_line([], rule=True) if is_rule else _prose(source, start)
        return line, Markdown(code)

    def mark(self) -> None:
        return None


def _prose(source: str, start: int) -> Line:
    block = _BLOCK.match(source)
    if not block:
        return make_line(inline_runs(source, start))
    indent, end = block["indent"], block.end()
    if block["heading"]:
        return make_line(inline_runs(source, start, end, "bold $text-primary"))
    if block["quote"]:
        bar = (f"{indent}▎ ", MUTED)
        return make_line(inline_runs(source, start, end, "italic"), (bar,), hang=bar)
    marker = "•" if block["bullet"] else block["number"].strip()
    return make_line(inline_runs(source, start, end), _list_gutter(indent, marker))


@lru_cache(256)
def _list_gutter(indent: str, marker: str) -> tuple[Styled, ...]:
    """The items of a long list share them."""
    return ((f"{indent}{marker} ", "$text-primary"),)
