"""Extra body: fields of the user's own for each request, within what keeps a score honest."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr

LONGEST = 100_000
_DEEPEST = 40
_HAS_A_SETTING = {
    field: flag
    for flag, fields in {
        "--model": "model",
        "--system": "system system_prompt",
        "--max-tokens": "max_tokens max_completion_tokens max_new_tokens n_predict",
        "--temperature": "temperature",
        "--top-p": "top_p",
        "--stop": "stop stop_sequences",
        "--sampling-seed": "seed random_seed",
    }.items()
    for field in fields.split()
}
_NOT_THE_USERS = re.compile(
    # What is asked.
    r"messages|prompt|input|chat_template|truncate_prompt_tokens|tools|functions|extra_body"
    # Who answers.
    r"|models|route|\w*fallbacks|lora|mock_response|api_base|base_url"
    # How the reply is read, and its tokens counted.
    r"|stream|stream_options|n|n_cmpl|best_of|echo|logprobs|top_logprobs|response_fields"
)
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:(?:api|access|secret|private|subscription|license)_?key(?:_id)?"
    r"|(?:api|access|auth|bearer|session|refresh|id|hf)_?token"
    r"|secret|password|passwd|authorization|credentials?|cookie)$|^(?:key|token|auth)$"
)
_SECRET_VALUE = re.compile(
    r"\bBearer \S{8}|(?<![\w-])(?:sk-|hf_|gsk_)[\w-]{16}|://[^/\s]+:[^/\s]+@"
)
_SCHEMAS = ("response_format", "json_schema", "guided_json", "structured_outputs")
_SHORTEST_KEY = 8


def read_extra_body(given: object, source: str, keys: Iterable[str] = ()) -> str:
    """The fields as JSON text, which a request can be hashed by. Empty if there are none.

    It may hold none of `keys`, nor any key from the environment.
    """
    try:
        fields = json.loads(given.strip() or "{}") if isinstance(given, str) else given
        fields = dict(fields) if isinstance(fields, Mapping) else None
        # A schema's properties are written in their order, so only the outer names are sorted.
        text = json.dumps(dict(sorted((fields or {}).items())), ensure_ascii=False, allow_nan=False)
        text.encode("utf-8")
        if len(text) > LONGEST:
            raise UserError(
                tr(
                    "{source} is too long. Keep it to {most:,} characters.",
                    source=source,
                    most=LONGEST,
                )
            )
        is_object, plain = fields is not None, json.loads(text)
        entries = list(_entries(plain))
    except (ValueError, TypeError, RecursionError):
        is_object = False
    if not is_object:
        raise UserError(
            tr(
                "{source} must be a JSON object, such as {example}.",
                source=source,
                example='{"top_k": 20}',
            )
        )
    for name in plain:
        _refuse_reserved(name, source)
    _refuse_secrets(entries, source, keys)
    return text if plain else ""


def _refuse_reserved(name: str, source: str) -> None:
    # Ollama reads a field's name in any case.
    if flag := _HAS_A_SETTING.get(name.casefold()):
        raise UserError(
            tr("{source} cannot set “{name}”. Use {flag}.", source=source, name=name, flag=flag)
        )
    if _NOT_THE_USERS.fullmatch(name.casefold()):
        raise UserError(
            tr(
                "{source} cannot set “{name}”, because the log would no longer show what was "
                "asked, who answered or what it cost. Leave that field out.",
                source=source,
                name=one_line(name, 40),
            )
        )


def _refuse_secrets(
    entries: list[tuple[tuple[str, ...], str]], source: str, known: Iterable[str]
) -> None:
    around = (value.strip() for name, value in os.environ.items() if name.endswith("API_KEY"))
    keys = [key for key in (*known, *around) if len(key) >= _SHORTEST_KEY]
    for path, text in entries:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", path[-1]).lower()
        is_named = text and path[0] not in _SCHEMAS and _SECRET_NAME.search(name)
        if is_named or _SECRET_VALUE.search(text) or any(key in text for key in keys):
            raise UserError(
                tr(
                    "{source} seems to hold a secret in “{name}”, and logs and handouts would "
                    "keep it. Leave that field out, and give an API key in REFLECTLAB_API_KEY.",
                    source=source,
                    name=one_line(path[-1], 40),
                )
            )


def _entries(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each text, with the names that lead to it."""
    if len(path) > _DEEPEST:
        raise RecursionError
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _entries(inner, (*path, name))
    elif isinstance(value, list):
        for inner in value:
            yield from _entries(inner, (*path, path[-1]))
    elif isinstance(value, str):
        yield path, value
