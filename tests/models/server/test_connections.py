import asyncio
import socket
from contextlib import asynccontextmanager, suppress

import msgspec
import pytest

from reflectlab.models.faults import ServerFault
from reflectlab.models.server.connection import Server
from reflectlab.models.server.model import ServedModel
from tests.loopback import Raw, listing, says
from tests.models.asking import ask, request

ELSEWHERE = "http://model.invalid/v1"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)


@asynccontextmanager
async def serving(handle):
    async def serve(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            await handle(reader, writer)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0, backlog=256) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


class KeepsAlive:
    """Leaves a connection open whatever it is asked, and drops one at its request after `most`."""

    def __init__(self, owner, most=100, together=1):
        self.owner, self.most = owner, most
        self.carried = []
        """For each reply, the connection that carried it."""
        self.everyone = asyncio.Barrier(together)

    async def __call__(self, reader, writer):
        for served in range(self.most + 1):
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = head.partition(b"content-length:")[2].split()
            await reader.readexactly(int(length[0]) if length else 0)
            if served == self.most:
                return
            body = msgspec.json.encode(listing(self.owner))
            if head.startswith(b"post"):
                await self.everyone.wait()
                self.carried.append(writer)
                body = b"".join(says("4").parts)
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


@asynccontextmanager
async def model_at(handle):
    async with serving(handle) as address:
        model = ServedModel(Server(f"http://{address}"), None, 60)
        try:
            yield model
        finally:
            await model.close()


async def fault_at(url):
    server = Server(url)
    with pytest.raises(ServerFault) as raised:
        await server.list_models()
    await server.close()
    return raised.value.why.reasons[0].code


@pytest.mark.parametrize(("owner", "connections"), [("vllm", 1), ("llamacpp", 3), ("anyone", 3)])
async def test_only_a_server_known_to_allow_it_gets_a_used_connection(owner, connections):
    server = KeepsAlive(owner)
    async with model_at(server) as model:
        for _ in range(3):
            assert (await model(request(), lambda update: None)).text == "4"
    assert len(set(server.carried)) == connections


async def test_a_used_connection_that_is_dropped_costs_no_wait_and_no_reply():
    server, updates = KeepsAlive("vllm", most=1), []
    async with model_at(server) as model:
        for _ in range(4):
            assert (await model(request(), updates.append)).text == "4"
    assert len(server.carried) == 4
    assert {type(update).__name__ for update in updates} == {"Streamed"}


async def test_the_client_sets_no_limit_of_its_own_on_requests_in_flight():
    async with model_at(KeepsAlive("vllm", together=101)) as model, asyncio.timeout(50):
        await model.connect()
        results = await asyncio.gather(*(model(request(), lambda update: None) for _ in range(101)))
    assert {result.text for result in results} == {"4"}


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY"])
async def test_another_host_is_reached_through_the_proxy(server, monkeypatch, variable):
    monkeypatch.setenv(variable, f"http://me:pw@127.0.0.1:{server.server_port}")
    server.pages = {f"{ELSEWHERE}/models": listing()}
    assert (await ask(ELSEWHERE, key="mine")).text == "ANSWER: 1"
    sent = server.headers[-1]
    assert (sent["Host"], sent["Authorization"]) == ("model.invalid", "Bearer mine")
    assert sent["Proxy-Authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize("scheme", ["socks5", "ftp"])
async def test_a_proxy_of_another_kind_is_refused(server, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{server.server_port}")
    assert await fault_at(ELSEWHERE) == "server.bad_proxy"


async def test_a_gateways_long_headers_are_read_and_its_cookies_not_kept(server):
    headers = {f"X-{n}": "1" for n in range(200)} | {"Policy": "x" * 20_000, "Set-Cookie": "a=b"}
    server.pages = {"/v1/models": Raw([msgspec.json.encode(listing("anyone"))], headers=headers)}
    assert (await ask(server.url.replace("127.0.0.1", "localhost"))).text == "ANSWER: 1"
    assert "a=b" not in str(server.headers)


async def test_missing_certificates_are_named_only_where_they_are_needed(server, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "no-such-file.pem")
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{server.server_port}")
    server.pages = {f"{ELSEWHERE}/models": listing()}
    assert (await ask(ELSEWHERE)).text == "ANSWER: 1"
    assert await fault_at("https://model.invalid/v1") == "server.bad_certificates"


async def test_an_unknown_name_is_called_that(monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert await fault_at(ELSEWHERE) == "server.unknown_host"


@pytest.mark.parametrize(
    ("scheme", "greeting", "code"),
    [
        ("https", b"HTTP/1.1 400 Bad Request\r\n\r\n", "server.no_tls"),
        ("http", b"SSH-2.0-OpenSSH\r\n\r\n", "server.connection_broke"),
        ("http", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{", "server.connection_broke"),
        ("http", b"", "server.connection_broke"),
    ],
)
async def test_something_that_does_not_speak_the_protocol_is_a_fault(scheme, greeting, code):
    async def greet(reader, writer):
        await reader.read(65536)
        writer.write(greeting)

    async with serving(greet) as address:
        assert await fault_at(f"{scheme}://{address}") == code
