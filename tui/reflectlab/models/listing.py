"""What a server's list of models says about it."""

import re

import msgspec
from msgspec import Struct

from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.steps import ServerInfo
from reflectlab.core.text import one_line
from reflectlab.models import faults
from reflectlab.models.dialects import BY_NAME, BY_OWNER, OLLAMA, OTHER
from reflectlab.models.faults import ServerFault

# Ollama lists cloud models beside local ones, and they would send the tasks off this computer.
_NEVER_BY_DEFAULT = re.compile(r"embed|rerank|[:-]cloud$", re.IGNORECASE)


def spellings(name: str) -> tuple[str, str]:
    """Ollama lists a model with the tag that people leave out."""
    return name, f"{name}:latest"


class _Meta(Struct):
    n_ctx: int | None = None


class _Entry(Struct):
    id: str
    owned_by: str | None = None
    root: str | None = None
    max_model_len: int | None = None
    meta: _Meta | None = None


class _Listing(Struct):
    data: list[_Entry] | None


class Listing(Struct, frozen=True):
    kind: str
    url: str
    models: tuple[ServerInfo, ...] = ()

    def choose(self, name: str | None) -> ServerInfo:
        """The model that will really answer to the name, or the first chat model with no name."""
        for info in self.models:
            if name and info.model in spellings(name):
                return info
        if name and not (BY_NAME[self.kind].serves_any_name and len(self.models) == 1):
            return ServerInfo(self.kind, self.url, name)
        for info in self.models:
            if not _NEVER_BY_DEFAULT.search(info.model):
                return info
        raise ServerFault("The server lists no chat model. Load one, or name one with --model.")


def read_listing(body: bytes, url: str) -> Listing:
    try:
        entries = msgspec.json.decode(body, type=_Listing).data
    except UNREADABLE_JSON:
        is_page = body.lstrip().startswith(b"<")
        raise faults.not_an_api("an HTML page" if is_page else "something unknown") from None
    if entries is None:
        return Listing(OLLAMA.name, url)
    known = (BY_OWNER[entry.owned_by] for entry in entries if entry.owned_by in BY_OWNER)
    kind = next(known, OTHER).name
    return Listing(kind, url, tuple(_describe(entry, kind, url) for entry in entries))


class _Loaded(Struct):
    name: str
    context_length: int | None = None


class _LoadedList(Struct):
    models: list[_Loaded] | None = None


def read_loaded_window(body: bytes, model: str) -> int | None:
    """A model's window, from Ollama's list of what it has loaded."""
    try:
        loaded = msgspec.json.decode(body, type=_LoadedList).models or []
    except UNREADABLE_JSON:
        return None
    names = spellings(model)
    return next((entry.context_length for entry in loaded if entry.name in names), None)


def _describe(entry: _Entry, kind: str, url: str) -> ServerInfo:
    window = entry.max_model_len or (entry.meta and entry.meta.n_ctx) or None
    return ServerInfo(kind, url, entry.id, _weights_name(entry), window)


def _weights_name(entry: _Entry) -> str | None:
    """The last part of the path, which is all that should be shown or logged of it."""
    name = re.split(r"[/\\]", (entry.root or entry.id).rstrip("/\\"))[-1]
    telling = name != entry.id and not re.fullmatch(r"[0-9a-f]{32,}|models?", name)
    return one_line(name) if telling else None
