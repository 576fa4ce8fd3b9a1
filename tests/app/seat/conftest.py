import asyncio
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import pytest

from reflectlab.app.seat.start import open_seat
from reflectlab.classroom.link import Link
from reflectlab.classroom.room import Room
from reflectlab.classroom.seats.ticket import Ticket
from reflectlab.classroom.seats.uploads import Uploaded, UploadWanted, uploads_in
from reflectlab.classroom.shared_model.teacher_side import share_model
from reflectlab.core.permissions import permissions, restrict_to
from reflectlab.core.settings import Layer, resolve
from reflectlab.core.translation import adapt_texts
from reflectlab.models.live import lend_models

KEY = "sk-the-teachers-own-key"


@dataclass
class Seat:
    """Both ends of one: the app, and what the teacher's process knows of it."""

    room: Room
    learner: object
    pilot: object = None
    downloads: dict = field(default_factory=dict)
    choosers: list = field(default_factory=list)

    @property
    def app(self):
        return self.pilot.app

    @property
    def shown(self):
        """All the text on the screen, and in its notices."""
        rows = self.app.screen._compositor.render_strips()
        notices = (it.message for it in self.app._notifications)
        return " ".join(" ".join([*(row.text for row in rows), *notices]).split())

    def upload(self, name, content):
        (uploads_in(self.learner.folder) / name).write_bytes(content)
        self.learner.link.send(Uploaded(name))


@pytest.fixture
def sit_down(tmp_path, monkeypatch):
    """Opens Ana's seat, in this process and so without the guard. Again, for a restart."""
    room = Room(tmp_path / "class")
    learner, usual = room.add("Ana", "en"), permissions()
    learner.folder.mkdir(parents=True)

    @asynccontextmanager
    async def sit_down(url=None, handout=None, size=(120, 36), tokens=100_000):
        settings = url and resolve(Layer({"base_url": url}), {"REFLECTLAB_API_KEY": KEY})
        shared, seat = await share_model(room, settings, tokens), Seat(room, learner)
        ours, theirs = [Link(*await asyncio.open_connection(sock=it)) for it in socket.socketpair()]
        room.link(learner, ours)
        ours.on(UploadWanted, seat.choosers.append)
        listening = asyncio.create_task(ours.listen())
        with monkeypatch.context() as patch:
            patch.setenv("REFLECTLAB_HOME", str(learner.folder))
            patch.chdir(learner.folder)
            try:
                ticket = Ticket(learner.id, learner.name, "en", learner.folder, handout)
                app = await open_seat(ticket, theirs)
                app.deliver_binary = lambda file, save_filename, **_: seat.downloads.update(
                    {save_filename: file.read()}
                )
                async with app.run_test(size=size, notifications=True) as seat.pilot:
                    await seat.pilot.pause()
                    yield seat
            finally:
                restrict_to(usual)
                adapt_texts({}, str)
                lend_models(None)
                theirs.close()
                await listening
                await shared.close()

    return sit_down
