"""Code in a text, found and coloured a line at a time. Pygments loads with the first such line."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.pane.line import OURS, Line, Run, make_line

if TYPE_CHECKING:
    from pygments.lexer import Lexer

PYTHON = "python"
CODE_BAR = ("▏", MUTED)
_FENCE = re.compile(r"\s*(?P<ticks>```+)\s*(?P<language>[\w+#-]{0,20})[^`]*")
_BARE_PYTHON = re.compile(
    r"(async )?def \w+\(|class \w+(\(.*\))?:|from [\w.]+ import |import [\w.]+( as \w+)?\s*$"
)
_MORE_PYTHON = re.compile(r"$|[\s#@)\]}]|(assert|if|for|while) |[\w.]+( = |\()")
# Bold and italic tell the parts apart where there is no colour.
_STYLES = {
    "Keyword.Constant": "$text-warning",
    "Keyword": "bold $text-accent",
    "Operator.Word": "bold $text-accent",
    "Name.Function": "bold $text-primary",
    "Name.Class": "bold $text-primary",
    "Name.Builtin": "$text-primary",
    "Name.Decorator": "$text-primary",
    "Name.Exception": "$text-primary",
    "Name.Tag": "$text-primary",
    "Literal.String": "$text-success",
    "Literal.Number": "$text-warning",
    "Comment": f"italic {MUTED}",
}
_SPANS_LINES = ("Token.Literal.String", "Token.Comment.Multiline")
# A lexer's time can grow faster than its text.
_LONGEST_COLOURED = 500


class Code(Struct, frozen=True):
    """How far a text has got with its code."""

    usual_language: str = ""
    """Of a block that names none."""
    language: str | None = None
    """None outside code."""
    fence: str = ""
    """Empty in Python that was written with no fence."""
    opening: str = ""
    """The lines that began a string or a comment which is still open."""

    def take(self, source: str, start: int) -> tuple[Line | None, "Code"]:
        """The line, unless it is prose."""
        outside = Code(self.usual_language)
        if "```" in source and (fence := _FENCE.fullmatch(source)):
            if not self.fence:
                named = source.strip().lstrip("`").strip()
                language = fence["language"].lower() or self.usual_language
                label = code_line([(named, f"italic {MUTED}", OURS)])
                inside = Code(self.usual_language, language, fence["ticks"])
                return replace(label, hidden=not named), inside
            if len(fence["ticks"]) >= len(self.fence) and not (self.opening and source[0] == " "):
                return replace(code_line([]), hidden=True), outside
        goes_on = self.language and (self.opening or _MORE_PYTHON.match(source))
        if not (self.fence or goes_on or _BARE_PYTHON.match(source)):
            return None, outside
        language = PYTHON if self.language is None else self.language
        runs, opening = _coloured(source, start, language, self.opening)
        return code_line(runs), Code(self.usual_language, language, self.fence, opening)


def code_line(runs: list[Run]) -> Line:
    return make_line(runs, (CODE_BAR,), CODE_BAR, is_code=True)


def code_runs(source: str, language: str) -> list[Run]:
    """One line, for use among the app's own words."""
    return _coloured(source, OURS, language, "")[0]


def text_lines(text: str) -> list[Line]:
    """A whole text with its code coloured, and its prose just as it was written."""
    lines, code = [], Code()
    for source in text.split("\n"):
        line, code = code.take(source, OURS)
        lines.append(line or make_line([(source, "", OURS)]))
    return lines


def _coloured(source: str, start: int, language: str, opening: str) -> tuple[list[Run], str]:
    """A lexer cannot be resumed, so it is given the opening again, and not the whole block."""
    if not source or len(source) > _LONGEST_COLOURED or not (lexer := _lexer(language)):
        return [(source, "", start)], opening
    styles: list[str] = []
    kind = ""
    for _, token, text in lexer.get_tokens_unprocessed(f"{opening}{source}\n"):
        styles += [_style(kind := str(token))] * len(text)
    # Only the styles are taken from the lexer, so it cannot change the text.
    styles = (styles[len(opening) :] + [""] * len(source))[: len(source)]
    cuts = [0, *(at for at in range(1, len(source)) if styles[at] != styles[at - 1])]
    ends = [*cuts[1:], len(source)]
    runs = [(source[at:end], styles[at], start + at) for at, end in zip(cuts, ends, strict=True)]
    if not kind.startswith(_SPANS_LINES):
        return runs, ""
    is_within = opening and (len(runs) == 1 or len(opening) > _LONGEST_COLOURED)
    return runs, opening if is_within else f"{opening}{source}\n"


@cache
def _style(kind: str) -> str:
    return next((style for name, style in _STYLES.items() if kind.startswith(f"Token.{name}")), "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    if not language:
        return None
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None
