"""Served model: one behind an OpenAI-style server."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from reflectlab.core.conversation import Message, Request
from reflectlab.core.events import Report, Waiting
from reflectlab.core.explanations import Explanation, explain, explain_plural
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Origin, Result, ServerInfo, Usage
from reflectlab.core.translation import tr
from reflectlab.models.faults import ServerFault, other_model
from reflectlab.models.reply import Reply
from reflectlab.models.server.connection import Server
from reflectlab.models.server.dialects import BY_NAME, OTHER, Fields, request_body
from reflectlab.models.server.identity import Identity, could_be, credited
from reflectlab.models.server.overrides import Overrides, refused, sampling_left_on, seen_in_reply
from reflectlab.models.server.thinking_room import USUAL_ROOM, ThinkingRoom
from reflectlab.models.server.throttle import Throttle
from reflectlab.models.tokens import generous_tokens
from reflectlab.models.written_calls import in_writing, with_stray_calls, with_written_calls

_REMINDER_SECONDS = 25
Messages = tuple[Message, ...]

_SMALLEST_WINDOW = 2048
_PADDING = " 0" * 4


class _NoTools(Exception):
    """The server refuses tools, or would accept them and never show them to the model."""


class ServedModel:
    origin = Origin.MODEL

    def __init__(
        self, server: Server, name: str | None, timeout: float, max_tokens: int = USUAL_ROOM
    ) -> None:
        self.server = server
        self.identity = Identity()
        self.is_named_in_reports = False
        """Its name stands in a juror's or an arm's label, so no other may answer for it."""
        self._info: ServerInfo | None = None
        self._overrides = Overrides()
        self._parameters: dict[str, dict[str, float]] = {}
        self._thinking_room = ThinkingRoom(max_tokens)
        self._name = name
        self._timeout = timeout
        self._addressed: ServerInfo | None = None
        self._takes_tools: bool | None = None
        self._used_tools = False
        self._finding_out = asyncio.Lock()
        self._relisting = asyncio.Lock()
        self._replies_ended = self._replies_confirmed = 0

    @property
    def info(self) -> ServerInfo | None:
        return self._info and replace(self._info, overrides=self._overrides.all)

    def throttled(self) -> Throttle:
        """The line that every call to its server must be in, from now on."""
        info = self._addressed
        lane = self.server.lane(info.model if info else None)
        if lane.throttle is None:
            lane.throttle = Throttle(
                (BY_NAME[info.kind] if info else OTHER).concurrency, lane.slots
            )
        return lane.throttle

    async def connect(self, report: Report | None = None) -> ServerInfo:
        if report:
            return await self.server.retry_policy.keep_trying(self.connect, report)
        listed, kept = await self._describe(), self.identity.kept
        # A run that is resumed goes on from what its log had noted.
        self._overrides.note(kept.overrides if kept else ())
        # A name that is not listed says nothing of the weights behind it. The reply will.
        if kept and kept.weights and not self._is_listed(listed):
            self._addressed = listed
            return listed
        self._refuse_stand_in(listed)
        self.identity.check_listed(listed)
        self._addressed, self._info = listed, self.identity.expected(listed)
        return self._info

    async def _describe(self) -> ServerInfo:
        listed = await self.server.describe(self._name, self._timeout, self.identity.asked_as)
        if BY_NAME[listed.kind].overflows_silently:
            return replace(listed, window=await self.server.loaded_window(listed.model))
        return listed

    def _is_listed(self, info: ServerInfo) -> bool:
        listing = self.server.listing
        return listing is not None and any(it.model == info.model for it in listing.models)

    async def _confirm_model(self, answered: str | None) -> None:
        """Raises WrongModel unless the reply is from the model that has answered so far."""
        if not (listed := self._addressed):
            return
        if self.identity.is_in_doubt(listed, answered):
            with suppress(ServerFault):
                await self._list_again()
                listed = await self._describe()
        self._refuse_stand_in(credited(listed, answered))
        self.identity.check_answer(listed, answered)
        self._addressed, self._info = listed, self.identity.kept

    def _refuse_stand_in(self, info: ServerInfo) -> None:
        """A name that the server does not list is a gateway's word for the same model."""
        name = self._name if self.is_named_in_reports else None
        if name and self._is_listed(info) and not could_be(name, info):
            raise other_model(name, info.model_name)

    async def _list_again(self) -> None:
        """Replies that end while one request for the list is out share the next."""
        own = self._replies_ended = self._replies_ended + 1
        async with self._relisting:
            if self._replies_confirmed < own:
                covered = self._replies_ended
                await self.server.list_models(self._timeout)
                self._replies_confirmed = covered

    def preview(self, request: Request) -> Fields | None:
        """The body that this request would go out as, once the server is known."""
        info, request = self._addressed, self.as_sent(request)
        if info is None:
            return None
        body = request_body(request, info)
        return self.server.unsupported_fields[info.model].apply(body, request.chosen_fields())

    def as_sent(self, request: Request) -> Request:
        return in_writing(request) if self._takes_tools is False else request

    def renew(self) -> None:
        self.server.retry_policy.renew()
        self.identity.release()

    async def close(self) -> None:
        await self.server.close()

    async def __call__(self, request: Request, report: Report) -> Result:
        result = await self._thinking_room.ask(self._call, request, report)
        self._overrides.note(seen_in_reply(request, result))
        return result

    async def _call(self, request: Request, report: Report) -> Result:
        if not (request.tools and self._takes_tools is False):
            try:
                result = await self._answer(request, report)
                self._used_tools |= bool(result.tool_calls)
                return with_stray_calls(result, request)
            except _NoTools:
                self._takes_tools = False
        return with_written_calls(await self._answer(in_writing(request), report))

    async def _answer(self, request: Request, report: Report) -> Result:
        reply = Reply(request, report, self.server.url)

        def still_waiting() -> None:
            if not reply.characters:
                report(
                    Waiting(
                        tr(
                            "Waiting for the first token, for up to {seconds:g} s.",
                            seconds=self._timeout,
                        )
                    )
                )

        reminder = asyncio.get_running_loop().call_later(_REMINDER_SECONDS, still_waiting)
        try:
            await self._ask_same_model(request, reply, report)
            if self.info and BY_NAME[self.info.kind].overflows_silently:
                await self._check_overflow(request, reply.usage)
        except ServerFault as fault:
            return reply.result(fault)
        finally:
            reminder.cancel()
        result = reply.result()
        await self._note_overrides(request, result)
        return result

    async def _note_overrides(self, request: Request, result: Result) -> None:
        if not (info := self._addressed):
            return
        if BY_NAME[info.kind].fixed_sampling and info.model not in self._parameters:
            self._parameters[info.model] = await self.server.parameters(info.model)
        self._overrides.note(refused(result, self.server.unsupported_fields[info.model], request))
        self._overrides.note(sampling_left_on(info, result, self._parameters.get(info.model, {})))

    async def _ask_same_model(self, request: Request, reply: Reply, report: Report) -> None:
        try:
            await self._ask(request, reply, report)
        except ServerFault as fault:
            # A prompt that is too long counts against a model too, so it matters which.
            if fault.outcome is not Outcome.DOWN:
                await self._confirm_model(reply.model)
            raise
        await self._confirm_model(reply.model)

    async def _ask(self, request: Request, reply: Reply, report: Report) -> None:
        async def attempt() -> None:
            try:
                info = await self.connect()
                body = request_body(request, self._addressed or info)
                if request.tools:
                    await self._require_tools(body, info)
                await self.server.complete(
                    body, info, reply, self._timeout, request.chosen_fields()
                )
            except ServerFault as fault:
                # Once the model has called a tool, a complaint is about this conversation.
                in_use = any(message.tool_calls for message in request.messages)
                if request.tools and fault.blames_tools and not (in_use and self._used_tools):
                    raise _NoTools from None
                # It may come back with another model or window.
                self.server.listing = None
                # Text that was shown stays, so a reply that had begun is not quietly begun again.
                fault.passing = fault.passing and not reply.characters
                raise

        await self.server.retry_policy.keep_trying(attempt, report)

    async def _require_tools(self, body: Fields, info: ServerInfo) -> None:
        async with self._finding_out:
            if self._takes_tools is None:
                self._takes_tools = not await self.server.drops_tools(body, info.kind)
        if not self._takes_tools:
            raise _NoTools

    async def _check_overflow(self, request: Request, usage: Usage | None) -> None:
        async def recount(messages: tuple[Message, ...]) -> Usage | None:
            probe = replace(request, messages=messages, max_tokens=1)
            reply = Reply(probe, lambda update: None)
            await self._ask(probe, reply, lambda update: None)
            return reply.usage

        # The call itself may have been what loaded the model.
        info = self.info if self.info and self.info.window else await self.connect()
        if await was_overflowed(request.messages, usage, info.window, recount):
            remedy = BY_NAME[info.kind].larger_window
            raise ServerFault(_dropped(info), remedy, outcome=Outcome.CUT_OFF)


