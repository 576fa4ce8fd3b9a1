"""Transfers: files from a learner's device to their seat, and back."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from reflectlab.classroom import limits
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.seats.terminal import Downloads
from reflectlab.classroom.seats.uploads import Uploaded, uploads_in
from reflectlab.core.translation import tr

_LONGEST_STEM, _LONGEST_SUFFIX = 50, 10
_DEVICE = re.compile(r"(con|prn|aux|nul|com\w|lpt\w) *(\.|$)", re.IGNORECASE)
_BLOCK = 4096


async def download(request: web.Request, downloads: Downloads | None) -> web.Response:
    key = request.match_info["key"]
    if downloads:
        with suppress(KeyError, ValueError, ConnectionAbortedError):
            name = (await downloads.get_download_metadata(key)).file_name
            content = b"".join([chunk async for chunk in downloads.chunks(key)])
            # Never shown in place, where a report's page could act as one of ours.
            return web.Response(
                body=content,
                content_type="application/octet-stream",
                headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, '')}"},
            )
    raise web.HTTPNotFound(text=tr("That download is gone. Ask for it again in the app."))


async def upload(request: web.Request, learner: Learner) -> web.Response:
    if not learner.link:
        raise web.HTTPConflict(text=tr("Open your seat first, and then upload the file."))
    content = bytearray()
    async for chunk in request.content.iter_any():
        content += chunk
        if len(content) > limits.UPLOAD_BYTES:
            return web.Response(status=413, text=too_large())
    name = await asyncio.to_thread(_save, learner.folder, request.query.get("name", ""), content)
    if not name:
        full = tr("Your seat's folder is full. Download your work, and tell your teacher.")
        raise web.HTTPInsufficientStorage(text=full)
    if learner.link:
        learner.link.send(Uploaded(name))
    return web.Response(text=name)


def too_large() -> str:
    return tr("A file may have at most {size:g} MB.", size=limits.UPLOAD_BYTES / 1e6)


def _save(seat_folder: Path, given: str, content: bytearray) -> str | None:
    """The name that it got, if there was room. It replaces no file."""
    with suppress(OSError):
        # Even an empty file takes a block.
        used = sum(it.stat().st_size + _BLOCK for it in seat_folder.rglob("*"))
        if used + len(content) > limits.DISK_BYTES:
            return None
        (folder := uploads_in(seat_folder)).mkdir(parents=True, exist_ok=True)
        path = first = folder / _safe_name(given)
        number = 1
        while path.exists():
            number += 1
            path = first.with_stem(f"{first.stem}-{number}")
        path.write_bytes(content)
        return path.name
    return None


def _safe_name(given: str) -> str:
    """One that means a plain file in one folder, on every system."""
    name = Path(re.sub(r"[^\w. -]", "_", re.split(r"[/\\]", given)[-1]).strip(". -") or "upload")
    safe = (name.stem[:_LONGEST_STEM] + name.suffix[:_LONGEST_SUFFIX]).rstrip(". ")
    return f"_{safe}" if _DEVICE.match(safe) else safe
