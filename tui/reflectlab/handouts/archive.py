"""ZIP archives of handouts. Members are read into memory, and never extracted by name."""

import stat
import zlib
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.handouts import members
from reflectlab.handouts.contents import (
    FORMAT,
    LONGEST_NAME,
    Handout,
    Manifest,
    check_file,
    name_of,
    read_tasks,
)
from reflectlab.handouts.members import LARGEST_HANDOUT, LARGEST_TEXT, MANIFEST, TASKS
from reflectlab.handouts.server import make_server
from reflectlab.lessons.progress import parse_progress

_ZIP_START, _LISTED_FILE, _ENCRYPTED = b"PK\x03\x04", b"PK\x01\x02", 1
_BROKEN = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_NOT_ONE = tr_later("It is not a handout. A handout is the file that `reflectlab pack` writes.")


class _Stamp(msgspec.Struct):
    reflectlab_handout: int


def with_suffix(path: Path) -> Path:
    return path if path.suffix or not path.name else path.with_suffix(".zip")


def members_of(handout: Handout) -> dict[str, bytes]:
    about = Manifest(FORMAT, handout.title, handout.server, handout.id, handout.learner)
    if handout.progress:
        progress = msgspec.json.encode(handout.progress, order="deterministic")
        about = msgspec.structs.replace(about, progress=msgspec.Raw(progress))
    manifest = msgspec.json.encode(about)
    tasks = msgspec.json.Encoder().encode_lines(handout.tasks)
    return {MANIFEST: msgspec.json.format(manifest) + b"\n", TASKS: tasks, **handout.files}


def zipped(contents: dict[str, bytes]) -> bytes:
    """It holds no time and no user's name, so the same contents give the same file."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            info = ZipInfo(name)
            info.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(info, content, ZIP_DEFLATED)
    return buffer.getvalue()


def read_handout(path: Path) -> Handout:
    try:
        return unzipped(_content(path))
    except UserError as error:
        raise UserError(
            tr("Cannot open {path}. {error} Nothing was changed.", path=path, error=error)
        ) from None


def title_in(path: Path) -> str | None:
    """The title, if the file is a handout."""
    try:
        with _archive(_content(path)) as archive:
            return _manifest(archive).title
    except (UserError, *_BROKEN):
        return None


def unzipped(content: bytes) -> Handout:
    try:
        with _archive(content) as archive:
            manifest = _manifest(archive)
            files = {info.filename: _read(archive, info) for info in _listed(archive)}
    except _BROKEN:
        raise UserError(tr("It is damaged or cut short. Download or copy it again.")) from None
    del files[MANIFEST]
    name_of(manifest.title)
    server = manifest.server and make_server(manifest.server.url, manifest.server.model)
    tasks = read_tasks(files.pop(TASKS, b""))
    for name, held in files.items():
        check_file(name, held)
    progress = parse_progress(bytes(manifest.progress)) if manifest.progress else None
    learner = one_line(manifest.learner, LONGEST_NAME)
    return Handout(manifest.title, server, tasks, files, manifest.id, learner, progress)


def _content(path: Path) -> bytes:
    try:
        if not stat.S_ISREG((found := path.stat()).st_mode):
            raise UserError(tr("It is not a file. Name the handout itself, without unzipping it."))
        if found.st_size > LARGEST_HANDOUT:
            raise members.too_large()
        return path.read_bytes()
    except OSError as error:
        raise UserError(tr("{cause}. Check the path.", cause=error.strerror)) from None


def _archive(content: bytes) -> ZipFile:
    # An empty file, or the first bytes alone, are a download that was cut short.
    if not _ZIP_START.startswith(content[:4]):
        raise UserError(tr(_NOT_ONE))
    # The library would first list them all, however many millions there are.
    if content.count(_LISTED_FILE) > 2 * members.MOST_MEMBERS:
        raise members.too_many()
    return ZipFile(BytesIO(content))


def _manifest(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist() or archive.getinfo(MANIFEST).file_size > LARGEST_TEXT:
        raise UserError(tr(_NOT_ONE))
    content = _read(archive, archive.getinfo(MANIFEST))
    try:
        if (version := msgspec.json.decode(content, type=_Stamp).reflectlab_handout) > FORMAT:
            raise UserError(
                tr(
                    "It has format {version}, and this reflectlab reads up to {newest}. Upgrade "
                    "reflectlab to open it.",
                    version=version,
                    newest=FORMAT,
                )
            )
        return msgspec.json.decode(content, type=Manifest)
    except UNREADABLE_JSON:
        raise UserError(tr(_NOT_ONE)) from None


def _listed(archive: ZipFile) -> list[ZipInfo]:
    # One bad length makes the library take the rest of the list for a comment, without a word.
    if any(_LISTED_FILE in info.extra + info.comment for info in archive.infolist()):
        raise BadZipFile
    # Other tools list the folders too, when a teacher mends a handout with one.
    folders = {f"{folder}/" for folder in members.FOLDERS}
    listed = [info for info in archive.infolist() if info.filename not in folders]
    members.check_names(info.filename for info in listed)
    members.check_sizes({info.filename: info.file_size for info in listed})
    return listed


def _read(archive: ZipFile, info: ZipInfo) -> bytes:
    name = one_line(info.filename, 80)
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
        raise UserError(
            tr("{name} is a link or a device, and a handout holds only plain files.", name=name)
        )
    if info.flag_bits & _ENCRYPTED or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UserError(
            tr("{name} is encrypted, or compressed in a way that handouts are not.", name=name)
        )
    return read_member(archive, info)


def read_member(archive: ZipFile, info: ZipInfo) -> bytes:
    with archive.open(info) as file:
        # With no count, the library inflates all that there is before it looks at the size.
        return file.read(info.file_size + 1)
