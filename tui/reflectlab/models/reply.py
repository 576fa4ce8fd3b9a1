"""Reply: put together from a stream, with its counts and timings."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import msgspec

from reflectlab.core.conversation import Message, Request, ToolCall
from reflectlab.core.events import Report, Streamed
from reflectlab.core.explanations import explain_plural
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Fault, Result, Timings, TokenLogprobs, Usage
from reflectlab.core.thinking import Piece, ThinkingSplitter
from reflectlab.models.faults import ServerFault, stuck_in_a_loop, unfinished
from reflectlab.models.loops import Loop, LoopFinder
from reflectlab.models.tokens import CHARACTERS_A_TOKEN, likely_tokens
from reflectlab.models.wire import Chunk, Logprob, Part, ToolCallDelta

if TYPE_CHECKING:
    from reflectlab.models.asked_repetition import AskedRepetition

LONGEST_REPLY = 4_000_000
_MOST_TOKENS = 1_000_000_000
_ONE_TOKEN_OVER_AND_OVER = re.compile(r"(\s*\S{1,20}?|\s)\1{24,}\s*\Z")


class _Allowance:
    """How often a span may be repeated. It is apart from Reply, which would refer to itself."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages

    def __call__(self, span: str) -> int:
        return self._asked_repetition.times_allowed(span)

    @cached_property
    def _asked_repetition(self) -> "AskedRepetition":
        # Its readers of numbers are slow to load, and few replies repeat themselves.
        from reflectlab.models.asked_repetition import AskedRepetition

        return AskedRepetition(self._messages)


