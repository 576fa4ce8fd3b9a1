"""What the files of an agent's work folder may be called, and how large they may be."""

import re
from pathlib import PurePosixPath

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line

MOST_FILES = 200
LARGEST_FILE = 1_000_000
"""In bytes of UTF-8."""
MOST_MEMORIES = 1000
LONGEST_MEMORY = 10_000
_LONGEST_NAME = 200
_DEEPEST = 8
# What Windows refuses or gives a meaning, so that a task does the same on every system.
_RESERVED = re.compile(r'[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


def work_file_name(typed: str) -> str:
    """The name in its plain form. Raises UserError unless it stays inside the work folder."""
    path = PurePosixPath(typed.strip().replace("\\", "/"))
    name = f"The file name “{one_line(typed, 60)}”"
    if path.is_absolute() or ".." in path.parts:
        raise UserError(f"{name} leads out of the work folder. Use a name such as notes.txt.")
    if not path.parts:
        raise UserError("A file has no name. Give it one, such as notes.txt.")
    if not str(path).isprintable() or any(map(_RESERVED.search, path.parts)):
        raise UserError(f'{name} is not allowed on every system. Leave out < > : " | ? and *.')
    if len(str(path).encode("utf-8")) > _LONGEST_NAME or len(path.parts) > _DEEPEST:
        limits = f"{_LONGEST_NAME} bytes and {_DEEPEST} levels"
        raise UserError(f"{name} is too long. Keep it within {limits}.")
    return str(path)
