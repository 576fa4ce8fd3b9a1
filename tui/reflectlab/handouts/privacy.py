"""Privacy: what must not leave the teacher's computer, and what they should know does."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import msgspec

from reflectlab.core.config import load_config
from reflectlab.core.errors import UserError
from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.core.paths import config_dir, data_dir
from reflectlab.core.settings import CLASS_URL
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.core.urls import host_and_port
from reflectlab.handouts.contents import Handout
from reflectlab.handouts.members import TASKS, folder_of, within
from reflectlab.runs.log.records import Header, decode_record

_SHORTEST = 8
"""A key such as EMPTY, or a command such as make, is no secret and is found in any text."""
_KEY_VARIABLE = re.compile(r"(REFLECTLAB|OPENAI)_(\w+_)?API_KEY")
_ADDRESS = re.compile(rb'"(?:base_)?url": ?"(https?://[^"]+)"')
_A_PATH = rb'(?:/|~|\.\.?[/\\]|[A-Za-z]:[/\\])[^"]*'
_IN_A_LOG = {
    tr_later("It holds a model that is named by its path."): re.compile(
        rb'"(?:model|weights|guest)": ?"(?:local:)?' + _A_PATH
    ),
    tr_later("It holds a traceback, with paths and code."): re.compile(
        rb'File \\"' + _A_PATH + rb'", line \d'
    ),
}


def refuse_private(contents: Mapping[str, bytes]) -> None:
    private = dict(_private())
    in_a_log = private | {pattern: tr(problem) for problem, pattern in _IN_A_LOG.items()}
    for name, content in contents.items():
        for pattern, problem in (in_a_log if folder_of(name) == "recordings" else private).items():
            if found := pattern.search(content):
                raise UserError(_refusal(name, content, found.start(), problem))


def _refusal(name: str, content: bytes, at: int, problem: str) -> str:
    if name == TASKS:
        line = content[content.rfind(b"\n", 0, at) + 1 : content.index(b"\n", at)]
        task = one_line(msgspec.json.decode(line)["id"], 60)
        return tr(
            "Task {task}: {problem} Edit it, or choose others with --tasks.",
            task=task,
            problem=problem,
        )
    number = content.count(b"\n", 0, at) + 1
    remedy = (
        tr("A recording is never edited, so record the run again without that, or leave it out.")
        if folder_of(name) == "recordings"
        else tr("Take that out.")
    )
    return tr(
        "{name}, line {number:,}: {problem} {remedy}",
        name=name,
        number=number,
        problem=problem,
        remedy=remedy,
    )


def _private() -> Iterator[tuple[re.Pattern[bytes], str]]:
    config = load_config()
    keys = [key.strip() for name, key in os.environ.items() if _KEY_VARIABLE.fullmatch(name)]
    secrets = dict.fromkeys(
        [*keys, *config.choices.keys.values()], tr("It holds one of your API keys.")
    )
    secrets[config.checker or ""] = tr("It holds your checker's command.")
    for secret, problem in secrets.items():
        if len(secret) >= _SHORTEST:
            yield from ((re.compile(form), problem) for form in _forms(secret))
    for folder in {data_dir().absolute(), config_dir().absolute(), Path.home(), Path.cwd()}:
        # A folder as short as /tmp or /app says nothing of its owner.
        if len(folder.parts) > 2:
            problem = tr("It holds a path of this computer ({folder}).", folder=folder)
            for form in _forms(str(folder)) | _forms(folder.as_posix()):
                yield re.compile(form + rb"(?![\w-])"), problem


def _forms(text: str) -> set[bytes]:
    """As it is written, and as JSON and TOML escape it."""
    plain = text.encode("utf-8", "replace")
    return {re.escape(plain), re.escape(msgspec.json.encode(plain.decode())[1:-1])}


def addresses_in(log: bytes) -> list[str]:
    return [it.decode("utf-8") for it in dict.fromkeys(_ADDRESS.findall(log))]


def for_a_seat(handout: Handout) -> Handout:
    """With a server's address, a learner could use the teacher's model with no limit or queue."""
    logs = {it: _without_addresses(handout.files[it]) for it in within("recordings", handout.files)}
    return replace(handout, server=None, files=handout.files | logs)


def _without_addresses(log: bytes) -> bytes:
    # Reports tell models apart by their servers, so each address gets a name of its own.
    names = {url: f"{CLASS_URL}{at or ''}" for at, url in enumerate(addresses_in(log))}
    hosts = sorted((host_and_port(url).encode() for url in names), key=len, reverse=True)
    lines = []
    for line in BytesIO(log):
        line = _ADDRESS.sub(lambda it: it[0].replace(it[1], names[it[1].decode()].encode()), line)
        # The reason for an outage names the host.
        for host in filter(None, hosts if b'"outcome":"down"' in line else ()):
            line = line.replace(host, b"class")
        lines.append(line)
    return b"".join(lines)


def for_others(log: bytes) -> bytes:
    """Only headers change: they lose the names of key variables. A torn last line is left out."""
    lines = []
    for line in BytesIO(log):
        try:
            record = decode_record(line)
        except UNREADABLE_JSON:
            # Damage anywhere else is for `check_recording` to name.
            lines += [line] if line.endswith(b"\n") and not line.isspace() else []
            continue
        if isinstance(record, Header):
            line = msgspec.json.encode(msgspec.structs.replace(record, key_sources={}))
        lines.append(line.rstrip(b"\r\n") + b"\n")
    return b"".join(lines)
