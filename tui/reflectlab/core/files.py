"""Reading and replacing the user's files, with errors that they can act on."""

import os
import tempfile
from pathlib import Path

import msgspec

from reflectlab.core.errors import UserError

UNREADABLE_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def replace_file(path: Path, content: bytes) -> None:
    """Swap the file for a whole new one that only its owner can read, or leave it as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
