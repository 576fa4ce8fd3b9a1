"""A pseudo-terminal to run a program in, and the load server for it to talk to. Linux only."""

import fcntl
import json
import os
import re
import select
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pyte

HERE = Path(__file__).parent
PORT = 18765
URL = f"http://127.0.0.1:{PORT}/v1"
OURS = [sys.executable, "-m", "reflectlab"]
SENTINEL = "ZQSENTINEL"
ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_P].*?(?:\x07|\x1b\\))", re.S)
PRIVATE = re.compile(rb"\x1b\[[<>=?][0-9;]*\$?[upm]", re.S)
now = time.monotonic


@contextmanager
def load_server(tokens, rate=0, shape="prose"):
    """Yields a function that gives the time of the server's first event of a kind, or None."""
    with tempfile.NamedTemporaryFile() as log:

        def time_of(kind):
            lines = Path(log.name).read_bytes().split(b"\n")[:-1]
            return next((e["t"] for e in map(json.loads, lines) if e["event"] == kind), None)

        options = {
            "port": PORT,
            "tokens": tokens,
            "rate": rate,
            "shape": shape,
            "sentinel": SENTINEL,
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        server = subprocess.Popen([sys.executable, HERE / "mock_server.py", *flags], stdout=log)
        try:
            while not time_of("listening"):
                if server.poll() is not None:
                    sys.exit(f"The load server did not start. Is port {PORT} free?")
                time.sleep(0.05)
            yield time_of
        finally:
            server.terminate()
            server.wait()


@contextmanager
def own_home():
    with tempfile.TemporaryDirectory() as home:
        yield {**os.environ, "REFLECTLAB_HOME": home, "REFLECTLAB_DISCOVER": ""}


def cost(command, env):
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    began, home = now(), env["REFLECTLAB_HOME"]
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=env, cwd=home, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return now() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def task_file(env, number):
    path = Path(env["REFLECTLAB_HOME"]) / f"{number}.jsonl"
    check = {"kind": "number", "expected": 1}
    rows = (json.dumps({"prompt": f"Question {n}?", "check": check}) for n in range(number))
    path.write_text("\n".join(rows), encoding="utf-8")
    return str(path)


def print_table(rows):
    """Each row is a name, a figure, its target and its source. Gives 1 if any target is missed."""
    missed = False
    for name, figure, target, source in rows:
        missed |= figure > target
        verdict = "ok" if figure <= target else "MISSED"
        print(f"{name:<38}{figure:>8.3f}  at most {target:<5g} {verdict:<7}{source}", flush=True)
    return int(missed)


def print_parts(parts):
    """The tables that the command line names, or else all of them."""
    return max(print_table(parts[name]()) for name in sys.argv[1:] or parts)


class Terminal:
    """Output is only scanned while the clock runs, as an emulator would compete for the CPU."""

    def __init__(self, command, env):
        self.fd, child = os.openpty()
        self.resize(160, 48)
        self.output = bytearray()
        self.started = now()
        self.process = subprocess.Popen(
            command,
            stdin=child,
            stdout=child,
            stderr=child,
            env={**env, "TERM": "xterm-256color", "COLORTERM": "truecolor"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.fd)

    def resize(self, columns, rows):
        self.size = columns, rows
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def press(self, keys):
        os.write(self.fd, keys.encode())

    def watch(self, seconds, text=None):
        """Take output for so long, or until `text` is drawn, and give the time at which it was."""
        deadline, start = now() + seconds, len(self.output)
        while (left := deadline - now()) > 0 and select.select([self.fd], [], [], left)[0]:
            data, arrived = os.read(self.fd, 1 << 16), now()
            self.output += data
            recent = self.output[max(start, len(self.output) - len(data) - 2048) :]
            if text and text.encode() in ESCAPE.sub(b"", recent):
                return arrived
        if text:
            raise TimeoutError(f"{text!r} was not drawn within {seconds} s")
        return None

    def time_key(self, keys, text):
        """The seconds from a key press until `text` is drawn."""
        self.watch(0.37)
        pressed = now()
        self.press(keys)
        return self.watch(30, text) - pressed

    def cpu(self):
        """Of all its threads. The number names its clock, as clock_getcpuclockid would."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def settle(self):
        """Take output until the program has nothing left to do."""
        threads = Path(f"/proc/{self.process.pid}/task")
        while True:
            before = self.cpu()
            self.watch(0.15)
            with suppress(OSError):
                states = [it.read_bytes().rsplit(b")")[-1][1:2] for it in threads.glob("*/stat")]
                if self.cpu() - before < 0.01 and b"R" not in states:
                    return

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_bytes()
        return int(re.search(rb"VmHWM:\s*(\d+)", status)[1]) / 1024

    def screen(self):
        screen = pyte.Screen(*self.size)
        pyte.ByteStream(screen).feed(PRIVATE.sub(b"", bytes(self.output[-400_000:])))
        return "\n".join(screen.display)
