"""Packing the teacher's things into a handout."""

import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from reflectlab.core.errors import UserError
from reflectlab.core.files import replace_file
from reflectlab.core.handout_receipts import digest
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.outputs import write_output
from reflectlab.core.paths import data_dir
from reflectlab.core.prompts import load_prompts, shipped_templates
from reflectlab.core.translation import tr
from reflectlab.handouts import archive
from reflectlab.handouts.contents import Handout, name_of, text_of
from reflectlab.handouts.members import check_names, check_sizes, is_member, stem_of
from reflectlab.handouts.privacy import for_others, refuse_private
from reflectlab.runs.log.history import find_run
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.store.database import locked
from reflectlab.tasks.store.store import TaskStore

_OWN_FILES = ("instructions/*.txt", "rubrics/*.txt", "lessons/*.toml")


def title_for(path: Path) -> str:
    """Packing over an earlier handout keeps its title, so that learners get an update."""
    return archive.title_in(path) or path.stem


def id_for(title: str) -> str:
    """The same for this title and this data folder, and for no other. It reveals neither."""
    path = data_dir() / "handout-secret"
    with locked(TaskStore().path):
        if not (path.exists() and path.stat().st_size):
            replace_file(path, secrets.token_hex().encode())
        secret = path.read_bytes()
    # A data folder may be copied for each learner, secret and all.
    folder = os.fsencode(os.path.normcase(data_dir().resolve()))
    return digest(b"\0".join([secret, folder, name_of(title).encode()]))[:32]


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
            # As UTF-8, or the search for secrets could not read it.
            files[name] = text_of(str(path), _read(name, path)).encode()
        elif not path.name.startswith("."):
            tell(
                tr(
                    "Left out {path}. To pack it, name it with only letters, digits and hyphens.",
                    path=path,
                )
            )
    return files


def recorded_runs(runs: Sequence[str], tell: Warn) -> dict[str, bytes]:
    paths: dict[str, Path] = {}
    for entry in map(find_run, runs):
        stem = stem_of(member := member_for(entry.path))
        if entry.shipped:
            tell(tr("Left out {stem}, since every reflectlab has that recording.", stem=stem))
        elif not paths.setdefault(member, entry.path).samefile(entry.path):
            raise UserError(
                tr("Two of the runs are called {stem}. Rename one of the files.", stem=stem)
            )
    return {name: packed_log(path) for name, path in paths.items()}


def member_for(log: Path) -> str:
    stem = re.sub(r"[^\w.-]+", "-", log.stem).strip(".-")[:80]
    return f"recordings/{stem}.jsonl"


def packed_log(path: Path) -> bytes:
    return for_others(_read(member_for(path), path))


def lesson_files(paths: Sequence[Path]) -> dict[str, bytes]:
    names = {f"lessons/{path.name}": path for path in paths}
    return {name: text_of(name, _read(name, path)).encode() for name, path in names.items()}


def _read(name: str, path: Path) -> bytes:
    check_sizes({name: path.stat().st_size})
    return path.read_bytes()


def write_handout(handout: Handout, path: Path, *, force: bool) -> None:
    contents = archive.members_of(handout)
    try:
        check_names(contents)
        check_sizes({name: len(content) for name, content in contents.items()})
        refuse_private(contents)
        content = archive.zipped(contents)
        # A fault is better found by the teacher today than by the whole class tomorrow.
        archive.unzipped(content)
    except UserError as error:
        raise UserError(
            tr("Cannot pack {path}. {error} Nothing was written.", path=path, error=error)
        ) from None
    write_output(path, content, "handout", force=force)
