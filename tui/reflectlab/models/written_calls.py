"""The prompted tool protocol: tools described in the prompt, and calls read from the reply."""

import json
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from msgspec.structs import replace

from reflectlab.core.steps import Message, Request, Result, ToolCall

_TAGGED = re.compile(r"<\|?tool_call\|?>(.*?)(?:</tool_call>|(?=<\|?tool_call\|?>)|\Z)", re.DOTALL)
_CALL_START = re.compile(r'\{\s*"(?:name|arguments|type)"\s*:')
_RESULT_TAG = "<tool_response>"
_MOST_STARTS = 64
_decode = json.JSONDecoder(strict=False).raw_decode


def written(call: ToolCall) -> str:
    body = f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments or "{}"}}}'
    return f"<tool_call>{body if call.name else call.arguments}</tool_call>"


def with_calls_written(text: str, calls: tuple[ToolCall, ...]) -> str:
    return "\n".join(filter(None, (text.strip(), *map(written, calls))))


def in_writing(request: Request) -> Request:
    """The same conversation, for a model that knows nothing of tools."""
    if not request.tools:
        return request
    turns = list(request.messages)
    opening = turns.pop(0).content if turns[0].role == "system" else ""
    messages = [Message("system", f"{opening}\n\n{request.tools.protocol}".strip())]
    for is_result, same in groupby(turns, lambda turn: turn.role == "tool"):
        if is_result:
            results = (f"{_RESULT_TAG}\n{turn.content}\n</tool_response>" for turn in same)
            messages.append(Message("user", "\n".join(results)))
        else:
            messages += [
                Message(it.role, with_calls_written(it.content, it.tool_calls)) for it in same
            ]
    return replace(request, messages=tuple(messages), tools=None)


def with_written_calls(result: Result) -> Result:
    return replace(result, prompted=True, tool_calls=_read(result.text)[1])


def words_of(result: Result) -> str:
    """What the reply says besides its calls."""
    return _read(result.text)[0] if result.prompted and result.tool_calls else result.text


def as_text(result: Result) -> str:
    """The reply with its calls written out, as a person would type it."""
    return with_calls_written(
        words_of(result), tuple(it for it in result.tool_calls if it.result is None)
    )


def _read(text: str) -> tuple[str, tuple[ToolCall, ...]]:
    # A small model goes on to invent the tool's result, and acts on that.
    text = text.partition(_RESULT_TAG)[0]
    tagged = list(islice(_TAGGED.finditer(text), _MOST_STARTS))
    calls = []
    for tag in tagged:
        inside = [call for _, call in _calls_in(tag[1])]
        malformed = not inside and tag[1].strip("[] \n")
        calls += [ToolCall("", "", tag[1].strip())] if malformed else inside
    bare = [] if tagged else list(_calls_in(text))
    starts = [tag.start() for tag in tagged] or [start for start, _ in bare]
    words = re.sub(r"(```\w*)?[\s\[]{0,8}\Z", "", text[: starts[0]], count=1) if starts else text
    return words, (*calls, *(call for _, call in bare))


def _calls_in(text: str) -> Iterator[tuple[int, ToolCall]]:
    end = 0
    for opening in islice(_CALL_START.finditer(text), _MOST_STARTS):
        if opening.start() < end:
            continue
        try:
            found, after = _decode(text, opening.start())
            call = _as_call(found)
        except (ValueError, RecursionError):
            continue
        if call:
            end = after
            yield opening.start(), call


def _as_call(found: dict[str, Any]) -> ToolCall | None:
    name, given = found.get("name"), found.get("arguments", found.get("parameters"))
    if not isinstance(name, str) or given is None:
        return None
    arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    # This raises on half a surrogate pair, which no log could hold.
    (name + arguments).encode("utf-8")
    return ToolCall("", name, arguments)
