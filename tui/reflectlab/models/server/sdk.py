"""OpenAI SDK, held to sending only what we choose and to raising only ServerFault."""

import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, ItemsView
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, suppress
from functools import partial
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
import msgspec
import openai

from reflectlab.core.explanations import explain
from reflectlab.core.urls import host_and_port, is_loopback
from reflectlab.core.version import __version__
from reflectlab.models import faults
from reflectlab.models.error_text import read_error_body
from reflectlab.models.faults import ServerFault

_USER_AGENT = f"reflectlab/{__version__}"
_A_DAY = 86_400
_CONNECT_SECONDS = 10
_LARGEST_BODY = 8_000_000
_IDLE_SECONDS = 2
"""How long a connection is kept for the next request. vLLM closes its end after five."""
_LONGEST_HEADER, _MOST_HEADERS = 100_000, 1000
"""A gateway's may pass aiohttp's usual limits."""
# Given these, the SDK does not copy its defaults or make up a key for each request.
_OPTIONS: openai.RequestOptions = {
    "params": {},
    "security": {"bearer_auth": True},
    "idempotency_key": "unused",
}
# The SDK's transport lets some of aiohttp's errors through as they are.
_NETWORK_ERRORS = (
    openai.APIConnectionError,
    httpx2.HTTPError,
    httpx2.InvalidURL,
    aiohttp.ClientError,
    aiohttp.http.HttpProcessingError,
    OSError,
)


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """None of them would be sent, and building them is a sixth of a request's cost."""
        return {}


class _Headers(httpx2.Headers):
    def items(self) -> ItemsView[str, str]:
        """The transport sends these. They keep their capitals, which a simple server may need."""
        return {name.decode(): value.decode() for name, value in self.raw}.items()


_Ask = Callable[[_Sdk], Awaitable[Any]]
_Parts = AsyncIterator[bytes]


class Client:
    def __init__(self, url: str, key: str | None) -> None:
        self._url = url
        self._key = key
        self.may_reuse = False
        """Whether the server is known to take one request after another on a connection."""
        self._reuse_failed = False
        self._is_local = is_loopback(url)
        self._certificates = _certificates(url)
        try:
            self._fresh, self._reusing = self._sdk(reuses=False), self._sdk(reuses=True)
        except (ValueError, httpx2.InvalidURL):
            raise _bad_proxy() from None
        if not self._is_local and _proxy_for(url).startswith("socks"):
            raise _bad_proxy()

    def _sdk(self, reuses: bool) -> _Sdk:
        async def replace_headers(request: httpx2.Request) -> None:
            """The SDK copies OPENAI_* variables into headers for any host, so none of its stay."""
            headers = {"User-Agent": _USER_AGENT, "Accept-Encoding": "identity"}
            if request.content:
                headers["Content-Type"] = "application/json"
            if self._key:
                headers["Authorization"] = f"Bearer {self._key}"
            request.headers = _Headers(headers, encoding="utf-8")

        # aiohttp parses in C, and hands over all that has arrived at once.
        http_client = openai.DefaultAioHttpClient(
            verify=self._certificates,
            trust_env=not self._is_local,
            follow_redirects=False,
            event_hooks={"request": [replace_headers], "response": [self._check_status]},
        )
        http_client.headers.clear()
        # Each transport takes a maker of its session, which the SDK's client does not pass on.
        transports: list[Any] = [http_client._transport, *http_client._mounts.values()]
        for transport in filter(None, transports):
            transport.client = partial(_session, self._certificates, reuses)
        return _Sdk(
            base_url=self._url,
            api_key="unused",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http_client,
        )

    async def _check_status(self, response: httpx2.Response) -> None:
        """Raise before the SDK does, as it would read an error page of any size."""
        if not response.is_success:
            wait = None
            with suppress(ValueError):
                wait = float(min(max(int(response.headers.get("retry-after", "")), 0), _A_DAY))
            error = read_error_body(await _read(response.aiter_bytes()), self._key)
            raise _Refused(faults.refusal(response.status_code, error, wait))

    async def get(self, url: str) -> bytes:
        asked = self._body(lambda sdk: sdk.get(url, cast_to=httpx2.Response, stream=True))
        async with asked as parts:
            return await _read(parts)

    async def post(self, url: str, body: dict[str, Any]) -> bytes:
        async with self.stream(url, body) as parts:
            return await _read(parts)

    def stream(self, url: str, body: dict[str, Any]) -> AbstractAsyncContextManager[_Parts]:
        """Leaving before the end closes the connection, which stops the model.

        Await nothing else while reading: aiohttp drops what is unread when a connection breaks.
        """
        # A plain post skips the SDK's slow walk over typed parameters, and their import.
        content = msgspec.json.encode(body)
        return self._body(
            lambda sdk: sdk.post(
                url, content=content, options=_OPTIONS, cast_to=httpx2.Response, stream=True
            )
        )

    @asynccontextmanager
    async def _body(self, ask: _Ask) -> AsyncIterator[_Parts]:
        try:
            response = await self._send(ask)
            async with aclosing(response), aclosing(response.aiter_bytes()) as parts:
                yield parts
        except _Refused as refused:
            raise refused.fault from None
        except _NETWORK_ERRORS as error:
            raise _connection_fault(error, host_and_port(self._url)) from None

    async def _send(self, ask: _Ask) -> Any:
        reuses = self.may_reuse and not self._reuse_failed
        try:
            return await ask(self._reusing if reuses else self._fresh)
        # A ValueError is a key that no header can hold, or a status line that is not text.
        except (*_NETWORK_ERRORS, ValueError) as error:
            fault = _connection_fault(error, host_and_port(self._url))
        if not (reuses and fault.lost_contact):
            raise fault
        # Something on the way may close idle connections without saying so.
        self._reuse_failed = True
        return await self._send(ask)

    async def close(self) -> None:
        await self._fresh.close()
        await self._reusing.close()


