"""The pages, with no seat's process."""

import asyncio
import re
import socket
from types import SimpleNamespace

import aiohttp
import pytest

from reflectlab.classroom import limits
from reflectlab.classroom.room import Room
from reflectlab.classroom.seats.launcher import Launcher
from reflectlab.classroom.web import addresses, admission
from reflectlab.classroom.web.admission import Admission, Refusal
from reflectlab.classroom.web.guard import _is_ours
from reflectlab.classroom.web.transfers import _safe_name
from reflectlab.core.errors import UserError
from tests.classroom.held_class import eventually, held_class

PHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Mobile/15E148 Safari/604.1"
CHOICES = ("It is right", "It is wrong")


@pytest.fixture
async def held(tmp_path, monkeypatch):
    launched = []
    monkeypatch.setattr(Launcher, "get_ready", lambda self: None)
    monkeypatch.setattr(Launcher, "launch", lambda self, ticket: launched.append(ticket))
    async with held_class(tmp_path / "class") as held:
        held.launched = launched
        yield held


async def test_nothing_is_open_without_the_code(held):
    device = held.device()
    assert held.room.code not in (await device.ask("/")).body
    assert (await device.join("Ana", code="WRONG")).status == 403
    device.http.cookie_jar.update_cookies({"reflectlab_seat": "guessed"})
    for path, data in [("/vote", {}), ("/upload", b"x"), ("/download/x", None), ("/joined", None)]:
        assert (await device.ask(path, data)).status == 403
    for path in ("/ws", "/polls"):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await device.tab(path)
    assert not held.room.learners and not held.launched


async def test_joining_gives_a_cookie_that_scripts_and_other_sites_cannot_use(held):
    typed = f" {held.room.code[:3]}-{held.room.code[3:]} ".lower()
    response = await held.device().join("  Ana   Lima ", code=typed)
    assert re.search("HttpOnly.*SameSite=Lax", response.history[0].headers["Set-Cookie"])
    assert held.learner("Ana Lima").seat_code in response.body
    assert Room(held.room.folder).learners.keys() == held.room.learners.keys()


async def test_the_address_in_the_qr_code_fills_in_the_code(held):
    path = held.room.join_address.removeprefix(held.room.addresses[0])
    assert f'value="{held.room.code}"' in (await held.device().ask(path)).body


async def test_the_language_is_the_browsers_until_another_is_chosen(held):
    device = held.device(Accept_Language="de-DE, pt-BR;q=0.8,en;q=0.5")
    assert '<html lang="pt"' in (await device.ask("/")).body
    switched = await device.join("Ola", switch="pl")
    assert '<html lang="pl"' in switched.body and 'value="Ola"' in switched.body
    assert 'aria-label="Język"' in switched.body and not held.room.learners
    await device.join("Ola", lang="pl")
    assert held.learner("Ola").lang == "pl"


async def test_a_name_gives_nobody_a_seat_without_its_seat_code(held):
    await held.device().join("Ana")
    ana, other = held.learner("Ana"), held.device()
    for name in ("Ana", "a\u200bNA", "Ａna"):
        refused = await other.join(name)
        assert refused.status == 409 and ana.seat_code not in refused.body
    assert (await other.join("Ana", seat_code="WRONG")).status == 403
    assert (await other.ask("/joined")).status == 403
    assert ana.seat_code in (await other.join("ana", seat_code=ana.seat_code.lower())).body
    assert list(held.room.learners.values()) == [ana]
    await other.ask("/leave", {})
    assert (await other.ask("/joined")).status == 403


@pytest.mark.parametrize("name", ["", " \u200b ", "x" * (limits.NAME_LENGTH + 1)])
async def test_a_name_must_show_and_fit(held, name):
    assert (await held.device().join(name)).status == 400
    assert not held.room.learners


async def test_what_people_type_stays_text(held):
    nasty, device = '"><script>\x1b[2J{{ 7*7 }}', held.device()
    held.room.ballot.open(nasty, [nasty], about=nasty)
    for page in [
        await device.join(nasty, code=nasty),
        await device.join(nasty),
        await device.ask("/vote"),
    ]:
        assert "&lt;script&gt;" in page.body and "{{ 7*7 }}" in page.body
        assert "<script>" not in page.body
    assert "\x1b" not in next(iter(held.room.learners.values())).name


