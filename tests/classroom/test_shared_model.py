import asyncio
import socket
import threading
from dataclasses import dataclass

import msgspec
import pytest

from reflectlab.classroom.link import Link
from reflectlab.classroom.room import Room
from reflectlab.classroom.shared_model.seat_side import use_shared_model
from reflectlab.classroom.shared_model.teacher_side import share_model
from reflectlab.core.conversation import Message, Request
from reflectlab.core.errors import UserError
from reflectlab.core.events import Streamed, Waiting
from reflectlab.core.outcomes import Outcome
from reflectlab.core.settings import CLASS_URL, Layer, RoleSettings, resolve
from reflectlab.models.live import lend_models, live_models
from tests.app.bench_driver import until
from tests.loopback import PROMPT_TOKENS, Raw, delta, listing, refuses, says
from tests.models.builtin import builtin_rig

engine = builtin_rig.engine
KEY = "sk-teachers-secret"


@dataclass
class Seat:
    learner: object
    link: Link
    settings: object
    model: object
    places: list
    updates: list

    def ask(self, words="Hello", **fields):
        fields = {"model": None, "max_tokens": 50, "temperature": 0, "think": False} | fields
        request = Request((Message("user", words),), **fields)
        return asyncio.create_task(self.model(request, self.updates.append))


@pytest.fixture
async def start_class(tmp_path, server):
    server.pages["/v1/models"] = listing(id="stand-in")
    room, shared, listening = Room(tmp_path / "class"), [], []

    async def join(name="Ana"):
        ours, theirs = [Link(*await asyncio.open_connection(sock=it)) for it in socket.socketpair()]
        room.link(learner := room.add(name, "en"), ours)
        listening.extend(asyncio.create_task(it.listen()) for it in (ours, theirs))
        places = []
        settings = await use_shared_model(theirs, places.append)
        model = None if settings.unfilled else live_models(settings.roles, {}, {})["author"]
        return Seat(learner, theirs, settings, model, places, [])

    async def start(tokens=10_000, live=True, **flags):
        flags = Layer({"base_url": server.url} | flags)
        settings = resolve(flags, {"REFLECTLAB_API_KEY": KEY}) if live else None
        shared.append(await share_model(room, settings, tokens))
        return shared[-1], join

    yield start
    for it in shared:
        await it.close()
    for it in listening:
        it.cancel()


def one_at_a_time(server):
    server.pages["/v1/models"] = listing("llamacpp", id="stand-in")
    server.pages["/props"] = {"total_slots": 1}


def asked(server):
    return [it["messages"][-1]["content"] for it in server.requests]


async def test_a_reply_streams_to_its_seat_and_is_counted(start_class, server):
    server.script = ["It is so. ANSWER: 7"]
    _, join = await start_class()
    seat, other = await join(), await join("Bo")
    result = await seat.ask()
    streamed = (it.text for u in seat.updates if isinstance(u, Streamed) for it in u.pieces)
    assert "".join(streamed) == result.text == "It is so. ANSWER: 7"
    assert (seat.learner.tokens, other.learner.tokens) == (PROMPT_TOKENS + 5, 0)
    assert not seat.places and not other.updates


async def test_seats_take_turns_and_see_their_place(start_class, server):
    one_at_a_time(server)
    held = threading.Event()
    server.script = [says(held, "first"), "later"]
    shared, join = await start_class()
    ana, bo, cy = [await join(it) for it in ("Ana", "Bo", "Cy")]
    calls = [ana.ask(f"ana {n}") for n in range(3)]
    await until(lambda: server.requests)
    for seat in (bo, cy):
        calls.append(seat.ask(seat.learner.name))
        await until(lambda seat=seat: seat.places)
    assert shared.waiting == 2
    assert Waiting("You are number 2 in the queue for the model.") in cy.updates
    held.set()
    await asyncio.gather(*calls)
    assert asked(server) == ["ana 0", "Bo", "Cy", "ana 1", "ana 2"]
    assert (bo.places, cy.places, shared.waiting) == ([1, None], [2, 1, None], 0)


@pytest.mark.parametrize("how", ["stops", "leaves"])
async def test_a_seat_that_gives_up_frees_the_model_and_pays_for_what_it_got(
    start_class, server, how
):
    one_at_a_time(server)
    server.script = [says("one two three", threading.Event()), "ANSWER: 1"]
    _, join = await start_class()
    ana, bo = await join(), await join("Bo")
    call = ana.ask()
    await until(lambda: ana.updates)
    waiting = bo.ask()
    call.cancel() if how == "stops" else ana.link.close()
    assert (await waiting).text == "ANSWER: 1"
    assert ana.learner.tokens > PROMPT_TOKENS
    assert how == "stops" or (await call).is_down