class _Refused(openai.OpenAIError):
    """Carries a fault out through the SDK, which lets only its own errors pass."""

    def __init__(self, fault: ServerFault) -> None:
        self.fault = fault


async def _read(parts: _Parts) -> bytes:
    body = bytearray()
    async for data in parts:
        body += data
        if len(body) > _LARGEST_BODY:
            break
    return bytes(body)


def _session(certificates: ssl.SSLContext, reuses: bool) -> aiohttp.ClientSession:
    idle = _IDLE_SECONDS if reuses else None
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            ssl=certificates, limit=0, force_close=not reuses, keepalive_timeout=idle
        ),
        cookie_jar=aiohttp.DummyCookieJar(),
        max_line_size=_LONGEST_HEADER,
        max_field_size=_LONGEST_HEADER,
        max_headers=_MOST_HEADERS,
    )


def _certificates(url: str) -> ssl.SSLContext:
    """They are slow to load, so plain HTTP gets none, unless its proxy needs them."""
    is_local = is_loopback(url)
    if url.startswith("http:") and (is_local or not _proxy_for(url).startswith("https:")):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx2.create_ssl_context(trust_env=not is_local)
    except OSError:
        raise ServerFault(
            explain(
                "server.bad_certificates",
                "The certificates in SSL_CERT_FILE cannot be read. Correct it, or unset it.",
            )
        ) from None


def _proxy_for(url: str) -> str:
    proxies = {} if proxy_bypass(host_and_port(url)) else getproxies()
    return proxies.get(url.partition(":")[0]) or proxies.get("all", "")


def _bad_proxy() -> ServerFault:
    return ServerFault(
        explain(
            "server.bad_proxy",
            "The proxy in ALL_PROXY, HTTP_PROXY or HTTPS_PROXY cannot be used. "
            "Unset it, or name an HTTP proxy.",
        )
    )


def _connection_fault(error: BaseException, host: str) -> ServerFault:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)

    def caused_by(*kinds: type[BaseException]) -> bool:
        return any(isinstance(link, kinds) for link in chain)

    if caused_by(socket.gaierror, httpx2.InvalidURL, aiohttp.InvalidURL):
        return ServerFault(
            explain(
                "server.unknown_host",
                "The name in {host} is not known. Check the address.",
                host=host,
            )
        )
    if caused_by(aiohttp.ClientConnectorError) and caused_by(ssl.SSLError):
        return ServerFault(
            explain(
                "server.no_tls",
                "No secure connection to {host}. "
                "Check its certificate, or whether it is plain http.",
                host=host,
            )
        )
    if caused_by(aiohttp.ConnectionTimeoutError):
        return faults.no_answer(host)
    if caused_by(aiohttp.ClientConnectorError, httpx2.ProxyError):
        return faults.connection_refused(host)
    return faults.broken_off(host)
