"""Uploads: a file's way from a learner's device into their seat's folder."""

from pathlib import Path

import msgspec


class UploadWanted(msgspec.Struct, frozen=True):
    """From a seat: have the page ask for a file. No answer comes if the learner cancels."""

    suffixes: tuple[str, ...] = ()


class Uploaded(msgspec.Struct, frozen=True):
    """To a seat: this file is now in its `uploads_in` folder. One dropped on the page comes too."""

    name: str


def uploads_in(seat_folder: Path) -> Path:
    return seat_folder / "files"
