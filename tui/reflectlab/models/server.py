"""An OpenAI-style server: its list of models, and its stream."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from reflectlab.core.steps import ServerInfo
from reflectlab.models import faults
from reflectlab.models.dialects import OTHER, Concessions, Fields
from reflectlab.models.faults import ServerFault
from reflectlab.models.listing import Listing, read_listing, read_loaded_window
from reflectlab.models.patience import Patience
from reflectlab.models.reply import Reply
from reflectlab.models.watchdog import Watchdog
from reflectlab.models.wire import ChunkReader

if TYPE_CHECKING:
    from reflectlab.models.sdk import Client

_LISTING_SECONDS = 10


class Server:
    """One base URL, with the only key that may go there."""

    def __init__(self, url: str, key: str | None = None) -> None:
        self.url = url
        self.patience = Patience()
        self.listing: Listing | None = None
        self._key = key
        self._client: Client | None = None
        self._opening = asyncio.Lock()
        self.concessions = Concessions()
        self.watchdog = Watchdog()

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    async def client(self) -> "Client":
        async with self._opening:
            if self._client is None:
                # Importing the SDK takes longer than drawing the first screen.
                self._client = await asyncio.to_thread(self._open)
            return self._client

    def _open(self) -> "Client":
        from reflectlab.models.sdk import Client

        return Client(self.url, self._key)

    async def list_models(self, timeout: float = _LISTING_SECONDS) -> Listing:
        client = await self.client()
        timeout = min(timeout, _LISTING_SECONDS)
        try:
            async with asyncio.timeout(timeout):
                self.listing = read_listing(await client.get("/models"), self.url)
        except TimeoutError:
            raise faults.stalled(timeout) from None
        return self.listing

    async def describe(self, name: str | None, timeout: float) -> ServerInfo:
        try:
            listing = self.listing or await self.list_models(timeout)
        except ServerFault as fault:
            # Some gateways serve chat and no list.
            if not (name and fault.status in (404, 405, 501)):
                raise
            listing = self.listing = Listing(OTHER.name, self.url)
        return listing.choose(name)

    async def loaded_window(self, model: str) -> int | None:
        """Ollama tells a model's window only while the model is loaded."""
        with suppress(ServerFault, TimeoutError):
            async with asyncio.timeout(_LISTING_SECONDS):
                body = await (await self.client()).get(f"{self.url.removesuffix('/v1')}/api/ps")
                return read_loaded_window(body, model)
        return None

    async def complete(self, body: Fields, info: ServerInfo, reply: Reply, timeout: float) -> None:
        """Stream into `reply`, asking again without whatever the server refuses."""
        while True:
            sent = self.concessions.apply(body)
            reply.begin(sent, info.window)
            try:
                return await self._stream(sent, reply, timeout)
            except ServerFault as fault:
                if reply.finish_reason and fault.passing:
                    # The connection broke after the reply had ended, losing only the counts.
                    return None
                if fault.blames_limit and "max_tokens" in body and not reply.characters:
                    body = {name: body[name] for name in body if name != "max_tokens"}
                elif not self.concessions.learn(fault, sent, info.kind):
                    raise

    async def _stream(self, body: Fields, reply: Reply, timeout: float) -> None:
        client, reader = await self.client(), ChunkReader(self._key)
        try:
            async with self.watchdog.watch(timeout) as heard, client.stream(body) as stream:
                async for data in stream:
                    before = reply.characters
                    reply.add_all(reader.feed(data))
                    if reader.done:
                        break
                    # Only text counts as life, since a stuck server may still send comments.
                    if reply.characters > before:
                        heard()
        except TimeoutError:
            raise faults.stalled(timeout) from None
        reply.add_all(reader.finish())
        reply.check_finished()

    async def close(self) -> None:
        if self._client:
            await self._client.close()