def test_guesses_are_limited_for_the_guesser_alone_and_only_for_a_while(tmp_path, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(admission, "time", clock)
    entrance = Admission(room := Room(tmp_path))
    entrance.admit("ana's", room.code, "Ana", "", "en")
    for number in range(limits.GUESSES):
        with pytest.raises(Refusal, match="That is not"):
            entrance.admit("joker's", room.code if number % 2 else "B", "Ana", "B", "en")
    with pytest.raises(Refusal, match="in 60 seconds"):
        entrance.admit("joker's", room.code, "Joker", "", "en")
    assert entrance.admit("bo's", room.code, "Bo", "", "en")
    clock.monotonic = lambda: 60
    assert entrance.admit("joker's", room.code, "Joker", "", "en")


async def test_a_full_class_says_so(held, monkeypatch):
    monkeypatch.setattr(limits, "LEARNERS", 1)
    await held.device().join("Ana")
    assert "The class is full" in (await held.device().join("Bo")).body


@pytest.mark.parametrize("origin", ["http://elsewhere.test", "http://127.0.0.1:1", "null"])
async def test_another_sites_page_is_refused_even_with_the_cookie(held, origin):
    await (device := held.device()).join("Ana")
    for path in ("/join", "/vote", "/upload", "/leave"):
        assert (await device.ask(path, {}, headers={"Origin": origin})).status == 403
    for path in ("/ws", "/polls"):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await device.tab(path, origin=origin)
    assert not held.launched


async def test_a_strangers_name_for_this_computer_is_refused(held):
    for host in ("rebound.test", "127.0.0.1.rebound.test:80", "[", "192.0.2.1"):
        assert (await held.device(Host=host).ask("/")).status == 403
    assert (await held.device(Host="localhost:9").ask("/")).status == 200
    assert _is_ours("192.0.2.1:80", set(), shared=True)
    assert not _is_ours("rebound.test", set(), shared=True)


async def test_every_page_loads_only_our_files_and_cannot_be_framed(held):
    device = held.device()
    found = [await device.ask("/"), await device.join("Ana"), await device.ask("/vote")]
    seen = set()
    for response in found:
        assert response.status == 200, response.url
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert not re.search(r"""(src=|href=|url\(|import\(|from )["']?(\w+:)?//""", response.body)
        names = re.findall(r"""(?:/static/|"\./|url\()(\w+\.(?:js|css|ttf))""", response.body)
        found += [await device.ask(f"/static/{it}") for it in set(names) - seen]
        seen.update(names)
    assert {"textual.js", "mono.ttf", "socket.js"} <= seen
    assert (await device.ask("/static/textual.js")).body.count("takeTerminal(") == 1
    assert (await device.ask("/static/..%2Fsite.py")).status == 404


async def test_a_phone_votes_with_no_process_and_sees_no_count_before_the_reveal(held):
    phone = held.device(User_Agent=PHONE)
    assert (await phone.join("Ana")).url.path == "/vote"
    tab, ana = await phone.tab("/polls"), held.learner("Ana")
    await tab.sees("The next vote will show here")
    assert ana.connected and ana.votes_only
    held.room.ballot.open("Is the answer right?", CHOICES, about="2 + 2 = 5")
    await tab.sees("2 + 2 = 5")
    number = held.room.ballot.seen_by(ana).number
    before = (await phone.ask("/vote")).body
    held.room.ballot.cast(held.room.add("Bo", "en"), 1)
    assert (await phone.ask("/vote")).body == before
    for choice in ("0", "1", "7", "x"):
        await phone.ask("/vote", {"number": number, "choice": choice})
    assert held.room.ballot.reveal(right=1) == [0, 2]
    await tab.sees("You were right.")
    assert "<b>2</b>" in tab.text and not held.launched and not ana.folder.exists()
    await tab.socket.close()
    await eventually(lambda: not ana.connected)


async def test_a_removed_learner_is_signed_out(held):
    await (phone := held.device()).join("Ana")
    await (tab := await phone.tab("/polls")).sees("You are in")
    held.room.remove(held.learner("Ana"))
    assert await tab.hears("closed") == "removed"
    assert (await phone.ask("/joined")).status == 403


async def test_bad_requests_are_refused_and_print_nothing(held, capsys):
    device = held.device()
    assert (await device.join("x" * 10_000)).status == 413
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert (await device.ask("/join", b"name=\xff", headers=form)).status == 400
    reader, writer = await asyncio.open_connection("127.0.0.1", device.http._base_url.port)
    writer.write(b"\x16\x03\x01 a browser that tries https\r\n\r\n")
    assert b"400" in await reader.readline()
    writer.close()
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("given", "saved"),
    [
        ("zadania łatwe.csv", "zadania łatwe.csv"),
        ("../../room.json", "room.json"),
        ("C:\\Users\\me\\a:b.csv", "a_b.csv"),
        ("..", "upload"),
        (".hidden\n\x1b", "hidden__"),
        ("NUL.txt", "_NUL.txt"),
        ("x" * 300 + ".csv", "x" * 50 + ".csv"),
    ],
)
def test_an_uploads_name_means_one_plain_file(given, saved):
    assert _safe_name(given) == saved


@pytest.mark.parametrize(("share", "host"), [(False, "127.0.0.1"), (True, "0.0.0.0")])
def test_only_share_would_listen_beyond_loopback(monkeypatch, share, host):
    monkeypatch.setattr(socket, "create_server", lambda address, backlog: address)
    assert addresses.listen(8765, share) == (host, 8765)


def test_the_rooms_network_comes_before_virtual_ones(monkeypatch):
    hosts = {"lo": "127.0.0.1", "docker0": "192.0.2.1", "eth0": "192.0.2.2", "wlan0": "192.0.2.3"}
    own = {name: [SimpleNamespace(family=socket.AF_INET, address=it)] for name, it in hosts.items()}
    states = {"eth0": SimpleNamespace(isup=False)}
    monkeypatch.setattr(
        addresses, "psutil", SimpleNamespace(net_if_addrs=lambda: own, net_if_stats=lambda: states)
    )
    assert addresses.addresses(9, share=True) == ["http://192.0.2.3:9", "http://192.0.2.1:9"]
    assert addresses.addresses(9, share=False) == ["http://127.0.0.1:9"]


def test_a_port_in_use_is_explained():
    with addresses.listen(0, share=False) as taken, pytest.raises(UserError, match="is in use"):
        addresses.listen(taken.getsockname()[1], share=False)
