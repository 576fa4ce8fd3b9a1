"""Catalogue: the models on offer, what a name after `local:` means, and what is on disk."""

import json
import platform
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reflectlab.core.errors import UserError
from reflectlab.core.explanations import Explanation, explain
from reflectlab.core.paths import data_dir
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr, tr_later, tr_number, tr_plural

WEIGHTS = "model*.safetensors"
WEIGHTS_INDEX = "model.safetensors.index.json"
REQUIRED_FILES = ("config.json", "tokenizer.json", WEIGHTS)
_OLDEST_MACOS = 15
_HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


class ExplainedError(UserError):
    """It keeps its code and values, since it may go into a log or come from a child process."""

    def __init__(self, why: Explanation) -> None:
        super().__init__(str(why))
        self.why = why


@dataclass(frozen=True)
class Offer:
    """A model on the short list. Sizes are in bytes."""

    repo: str
    download: int
    memory: int
    first_memory: int
    """The peak of the first start, which quantises the weights."""
    summary: str
    about: str


OFFERS = {
    "SmolLM2-360M": Offer(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        726_000_000,
        1_100_000_000,
        1_500_000_000,
        tr_later("quick"),
        tr_later("Quick on any laptop. English only and often wrong, so there is plenty to check."),
    ),
    "SmolLM2-1.7B": Offer(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        3_425_000_000,
        3_800_000_000,
        6_900_000_000,
        tr_later("better English"),
        tr_later("Slower, with better answers and reviews. English only."),
    ),
    "SmolLM3-3B": Offer(
        "HuggingFaceTB/SmolLM3-3B",
        6_168_000_000,
        6_400_000_000,
        10_400_000_000,
        tr_later("Polish, Portuguese"),
        tr_later("Recommended for Portuguese and Polish. Its Polish is the weaker of the two."),
    ),
    "Qwen3-1.7B": Offer(
        "Qwen/Qwen3-1.7B",
        4_075_000_000,
        4_000_000_000,
        8_000_000_000,
        tr_later("not tried"),
        tr_later("Smaller, and made for many languages. It has not been tried here."),
    ),
}


@dataclass(frozen=True)
class Source:
    """Where a model's files are or will be. The user's own folder has no `repo`."""

    name: str
    folder: Path
    repo: str | None = None
    offer: Offer | None = None

    @property
    def missing(self) -> list[str]:
        try:
            needed = [*REQUIRED_FILES, *_shards(self.folder)]
            present = [path for path in self.folder.iterdir() if path.is_file()]
        except OSError:
            return list(REQUIRED_FILES)
        return [name for name in needed if not any(path.match(name) for path in present)]

    @property
    def partial_folder(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}+partial")

    @property
    def fetched(self) -> int:
        """The bytes that an unfinished download has kept."""
        with suppress(OSError):
            return sum(path.stat().st_size for path in self.partial_folder.iterdir())
        return 0


def _shards(folder: Path) -> list[str]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        index = json.loads((folder / WEIGHTS_INDEX).read_text(encoding="utf-8"))
        return sorted({str(name) for name in index["weight_map"].values() if name})
    return []


def models_dir() -> Path:
    return data_dir().absolute() / "models"


def locate(name: str) -> Source:
    """A short name wins over a folder, and a folder over a hub name. Raises ExplainedError."""
    for short, offer in OFFERS.items():
        if name.casefold() in (short.casefold(), offer.repo.casefold()):
            return Source(short, _download_folder(offer.repo), offer.repo, offer)
    with suppress(OSError, RuntimeError, ValueError):
        if name and (folder := Path(name).expanduser()).is_dir():
            return _own_folder(folder.resolve())
    if _HUB_NAME.fullmatch(name):
        return Source(name, _download_folder(name), name)
    raise ExplainedError(
        explain(
            "builtin.unknown_name",
            "There is no built-in model or folder “{name}”. After local: give one of {offers}, "
            "a Hugging Face name such as OWNER/MODEL, or a model's folder.",
            name=one_line(name),
            offers=", ".join(OFFERS),
        )
    )


def _download_folder(repo: str) -> Path:
    return models_dir() / repo.lower().replace("/", "--")


def _own_folder(folder: Path) -> Source:
    source = Source(folder.name, folder)
    if missing := source.missing:
        raise ExplainedError(
            explain(
                "builtin.incomplete_folder",
                "The folder {folder} holds no whole model: it lacks {files}. "
                "Name a folder with a Hugging Face chat model in the safetensors format.",
                folder=escape_controls(str(folder)),
                files=one_line(", ".join(missing)),
            )
        )
    return source


def is_ready(name: str) -> bool:
    """Whether the model could be started now, with no network."""
    try:
        return not locate(name).missing and not engine_problem()
    except UserError:
        return False


def downloaded() -> list[str]:
    return [name for name in OFFERS if is_ready(name)]


def engine_version() -> str | None:
    from importlib import metadata

    try:
        return metadata.version("mistralrs")
    except metadata.PackageNotFoundError:
        return None


def engine_problem() -> Explanation | None:
    """Why the engine cannot run here, which is known before anything is downloaded."""
    if engine_version() is None:
        return _no_engine()
    release = platform.mac_ver()[0] if platform.system() == "Darwin" else ""
    # The engine opens Metal with a class that older releases lack.
    if (major := release.partition(".")[0]).isdecimal() and int(major) < _OLDEST_MACOS:
        return explain(
            "builtin.old_macos",
            "The built-in engine, mistralrs, needs macOS {oldest} or newer, and this is "
            "macOS {release}. Update macOS, or use Ollama, LM Studio or llama.cpp instead: "
            "start one, and reflectlab finds it.",
            oldest=_OLDEST_MACOS,
            release=release,
        )
    return None


def _no_engine() -> Explanation:
    return explain(
        "builtin.no_engine",
        "The built-in engine, mistralrs, is not installed on this {system} {machine} Python. "
        "It has wheels only for Linux (x86-64, ARM64), Apple silicon and x86-64 Windows. "
        "Use Ollama, LM Studio or llama.cpp instead: start one, and reflectlab finds it.",
        system=platform.system(),
        machine=platform.machine(),
    )


def describe_engine() -> str:
    if problem := engine_problem():
        return str(problem)
    repos = [folder.name.replace("--", "/", 1) for folder in sorted(models_dir().glob("*--*"))]
    values = {"version": engine_version(), "folder": models_dir()}
    if not (names := [locate(repo).name for repo in repos if is_ready(repo)]):
        return tr("mistralrs {version}; no model downloaded in {folder}", **values)
    return tr_plural(
        "mistralrs {version}; {models} downloaded in {folder}",
        "mistralrs {version}; {models} downloaded in {folder}",
        len(names),
        models=", ".join(names),
        **values,
    )


def size_text(size: int) -> str:
    return f"{tr_number(size / 1e9, '.1f')} GB" if size >= 999_500_000 else f"{size / 1e6:.0f} MB"
