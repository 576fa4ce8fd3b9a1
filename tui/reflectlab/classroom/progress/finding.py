"""Finding the handouts in a folder as it came from e-mail or from a learning platform."""

import os
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr
from reflectlab.handouts import members
from reflectlab.handouts.archive import read_member, unzipped, zipped
from reflectlab.handouts.contents import Handout

MOST_FILES = 10_000
_DEEPEST_ZIP = 3
_LISTED_FILE = b"PK\x01\x02"
# The last is for a zip with a password, or with an unknown way of packing.
_BROKEN = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


@dataclass(frozen=True)
class Found:
    """With neither a handout nor a problem, it is some other file."""

    path: PurePosixPath
    """Within the folder, and on through any zip that holds it."""
    handout: Handout | None = None
    problem: str = ""
    changed: float = 0


@dataclass(frozen=True)
class _File:
    path: PurePosixPath
    size: int
    changed: float
    read: Callable[[], bytes]


class _TooManyFilesError(UserError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "There are over {most:,} files there. Put the handouts in a folder of their own.",
                most=MOST_FILES,
            )
        )


def find_handouts(place: Path) -> Iterator[Found]:
    """One at a time, as each may be large. `place` may also be one zip."""
    if place.is_file():
        found = _among([_on_disk(place, place.parent)], 0)
    else:
        found = _among(_files_under(place), 0)
    for number, it in enumerate(found):
        if number >= MOST_FILES:
            raise _TooManyFilesError
        yield it


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _files_under(top: Path) -> list[_File]:
    def refuse(error: OSError) -> None:
        raise UserError(
            tr(
                "Cannot read {path}: {cause}. Check the path.",
                path=error.filename,
                cause=error.strerror,
            )
        )

    files: list[_File] = []
    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = sorted(it for it in folders if not _is_clutter(it))
        paths = (Path(folder, name) for name in sorted(names) if not _is_clutter(name))
        files += [_on_disk(path, top) for path in paths if path.is_file()]
        if len(files) > MOST_FILES:
            raise _TooManyFilesError
    return files


def _on_disk(path: Path, top: Path) -> _File:
    found, within = path.stat(), PurePosixPath(path.relative_to(top).as_posix())
    return _File(within, found.st_size, found.st_mtime, path.read_bytes)


def _among(files: Sequence[_File], depth: int) -> Iterator[Found]:
    # Safari unzips what it downloads, so a handout may come as a folder.
    unpacked: dict[PurePosixPath, list[_File]] = {
        it.path.parent: [] for it in files if it.path.name == members.MANIFEST
    }
    for file in files:
        home = next((it for it in file.path.parents if it in unpacked), None)
        if home is not None and _belongs(file.path.relative_to(home).as_posix()):
            unpacked[home].append(file)
        elif file.path.suffix.lower() == ".zip":
            yield from _in_zip(file, depth)
        else:
            yield Found(file.path)
    for folder, parts in unpacked.items():
        size, changed = sum(it.size for it in parts), max(it.changed for it in parts)
        yield from _in_zip(_File(folder, size, changed, partial(_rezipped, folder, parts)), depth)


def _belongs(name: str) -> bool:
    return name in (members.MANIFEST, members.TASKS) or members.is_member(name)


def _rezipped(folder: PurePosixPath, parts: Sequence[_File]) -> bytes:
    return zipped({it.path.relative_to(folder).as_posix(): it.read() for it in parts})


def _in_zip(file: _File, depth: int) -> Iterator[Found]:
    try:
        if file.size > members.LARGEST_HANDOUT:
            raise members.too_large()
        content = file.read()
        # The library would first list them all, however many millions there are.
        if content.count(_LISTED_FILE) > 10 * MOST_FILES:
            raise _TooManyFilesError
        with ZipFile(BytesIO(content)) as archive:
            if members.MANIFEST in archive.namelist():
                yield Found(file.path, unzipped(content), changed=file.changed)
            elif depth < _DEEPEST_ZIP and (inner := _listed(archive, file.path)):
                yield from _among(inner, depth + 1)
            else:
                yield Found(file.path)
    except UserError as error:
        yield Found(file.path, problem=str(error))
    except OSError as error:
        yield Found(file.path, problem=f"{error.strerror}.")
    except _BROKEN:
        yield Found(file.path, problem=tr("It is damaged or cut short. Download or copy it again."))


def _listed(archive: ZipFile, path: PurePosixPath) -> list[_File]:
    infos = [it for it in archive.infolist() if not it.is_dir()]
    if sum(it.file_size for it in infos) > 5 * members.LARGEST_HANDOUT:
        raise members.too_large()
    files = []
    for info in infos:
        parts = [it for it in info.filename.replace("\\", "/").split("/") if it]
        if parts and not any(map(_is_clutter, parts)):
            changed = time.mktime((*info.date_time, 0, 0, -1))
            read = partial(read_member, archive, info)
            files.append(_File(path.joinpath(*parts), info.file_size, changed, read))
    return files
