"""Every way in which the servers differ, in one place."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from reflectlab.core.conversation import Request
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import ServerInfo
from reflectlab.models.faults import ServerFault
from reflectlab.models.tokens import generous_tokens

Fields = dict[str, Any]
_USAGE_AT_THE_END = {"include_usage": True}
_TOKENS_A_TOOL = 250
ALTERNATIVES = 20
"""The most that every server gives for each token."""


@dataclass(frozen=True)
class Dialect:
    name: str
    thinking: Callable[[bool], Fields]
    """The fields that turn thinking on or off."""
    live_counts: Fields
    """The fields that ask for exact token counts during the stream."""
    concurrency: int
    """How many requests in flight it serves well on default settings."""
    larger_window: str
    """How to give it a larger window."""
    tools_remedy: str = "Use a model and a server that support tool calls."
    serves_any_name: bool = False
    """It answers with whatever model is loaded, whichever was asked for."""
    overflows_silently: bool = False
    """It neither refuses a prompt past its window nor ends a reply there, but drops input."""
    template_path: str | None = None
    """Where it applies its chat template without generating, which shows whether tools get in."""


def _template_switch(think: bool) -> Fields:
    return {"chat_template_kwargs": {"enable_thinking": think}}


def _effort_switch(think: bool) -> Fields:
    return {} if think else {"reasoning_effort": "none"}


VLLM = Dialect(
    "vLLM",
    _template_switch,
    {"stream_options": {**_USAGE_AT_THE_END, "continuous_usage_stats": True}},
    concurrency=32,
    larger_window="restart vLLM with --max-model-len 32768",
    tools_remedy="Restart vLLM with --enable-auto-tool-choice --tool-call-parser hermes, "
    "or the parser for your model's family.",
    template_path="/tokenize",
)
LLAMA_CPP = Dialect(
    "llama.cpp",
    _template_switch,
    {"timings_per_token": True},
    concurrency=1,
    larger_window="restart llama-server with -c 32768",
    tools_remedy="Restart llama-server with --jinja, and a model whose template has tools.",
    serves_any_name=True,
    template_path="/apply-template",
)
OLLAMA = Dialect(
    "Ollama",
    _effort_switch,
    {},
    concurrency=1,
    larger_window="restart Ollama with OLLAMA_CONTEXT_LENGTH=32768",
    tools_remedy="Pull a model that has tools, such as: ollama pull qwen3:1.7b",
    overflows_silently=True,
)
# It is offered both switches, and whichever it refuses is left out from then on.
OTHER = Dialect(
    "server",
    lambda think: _template_switch(think) | _effort_switch(think),
    {},
    concurrency=4,
    larger_window="load the model with a longer context",
)

BY_OWNER = {"vllm": VLLM, "llamacpp": LLAMA_CPP, "library": OLLAMA}
BY_NAME = {dialect.name: dialect for dialect in (VLLM, LLAMA_CPP, OLLAMA, OTHER)}


def request_body(request: Request, info: ServerInfo) -> Fields:
    dialect = BY_NAME[info.kind]
    limit = _fitted_limit(request, info.window, dialect)
    return {
        "model": info.model,
        "messages": request.wire_messages(),
        # Ollama ignores max_completion_tokens, and takes a missing temperature for 1.
        **({"max_tokens": limit} if limit else {}),
        "temperature": request.temperature,
        "stream": True,
        "stream_options": _USAGE_AT_THE_END,
        **dialect.live_counts,
        **dialect.thinking(request.think),
        **({"tools": [it.on_the_wire() for it in request.tools.tools]} if request.tools else {}),
        **({"logprobs": True, "top_logprobs": ALTERNATIVES} if request.logprobs else {}),
    }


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


_EXTRAS = frozenset(("chat_template_kwargs", "reasoning_effort", "timings_per_token"))


@dataclass(frozen=True)
class Concessions:
    """What a strict server has refused, so that it is not sent again."""

    left_out: frozenset[str] = frozenset()
    limit_field: str = "max_tokens"

    def apply(self, body: Fields) -> Fields:
        return {
            self.limit_field if name == "max_tokens" else name: value
            for name, value in body.items()
            if name not in self.left_out
        }

    def after(self, fault: ServerFault, sent: Fields, kind: str) -> "Concessions | None":
        """What to try next, if the refusal leaves anything to give up."""
        if fault.status not in (400, 422) or fault.outcome is not Outcome.DOWN:
            return None
        if "max_tokens" in sent and "max_completion_tokens" in fault.said:
            return replace(self, limit_field="max_completion_tokens")
        optional = sent.keys() & {*_EXTRAS, "stream_options"}
        refused = {name for name in optional if name in fault.said}
        if "logprobs" in sent and "logprob" in fault.said.lower():
            refused |= {"logprobs", "top_logprobs"}
        if not refused and kind == OTHER.name and not fault.blames_tools:
            refused = optional & _EXTRAS or optional
        return replace(self, left_out=self.left_out | refused) if refused else None
