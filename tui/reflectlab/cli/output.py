"""Results go to stdout, and everything else to stderr."""

import json
import sys

from reflectlab.core.text import harmless


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr, flush=True)


def print_text(text: str) -> None:
    print(harmless(text), flush=True)


def print_json(value: object) -> None:
    """ASCII only, so that no code page or terminal can make anything else of it."""
    print(json.dumps(value))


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