class Reply:
    def __init__(self, request: Request, report: Report, url: str | None = None) -> None:
        self._url = url
        self._report = report
        self._allowance = _Allowance(request.messages)
        self.guessed_in = likely_tokens(request.messages)
        self._window: int | None = None
        self._sent: dict[str, Any] | None = None
        self.no_system_role = self.limit_refused = False
        self._began = time.monotonic()
        self._empty()

    def _empty(self) -> None:
        self._splitter = ThinkingSplitter()
        self._counted: Usage | None = None
        self.deltas = 0
        self._first_token: float | None = None
        self.model: str | None = None
        self._tool_calls: list[ToolCall] = []
        self._place_of_call: dict[int | None, int] = {}
        self._logprobs: list[TokenLogprobs] = []
        self._content: list[str] = []
        self._pieces: list[Piece] = []
        self._counts_thinking = self._has_reasoning_content = False
        self.counted_live = False
        self.is_complete = False
        self.characters = 0
        self.finish_reason: str | None = None
        self._loop: Loop | None = None
        self._finders: dict[str, LoopFinder] = defaultdict(partial(LoopFinder, self._allowance))

    def start_again(self) -> None:
        """Whoever is watching sees the abandoned text set aside."""
        if self.characters:
            self._report(Streamed([Piece("", rethink=True)]))
        self._empty()

    def begin(self, body: dict[str, Any], window: int | None) -> None:
        """Start the clock on a request that is about to go out."""
        self._sent = {name: value for name, value in body.items() if name != "messages"}
        self._window = window
        self._began = time.monotonic()

    def add(self, chunk: Chunk) -> None:
        self.add_all([chunk])

    def add_all(self, chunks: Iterable[Chunk]) -> None:
        """Reports them as one update, which keeps the text before a chunk that raises."""
        try:
            for chunk in chunks:
                self._take(chunk)
                if self._loop:
                    self.finish_reason = "loop"
                    raise stuck_in_a_loop(self._loop.span, self._loop.times)
        finally:
            self._tell()
        if self.characters > LONGEST_REPLY:
            why = explain_plural(
                "reply.endless",
                "The reply passed {n:,} character, so it was cut. "
                "The server is not keeping to its token limit.",
                "The reply passed {n:,} characters, so it was cut. "
                "The server is not keeping to its token limit.",
                LONGEST_REPLY,
            )
            raise ServerFault(why, outcome=Outcome.CUT_OFF)

    def _take(self, chunk: Chunk) -> None:
        self.model = chunk.model or self.model
        before = self.deltas
        for choice in chunk.choices or ():
            self.finish_reason = choice.finish_reason or self.finish_reason
            if delta := choice.delta:
                if delta.reasoning_content is not None:
                    self._has_reasoning_content = True
                if thinking := delta.reasoning or delta.reasoning_content:
                    self._add_thinking(thinking)
                if isinstance(delta.content, list):
                    self._add_parts(delta.content)
                elif delta.content:
                    self._content.append(self._tally(delta.content, "text"))
                for part in delta.tool_calls or ():
                    self._add_to_tool_call(part)
            if choice.logprobs:
                self._logprobs += map(_alternatives, choice.logprobs.content or ())
        if chunk.usage or chunk.timings:
            self._take_counts(chunk)
        self.is_complete = bool(self.finish_reason and chunk.usage and not chunk.choices)
        if self._counted and self.deltas > before and not self.finish_reason:
            self.counted_live = True

    def _add_thinking(self, thinking: str) -> None:
        self._split()
        self._pieces += self._splitter.feed_thinking(self._tally(thinking, "thinking"))

    def _add_parts(self, parts: list[Part]) -> None:
        for part in parts:
            inner = part.thinking or ""
            if (
                thinking := inner
                if isinstance(inner, str)
                else "".join(it.text or "" for it in inner)
            ):
                self._add_thinking(thinking)
            if part.text:
                self._content.append(self._tally(part.text, "text"))

    def _split(self) -> None:
        if self._content:
            self._pieces += self._splitter.feed("".join(self._content))
            self._content.clear()

    def _add_to_tool_call(self, part: ToolCallDelta) -> None:
        name = (part.function.name if part.function else None) or ""
        arguments = (part.function.arguments if part.function else None) or ""
        self._tally(name + arguments, "tool calls")
        calls, place = self._tool_calls, self._place_of_call.get(part.index)
        # Some servers give every call the same index, or none, and only a new id tells them apart.
        again = place is not None and name and calls[place].name
        if place is None or (
            again and (part.index is None or part.id not in (None, calls[place].id))
        ):
            place = self._place_of_call[part.index] = len(calls)
            calls.append(ToolCall("", "", ""))
        call = calls[place]
        extra = msgspec.json.encode(part.extra_content).decode() if part.extra_content else None
        calls[place] = ToolCall(
            call.id or part.id or "",
            call.name or name,
            call.arguments + arguments,
            extra_content=extra or call.extra_content,
        )

    def _tally(self, text: str, stream: str) -> str:
        self._loop = self._loop or self._finders[stream].feed(text)
        if self._first_token is None:
            self._first_token = time.monotonic() - self._began
        self.deltas += 1
        self.characters += len(text)
        # A count from before this text no longer covers the reply.
        if self._counted:
            self.guessed_in, self._counted = self._counted.tokens_in, None
        return text

    def _take_counts(self, chunk: Chunk) -> None:
        counts, timings = chunk.usage, chunk.timings
        if counts and (details := counts.completion_tokens_details):
            self._counts_thinking = bool(details.reasoning_tokens)
        if counts and counts.prompt_tokens and counts.completion_tokens is not None:
            self._count(counts.prompt_tokens, counts.completion_tokens)
        elif timings and timings.predicted_n:
            self._count(timings.cache_n + timings.prompt_n, timings.predicted_n)

    def _count(self, tokens_in: int, tokens_out: int) -> None:
        """A count that cannot be true is as good as none, and leaves the estimate."""
        if 0 <= tokens_in <= _MOST_TOKENS and 0 <= tokens_out <= _MOST_TOKENS:
            self._counted = Usage(tokens_in, tokens_out)

    def _tell(self) -> None:
        self._split()
        usage, pieces, self._pieces = self.usage, tuple(self._pieces), []
        self._report(Streamed(pieces, usage, self._limit(usage), self._began, self._first_token))

    @property
    def usage(self) -> Usage | None:
        if self._counted or not self.characters:
            return self._counted
        # Most servers send a token a chunk, and some send many.
        batched = self.characters > self.deltas * 2 * CHARACTERS_A_TOKEN
        tokens = self.characters // CHARACTERS_A_TOKEN if batched else self.deltas
        return Usage(self.guessed_in, tokens, estimated=True)

    def _limit(self, usage: Usage | None) -> int | None:
        sent = self._sent or {}
        asked: int | None = sent.get("max_tokens") or sent.get("max_completion_tokens")
        if not (self._window and usage):
            return asked
        room = max(self._window - usage.tokens_in, 1)
        return min(asked, room) if asked else room

    def check_finished(self, hangs_up_on_repetition: bool = False) -> None:
        if self.finish_reason is not None:
            return
        ends = (text[-700:] for text in (self._splitter.text, self._splitter.thinking))
        if not (hangs_up_on_repetition and any(map(_ONE_TOKEN_OVER_AND_OVER.search, ends))):
            raise unfinished()
        self.finish_reason = "repetition"

    def result(self, fault: ServerFault | None = None) -> Result:
        self._pieces += self._splitter.finish()
        self._tell()
        return Result(
            text=self._splitter.text,
            thinking=self._splitter.thinking,
            finish_reason=self.finish_reason,
            fault=Fault.because(fault.outcome, fault.why) if fault else None,
            usage=self.usage,
            timings=Timings(
                self._first_token and round(self._first_token, 4),
                round(time.monotonic() - self._began, 4),
            ),
            tool_calls=tuple(self._tool_calls),
            logprobs=tuple(self._logprobs),
            model=self.model,
            url=self._url,
            limit=self._limit(self.usage),
            sent=self._sent,
            thought_unseen=self._counts_thinking and not self._splitter.thinking,
            wants_thinking_back=self._has_reasoning_content and bool(self._tool_calls),
            limit_refused=self.limit_refused,
            no_system_role=self.no_system_role,
        )


def _alternatives(chosen: Logprob) -> TokenLogprobs:
    others = chosen.top_logprobs or []
    # A sampled token need not be among the likeliest, and not every server lists it with them.
    if all(it.token != chosen.token for it in others):
        others = [*others, chosen]
    return TokenLogprobs(
        chosen.token, tuple((it.token, it.logprob) for it in others if it.logprob is not None)
    )
