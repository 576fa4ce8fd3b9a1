"""Making a handout of the teacher's things."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from reflectlab.core.errors import UserError
from reflectlab.core.files import replace_file
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.paths import data_dir
from reflectlab.core.prompts import load_prompts, shipped_templates
from reflectlab.runs.handout import archive
from reflectlab.runs.handout.contents import Handout
from reflectlab.runs.handout.members import check_names, check_sizes, is_member
from reflectlab.runs.handout.privacy import refuse_private
from reflectlab.runs.handout.recordings import for_others
from reflectlab.runs.history import find_run
from reflectlab.runs.log import Warn

_OWN_FILES = ("instructions/*.txt", "rubrics/*.txt", "lessons/*.toml")


def title_for(path: Path) -> str:
    """Packing over an earlier handout keeps its title, so that learners get an update."""
    if not os.path.lexists(path):
        return path.stem
    if (title := archive.title_in(path)) is None:
        raise UserError(f"{path} is not a handout, so it was left alone. Choose another name.")
    return title


def changed_templates() -> dict[str, bytes]:
    files = {}
    for lang in LANGUAGES:
        shipped, used = shipped_templates(lang), load_prompts(lang).templates
        if changed := {name: text for name, text in used.items() if text != shipped[name]}:
            files[f"prompts/{lang}.toml"] = tomli_w.dumps(changed, multiline_strings=True).encode()
    return files


def own_files(tell: Warn) -> dict[str, bytes]:
    files = {}
    for path in (path for pattern in _OWN_FILES for path in sorted(data_dir().glob(pattern))):
        if is_member(name := f"{path.parent.name}/{path.name}"):
            files[name] = _read(name, path)
        elif not path.name.startswith("."):
            tell(f"Left out {path}. To pack it, name it with only letters, digits and hyphens.")
    return files


def recorded_runs(runs: Sequence[str], tell: Warn) -> dict[str, bytes]:
    paths: dict[str, Path] = {}
    for entry in map(find_run, runs):
        stem = re.sub(r"[^\w.-]+", "-", entry.path.stem).strip(".-")[:80]
        if entry.shipped:
            tell(f"Left out {stem}, since every reflectlab has that recording.")
        elif not paths.setdefault(f"recordings/{stem}.jsonl", entry.path).samefile(entry.path):
            raise UserError(f"Two of the runs are called {stem}. Rename one of the files.")
    return {name: for_others(_read(name, path)) for name, path in paths.items()}


def _read(name: str, path: Path) -> bytes:
    check_sizes({name: path.stat().st_size})
    return path.read_bytes()


def write_handout(handout: Handout, path: Path) -> None:
    contents = archive.members_of(handout)
    try:
        check_names(contents)
        check_sizes({name: len(content) for name, content in contents.items()})
        refuse_private(contents)
        content = archive.zipped(contents)
        # A fault is better found by the teacher today than by the whole class tomorrow.
        archive.unzipped(content)
        replace_file(path, content)
        path.chmod(0o644)
    except UserError as error:
        raise UserError(f"Cannot pack {path}. {error} Nothing was written.") from None
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
