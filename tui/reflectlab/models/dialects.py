"""Every way in which the servers differ, in one place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reflectlab.core.steps import Request, ServerInfo
from reflectlab.models.tokens import generous_tokens

Fields = dict[str, Any]
_USAGE_AT_THE_END = {"include_usage": True}


@dataclass(frozen=True)
class Dialect:
    name: str
    thinking: Callable[[bool], Fields]
    """The fields that turn thinking on or off."""
    live_counts: Fields
    """The fields that ask for exact token counts during the stream."""
    concurrency: int
    """How many requests in flight it serves well on default settings."""
    serves_any_name: bool = False
    """It answers with whatever model is loaded, whichever was asked for."""
    overflows_silently: bool = False
    """It neither refuses a prompt past its window nor ends a reply there, but drops input."""


def _template_switch(think: bool) -> Fields:
    return {"chat_template_kwargs": {"enable_thinking": think}}


def _effort_switch(think: bool) -> Fields:
    return {} if think else {"reasoning_effort": "none"}


VLLM = Dialect(
    "vLLM",
    _template_switch,
    {"stream_options": {**_USAGE_AT_THE_END, "continuous_usage_stats": True}},
    concurrency=32,
)
LLAMA_CPP = Dialect(
    "llama.cpp", _template_switch, {"timings_per_token": True}, concurrency=1, serves_any_name=True
)
OLLAMA = Dialect("Ollama", _effort_switch, {}, concurrency=1, overflows_silently=True)
# It is offered both switches, and whichever it refuses is left out from then on.
OTHER = Dialect(
    "server", lambda think: _template_switch(think) | _effort_switch(think), {}, concurrency=4
)

BY_OWNER = {"vllm": VLLM, "llamacpp": LLAMA_CPP, "library": OLLAMA}
BY_NAME = {dialect.name: dialect for dialect in (VLLM, LLAMA_CPP, OLLAMA, OTHER)}
OPTIONAL_FIELDS = (
    "chat_template_kwargs",
    "reasoning_effort",
    "timings_per_token",
    "stream_options",
)


def request_body(request: Request, info: ServerInfo) -> Fields:
    dialect = BY_NAME[info.kind]
    limit = _fitted_limit(request, info.window, dialect)
    return {
        "model": info.model,
        "messages": [{"role": turn.role, "content": turn.content} for turn in request.messages],
        # Ollama ignores max_completion_tokens, and takes a missing temperature for 1.
        **({"max_tokens": limit} if limit else {}),
        "temperature": request.temperature,
        "stream": True,
        "stream_options": _USAGE_AT_THE_END,
        **dialect.live_counts,
        **dialect.thinking(request.think),
    }


def _fitted_limit(request: Request, window: int | None, dialect: Dialect) -> int | None:
    """The limit to ask for, or None to let the server fill its window."""
    if window is None:
        return request.max_tokens
    room = window - generous_tokens(request.messages)
    if room >= min(request.max_tokens, window * 3 // 4):
        return min(request.max_tokens, room)
    # With a long prompt our guess could cost the reply room that it really has.
    if dialect.overflows_silently or request.max_tokens < window:
        return min(request.max_tokens, window)
    return None
