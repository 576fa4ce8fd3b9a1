"""The launcher: starts seats' processes, as cheaply as the system allows.

Where there is fork, one process loads the app once, and each seat is a copy that shares
its memory. multiprocessing's own forkserver would hand the teacher's environment to every seat.
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from reflectlab.classroom.seats.environment import seat_environment
from reflectlab.classroom.seats.ticket import Ticket
from reflectlab.core.errors import UserError
from reflectlab.core.processes import kill_tree
from reflectlab.core.translation import tr

CAN_FORK = hasattr(os, "fork")
_PROGRAM = "reflectlab.app.seat_process"
_APART = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Launcher:
    """Each process reads tickets from its input. One that cannot fork takes only one."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._ready: subprocess.Popen[bytes] | None = None
        self._started: list[subprocess.Popen[bytes]] = []

    def get_ready(self) -> subprocess.Popen[bytes]:
        if not self._ready or self._ready.poll() is not None:
            with self._log.open("ab") as log:
                self._ready = subprocess.Popen(
                    [sys.executable, "-m", _PROGRAM],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    bufsize=0,
                    cwd=self._log.parent,
                    env=seat_environment(),
                    # Away from the teacher's terminal, and from its ctrl+c.
                    start_new_session=True,
                    creationflags=_APART,
                )
            self._started = [*(it for it in self._started if it.poll() is None), self._ready]
        return self._ready

    async def until_loaded(self) -> None:
        said = self.get_ready().stdout
        assert said
        if not await asyncio.to_thread(said.readline):
            raise UserError(tr("No seat can start. The cause is in {path}.", path=self._log))

    def launch(self, ticket: Ticket) -> subprocess.Popen[bytes]:
        """Gives the process that took the ticket."""
        tickets = (process := self.get_ready()).stdin
        assert tickets
        tickets.write(ticket.as_line())
        if not CAN_FORK:
            tickets.close()
            self._ready = None
            self.get_ready()
        return process

    def close(self) -> None:
        for process in self._started:
            if process.poll() is None:
                kill_tree(process.pid)
            # This closes its pipes, and waits for it.
            with process:
                pass
