"""Stream parsing: the bytes of a streamed chat completion, as typed chunks."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from reflectlab.core.files import UNREADABLE_JSON
from reflectlab.models import faults
from reflectlab.models.error_text import read_error_body

_LONGEST_LINE = 16_000_000


class Function(Struct):
    name: str | None = None
    arguments: str | None = None


class ToolCallDelta(Struct):
    index: int | None = None
    id: str | None = None
    function: Function | None = None
    extra_content: Any = None


class Logprob(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: "list[Logprob] | None" = None


class Logprobs(Struct):
    content: list[Logprob] | None = None


class Part(Struct):
    """Mistral sends text and thinking as a list of these."""

    text: str | None = None
    thinking: "str | list[Part] | None" = None


class Delta(Struct, gc=False):
    content: str | list[Part] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[ToolCallDelta] | None = None


class ChunkChoice(Struct, gc=False):
    delta: Delta | None = None
    finish_reason: str | None = None
    logprobs: Logprobs | None = None


class CountDetails(Struct, gc=False):
    reasoning_tokens: int | None = None


class Counts(Struct, gc=False):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: CountDetails | None = None


class LlamaTimings(Struct, gc=False):
    cache_n: int = 0
    prompt_n: int = 0
    predicted_n: int = 0


class Chunk(Struct, gc=False):
    model: str | None = None
    choices: list[ChunkChoice] | None = None
    usage: Counts | None = None
    timings: LlamaTimings | None = None
    error: Any = None
    object: str | None = None


_decode = msgspec.json.Decoder(Chunk).decode


class ChunkReader:
    """Splits on bytes, because the SDK's line reader also splits on U+2028 inside a string."""

    def __init__(self, key: str | None) -> None:
        self._key = key
        self._rest = bytearray()
        self._stray = b""
        self._seen_event = False
        self.done = False

    def feed(self, data: bytes) -> Iterator[Chunk]:
        *lines, rest = data.split(b"\n")
        if lines and self._rest:
            lines[0] = bytes(self._rest) + lines[0]
            self._rest.clear()
        self._rest += rest
        if len(self._rest) > _LONGEST_LINE:
            raise faults.not_an_api("endless")
        for line in filter(None, lines):
            name, colon, payload = line.partition(b":")
            if colon and name in (b"data", b"error"):
                self._seen_event = True
                payload = payload.strip()
                if payload == b"[DONE]":
                    self.done = True
                elif payload and not self.done:
                    yield self._parse(payload, name == b"error")
            elif len(self._stray) < 4096:
                self._stray += line

    def _parse(self, payload: bytes, is_error: bool = False) -> Chunk:
        try:
            chunk = None if is_error else _decode(payload)
        except UNREADABLE_JSON:
            raise faults.broken_json() from None
        if chunk is None or chunk.error or chunk.object == "error":
            error = read_error_body(payload, self._key)
            raise faults.refusal(error.status, error)
        return chunk

    def finish(self) -> Iterator[Chunk]:
        """The last line, if it had no line end. A body with no events is named for what it was."""
        yield from self.feed(b"\n")
        if self._seen_event:
            return
        stray = self._stray.strip()
        if stray.startswith(b"<"):
            raise faults.not_an_api("html")
        if stray.startswith(b"{"):
            self._parse(stray)
        raise faults.not_an_api("no_stream" if stray else "empty")
