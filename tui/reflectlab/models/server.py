"""A model behind an OpenAI-style server."""

import asyncio
from typing import TYPE_CHECKING

from reflectlab.core.events import Report
from reflectlab.core.steps import Origin, Request, Result, ServerInfo
from reflectlab.models import faults
from reflectlab.models.dialects import OPTIONAL_FIELDS, OTHER, Fields, request_body
from reflectlab.models.faults import ServerFault
from reflectlab.models.listing import Listing, read_listing
from reflectlab.models.patience import Patience
from reflectlab.models.reply import Reply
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
        self._refused_fields: set[str] = set()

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

    async def complete(self, body: Fields, info: ServerInfo, reply: Reply, timeout: float) -> None:
        """Stream into `reply`, asking again without any field that the server refuses."""
        while True:
            body = {name: body[name] for name in body if name not in self._refused_fields}
            reply.begin(body, info.window)
            try:
                return await self._stream(body, reply, timeout)
            except ServerFault as fault:
                if fault.blames_limit and "max_tokens" in body and not reply.characters:
                    del body["max_tokens"]
                elif refused := _fields_refused(fault, body):
                    self._refused_fields |= refused
                else:
                    raise

    async def _stream(self, body: Fields, reply: Reply, timeout: float) -> None:
        client, reader = await self.client(), ChunkReader(self._key)
        clock = asyncio.get_running_loop().time
        heard, heard_at = 0, clock()
        slack = min(1.0, timeout / 10)
        try:
            async with asyncio.timeout(timeout) as silence, client.stream(body) as stream:
                async for data in stream:
                    for chunk in reader.feed(data):
                        reply.add(chunk)
                    if reader.done:
                        break
                    # Only text counts as life, and the deadline moves at most once per slack.
                    if reply.characters > heard and (not heard or clock() - heard_at > slack):
                        heard, heard_at = reply.characters, clock()
                        silence.reschedule(heard_at + timeout + slack)
        except TimeoutError:
            raise faults.stalled(timeout) from None
        for chunk in reader.finish():
            reply.add(chunk)
        reply.check_finished()

    async def close(self) -> None:
        if self._client:
            await self._client.close()


def _fields_refused(fault: ServerFault, body: Fields) -> set[str]:
    if fault.status not in (400, 422):
        return set()
    return {name for name in OPTIONAL_FIELDS if name in body and name in fault.said}


class ServerModel:
    origin = Origin.MODEL

    def __init__(self, server: Server, name: str | None, timeout: float) -> None:
        self.server = server
        self.info: ServerInfo | None = None
        self._name = name
        self._timeout = timeout

    async def connect(self) -> ServerInfo:
        self.info = await self.server.describe(self._name, self._timeout)
        return self.info

    async def __call__(self, request: Request, report: Report) -> Result:
        reply = Reply(request, report)
        try:
            await self.server.patience.keep_trying(lambda: self._attempt(request, reply), report)
        except ServerFault as fault:
            return reply.result(fault)
        return reply.result()

    async def _attempt(self, request: Request, reply: Reply) -> None:
        try:
            info = await self.connect()
            await self.server.complete(request_body(request, info), info, reply, self._timeout)
        except ServerFault as fault:
            # It may come back with another model or window.
            self.server.listing = None
            # Text that was shown stays, so a reply that had begun is not quietly begun again.
            fault.passing = fault.passing and not reply.characters
            raise
