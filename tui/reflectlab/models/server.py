"""An OpenAI-style server: its list of models, and its stream."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from reflectlab.core.steps import ServerInfo
from reflectlab.models import faults
from reflectlab.models.dialects import BY_NAME, OTHER, Concessions, Fields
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

    async def describe(
        self, name: str | None, timeout: float, usual: str | None = None
    ) -> ServerInfo:
        """With no name, `usual` is chosen for as long as the server lists it."""
        try:
            listing = self.listing or await self.list_models(timeout)
        except ServerFault as fault:
            # Some gateways serve chat and no list.
            if not (name and fault.status in (404, 405, 501)):
                raise
            listing = self.listing = Listing(OTHER.name, self.url)
        return listing.choose(
            name or next((usual for it in listing.models if it.model == usual), None)
        )

    async def loaded_window(self, model: str) -> int | None:
        """Ollama tells a model's window only while the model is loaded."""
        with suppress(ServerFault, TimeoutError):
            async with asyncio.timeout(_LISTING_SECONDS):
                body = await (await self.client()).get(f"{self.url.removesuffix('/v1')}/api/ps")
                return read_loaded_window(body, model)
        return None

    async def drops_tools(self, body: Fields, kind: str) -> bool:
        """Whether the model's chat template gives the same prompt with the tools and without."""
        if not (path := BY_NAME[kind].template_path):
            return False
        client, url = await self.client(), self.url.removesuffix("/v1") + path
        bare = {"model": body["model"], "messages": [{"role": "user", "content": "?"}]}
        with suppress(ServerFault, TimeoutError):
            async with asyncio.timeout(_LISTING_SECONDS):
                without = await client.post(url, bare)
                is_prompt = b'"tokens"' in without or b'"prompt"' in without
                return is_prompt and without == await client.post(
                    url, bare | {"tools": body["tools"]}
                )
        return False

    async def complete(self, body: Fields, info: ServerInfo, reply: Reply, timeout: float) -> None:
        """Stream into `reply`, asking again without whatever the server refuses."""
        concessions = self.concessions
        while True:
            sent = concessions.apply(body)
            reply.begin(sent, info.window)
            try:
                await self._stream(sent, reply, timeout)
            except ServerFault as fault:
                if fault.blames_limit and "max_tokens" in body and not reply.characters:
                    body = {name: body[name] for name in body if name != "max_tokens"}
                elif further := concessions.after(fault, sent, info.kind):
                    concessions = further
                # A line that breaks or hangs after the reply has ended loses only the counts.
                elif not (reply.finish_reason and fault.lost_contact):
                    raise
                else:
                    return
            else:
                # Only now is it known that giving those fields up was the cure.
                self.concessions = concessions
                return

    async def _stream(self, body: Fields, reply: Reply, timeout: float) -> None:
        client, reader = await self.client(), ChunkReader(self._key)
        try:
            async with self.watchdog.watch(timeout) as heard, client.stream(body) as stream:
                async for data in stream:
                    before = reply.characters
                    reply.add_all(reader.feed(data))
                    # Only text counts as life, since a stuck server may still send comments.
                    if reply.characters > before:
                        heard()
                    if reader.done or reply.is_complete:
                        break
        except TimeoutError:
            raise faults.stalled(timeout) from None
        reply.add_all(reader.finish())
        reply.check_finished()

    async def close(self) -> None:
        if self._client:
            await self._client.close()
