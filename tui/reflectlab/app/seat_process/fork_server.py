"""The fork server: loads the app once, and becomes a seat for each ticket on its input."""

import gc
import os
import signal
import sys
import traceback
from typing import NoReturn

from reflectlab.app.seat.preload import preload
from reflectlab.app.seat.start import run_seat
from reflectlab.app.seat_process.driver import SeatDriver
from reflectlab.app.seat_process.warm_up import warm_up
from reflectlab.classroom.seats.environment import use_as_home
from reflectlab.classroom.seats.ticket import TERMINAL, Ticket
from reflectlab.core.translation import use_language


def main() -> None:
    preload()
    if sys.platform == "win32":
        _say_ready()
        if line := sys.stdin.buffer.readline():
            _become_seat(Ticket.from_line(line))
    else:
        _fork_seats()


def _say_ready() -> None:
    """The launcher waits for a line. Any later output goes to the log."""
    os.write(1, b"ready\n")
    os.dup2(2, 1)


if sys.platform != "win32":

    def _fork_seats() -> None:
        warm_up()
        gc.collect()
        gc.freeze()
        _say_ready()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for line in sys.stdin.buffer:
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                _become_seat(Ticket.from_line(line))
        # The input ends when the teacher's process does, however that ends.
        os.killpg(os.getpid(), signal.SIGKILL)


def _become_seat(ticket: Ticket) -> NoReturn:
    try:
        SeatDriver.use_socket(ticket.open_socket(TERMINAL), ticket.size)
        use_as_home(ticket.folder)
        use_language(ticket.lang)
        run_seat(ticket)
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(0)