def _dropped(info: ServerInfo) -> Explanation:
    if not info.window:
        return explain(
            "server.dropped_prompt",
            "{server} dropped part of the prompt to fit its window, so the model did not read it "
            "all.",
            server=info.kind,
        )
    return explain_plural(
        "server.dropped_prompt_to_fit",
        "{server} dropped part of the prompt to fit its window of {n:,} token, so the model did "
        "not read it all.",
        "{server} dropped part of the prompt to fit its window of {n:,} tokens, so the model did "
        "not read it all.",
        info.window,
        server=info.kind,
    )


async def was_overflowed(
    messages: Messages,
    usage: Usage | None,
    window: int | None,
    recount: Callable[[Messages], Awaitable[Usage | None]],
) -> bool:
    """Whether the server dropped part of the prompt without saying so.

    Ollama cuts a long message to its window or to half of it, leaves out old messages, and shifts
    the prompt out as a reply grows. Only its token counts show any of that. `recount` asks the
    server for its count of other messages, at the cost of one token.
    """
    if usage and not usage.estimated and window and usage.total > window:
        return True
    if generous_tokens(messages) <= (window or _SMALLEST_WINDOW):
        return False
    if not usage or usage.estimated:
        return window is not None
    # The oldest turn goes first. If all of it was read, making it longer must raise the count.
    oldest = next(at for at, message in enumerate(messages) if message.role != "system")
    longer = msgspec.structs.replace(messages[oldest], content=messages[oldest].content + _PADDING)
    again = await recount((*messages[:oldest], longer, *messages[oldest + 1 :]))
    return again is not None and again.tokens_in <= usage.tokens_in
