"""The warm-up: one unseen run of the app before the fork, so that no seat does it the first time.

It leaves behind the imports, the parsed styles, and the caches of Textual, Rich and Python itself.
"""

import asyncio
import os
import socket
from pathlib import Path
from tempfile import TemporaryDirectory

from textual import events
from textual.driver import Driver
from textual.geometry import Size
from textual.pilot import Pilot

from reflectlab.app.seat.seat_app import MessageBuffer, SeatApp
from reflectlab.classroom.link import Link
from reflectlab.core.settings import MODEL_ROLES, RoleSettings, Settings
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan

_SIZE = Size(120, 36)


class _Unseen(Driver):
    """Textual's headless driver would skip the drawing."""

    def start_application_mode(self) -> None:
        self.send_message(events.Resize(_SIZE, _SIZE))

    def write(self, data: str) -> None:
        pass

    def disable_input(self) -> None:
        pass

    def stop_application_mode(self) -> None:
        pass


def warm_up() -> None:
    with TemporaryDirectory(dir=Path.cwd(), prefix="warm-up-") as home:
        os.environ["REFLECTLAB_HOME"] = home
        asyncio.run(_run())


async def _run() -> None:
    ours, nobodys = socket.socketpair()
    with nobodys:
        link = Link(*await asyncio.open_connection(sock=ours))
        bench_state = BenchState(Settings({it: RoleSettings() for it in MODEL_ROLES}), Plan())
        bench_state.start()
        app = SeatApp(bench_state, "", MessageBuffer(link), None)
        app.driver_class = _Unseen
        await app.run_async(auto_pilot=_take_a_step)


async def _take_a_step(pilot: Pilot[object]) -> None:
    await pilot.pause(0.1)
    pilot.app.simulate_key("space")
    await pilot.pause(0.1)
    pilot.app.exit()
