"""Tokens a second through the built-in model and from the bare engine, in turns.

    python -m tests.bench.builtin [MODEL] [--rounds N] [--tokens N]

The model must be downloaded. It exits with 1 if the median ratio of a pair of turns is below 0.9.
"""

import argparse
import asyncio
import sys
import time
from statistics import median

import mistralrs

from reflectlab.core.conversation import Message, Request
from reflectlab.models.builtin.catalogue import locate
from reflectlab.models.builtin.engine import open_runner
from reflectlab.models.builtin.model import BuiltInModel
from reflectlab.models.builtin.quantised import plan_load

PROMPT = "Write a long story about a lighthouse keeper."
LEAST_RATIO = 0.9


def bare_speed(runner, tokens):
    request = mistralrs.ChatCompletionRequest(
        [{"role": "user", "content": PROMPT}],
        "default",
        max_tokens=tokens,
        temperature=0,
        stream=True,
    )
    began = time.monotonic()
    *_, last = runner.send_chat_completion_request(request)
    return last.usage.completion_tokens / (time.monotonic() - began)


async def built_in_speed(model, tokens):
    began = time.monotonic()
    result = await model(Request((Message("user", PROMPT),), None, tokens, 0, False), id)
    if result.fault:
        sys.exit(result.fault.message)
    return result.usage.tokens_out / (time.monotonic() - began)


async def measure(name, rounds, tokens):
    model = BuiltInModel(name, 300)
    try:
        await built_in_speed(model, 4)
        runner = open_runner(plan_load(locate(name).folder))
        bare_speed(runner, 4)
        return [
            (bare_speed(runner, tokens), await built_in_speed(model, tokens)) for _ in range(rounds)
        ]
    finally:
        await model.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", default="SmolLM2-360M")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--tokens", type=int, default=48)
    args = parser.parse_args()
    pairs = asyncio.run(measure(args.model, args.rounds, args.tokens))
    bare, built_in = zip(*pairs, strict=True)
    for label, speeds in (("bare engine", bare), ("built-in", built_in)):
        print(f"{label:<12} {median(speeds):6.1f} tok/s  ({min(speeds):.1f} to {max(speeds):.1f})")
    # Short turns, each set against its neighbour, cancel most of the machine's other load.
    ratio = median(ours / theirs for theirs, ours in pairs)
    print(f"{'ratio':<12} {ratio:6.2f}")
    return int(ratio < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
