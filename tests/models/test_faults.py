import itertools
import threading

import pytest

from reflectlab.core.events import Waiting
from reflectlab.core.outcomes import Outcome
from reflectlab.models import patience, reply
from tests.loopback import Raw, delta, event, recorded, refuses, says
from tests.models.asking import ask

BEGUN = delta(content="ANSWER: 1")
DONE = b"data: [DONE]\n\n"


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (refuses(401, "bad key"), "REFLECTLAB_API_KEY"),
        (recorded("vllm", "unknown-model"), "Valid aliases: smol”. Check --model"),
        (recorded("ollama", "unknown-model"), "not found”. Check --model"),
        (refuses(429, "slow down"), "too many requests"),
        (refuses(500, "out of memory"), "out of memory"),
        (refuses(500, "CUDA out of memory: exceeded. Lower max_model_len"), "out of memory"),
        (refuses(400, "Failed to load model. Try a smaller context length"), "Failed to load"),
        (refuses(503, "Error loading model: file not found"), "The server failed"),
        (Raw([b"<html>Bad Gateway</html>"], 502), "(HTTP 502). See its log"),
        (Raw([b"<!doctype html>\n<p>Sign in"]), "HTML page"),
        (Raw([b'{"error": "no such route"}']), "no such route"),
        (Raw([b'{"choices": []}']), "not a stream"),
        (Raw([]), "empty body"),
        (Raw([], reset=True), "broke"),
        (Raw([threading.Event()]), "sent nothing for 0.3 s"),
    ],
)
async def test_a_fault_before_any_text_is_down_with_its_cause(server, response, cause):
    server.script = [response]
    failure = (await ask(server.url, timeout=0.3)).failure
    assert failure.outcome is Outcome.DOWN
    assert cause in failure.message


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Raw([BEGUN], reset=True), "broke"),
        (Raw([BEGUN]), "no finish reason"),
        (Raw([BEGUN, DONE]), "no finish reason"),
        (Raw([BEGUN, event(error={"message": "engine died"}), DONE]), "engine died"),
        (Raw([BEGUN, event(object="error", message="engine died")]), "engine died"),
        (Raw([BEGUN + b'data: {"choices": [\n\n']), "broken JSON"),
        (Raw([BEGUN, b'data: {"model": "\xff"}\n\n']), "broken JSON"),
        (Raw([BEGUN, b'data: {"choices": 5}\n\n']), "broken JSON"),
        (Raw([BEGUN, threading.Event()]), "sent nothing"),
        (says("ANSWER: 1", finish="abort"), "aborted"),
        (says("ANSWER: 1", finish="content_filter"), "content_filter"),
    ],
)
async def test_a_fault_in_mid_reply_is_down_and_keeps_the_text(server, response, cause):
    server.script = [response]
    result = await ask(server.url, timeout=0.5)
    assert (result.failure.outcome, result.text) == (Outcome.DOWN, "ANSWER: 1")
    assert cause in result.failure.message
    assert len(server.requests) == 1


@pytest.mark.parametrize("kept", [-1, -2])
async def test_a_finished_reply_stands_though_the_line_then_hangs(server, kept):
    server.script = [Raw([*says("ANSWER: 1").parts[:kept], threading.Event()])]
    assert (await ask(server.url, timeout=0.5)).failure is None


async def test_a_refused_connection_is_down(dead_url):
    failure = (await ask(dead_url)).failure
    assert failure.outcome is Outcome.DOWN
    assert "Start the server" in failure.message


@pytest.mark.parametrize(
    "response",
    [
        says("ANSWER: 1", finish="length"),
        says("ANSWER: 1", finish="repetition"),
        says("ANSWER: 1", finish="model_length"),
        recorded("vllm", "prompt-over-context"),
        recorded("llamacpp", "prompt-over-context"),
    ],
)
async def test_a_limit_is_cut_off(server, response):
    server.script = [response]
    assert (await ask(server.url)).failure.outcome is Outcome.CUT_OFF


async def test_an_endless_stream_is_cut(server, monkeypatch):
    monkeypatch.setattr(reply, "LONGEST_REPLY", 10_000)
    server.script = [Raw(itertools.repeat(delta(content="again " * 20), 1_000_000))]
    result = await ask(server.url)
    assert result.failure.outcome is Outcome.CUT_OFF
    assert 10_000 < len(result.text) < 1_000_000


async def test_a_passing_fault_is_waited_out(server):
    server.script, updates = [refuses(500, "x"), Raw([], reset=True), "ANSWER: 2"], []
    result = await ask(server.url, report=updates.append)
    assert (result.failure, result.text) == (None, "ANSWER: 2")
    assert sum(isinstance(update, Waiting) for update in updates) == 2


@pytest.mark.parametrize(
    ("refusal", "waits"),
    [
        (refuses(503, "Loading model"), True),
        (refuses(429, "later", Retry_After="1"), True),
        (refuses(503, "overloaded"), False),
        (refuses(429, "later", Retry_After="-5"), False),
    ],
)
async def test_only_a_server_that_asks_gets_longer(server, monkeypatch, refusal, waits):
    monkeypatch.setattr(patience, "_SECONDS", 0)
    server.script = [refusal, "ANSWER: 2"]
    assert ((await ask(server.url)).failure is None) is waits


async def test_a_lasting_refusal_is_not_repeated(server):
    server.script = [refuses(400, "temperature is out of range"), "ANSWER: 2"]
    assert (await ask(server.url)).is_down
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "response",
    [refuses(401, "no: sk-hush"), refuses(400, "no: sk-hush"), Raw([event(error="no: sk-hush")])],
)
async def test_a_key_that_the_server_echoes_is_not_passed_on(server, response):
    server.script = [response]
    result = await ask(server.url, key="sk-hush")
    assert result.is_down
    assert "hush" not in repr(result)
