"""How soon each action by hand answers, in a run of 30 branches of 8,192-token replies.

python tests/bench/by_hand.py
"""

import sys
from statistics import median

from rig import URL, Terminal, load_server, own_home, print_table

ESCAPE = "\x1b"
BACK = (ESCAPE, "Checker")
# Each action's key, the text that shows that it is done, and the way back.
ACTIONS = {
    "inspect": ("i", "max_tokens", BACK),
    "edit a reply": ("e", "Your text", BACK),
    "edit a prompt": ("p", "Your text", BACK),
    "fork": ("f", "Temperature", (ESCAPE, None)),
    "swap": ("s", "a fixed reply", (ESCAPE, None)),
    "branches": ("v", "enter opens", BACK),
    "just ask": ("j", "Your text", BACK),
    "both arms": ("o", "(test)", BACK),
    "back a step": ("[", "to come", ("]", "UNCHANGED")),
    "guess first": ("g", "you 0/0", ("g", None)),
}
FORKING = ("[", "to come"), ("f", "Temperature"), ("\r", "▷ revise"), (" ", "UNCHANGED")


def grow_branches(terminal):
    terminal.time_key("r", "UNCHANGED")
    for _ in range(30):
        for key, drawn in FORKING:
            terminal.press(key)
            terminal.watch(30, drawn)
            terminal.settle()
    terminal.press("o")
    terminal.watch(2)
    terminal.time_key(*BACK)


def timed(terminal, key, drawn, back):
    times = []
    for _ in range(3):
        times.append(terminal.time_key(key, drawn))
        terminal.settle()
        terminal.press(back[0])
        terminal.watch(5 if back[1] else 0.3, back[1])
    return median(times), 0.05, f"first time {times[0]:.3f}"


def comparisons():
    command = [sys.executable, "-m", "reflectlab", "--base-url", URL]
    with load_server(8192), own_home() as env, Terminal(command, env) as terminal:
        terminal.watch(60, "Author")
        terminal.settle()
        grow_branches(terminal)
        for name, action in ACTIONS.items():
            yield f"{name}, s", *timed(terminal, *action)
        terminal.time_key("v", "enter opens")
        yield "compare, s", *timed(terminal, "c", "Shared by both", (ESCAPE, "marked"))
        yield "open a branch, s", terminal.time_key("\x1b[A\r", "branch #29"), 0.05, ""


if __name__ == "__main__":
    sys.exit(print_table(comparisons()))
