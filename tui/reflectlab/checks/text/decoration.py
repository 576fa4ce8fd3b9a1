"""Taking Markdown, LaTeX and HTML off a short passage."""

import re
import unicodedata
from functools import cache

from reflectlab.checks.text.folding import Span, View, folded
from reflectlab.checks.text.vocabulary import any_of

_COMMANDS = {
    "times": "×",
    "cdot": "×",
    "div": "÷",
    "pm": "±",
    "approx": "≈",
    "ne": "≠",
    "neq": "≠",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "lt": "<",
    "gt": ">",
    "sqrt": "√",
    "overline": "‾",
    "pi": "π",
    "frac": "÷",
    "dfrac": "÷",
    "to": "→",
    "rightarrow": "→",
    "implies": "→",
    "quad": " ",
    "qquad": " ",
}
_FRACTION = re.compile(
    r"(?P<whole>(?<=\d))?(?:\\[dtc]?frac *(?:\{ *(-?[\d.,]+) *\}|(\d)) *(?:\{ *([\d.,]+) *\}|(\d))"
    r"|(?P<glyph>[¼-¾⅐-⅞]))"
)
_MARKUP = re.compile(
    r"""
      <<[^<>]*>> | ~~[^~]+~~ | </?(?:b|i|u|p|em|strong|code|sup|span|br)\ ?/?> | </\w+>
    | \\(?:begin|end|color|textcolor)\{\w+\*?\} | \^\{?\\circ | \^(?=\{?(?:\\text|st|nd|rd|th))
    | \\(?P<command>[a-z]+) | (?P<space>\\[,;:\ \\] | &nbsp; | \n | (?<=\w)~(?=[\w\\]))
    | \\[!()\[\]] | \\(?=[$%&#_*]) | [{}`] | &(?==)
    | (?<![a-z])(?<!\d\ )\$ | \$(?!\d)
    | (?P<operator>(?<=[\d)])\*\*?(?=[\d($]) | (?<=\ )\*(?=\ ) | (?<=[a-z])\*(?=\w))
    | \*+ | (?<![^\W_])(?<!\w\\)_+ | _+(?![^\W_])
    """,
    re.VERBOSE,
)
_LINK = re.compile(r"\[(?=[^\[\]\n]{1,200}\]\((?:https?|mailto):)|\]\((?:https?|mailto):[^\s()]*\)")
_COMMAND = re.compile(r"[\\&]([a-z]+)(?:(?<=[lg]t);)?")
_LATEX_TEXT = re.compile(r"\\text(?:tt|bf)?\{(.+)\}")
_ANGLES = re.compile(r"<(?=\w[^<>]*(?<=\w)>)|(?<=\w)>(?! ?\d)")
_SPARE_SPACE = re.compile(r"^(?: |[#>]+ |[-•] )+|(?<= ) +| +$")
_BOLD = re.compile(r"\*\*[^*\n]+\*\*|__[^_\n]+__|\\(?:textbf|mathbf)\{[^{}]+\}")


@cache
def _placeholder() -> re.Pattern[str]:
    word = any_of("placeholder")
    return re.compile(rf"[<\[{{](?<!\w\{{)[a-z_ ]{{0,20}}{word}[^<>\[\]{{}}\d]{{0,40}}[>\]}}]")


def _fraction(match: re.Match[str]) -> str:
    gap = "" if match["whole"] is None else " "
    if match["glyph"]:
        return gap + unicodedata.normalize("NFKD", match["glyph"]).replace("⁄", "/")
    return f"{gap}{match[2] or match[3]}/{match[4] or match[5]}"


def _markup(match: re.Match[str]) -> str:
    if match["command"]:
        return _COMMANDS.get(match["command"], "")
    return " " if match["space"] else match["operator"] or ""


def undecorated(view: View) -> View:
    return (
        view.rewrite(_LINK, lambda _: "")
        .rewrite(_placeholder(), lambda _: "")
        .rewrite(_FRACTION, _fraction)
        .rewrite(_MARKUP, _markup)
        .rewrite(_ANGLES, lambda _: "")
        .rewrite(_SPARE_SPACE, lambda _: "")
    )


def latex_symbols(view: View) -> View:
    """With each LaTeX or HTML name of a symbol turned into it, and nothing else changed."""
    view = view.rewrite(_LATEX_TEXT, lambda match: match[1])
    return view.rewrite(_COMMAND, lambda match: _COMMANDS.get(match[1], match[0]))


def plain(text: str) -> View:
    return undecorated(folded(text))


def bold_spans(view: View) -> list[Span]:
    """The stretches of the source, around this passage, that are set in bold."""
    start, end = view.locate(0, len(view.text))
    return [bold.span() for bold in _BOLD.finditer(view.source, max(0, start - 2), end + 3)]
