"""Whole experiments against the load server, and against Inspect in the same run.

python tests/bench/experiments.py PATH_TO_INSPECT [cpu] [in_flight] [screens]
"""

import shutil
import statistics
import sys
from pathlib import Path

from rig import HERE, OURS, URL, Terminal, cost, load_server, now, own_home, print_table, task_file

RUN = [*OURS, "run", "--base-url", URL, "--arms", "critic"]


def against_inspect(inspect):
    with load_server(1600), own_home() as env:
        shutil.copy(HERE / "inspect_task.py", env["REFLECTLAB_HOME"])
        _, cpu, memory = cost([*RUN, "calendar"], env)
        theirs = [inspect, "eval", "inspect_task.py", "--model", "openai-api/mock/mock"]
        theirs += ["--display", "plain", "-M", "stream=true"]
        _, their_cpu, their_memory = cost(
            theirs, env | {"MOCK_API_KEY": "none", "MOCK_BASE_URL": URL}
        )
        yield "CPU, of Inspect's", cpu / their_cpu, 0.10, f"{cpu:.1f} s / {their_cpu:.1f} s"
        yield (
            "memory, of Inspect's",
            memory / their_memory,
            0.5,
            f"{memory:.0f} / {their_memory:.0f} MB",
        )
        # Both come from a file, as reading one loads chardet and a shipped suite does not.
        usual, tenfold = (cost([*RUN, task_file(env, size)], env)[2] for size in (60, 600))
        yield "memory at 600 tasks, of 60", tenfold / usual, 1.25, f"{tenfold:.0f} / {usual:.0f} MB"


def in_flight():
    tokens, rate, at_once = 400, 50, 256
    ideal = 3 * tokens / rate
    with load_server(tokens, rate), own_home() as env:
        file = task_file(env, at_once)
        seconds, cpu, _ = cost([*RUN, file, "--concurrency", str(at_once)], env)
        yield (
            f"{at_once} in flight, of ideal",
            seconds / ideal,
            1.1,
            f"{seconds:.1f} s, {cpu:.1f} s of CPU",
        )
        with Terminal([*OURS, "--base-url", URL], env) as terminal:
            terminal.watch(60, "Author")
            terminal.watch(2)
            terminal.time_key("3", "Tasks: all")
            terminal.time_key("n", "At once")
            # The file, then the arm `test` is unticked, and shift+tab goes round to "At once".
            for keys in ("\x15", file, "\t" * 4, " ", "\x1b[Z" * 6, str(at_once)):
                terminal.press(keys)
                terminal.watch(0.3)
            began = now()
            terminal.press("\r")
            terminal.watch(30, "tokens out")
            waits = [terminal.time_key("z", drawn) for drawn in ("─" * 140, "Tasks: all") * 24]
            ended = terminal.watch(120, "has finished")
            yield (
                "the same in the app, of ideal",
                (ended - began) / ideal,
                1.1,
                f"{ended - began:.1f} s",
            )
            source = f"median {statistics.median(waits):.3f} s"
            yield f"slowest of {len(waits)} keys meanwhile, s", max(waits), 0.1, source


def screens():
    with load_server(50), own_home() as env:
        file = task_file(env, 10_000)
        cost([*OURS, "tasks", "import", file], env)
        cost([*RUN, "calendar", "--limit", "1"], env)
        (log,) = (Path(env["REFLECTLAB_HOME"]) / "runs").iterdir()
        for number in range(1000):
            shutil.copy(log, log.with_name(f"20200101-{number:06}-0000.jsonl"))
        cost([*RUN, file], env)
        with Terminal([*OURS, "--base-url", URL], env) as terminal:
            terminal.watch(60, "Author")
            terminal.watch(2)
            for name, key, drawn, back in (
                ("task picker", "t", "mine", "\x1b"),
                ("past runs", "h", "calendar", "\x1b"),
                ("Tasks", "2", "Question 1", "\x1bOQ"),
                ("Experiments", "3", "Tasks: all", "1"),
            ):
                yield f"{name} at 10,000 tasks, s", terminal.time_key(key, drawn), 0.3, ""
                terminal.watch(1)
                terminal.press(back)


if __name__ == "__main__":
    parts = {"cpu": against_inspect(sys.argv[1]), "in_flight": in_flight(), "screens": screens()}
    sys.exit(max(print_table(parts[name]) for name in sys.argv[2:] or parts))
