"""Connection to an OpenAI-style server: its list of models, its stream and its time-outs."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING

from reflectlab.core.steps import ServerInfo
from reflectlab.models import faults
from reflectlab.models.faults import ServerFault
from reflectlab.models.reply import Reply
from reflectlab.models.server.dialects import BY_NAME, OLLAMA, OTHER, Fields
from reflectlab.models.server.listing import (
    Listing,
    NotAList,
    read_listing,
    read_loaded_windows,
    read_parameters,
    read_slots,
    spellings,
)
from reflectlab.models.server.retry_policy import RetryPolicy
from reflectlab.models.server.sdk_types import defer_sdk_types
from reflectlab.models.server.shared_window import SharedWindow
from reflectlab.models.server.throttle import Throttle
from reflectlab.models.server.unsupported_fields import UnsupportedFields, lower_limits
from reflectlab.models.wire import ChunkReader

if TYPE_CHECKING:
    from reflectlab.models.server.sdk import Client

_LISTING_SECONDS = 10
# By default llama.cpp has this many slots, in one window. Asked for more, it gives each its own.
_SHARING_SLOTS = 4


@dataclass
class Lane:
    """What requests compete for: a whole server, or one model's process behind a router."""

    slots: int | None = None
    """How many requests it says that it serves at once."""
    shares_window: bool = False
    window: SharedWindow = field(default_factory=SharedWindow)
    throttle: Throttle | None = None
    """Only while an experiment is left to find how many requests to keep in flight."""

    def share_of_window(self, body: Fields, info: ServerInfo, reply: Reply) -> float:
        if not (info.window and (self.shares_window or self.window.has_filled)):
            return 0
        limit: int = body.get("max_tokens", info.window)
        return (reply.guessed_in + min(limit, self.window.reply_tokens)) / info.window


