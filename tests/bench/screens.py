"""How soon each screen and dialog is drawn, on the recordings that ship.

python tests/bench/screens.py
"""

import statistics
import sys

from rig import OURS, Terminal, own_home, print_table

ESC = "\x1b"
KEYS = (
    ("Tasks", "2", "Import", "\x1bOQ"),
    ("Experiments", "3", "Right answers", "1"),
    ("Prompts", "4", "variant-8", "1"),
    ("Lessons", "5", "blind spots", "1"),
    ("presenter view", "P", "It is wrong", ESC),
    ("editor", "n", "Expected", ESC),
    ("task picker", "t", "Open a task", ESC),
    ("judges", "k", "generic rubric", ESC),
    ("agent", "u", "Its Python", ESC),
    ("help", "?", "Run one step", ESC),
    ("palette", "\x10", "Back a step", ESC),
)


def screens():
    with own_home() as env, Terminal(OURS, env) as terminal:
        terminal.watch(60, "Author")
        terminal.watch(3)
        for name, key, drawn, back in KEYS:
            times = []
            for _ in range(5):
                times.append(1000 * terminal.time_key(key, drawn))
                terminal.watch(0.3)
                terminal.press(back)
            yield f"{name}, ms", statistics.median(times), 100, f"{times[0]:.0f} the first time"


if __name__ == "__main__":
    sys.exit(print_table(screens()))
