"""A model behind an OpenAI-style server."""

import asyncio

from msgspec.structs import replace

from reflectlab.core.conversation import Message, Request
from reflectlab.core.events import Report, Waiting
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Origin, Result, ServerInfo, Usage
from reflectlab.models.dialects import BY_NAME, OTHER, Fields, request_body
from reflectlab.models.faults import ModelChanged, ServerFault
from reflectlab.models.overflow import was_overflowed
from reflectlab.models.reply import Reply
from reflectlab.models.server import Server
from reflectlab.models.written_calls import in_writing, with_stray_calls, with_written_calls

_REMINDER_SECONDS = 25


class _NoTools(Exception):
    """The server refuses tools, or would accept them and never show them to the model."""


class ServedModel:
    origin = Origin.MODEL

    def __init__(self, server: Server, name: str | None, timeout: float) -> None:
        self.server = server
        self.kept_to: ServerInfo | None = None
        """The model that has answered so far. No other takes over without the user's say."""
        self._name = name
        self._timeout = timeout
        self._addressed: ServerInfo | None = None
        self._answers_as: str | None = None
        self._takes_tools: bool | None = None
        self._used_tools = False
        self._finding_out = asyncio.Lock()

    @property
    def info(self) -> ServerInfo | None:
        return self._named(self._addressed) if self._addressed else None

    def _named(self, info: ServerInfo) -> ServerInfo:
        return replace(info, model=self._answers_as or info.model)

    @property
    def concurrency(self) -> int:
        return (BY_NAME[self.info.kind] if self.info else OTHER).concurrency

    async def connect(self, report: Report | None = None) -> ServerInfo:
        if report:
            return await self.server.patience.keep_trying(self.connect, report)
        kept = self.kept_to
        info = await self.server.describe(self._name, self._timeout, kept.model if kept else None)
        if BY_NAME[info.kind].overflows_silently:
            info = replace(info, window=await self.server.loaded_window(info.model))
        if self._is_listed(info):
            if kept and kept.model_name != info.model_name:
                raise ModelChanged(kept.model_name, info.model_name)
            self.kept_to = info
        self._addressed = info
        return self._named(info)

    def _is_listed(self, info: ServerInfo) -> bool:
        listing = self.server.listing
        return listing is not None and any(it.model == info.model for it in listing.models)

    def _note_name(self, answered: str | None) -> None:
        """A server may answer to a name that it does not list, with whatever model it has."""
        if answered and self._addressed and not self._is_listed(self._addressed):
            self._answers_as = answered

    def preview(self, request: Request) -> Fields | None:
        """The body that this request would go out as, once the server is known."""
        info, request = self._addressed, self.as_sent(request)
        return self.server.concessions.apply(request_body(request, info)) if info else None

    def as_sent(self, request: Request) -> Request:
        return in_writing(request) if self._takes_tools is False else request

    def renew(self) -> None:
        self.server.patience.renew()
        self.kept_to = None

    async def close(self) -> None:
        await self.server.close()

    async def __call__(self, request: Request, report: Report) -> Result:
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
                report(Waiting(f"Waiting for the first token, for up to {self._timeout:g} s."))

        reminder = asyncio.get_running_loop().call_later(_REMINDER_SECONDS, still_waiting)
        try:
            await self._ask(request, reply, report)
            self._note_name(reply.model)
            if self.info and BY_NAME[self.info.kind].overflows_silently:
                await self._check_overflow(request, reply.usage)
        except ServerFault as fault:
            return reply.result(fault)
        finally:
            reminder.cancel()
        return reply.result()

    async def _ask(self, request: Request, reply: Reply, report: Report) -> None:
        async def attempt() -> None:
            try:
                info = await self.connect()
                body = request_body(request, self._addressed or info)
                if request.tools:
                    await self._require_tools(body, info)
                await self.server.complete(body, info, reply, self._timeout)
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

        await self.server.patience.keep_trying(attempt, report)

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
            window = f"window of {info.window:,} tokens" if info.window else "window"
            raise ServerFault(
                f"{info.kind} dropped part of the prompt to fit its {window}, so the model did "
                f"not read it all. To avoid that, {BY_NAME[info.kind].larger_window}.",
                outcome=Outcome.CUT_OFF,
            )
