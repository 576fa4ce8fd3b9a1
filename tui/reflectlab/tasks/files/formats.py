"""Formats: opening a task file, and telling which it has."""

import io
import re
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.files import read_bytes
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.files import sizes
from reflectlab.tasks.files.columns import headers
from reflectlab.tasks.files.csv_rows import csv_rows
from reflectlab.tasks.files.json_rows import json_rows
from reflectlab.tasks.files.rows import Source
from reflectlab.tasks.files.tables import HeaderTest
from reflectlab.tasks.files.tarefas.entries import has_tarefas

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, *WORKBOOK_SUFFIXES, ".parquet", ".gz", ".txt", ".py")
_CODE_PAGES = ("cp1250", "cp1252")
# ASCII and UTF-8 with a byte order mark are UTF-8 too, but chardet names them apart.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *_CODE_PAGES,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CODE_FENCE = re.compile(r"\A```\w*(\n.*\n)```\s*\Z", re.DOTALL)


def open_file(path: Path, is_header: HeaderTest = headers.is_header) -> Source:
    """Its rows. `is_header` picks a table's header from the rows at its top."""
    with suppress(OSError):
        sizes.limit_size(path.stat().st_size, path)
    content, suffix = read_bytes(path), path.suffix.lower()
    if suffix == ".gz":
        content, suffix = _unpacked(content, path), Path(path.stem).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        from reflectlab.tasks.files.workbook_rows import workbook_rows

        return workbook_rows(content, path, is_header)
    if suffix == ".parquet":
        from reflectlab.tasks.files.parquet_rows import parquet_rows

        return parquet_rows(content, path)
    if suffix in (".numbers", ".xlsb"):
        raise UserError(
            tr("{path} is a sort of workbook that cannot be read. Save it as .xlsx.", path=path)
        )
    text, encoding = _decoded(content, path)
    source = _text_rows(_CODE_FENCE.sub(r"\1", text), suffix, path, is_header)
    return replace(source, notes=_code_page_notes(text, encoding) + source.notes)


def _unpacked(content: bytes, path: Path) -> bytes:
    import gzip
    import zlib

    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(sizes.largest_file() + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(
            tr(
                "{path} cannot be unpacked ({cause}). Download or compress it again.",
                path=path,
                cause=one_line(str(error), 80),
            )
        ) from None
    sizes.limit_size(len(content), path)
    return content


def _decoded(content: bytes, path: Path) -> tuple[str, str]:
    """The text, with every line break as a newline, and its encoding."""
    import chardet

    encoding = chardet.detect(
        content,
        include_encodings=_ENCODINGS,
        max_bytes=len(content) + 1,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding:
        with suppress(UnicodeError):
            text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
            # PowerShell puts its own byte order mark in front of any that it is given.
            return text.removeprefix("\ufeff"), encoding
    raise UserError(
        tr(
            "{path} is not text that reflectlab can read. Save it as UTF-8 or, if it is a workbook "
            "or is compressed, end its name in .xlsx, .ods, .parquet or .gz.",
            path=path,
        )
    )


def _code_page_notes(text: str, encoding: str) -> list[str]:
    """A file does not state its code page, so a person has to see the letters that were guessed."""
    if encoding not in _CODE_PAGES:
        return []
    # The best example is a letter that the other code page would read as another.
    pages = [bytes(range(128, 256)).decode(it, "replace") for it in (encoding, *_CODE_PAGES)]
    doubtful = "".join(own for own, *each in zip(*pages, strict=True) if len(set(each)) > 1)
    if not (accent := re.search(f"[{doubtful}]", text) or _NOT_ASCII.search(text)):
        return []
    before = re.split(r"[\s,;|\"]", text[max(accent.start() - 20, 0) : accent.start()])[-1]
    after = re.split(r"[\s,;|\"]", text[accent.start() : accent.start() + 20])[0]
    return [
        tr(
            "The file is not UTF-8, and was read as {encoding}, as in “{word}”. If those letters "
            "are wrong, save it as UTF-8.",
            encoding=encoding.replace("cp", "Windows-"),
            word=one_line(before + after),
        )
    ]


def _text_rows(text: str, suffix: str, path: Path, is_header: HeaderTest) -> Source:
    if suffix == ".py" or (suffix not in (*JSON_SUFFIXES, *TABLE_SUFFIXES) and has_tarefas(text)):
        return Source(script=text)
    if not (opening := text.lstrip()[:1]):
        return Source()
    if suffix in JSON_SUFFIXES or (suffix not in TABLE_SUFFIXES and opening in "{["):
        return json_rows(text, path)
    return csv_rows(text, path, is_header)
