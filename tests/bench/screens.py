"""How soon each screen and dialog is drawn: on the recordings that ship, in a class, and at size.

python tests/bench/screens.py [shipped] [class] [large]
"""

import shutil
import sys
from pathlib import Path
from statistics import median

from rig import OURS, URL, Terminal, cost, load_server, now, own_home, print_parts, task_file

ESC, F2 = "\x1b", "\x1bOQ"
USUAL_MS, FIRST_MS, TIMES = 60, 120, 4
# Each screen's key, a text that it shows once it is filled in, and the keys that lead back.
# The keys before the last lead to the screen that it opens from.
SHIPPED = {
    "Experiments": ("3", "At a glance", "1"),
    "Prompts": ("4", "variant-8", "1"),
    "editor": ("n", "Expected", [ESC]),
    "palette": ("\x10", "Back a step", [ESC]),
    "Tasks": ("2", "Import", [F2]),
    "help": ("?", "Run one step", [ESC]),
    "connect": ("m", "Server address", [ESC]),
    "built-in model": ("b", "SmolLM2-360M", [ESC]),
    "teacher's file": ("O", "drag the file", [ESC]),
    "language": ("L", "esc cancel", [ESC]),
    "task picker": ("t", "Open a task", [ESC]),
    "past runs": ("h", "SmolLM2-1.7B", [ESC]),
    "judges": ("k", "generic rubric", [ESC]),
    "agent": ("u", "Its Python", [ESC]),
    "presenter": ("P", "It is wrong", [ESC]),
    "Lessons": ("5", "blind spots", "1"),
    "lesson maker": ("5n", "How it works", [ESC, "1"]),
    "a lesson's guide": ("5\r", "It gets it right", "51"),
}
IN_A_CLASS = {
    "Class": ("6", "Nobody has joined", "1"),
    "join code": ("6j", "Then type", [ESC, "1"]),
}
LARGE = {
    "task picker, large": ("t", "mine", [ESC]),
    "past runs, large": ("h", "calendar", [ESC]),
    "Tasks, large": ("2", "Question 1", [F2]),
    "Experiments, large": ("3", "Tasks: all", "1"),
    "Prompts, large": ("4", "variant-8", "1"),
}


def press(terminal, keys):
    for key in keys:
        terminal.press(key)
        terminal.settle()


def open_once(terminal, keys, drawn, back):
    """Milliseconds on the clock, and of CPU, which still means something on a busy machine."""
    press(terminal, keys[:-1])
    cpu, pressed = terminal.cpu(), now()
    terminal.press(keys[-1])
    seconds, cpu = terminal.watch(30, drawn) - pressed, terminal.cpu() - cpu
    terminal.settle()
    press(terminal, back)
    return 1000 * seconds, 1000 * cpu


def timed(terminal, screens):
    terminal.settle()
    for name, screen in screens.items():
        (first, first_cpu), *later = (open_once(terminal, *screen) for _ in range(TIMES))
        usual, usual_cpu = map(median, zip(*later, strict=True))
        yield f"{name}, ms", usual, USUAL_MS, f"{usual_cpu:.0f} of CPU"
        yield "  the first time", first, FIRST_MS, f"{first_cpu:.0f} of CPU"


def shipped():
    with own_home() as env, Terminal(OURS, env) as terminal:
        terminal.watch(60, "Start lesson 1")
        yield from timed(terminal, SHIPPED)


def in_a_class():
    command = [*OURS, "class", "--recordings", "--port", "0"]
    with own_home() as env, Terminal(command, env) as terminal:
        terminal.watch(60, "Then type")
        # The process that seats are forked from is getting ready.
        terminal.watch(2)
        press(terminal, [ESC, "1"])
        yield from timed(terminal, IN_A_CLASS)


def fill(env):
    """10,000 tasks, a run of all of them, and 1,000 other runs."""
    run, file = [*OURS, "run", "--base-url", URL, "--arms", "critic"], task_file(env, 10_000)
    cost([*OURS, "tasks", "import", file], env)
    cost([*run, "calendar", "--limit", "1"], env)
    (log,) = (Path(env["REFLECTLAB_HOME"]) / "runs").glob("*.jsonl")
    for number in range(1000):
        shutil.copy(log, log.with_name(f"20200101-{number:06}-0000.jsonl"))
    cost([*run, file], env)


def large():
    with load_server(50), own_home() as env:
        fill(env)
        with Terminal([*OURS, "--base-url", URL], env) as terminal:
            terminal.watch(60, "Author")
            yield from timed(terminal, LARGE)


if __name__ == "__main__":
    sys.exit(print_parts({"shipped": shipped, "class": in_a_class, "large": large}))
