"""Output files: the one rule for writing a file that the user names.

It is written whole or not at all, and replaces only an earlier output of the same kind, unless
forced. Contents cannot show that, since a user's own quiz.csv reads just like an export. So a
digest of each output is kept, and a file counts as one only while it still has that digest.
"""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import Literal, TypeVar

from reflectlab.core.errors import UserError
from reflectlab.core.files import replace_file
from reflectlab.core.paths import config_dir, data_dir
from reflectlab.core.permissions import permissions
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr

Kind = Literal["report", "tasks", "handout", "prompt", "rubric", "ratings", "typed text", "class"]
Format = TypeVar("Format", bound=str)

_LOG_START = b'{"type":"run"'
_STDOUT, _STDERR = 1, 2


class FileInTheWayError(UserError):
    """The one refusal that `force` overrules."""


def format_for(
    path: Path | None, given: Format | None, suffixes: Mapping[Format, str], usual: Format
) -> Format:
    """The format that was asked for, by name or by the file's extension. The two must agree."""
    if not (path and path.suffix):
        return given or usual
    implied = next((it for it in suffixes if suffixes[it] == path.suffix.lower()), None)
    if implied is None:
        raise UserError(
            tr(
                "This cannot be written as a {suffix} file. End the name in one of: {suffixes}.",
                suffix=one_line(path.suffix, 20),
                suffixes=", ".join(suffixes.values()),
            )
        )
    if given not in (None, implied):
        raise UserError(
            tr(
                "{path} is named like a {implied} file, but the format is {given}. "
                "End the name in {suffix}, or leave out --format.",
                path=path,
                implied=implied,
                given=given,
                suffix=suffixes[given],
            )
        )
    return implied


def write_output(
    path: Path, content: bytes | Iterable[bytes], kind: Kind, *, force: bool = False
) -> None:
    """Content that comes in pieces is never held whole, unless it goes to a seat's browser."""
    if download := permissions().download:
        content = content if isinstance(content, bytes) else b"".join(content)
        if download(path, content):
            return
    digest, whole = sha256(), content if isinstance(content, bytes) else None

    def pieces() -> Iterator[bytes]:
        for piece in [content] if isinstance(content, bytes) else content:
            digest.update(piece)
            yield piece

    try:
        target = Path(os.path.realpath(path))
        _refuse_our_own(path, target)
        if is_stream(path):
            # A second opening of the file behind /dev/stdout would undo the shell's >>.
            number = _standard_stream(path)
            with open(number or path, "wb", closefd=not number) as stream:
                stream.writelines(pieces())
            return
        if not target.parent.is_dir():
            raise UserError(
                tr(
                    "There is no folder {folder}. Create it, or choose another.",
                    folder=target.parent,
                )
            )
        if os.path.lexists(target):
            _refuse_replacing(path, target, whole, kind, force)
        replace_file(target, pieces(), private=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(
            tr(
                "Cannot write {path}: {cause}. Free some space, close any program that has "
                "it open, or choose another place.",
                path=path,
                cause=error.strerror,
            )
        ) from None
    # Without the record, the next output here only has to be forced.
    with suppress(OSError):
        replace_file(_record_of(target), _record(kind, digest.hexdigest()))


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a terminal or the like, which holds nothing to replace."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode) or _standard_stream(path) is not None


def _standard_stream(path: Path) -> int | None:
    for number in (_STDOUT, _STDERR):
        with suppress(OSError):
            # Windows gives every device the inode 0.
            if (found := path.stat()).st_ino and os.path.samestat(found, os.fstat(number)):
                return number
    return None


def _refuse_our_own(path: Path, target: Path) -> None:
    data = data_dir()
    store = [data / f"tasks.json{ending}" for ending in ("", ".bak", ".lock")]
    store.append(data / "ratings.jsonl")
    folders = [data / "runs", data / "handouts", _records_dir()]
    for own in (*store, *folders, data / "lesson-progress.json", config_dir() / "config.toml"):
        # macOS ignores case, and its paths do not know that.
        if Path(str(target).casefold()).is_relative_to(os.path.realpath(own).casefold()):
            raise UserError(
                tr(
                    "{path} is where reflectlab keeps your tasks, runs or settings, and no "
                    "output is ever written there. Choose another name.",
                    path=path,
                )
            )


def _refuse_replacing(
    path: Path, target: Path, content: bytes | None, kind: Kind, force: bool
) -> None:
    if not stat.S_ISREG(target.stat().st_mode):
        raise UserError(tr("{path} is not a file. Give a file's name.", path=path))
    if not os.access(target, os.W_OK):
        raise UserError(
            tr("{path} is read-only, so it was left alone. Choose another name.", path=path)
        )
    with target.open("rb") as file:
        if (start := file.read(len(_LOG_START))) == _LOG_START:
            raise UserError(
                tr("{path} is a run log, which is never replaced. Choose another name.", path=path)
            )
        if force or not start:
            return
        file.seek(0)
        held = file_digest(file, sha256).hexdigest()
    with suppress(OSError):
        if content is not None and held == sha256(content).hexdigest():
            return
        if _record_of(target).read_bytes() == _record(kind, held):
            return
    raise FileInTheWayError(
        tr(
            "{path} is not an earlier output of this command, or has been edited since, so it was "
            "left alone. Choose another name, or add --force to replace it.",
            path=path,
        )
    )


def _records_dir() -> Path:
    return data_dir() / "output-digests"


def _record_of(target: Path) -> Path:
    return _records_dir() / sha256(os.fsencode(os.path.normcase(target))).hexdigest()[:32]


def _record(kind: Kind, digest: str) -> bytes:
    return f"{kind} {digest}\n".encode()


def unused_name(stem: str, extension: str) -> Path:
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.{extension}" for number in count(1))
    return Path(next(name for name in names if not os.path.lexists(name))).absolute()
