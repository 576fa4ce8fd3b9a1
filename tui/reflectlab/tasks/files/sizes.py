"""Sizes: how much a task file may hold, packed or unpacked."""

from pathlib import Path

from reflectlab.core.errors import UserError
from reflectlab.core.permissions import permissions
from reflectlab.core.translation import tr

LARGEST_FILE = 200_000_000
MOST_CELLS = 5_000_000
"""In a workbook or a Parquet file, where an empty or repeated cell takes no room until read."""


def largest_file() -> int:
    return permissions().largest_file or LARGEST_FILE


def limit_size(size: int, path: Path) -> None:
    if size > largest_file():
        raise UserError(
            tr(
                "{path} holds over {most} MB. Split it into parts.",
                path=path,
                most=largest_file() // 10**6,
            )
        )
