"""Dialects: every way in which the servers differ. A new server is one entry in DIALECTS."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from reflectlab.core.conversation import Request
from reflectlab.core.explanations import Explanation, explain
from reflectlab.core.steps import ServerInfo
from reflectlab.core.translation import tr_later
from reflectlab.models.tokens import generous_tokens

Fields = dict[str, Any]
_USAGE_AT_THE_END = {"include_usage": True}
_TOKENS_A_TOOL = 250
ALTERNATIVES = 20
"""The most that every server gives for each token."""
_LONGER_CONTEXT = explain(
    "server.remedy.longer_context", "For a larger window, load the model with a longer context."
)


@dataclass(frozen=True)
class Dialect:
    name: str
    """Logs store it, as the kind of server."""
    thinking: Callable[[bool], Fields]
    """The fields that turn thinking on or off."""
    owner: str | None = None
    """The `owned_by` in its list of models, by which it is recognised."""
    ports: tuple[int, ...] = ()
    """Where to look for it on this computer."""
    live_counts: Fields = field(default_factory=dict)
    """The fields that ask for exact token counts during the stream."""
    concurrency: int = 4
    """How many requests in flight to start with, before its level has been found."""
    larger_window: Explanation = _LONGER_CONTEXT
    tools_remedy: str = tr_later("Use a model and a server that support tool calls.")
    serves_any_name: bool = False
    """It answers with whatever model is loaded, whichever was asked for."""
    overflows_silently: bool = False
    """It neither refuses a prompt past its window nor ends a reply there, but drops input."""
    template_path: str | None = None
    """Where it applies its chat template without generating, which shows whether tools get in."""
    plain_sampling: Fields = field(default_factory=dict)
    """The fields that turn off whatever sampling the server or the model's files would add."""
    fixed_sampling: tuple[str, ...] = ()
    """The sampling settings that no request can change."""
    shares_window: bool = False
    """Requests in flight may share one window, and it tells how many it serves at once."""
    hangs_up_on_repetition: bool = False
    """It ends the stream with no finish reason when the model repeats one token."""
    reuses_connections: bool = False
    """One connection may carry stream after stream. llama.cpp drops some of those."""


_NO_PENALTIES = {"top_p": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}


def _template_switch(think: bool) -> Fields:
    return {"chat_template_kwargs": {"enable_thinking": think}}


def _effort_switch(think: bool) -> Fields:
    return {} if think else {"reasoning_effort": "none"}


# It is offered both switches, and whichever it refuses is left out from then on.
OTHER = Dialect(
    tr_later("server"),
    lambda think: _template_switch(think) | _effort_switch(think),
    ports=(1234,),  # LM Studio's.
)

# Of several servers on this computer, the first in this order is used.
DIALECTS = (
    Dialect(
        "vLLM",
        _template_switch,
        owner="vllm",
        ports=(8000,),
        live_counts={"stream_options": {**_USAGE_AT_THE_END, "continuous_usage_stats": True}},
        concurrency=32,
        larger_window=explain(
            "server.remedy.vllm_window",
            "For a larger window, restart vLLM with --max-model-len 32768.",
        ),
        tools_remedy=tr_later(
            "Restart vLLM with --enable-auto-tool-choice --tool-call-parser hermes, "
            "or the parser for your model's family."
        ),
        template_path="/tokenize",
        reuses_connections=True,
        plain_sampling=_NO_PENALTIES | {"top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0},
    ),
    Dialect(
        "Ollama",
        _effort_switch,
        owner="library",
        ports=(11434,),
        concurrency=1,
        larger_window=explain(
            "server.remedy.ollama_window",
            "For a larger window, restart Ollama with OLLAMA_CONTEXT_LENGTH=32768.",
        ),
        tools_remedy=tr_later("Pull a model that has tools, such as: ollama pull qwen3:1.7b"),
        overflows_silently=True,
        plain_sampling=_NO_PENALTIES,
        fixed_sampling=("repeat_penalty", "top_k"),
        hangs_up_on_repetition=True,
    ),
    Dialect(
        "llama.cpp",
        _template_switch,
        owner="llamacpp",
        ports=(8080, 9931),
        live_counts={"timings_per_token": True},
        concurrency=1,
        larger_window=explain(
            "server.remedy.llamacpp_window",
            "For a larger window, restart llama-server with -c 32768.",
        ),
        tools_remedy=tr_later(
            "Restart llama-server with --jinja, and a model whose template has tools."
        ),
        serves_any_name=True,
        template_path="/apply-template",
        plain_sampling=_NO_PENALTIES | {"top_k": 0, "min_p": 0.0, "repeat_penalty": 1.0},
        shares_window=True,
    ),
    OTHER,
)

BY_NAME = {it.name: it for it in DIALECTS}
BY_OWNER = {it.owner: it for it in DIALECTS if it.owner}
OLLAMA = BY_NAME["Ollama"]
USUAL_PORTS = tuple(dict.fromkeys(port for it in DIALECTS for port in it.ports))
SAMPLING_FIELDS = frozenset(name for it in DIALECTS for name in it.plain_sampling)
SWITCHES = frozenset(
    name for it in DIALECTS for name in it.thinking(False) | it.thinking(True) | it.live_counts
) - {"stream_options"}
"""The fields that only some servers know, other than for sampling."""


def request_body(request: Request, info: ServerInfo) -> Fields:
    dialect = BY_NAME[info.kind]
    limit = _fitted_limit(request, info.window, dialect)
    body: Fields = {
        "model": info.model,
        "messages": request.wire_messages(),
        # Ollama ignores max_completion_tokens, and takes a missing temperature for 1.
        **({"max_tokens": limit} if limit else {}),
        "temperature": request.temperature,
        **dialect.plain_sampling,
        "stream": True,
        "stream_options": _USAGE_AT_THE_END,
        **dialect.live_counts,
        **dialect.thinking(request.think),
        **({"tools": [it.on_the_wire() for it in request.tools.tools]} if request.tools else {}),
        **({"logprobs": True, "top_logprobs": ALTERNATIVES} if request.logprobs else {}),
    }
    for name, value in request.chosen_fields().items():
        # One more argument for the chat template leaves our switch for thinking in place.
        both = isinstance(value, dict) and isinstance(body.get(name), dict)
        body[name] = body[name] | value if both else value
    return body


def _fitted_limit(request: Request, window: int | None, dialect: Dialect) -> int | None:
    """The limit to ask for, or None to let the server fill its window."""
    if window is None:
        return request.max_tokens
    tools = _TOKENS_A_TOOL * len(request.tools.tools) if request.tools else 0
    room = window - generous_tokens(request.messages) - tools
    if room >= min(request.max_tokens, window * 3 // 4):
        return min(request.max_tokens, room)
    # With a long prompt our guess could cost the reply room that it really has.
    if dialect.overflows_silently or request.max_tokens < window:
        return min(request.max_tokens, window)
    return None