class Server:
    """One base URL, with the only key that may go there."""

    def __init__(self, url: str, key: str | None = None) -> None:
        self.url = url
        self.retry_policy = RetryPolicy()
        self.listing: Listing | None = None
        self._key = key
        self._client: Client | None = None
        self._opening = asyncio.Lock()
        self.unsupported_fields: defaultdict[str, UnsupportedFields] = defaultdict(
            UnsupportedFields
        )
        """By model, as one server's models differ in what they take."""
        self._is_ollama = False
        self._lanes: defaultdict[str | None, Lane] = defaultdict(Lane)
        self.watchdog = Watchdog()

    async def client(self) -> "Client":
        async with self._opening:
            if self._client is None:
                # Here on the loop, as two servers may open in two threads.
                defer_sdk_types()
                # Importing the SDK takes longer than drawing the first screen.
                self._client = await asyncio.to_thread(self._open)
            return self._client

    def _open(self) -> "Client":
        from reflectlab.models.server.sdk import Client

        return Client(self.url, self._key)

    async def list_models(self, timeout: float = _LISTING_SECONDS) -> Listing:
        client = await self.client()
        timeout = min(timeout, _LISTING_SECONDS)
        try:
            async with asyncio.timeout(timeout):
                listing = read_listing(await client.get(f"{self.url}/models"), self.url)
        except TimeoutError:
            raise faults.stalled(timeout) from None
        client.may_reuse = BY_NAME[listing.kind].reuses_connections
        if self.listing is None:
            await self._look_closer(listing.kind, timeout)
        for process in listing.processes:
            lane = self._lanes[process.model]
            lane.slots, lane.shares_window = process.slots, process.shares_window
        is_ollama = self._is_ollama and listing.kind == OTHER.name
        self.listing = listing.of_kind(OLLAMA.name) if is_ollama else listing
        return self.listing

    async def _look_closer(self, kind: str, timeout: float) -> None:
        if kind == OTHER.name:
            loaded = await self._own_page("/api/ps", timeout=timeout)
            self._is_ollama = read_loaded_windows(loaded) is not None
        if BY_NAME[kind].shares_window:
            lane = self._lanes[None]
            lane.slots = read_slots(await self._own_page("/props", timeout=timeout))
            lane.shares_window = (lane.slots or 0) <= _SHARING_SLOTS

    def lane(self, model: str | None) -> Lane:
        return self._lanes[model if model in self._lanes else None]

    async def _own_page(
        self, path: str, body: Fields | None = None, timeout: float = _LISTING_SECONDS
    ) -> bytes:
        """A page that only some servers have, beside /v1. Empty if this one does not give it."""
        client, url = await self.client(), self.url.removesuffix("/v1") + path
        with suppress(ServerFault, TimeoutError):
            async with asyncio.timeout(timeout):
                return await (client.post(url, body) if body else client.get(url))
        return b""

    async def describe(
        self, name: str | None, timeout: float, usual: str | None = None
    ) -> ServerInfo:
        """With no name, `usual` is chosen for as long as the server lists it."""
        try:
            listing = self.listing or await self.list_models(timeout)
        except ServerFault as fault:
            # Some gateways serve chat and no list.
            if not (name and (fault.status in (404, 405, 501) or isinstance(fault, NotAList))):
                raise
            listing = self.listing = Listing(OTHER.name, self.url)
        return listing.choose(
            name or next((usual for it in listing.models if it.model == usual), None)
        )

    async def loaded_window(self, model: str) -> int | None:
        """Ollama tells a model's window only while the model is loaded."""
        windows = read_loaded_windows(await self._own_page("/api/ps")) or {}
        return next((windows[name] for name in spellings(model) if name in windows), None)

    async def parameters(self, model: str) -> dict[str, float]:
        """The sampling that an Ollama model sets for itself."""
        return read_parameters(await self._own_page("/api/show", {"model": model}))

    async def drops_tools(self, body: Fields, kind: str) -> bool:
        """Whether the model's chat template gives the same prompt with the tools and without."""
        if not (path := BY_NAME[kind].template_path):
            return False
        bare = {"model": body["model"], "messages": [{"role": "user", "content": "?"}]}
        without = await self._own_page(path, bare)
        is_prompt = b'"tokens"' in without or b'"prompt"' in without
        return is_prompt and without == await self._own_page(path, bare | {"tools": body["tools"]})

    async def complete(
        self,
        body: Fields,
        info: ServerInfo,
        reply: Reply,
        timeout: float,
        chosen: Collection[str] = (),
    ) -> None:
        """Stream into `reply`, asking again without what the server refuses, unless `chosen`."""
        unsupported_fields, limit = self.unsupported_fields[info.model], body.get("max_tokens")
        tried, steps_back, lane = {limit}, 0, self.lane(info.model)
        while True:
            sent = unsupported_fields.apply(body, chosen)
            reply.no_system_role = sent["messages"][0]["role"] != body["messages"][0]["role"]
            reply.limit_refused = body.get("max_tokens") != limit
            share, most = lane.share_of_window(body, info, reply), 1.0
            try:
                async with lane.window.take(share) as most:
                    reply.begin(sent, info.window)
                    await self._stream(sent, info, reply, timeout)
                break
            except ServerFault as fault:
                lower = [it for it in lower_limits(fault, limit) if it not in tried]
                # A line that breaks or hangs after the reply has ended loses only the counts.
                if reply.finish_reason and fault.lost_contact:
                    break
                if fault.blames_shared_window and most > 1:
                    lane.window.note_full(most)
                    reply.start_again()
                elif reply.characters:
                    raise
                elif lane.throttle and await lane.throttle.backs_off(fault, steps_back):
                    steps_back += 1
                elif further := unsupported_fields.after(fault, sent, info.kind, chosen):
                    unsupported_fields = further
                elif lower:
                    tried.add(lower[0])
                    body = {name: body[name] for name in body if name != "max_tokens"}
                    body |= {"max_tokens": lower[0]} if lower[0] else {}
                else:
                    raise
        # Only now is it known that giving those fields up was the cure.
        self.unsupported_fields[info.model] |= unsupported_fields
        lane.window.note_reply(reply.usage.tokens_out if reply.usage else 0)

    async def _stream(self, body: Fields, info: ServerInfo, reply: Reply, timeout: float) -> None:
        client, reader = await self.client(), ChunkReader(self._key)
        throttle = self.lane(info.model).throttle
        flight = throttle.watch(timeout) if throttle else None
        try:
            async with (
                self.watchdog.watch(timeout) as heard,
                client.stream(f"{self.url}/chat/completions", body) as stream,
            ):
                async for data in stream:
                    before = reply.characters
                    reply.add_all(reader.feed(data))
                    # Only text counts as life, since a stuck server may still send comments.
                    if reply.characters > before:
                        heard()
                        if flight:
                            flight.heard(reply.characters, reply.deltas)
                    if reader.done or reply.is_complete:
                        break
        except TimeoutError:
            raise faults.stalled(timeout) from None
        reply.add_all(reader.finish())
        reply.check_finished(BY_NAME[info.kind].hangs_up_on_repetition)
        if flight:
            flight.ended()

    async def close(self) -> None:
        if self._client:
            await self._client.close()


class Watchdog:
    """Decides when one server's silence has gone on too long."""

    def __init__(self) -> None:
        self.anyone_heard = 0.0

    @asynccontextmanager
    async def watch(self, seconds: float) -> AsyncIterator[Callable[[], None]]:
        """Raises TimeoutError unless the function that it gives is called this often.

        A request with no text yet may be in a queue, so text for any other keeps it alive.
        """
        async with asyncio.timeout(None) as deadline:
            watch = _Watch(self, seconds, deadline)
            try:
                yield watch.heard
            finally:
                watch.alarm.cancel()


class _Watch:
    def __init__(self, watchdog: Watchdog, seconds: float, deadline: asyncio.Timeout) -> None:
        self._watchdog, self._seconds, self._deadline = watchdog, seconds, deadline
        self._loop, self._began = asyncio.get_running_loop(), monotonic()
        self._last_heard: float | None = None
        self.alarm = self._loop.call_later(seconds, self._look)

    def heard(self) -> None:
        self._last_heard = self._watchdog.anyone_heard = monotonic()

    def _look(self) -> None:
        since = self._last_heard or max(self._began, self._watchdog.anyone_heard)
        if (left := since + self._seconds - monotonic()) > 0:
            self.alarm = self._loop.call_later(left, self._look)
        else:
            self._deadline.reschedule(self._loop.time())
