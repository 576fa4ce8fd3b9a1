"""Output: results go to stdout, and everything else to stderr."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from reflectlab.core.errors import UserError
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr

if TYPE_CHECKING:
    from reflectlab.reports.kinds import AnyReport

# Windows calls a pipe that its reader has left an invalid argument.
_READER_LEFT = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


@contextmanager
def _writing(stream: TextIO) -> Iterator[None]:
    try:
        yield
        stream.flush()
    except OSError as error:
        silence(stream)
        # A reader such as `head` may leave early, and the work and its exit code still stand.
        if stream is sys.stdout and error.errno not in _READER_LEFT:
            raise UserError(tr("Cannot write the output: {cause}.", cause=error.strerror)) from None


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def agrees(question: str, stream: TextIO) -> bool:
    """Asks at the terminal. Yes may be typed in English or in the user's language."""
    print(question, "[y/N] ", end="", file=stream, flush=True)
    own_yes = tr("Yes").lower()
    return sys.stdin.readline().strip().lower() in ("y", "yes", own_yes[0], own_yes)


def say(message: str) -> None:
    with _writing(sys.stderr):
        print(escape_controls(message), file=sys.stderr)


def print_text(text: str, end: str = "\n") -> None:
    with _writing(sys.stdout):
        print(escape_controls(text), end=end)


def print_file(text: str) -> None:
    """Exact in a pipe or a file, and harmless on a terminal."""
    if sys.stdout.isatty():
        print_text(text, end="")
    else:
        # As bytes, or Windows would add a carriage return to each line break.
        with _writing(sys.stdout):
            sys.stdout.buffer.write(text.encode("utf-8"))


def print_json(value: object, indent: int | None = None) -> None:
    """ASCII only, so that no code page or terminal can make anything else of it."""
    import json

    with _writing(sys.stdout):
        print(json.dumps(value, indent=indent))


def print_report(report: "AnyReport", as_json: bool, lead: str = "") -> None:
    from reflectlab.api.summary import summary
    from reflectlab.reports.judges.report import JudgeReport
    from reflectlab.reports.kinds import json_of
    from reflectlab.reports.pairs.report import PairReport

    if not as_json:
        print_text(lead + summary(report))
    elif isinstance(report, JudgeReport | PairReport):
        for row in json_of(report)["results"]:
            print_json(row)
    else:
        print_json(json_of(report))


def table(rows: list[list[str]], left: int = 1) -> str:
    """Plain aligned columns: the first `left` of them to the left, and figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
