#!/usr/bin/env python3
"""A stand-in for vLLM's OpenAI API on 127.0.0.1. Standard library only.

One token per SSE event. Logs JSON lines to stdout; `t` is time.monotonic(),
which on Linux is comparable between processes.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import secrets
import time

MODEL = "mock"
TITLES = [
    "Restate the problem",
    "Set up the equation",
    "Simplify both sides",
    "Check the edge cases",
    "Substitute and verify",
    "Bound the error",
]
SENTENCES = [
    "We start from the quantities given and write each one in terms of `x`.",
    "The total must stay **constant**, so any gain on one side is a loss on the other.",
    "Multiplying {a} by {b} gives **{c}**, which we carry into the next line.",
    "This only holds when the rate is positive, and the problem says that it is.",
    "Dividing {c} by {a} returns {b}, so the earlier result is *consistent*.",
    "It is tempting to round here, but the exact value keeps the check simple.",
]
LABELS = ["Given", "Compute", "Compare", "Note", "Result"]


def emit(event, **fields):
    print(json.dumps({"event": event, "t": time.monotonic(), **fields}), flush=True)


def make_tokens(count):
    """The same `count` tokens of worked-solution Markdown on every run."""
    rng = random.Random(1)

    def sentence():
        a, b = rng.randint(2, 99), rng.randint(2, 99)
        return rng.choice(SENTENCES).format(a=a, b=b, c=a * b)

    tokens = []
    for step in itertools.count(1):
        if len(tokens) >= count:
            return tokens[:count]
        intro = " ".join(sentence() for _ in range(rng.randint(2, 4)))
        items = "".join(
            f"{n}. **{rng.choice(LABELS)}:** {sentence()}\n" for n in range(1, rng.randint(4, 6))
        )
        text = f"### Step {step}: {rng.choice(TITLES)}\n\n{intro}\n\n{items}\n{sentence()}\n\n"
        tokens += re.findall(r" ?[A-Za-z]{1,8}| ?\d{1,3}| ?[^\sA-Za-z\d]+|\s+", text)
    return tokens


def reshape(tokens, shape):
    """The same tokens as one endless line, or as one endless list of very short items."""
    if shape == "line":
        return [token.replace("\n", " ") for token in tokens]
    if shape == "list":
        line = reshape(tokens, "line")
        return [token if at % 5 else "\n- " for at, token in enumerate(line)]
    return tokens


def frame(data):
    body = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(body), body)


def compact(value):
    return json.dumps(value, separators=(",", ":"))


class Mock:
    def __init__(self, args):
        self.rate = args.rate
        ending = ["\n\n", "ANSWER", ":", " " + args.sentinel]
        self.tokens = reshape(make_tokens(max(0, args.tokens - len(ending))), args.shape) + ending
        self.encoded = [json.dumps(token) for token in self.tokens]
        self.ids = itertools.count(1)

    async def serve(self, reader, writer):
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1")
                method, path = head.split(" ")[:2]
                length = re.search(r"(?im)^content-length:\s*(\d+)", head)
                body = await reader.readexactly(int(length[1])) if length else b""
                await self.route(method, path, body, writer)
                await writer.drain()
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()

    def reply(self, writer, value, status="200 OK"):
        body = compact(value).encode()
        writer.write(
            f"HTTP/1.1 {status}\r\ncontent-type: application/json\r\n"
            f"content-length: {len(body)}\r\n\r\n".encode()
            + body
        )

    async def route(self, method, path, body, writer):
        if (method, path) == ("GET", "/v1/models"):
            self.reply(
                writer,
                {
                    "object": "list",
                    "data": [
                        {
                            "id": MODEL,
                            "object": "model",
                            "created": 0,
                            "owned_by": "vllm",
                            "root": MODEL,
                            "max_model_len": 262144,
                        }
                    ],
                },
            )
        elif (method, path) == ("POST", "/v1/chat/completions"):
            try:
                request = json.loads(body)
            except ValueError:
                self.reply(
                    writer, {"error": {"message": "bad JSON", "code": 400}}, "400 Bad Request"
                )
            else:
                await self.complete(request, writer)
        else:
            emit("not_found", method=method, path=path)
            self.reply(writer, {"detail": "Not Found"}, "404 Not Found")

    async def complete(self, request, writer):
        """Reply with --tokens tokens; max_tokens is ignored so the sentinel always arrives."""
        number, count = next(self.ids), len(self.tokens)
        prompt = len(compact(request.get("messages", []))) // 4
        usage = {
            "prompt_tokens": prompt,
            "total_tokens": prompt + count,
            "completion_tokens": count,
        }
        base = {
            "id": f"chatcmpl-{secrets.token_hex(16)}",
            "object": "chat.completion.chunk",
            "created": int(time.time()),
            "model": request.get("model", MODEL),
        }
        options = request.get("stream_options") or {}
        emit("request", id=number, stream=bool(request.get("stream")), stream_options=options)
        if not request.get("stream"):
            await asyncio.sleep(count / self.rate if self.rate else 0)
            message = {"role": "assistant", "content": "".join(self.tokens), "tool_calls": []}
            self.reply(
                writer,
                {
                    **base,
                    "object": "chat.completion",
                    "usage": usage,
                    "choices": [
                        {
                            "index": 0,
                            "message": message,
                            "logprobs": None,
                            "finish_reason": "stop",
                            "stop_reason": None,
                        }
                    ],
                },
            )
            emit("response", id=number)
            return

        prefix = compact(base)[:-1] + ',"choices":[{"index":0,"delta":'
        continuous = options.get("include_usage") and options.get("continuous_usage_stats")

        def chunk(delta, sent, finish="null"):
            extra = ""
            if continuous:
                extra = ',"usage":' + compact(
                    {**usage, "total_tokens": prompt + sent, "completion_tokens": sent}
                )
            return frame(f'{prefix}{delta},"logprobs":null,"finish_reason":{finish}}}]{extra}}}')

        writer.write(
            b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream; charset=utf-8\r\n"
            b"transfer-encoding: chunked\r\n\r\n"
        )
        writer.write(chunk('{"role":"assistant","content":""}', 0))
        emit("first_chunk", id=number)
        start = time.monotonic()
        for sent, token in enumerate(self.encoded, 1):
            if self.rate:
                await asyncio.sleep(max(0, start + sent / self.rate - time.monotonic()))
            elif sent % 256 == 0:
                await asyncio.sleep(0)
            writer.write(chunk(f'{{"content":{token}}}', sent))
            await writer.drain()
        emit("last_chunk", id=number)
        writer.write(chunk('{"content":""}', count, '"stop","stop_reason":null'))
        if options.get("include_usage"):
            writer.write(frame(compact({**base, "choices": [], "usage": usage})))
        writer.write(frame("[DONE]") + b"0\r\n\r\n")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=18765)
    parser.add_argument("--tokens", type=int, default=2000, help="tokens per reply")
    parser.add_argument("--rate", type=float, default=0, help="tokens/s, 0 = unthrottled")
    parser.add_argument("--shape", choices=("prose", "line", "list"), default="prose")
    parser.add_argument("--sentinel", default="ZQ" + secrets.token_hex(4).upper())
    args = parser.parse_args()
    mock = Mock(args)
    # As vLLM's. With the usual 100, a burst of connections would wait a second for another try.
    server = await asyncio.start_server(mock.serve, "127.0.0.1", args.port, backlog=2048)
    emit("listening", port=args.port, sentinel=args.sentinel, chars=sum(map(len, mock.tokens)))
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
