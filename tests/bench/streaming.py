"""The bench against the usual way to stream in Textual, in one run. Exits with 1 on a miss.

python tests/bench/streaming.py [first-screen] [stream] [long]
"""

import sys
from contextlib import contextmanager
from statistics import median

from rig import HERE, SENTINEL, URL, Terminal, load_server, now, own_home, print_parts

OURS = (
    [sys.executable, "-m", "reflectlab", "--base-url", URL, "--model", "mock"],
    "Author",
    "",
    " ",
)
FIRST_SCREENS = {"en": "Author", "pl": "Autor", "pt": "Autor"}
BASELINE = ([sys.executable, HERE / "baseline.py"], "palette", "hi", "\r")


@contextmanager
def streaming(program, tokens, rate=0, shape="prose"):
    command, ready, typed, submit = program
    with (
        load_server(tokens, rate, shape) as time_of,
        own_home() as env,
        Terminal(command, env) as t,
    ):
        t.watch(60, ready)
        t.press(typed)
        t.watch(0.7)
        t.settle()
        cpu = t.cpu()
        t.press(submit)
        yield t, time_of, cpu


def one_reply(program, tokens, rate=0, shape="prose"):
    with streaming(program, tokens, rate, shape) as (terminal, time_of, cpu):
        seen = terminal.watch(180, SENTINEL)
        figures = {"cpu": terminal.cpu() - cpu}
        terminal.settle()
        figures |= {"shown": seen - time_of("first_chunk"), "lag": seen - time_of("last_chunk")}
        assert SENTINEL in terminal.screen()
        if program is OURS:
            idle = terminal.cpu()
            terminal.watch(1)
            figures["idle"] = terminal.cpu() - idle
            resized = now()
            terminal.resize(110, 40)
            figures["resize"] = terminal.watch(30, SENTINEL) - resized
        return figures | {"memory": terminal.peak_megabytes()}


def typical(program, tokens, rate=0, shape="prose", runs=3):
    results = [one_reply(program, tokens, rate, shape) for _ in range(runs)]
    return {name: median(result[name] for result in results) for name in results[0]}


def slowest_key():
    """Enlarging a pane and restoring it redraws the most."""
    with streaming(OURS, 4000, rate=200) as (terminal, *_):
        return max(terminal.time_key("z", drawn) for drawn in ("─" * 140, "Checker") * 10)


def ratio(name, ours, theirs, target):
    """A name, a figure, its target, and what the figure was made from."""
    return name, ours / theirs, target, f"{ours:.3f} s / {theirs:.3f} s"


def until_ready(command, ready, language):
    with own_home() as env, Terminal(command, env | {"REFLECTLAB_LANGUAGE": language}) as terminal:
        return terminal.watch(60, ready) - terminal.started


def first_screen():
    """They take turns, so that a slow moment of the machine is slow for all."""
    starts = {"baseline": (*BASELINE[:2], "en"), "with a model": (*OURS[:2], "en")}
    for language, ready in FIRST_SCREENS.items():
        starts[language] = [sys.executable, "-m", "reflectlab"], ready, language
    with load_server(1):
        rounds = [[until_ready(*start) for start in starts.values()] for _ in range(7)]
    times = dict(zip(starts, map(median, zip(*rounds, strict=True)), strict=True))
    theirs = times.pop("baseline")
    for name, ours in times.items():
        yield ratio(f"first screen, {name}, of baseline", ours, theirs, 0.45)


def stream():
    burst, their_burst = typical(OURS, 8192), one_reply(BASELINE, 8192)
    yield ratio("8,192 at once, of baseline", burst["shown"], their_burst["shown"], 0.02)
    paced, their_paced = one_reply(OURS, 2000, 200), one_reply(BASELINE, 2000, 200)
    yield ratio("CPU at 200/s, of baseline", paced["cpu"], their_paced["cpu"], 0.15)
    yield "lag at 200/s, s", paced["lag"], 0.1, ""
    yield "slowest of 20 keys at 200/s, s", slowest_key(), 0.05, ""
    yield "idle share of a core", paced["idle"], 0.01, ""


def long():
    burst = typical(OURS, 8192)
    for shape in ("prose", "line", "list"):
        reply = one_reply(OURS, 80_000, shape=shape)
        yield ratio(f"80,000 as {shape}, of 8,192", reply["shown"], burst["shown"], 12)
        yield f"80,000 as {shape}, MB", reply["memory"], 95, ""
        yield f"80,000 as {shape}, resize, s", reply["resize"], 0.25, ""


if __name__ == "__main__":
    sys.exit(print_parts({"first-screen": first_screen, "stream": stream, "long": long}))