async def test_past_its_tokens_a_seat_is_down_until_it_gets_more(start_class, server):
    shared, join = await start_class(tokens=PROMPT_TOKENS)
    seat = await join()
    assert (await seat.ask()).failure is None
    refused = await seat.ask()
    assert refused.is_down and "Ask your teacher" in refused.fault.message
    assert len(server.requests) == 1
    shared.give_tokens(seat.learner)
    assert (await seat.ask()).failure is None


async def test_a_seat_learns_no_address_path_or_key(start_class, server):
    server.pages["/v1/models"] = listing("other", id="/home/maria/models/tiny.gguf")
    server.script = [Raw([delta("stop", content="Hi").replace(b'"stand-in"', b"null")])]
    server.script += [refuses(401, f"Bad key {KEY} at {server.url}")]
    shared, join = await start_class(extra_body='{"user": "maria"}')
    seat = await join()
    whole, refused = await seat.ask(), await seat.ask()
    seen = msgspec.json.encode([seat.settings, seat.model.info, seat.updates, whole, refused])
    assert not [it for it in (KEY, "127.0.0.1", "maria") if it.encode() in seen]
    assert (whole.text, whole.model, refused.is_down) == ("Hi", "tiny.gguf", True)
    assert "API key" in shared.problem.message
    assert server.requests[0]["user"] == "maria"


async def test_the_teachers_settings_bound_a_request(start_class, server):
    _, join = await start_class(max_tokens=30)
    await (await join()).ask(model="costly", max_tokens=9999, extra_body='{"n": 100}')
    [body] = server.requests
    assert (body["model"], body["max_tokens"], body.get("n")) == ("stand-in", 30, None)


@pytest.mark.parametrize(
    "place", [(CLASS_URL, "big"), ("http://127.0.0.1:9/v1", "stand-in"), (None, "local:tiny")]
)
async def test_a_seat_has_no_other_model(start_class, place):
    await (await start_class())[1]()
    with pytest.raises(UserError, match="only its teacher's models: stand-in"):
        live_models({"critic:x": RoleSettings(*place)}, {}, {})


async def test_a_model_that_is_swapped_answers_for_no_seat(start_class, server):
    shared, join = await start_class()
    seat = await join()
    await seat.ask()
    server.pages["/v1/models"] = listing(id="other")
    server.script = [Raw([delta("stop", content="Hi").replace(b"stand-in", b"other")])]
    assert (await seat.ask()).is_down
    seat.model.renew()
    again = await seat.ask()
    assert again.failure.outcome is Outcome.DOWN
    assert "stand-in" in shared.problem.message


async def test_a_gateway_may_answer_under_a_dated_name(start_class, server):
    server.pages["/v1/models"] = listing("other", id="stand")
    seat = await (await start_class())[1]()
    results = [await seat.ask(), await seat.ask()]
    assert [(it.failure, it.model) for it in results] == [(None, "stand-in")] * 2


async def test_a_class_on_recordings_offers_no_model(start_class):
    shared, join = await start_class(live=False)
    assert (await join()).settings.unfilled and shared.info is None


async def test_a_server_that_is_down_is_told_before_the_class_begins(start_class, dead_url):
    with pytest.raises(UserError, match=r"127\.0\.0\.1"):
        await start_class(base_url=dead_url)


async def test_a_built_in_model_is_loaded_once_for_the_teacher_and_all_seats(
    start_class, engine, tmp_path
):
    name = "local:" + builtin_rig.write_model(tmp_path / "tiny")
    shared, join = await start_class(model=name)
    own = live_models({"author": RoleSettings(model=name)}, {}, {})["author"]
    results = [await own(builtin_rig.asking("one"), lambda update: None)]
    await own.close()
    seats = [await join(), await join("Bo")]
    results += await asyncio.gather(*(it.ask("two") for it in seats))
    assert [it.failure for it in results] == [None] * 3
    assert (engine.starts(), seats[0].settings.author.model) == (1, "tiny")
    await shared.close()
    assert engine.all_gone()


def test_at_home_a_run_of_the_class_needs_a_server():
    lend_models(None)
    with pytest.raises(UserError, match="--base-url"):
        live_models({"author": RoleSettings(CLASS_URL, "tiny")}, {}, {})
