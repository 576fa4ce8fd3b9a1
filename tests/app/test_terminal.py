"""The real command in a real terminal, which Pilot's headless driver leaves out."""

import os
import select
import subprocess
import sys
import threading

import pytest

from tests.loopback import says

pty = pytest.importorskip("pty")


def read_until(terminal, text):
    drawn = b""
    while text not in drawn:
        assert select.select([terminal], [], [], 30)[0], f"{text} was never drawn"
        drawn += os.read(terminal, 1 << 16)


def test_space_streams_escape_stops_and_ctrl_q_quits_with_stderr_sent_away(server):
    server.script = [says("Halfway", threading.Event())]
    terminal, child = pty.openpty()
    command = [sys.executable, "-m", "reflectlab", "--base-url", server.url]
    environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "100", "LINES": "30"}
    away = subprocess.DEVNULL
    app = subprocess.Popen(command, stdin=child, stdout=child, stderr=away, env=environment)
    try:
        for drawn, key in ((b"Author", b" "), (b"Halfway", b"\x1b"), (b"Stopped", b"\x11")):
            read_until(terminal, drawn)
            os.write(terminal, key)
        read_until(terminal, b"\x1b[?1049l")
        assert (app.wait(30), server.hung_up.wait(5)) == (0, True)
    finally:
        app.kill()
        os.close(terminal)
        os.close(child)
