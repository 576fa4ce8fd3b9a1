"""Downloading the built-in models of a headless run, with the user's consent."""

import asyncio
import sys
from collections.abc import Iterable

from reflectlab.api.downloads import consent_needed, not_yet_downloaded
from reflectlab.cli.output import agrees, say
from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr
from reflectlab.models.builtin.catalogue import Source
from reflectlab.models.builtin.download import (
    download,
    download_size,
    percent,
    progress_text,
    question,
)
from reflectlab.models.builtin.messages import Fetched


def fetch_built_in(names: Iterable[str], yes: bool) -> None:
    for source in not_yet_downloaded(names):
        if not yes:
            _ask(source)
        _download(source)


def _ask(source: Source) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise consent_needed(source)
    say(question(source, asyncio.run(download_size(source))))
    if not agrees(tr("Download it?"), sys.stderr):
        raise UserError(tr("Nothing was downloaded. Choose another --model, or give a --base-url."))


def _download(source: Source) -> None:
    say(
        tr("Downloading {model}. Ctrl+C stops it, and the same command resumes.", model=source.name)
    )
    meter = _Meter()
    try:
        asyncio.run(download(source, meter.show))
    finally:
        meter.close()


class _Meter:
    """One line that is redrawn on a terminal, and a line for each tenth in a log."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._tenth: int | None = None

    def show(self, fetched: Fetched) -> None:
        tenth = percent(fetched) // 10
        if self._redraws:
            print(f"\r{progress_text(fetched):<28}", end="", file=sys.stderr, flush=True)
        elif tenth != self._tenth:
            say(progress_text(fetched))
        self._tenth = tenth

    def close(self) -> None:
        if self._redraws and self._tenth is not None:
            say("")
