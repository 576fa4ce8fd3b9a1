"""Wording: what a seat says in place of texts that speak of one's own computer."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from reflectlab.core.translation import tr_later

_CLASS_MODEL = tr_later("the class's model")

REWORDED = {
    "Save in this folder": tr_later("Download as"),
    "Saved {path}": tr_later("Sent {path} to your browser's downloads."),
    "Saves to {path}": tr_later("Downloads as {path}"),
    "Saved as {id}.": tr_later("Saved as {id}, and handed in to your teacher."),
    "Type a path; tab completes it": tr_later("Upload a file, or choose an earlier one"),
    "From a shell: reflectlab tasks --help": tr_later("A task that you save is handed in."),
    "A replay keeps the rounds that it was run with. Press m to connect a model.": tr_later(
        "A replay keeps the rounds that it was run with, and this class has no live model."
    ),
    "the bench's, or NAME, NAME@URL": _CLASS_MODEL,
    "no others, or NAME, NAME@URL": tr_later("another of the class's models, if any"),
    "the usual one, or NAME, or NAME@URL": _CLASS_MODEL,
    "MODEL or MODEL@URL, with commas between": _CLASS_MODEL,
    "the same model, or MODEL or MODEL@URL": _CLASS_MODEL,
    "For live answers, press b to run a model on this computer, or m to name a server.": tr_later(
        "This class runs on replays."
    ),
    "No run is called {name}. See their ids with: reflectlab runs list": tr_later(
        "No run or upload is called {name}."
    ),
    "To use it, add: {options}": tr_later("To use it, give its name as an experiment's Prompt."),
    "built-in, or the path of agente.py": tr_later("in a class, only the built-in one"),
    "Cannot write the log {path}: {reason}. The run goes on, and the log catches up if there is "
    "room. REFLECTLAB_HOME moves it elsewhere.": tr_later("This run is not being saved: {reason}."),
}
"""By the English text that each replaces. A test holds those to what the source has."""


def without_folders(folders: Iterable[Path]) -> Callable[[str], str]:
    """Takes these folders off the front of each path in a text."""
    longest_first = sorted(map(str, folders), key=len, reverse=True)
    any_of_them = "|".join(map(re.escape, longest_first))
    return partial(re.compile(f"(?:{any_of_them}){re.escape(os.sep)}?").sub, "")
