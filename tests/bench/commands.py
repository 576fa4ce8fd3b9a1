"""Every command that needs no model, on a usual input and on ten times that.

python tests/bench/commands.py PATH_TO_INSPECT [PYTHON_OF_AN_OLDER_INSTALL]

`run` and `judge` are to take half of the time that they took at commit 6e3f4d1.
"""

import csv
import json
import statistics
import sys
from pathlib import Path

from rig import OURS, URL, cost, load_server, own_home, print_table

USUAL = 1000
MOST_GROWTH = 10
OF_THE_OLDER = {"run": 0.5, "judge": 0.5}


def median(command, env, times=3):
    return statistics.median(cost(command, env)[0] for _ in range(times))


def helps(inspect):
    with own_home() as env:
        theirs = median([inspect, "--help"], env, 5)
        ours = median([*OURS, "--help"], env, 15)
        yield "--help, of Inspect's", ours / theirs, 0.1, f"{ours:.3f} s / {theirs:.2f} s"
        names = ("run", "judge", "optimize", "tasks", "runs", "pack", "open", "lessons", "doctor")
        slowest = max(median([*OURS, name, "--help"], env, 5) for name in names)
        yield "any command's --help, of Inspect's", slowest / theirs, 0.1, f"{slowest:.3f} s"


def timings(size, program=OURS):
    """Seconds for each command, with this many tasks, and a run of all of them."""
    with own_home() as env, own_home() as learner, load_server(5):
        home = Path(env["REFLECTLAB_HOME"])
        rows = [
            {"prompt": f"What is {n} and 1?", "expected": n + 1, "reply": f"So it is {n + n % 3}."}
            for n in range(size)
        ]
        (home / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        with (home / "rows.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        server = f"--base-url {URL} --concurrency 32"
        for line in (
            "tasks import rows.jsonl",
            "tasks list",
            "tasks export --format csv",
            "tasks add --prompt Why? --kind text --expected because",
            "grade rows.jsonl",
            f"judge rows.jsonl {server}",
            f"run rows.jsonl --arms critic {server}",
            "runs list",
            "runs show last",
            "runs export last --format html",
            "runs compare last last",
            "pack out.zip --run last",
        ):
            yield (
                " ".join(it for it in line.split()[:2] if "." not in it),
                cost([*program, *line.split()], env)[0],
            )
        yield "open", cost([*program, "open", home / "out.zip"], learner)[0]
        with own_home() as other:
            yield (
                "tasks import of CSV",
                cost([*program, "tasks", "import", home / "rows.csv"], other)[0],
            )


def growth(older_python=None):
    usual, tenfold = dict(timings(USUAL)), dict(timings(10 * USUAL))
    older = dict(timings(10 * USUAL, [older_python, "-m", "reflectlab"])) if older_python else {}
    for name, seconds in tenfold.items():
        source = f"{usual[name]:.2f} s, then {seconds:.2f} s"
        source += f" (older: {older[name]:.2f} s)" if older else ""
        yield f"{name}, at ten times", seconds / usual[name], MOST_GROWTH, source
    for name, target in OF_THE_OLDER.items() if older else ():
        source = f"{tenfold[name]:.1f} s / {older[name]:.1f} s"
        yield f"{name}, of the older install's", tenfold[name] / older[name], target, source


if __name__ == "__main__":
    sys.exit(max(map(print_table, (helps(sys.argv[1]), growth(*sys.argv[2:3])))))
