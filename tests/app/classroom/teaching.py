"""A teacher's app with a room, and learners who are only a folder and a link."""

import asyncio
import socket
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import msgspec

from reflectlab.app.classroom.join import JoinScreen
from reflectlab.app.classroom.screen import ClassScreen
from reflectlab.app.classroom.start import teach
from reflectlab.classroom.learner import Learner
from reflectlab.classroom.link import LONGEST_MESSAGE, Link
from reflectlab.classroom.progress.messages import Activity, GoTo
from reflectlab.classroom.room import Room
from reflectlab.classroom.shared_model.teacher_side import share_model
from reflectlab.lessons.progress import Progress
from reflectlab.tasks.store.store import TaskStore
from tests.app.bench_driver import make_app, screen_of, until


@asynccontextmanager
async def linked():
    ends = [
        Link(*await asyncio.open_connection(sock=it, limit=LONGEST_MESSAGE))
        for it in socket.socketpair()
    ]
    listening = [asyncio.create_task(it.listen()) for it in ends]
    try:
        yield ends
    finally:
        for it in listening:
            it.cancel()
        await asyncio.wait(listening)


@dataclass
class Seat:
    learner: Learner
    link: Link
    sent_to: list = field(default_factory=list)

    def learn(self, **progress):
        self.learner.folder.mkdir(parents=True, exist_ok=True)
        path = self.learner.folder / "lesson-progress.json"
        path.write_bytes(msgspec.json.encode(Progress(**progress)))

    def write(self, task):
        return TaskStore(self.learner.folder / "tasks.json").add(task)


class Teaching:
    def __init__(self, pilot, room, stack):
        self.pilot, self.app, self.room, self._stack = pilot, pilot.app, room, stack
        self.table = next(it for it in self.app.screen_stack if isinstance(it, ClassScreen))

    async def join(self, name, activity=None):
        learner = self.room.add(name, "en") if isinstance(name, str) else name
        ours, theirs = await self._stack.enter_async_context(linked())
        seat, learner.connected = Seat(learner, theirs), True
        theirs.on(GoTo, seat.sent_to.append)
        self.room.link(learner, ours)
        theirs.send(activity or Activity())
        await until(lambda: any(it.id == learner.id and it.activity for it in self.rows))
        return seat

    @property
    def rows(self):
        return self.table.live.rows()

    async def look(self, seconds=0):
        await self.table.live.look(seconds)
        self.app.screen.draw()
        await self.pilot.pause()
        return on_screen(self.app)


def on_screen(app):
    return "\n".join(it.text for it in app.screen._compositor.render_strips())


@asynccontextmanager
async def teaching(folder, url=None, size=(120, 36), joining=False, tokens=1000, handout=None):
    app, room = make_app(url), Room(folder, handout)
    room.addresses, room.shared = ["http://192.168.100.107:8765"], True
    shared = await share_model(room, app.bench_state.settings, tokens)
    app.opening = lambda app: teach(app, room, shared)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(shared.close)
        pilot = await stack.enter_async_context(app.run_test(size=size, notifications=True))
        await screen_of(pilot, JoinScreen)
        if not joining:
            await pilot.press("enter")
            await screen_of(pilot, ClassScreen)
        yield Teaching(pilot, room, stack)
        room.save()
