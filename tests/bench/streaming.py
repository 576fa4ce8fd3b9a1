"""The bench against the usual way to stream in Textual, in one run. Exits with 1 on a miss.

python tests/bench/streaming.py
"""

import sys
from contextlib import contextmanager
from statistics import median

from rig import HERE, SENTINEL, URL, Terminal, load_server, now, own_home, print_table

OURS = ([sys.executable, "-m", "reflectlab", "--base-url", URL], "Author", "", " ")
BASELINE = ([sys.executable, HERE / "baseline.py"], "palette", "hi", "\r")


@contextmanager
def streaming(program, tokens, rate=0, shape="prose"):
    command, ready, typed, submit = program
    with (
        load_server(tokens, rate, shape) as time_of,
        own_home() as env,
        Terminal(command, env) as t,
    ):
        first_screen = t.watch(60, ready) - t.started
        t.press(typed)
        t.watch(2)
        cpu = t.cpu()
        t.press(submit)
        yield t, time_of, first_screen, cpu


def one_reply(program, tokens, rate=0, shape="prose"):
    with streaming(program, tokens, rate, shape) as (terminal, time_of, first_screen, cpu):
        seen = terminal.watch(180, SENTINEL)
        figures = {"first screen": first_screen, "cpu": terminal.cpu() - cpu}
        terminal.watch(1)
        figures |= {"shown": seen - time_of("first_chunk"), "lag": seen - time_of("last_chunk")}
        assert SENTINEL in terminal.screen()
        if program is OURS:
            idle = terminal.cpu()
            terminal.watch(2)
            figures["idle"] = (terminal.cpu() - idle) / 2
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


def comparisons():
    """Each is a name, a figure, its target, and what the figure was made from."""
    burst, their_burst = typical(OURS, 8192), typical(BASELINE, 8192, runs=1)
    paced, their_paced = typical(OURS, 2000, 200), typical(BASELINE, 2000, 200)

    def ratio(name, ours, theirs, target):
        return name, ours / theirs, target, f"{ours:.3f} s / {theirs:.3f} s"

    yield ratio("8,192 at once, of baseline", burst["shown"], their_burst["shown"], 1 / 20)
    yield ratio("CPU at 200/s, of baseline", paced["cpu"], their_paced["cpu"], 0.4)
    yield ratio(
        "first screen, of baseline", paced["first screen"], their_paced["first screen"], 0.75
    )
    yield "lag at 200/s, s", paced["lag"], 0.1, ""
    yield "slowest of 20 keys at 200/s, s", slowest_key(), 0.05, ""
    yield "idle share of a core", paced["idle"], 0.01, ""
    for shape in ("prose", "line", "list"):
        long = typical(OURS, 80_000, shape=shape)
        yield ratio(f"80,000 as {shape}, of 8,192", long["shown"], burst["shown"], 12)
        yield f"80,000 as {shape}, MB", long["memory"], 120, ""
        yield f"80,000 as {shape}, resize, s", long["resize"], 0.25, ""


if __name__ == "__main__":
    sys.exit(print_table(comparisons()))
