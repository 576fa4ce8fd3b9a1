"""Starting a seat: from a ticket to the running app."""

import asyncio
from pathlib import Path

from reflectlab.app.seat.confinement import enforce, restrict
from reflectlab.app.seat.seat_app import Mailbox, SeatApp
from reflectlab.classroom.link import Link
from reflectlab.classroom.seats.ticket import Ticket
from reflectlab.classroom.shared_model.seat_side import use_shared_model
from reflectlab.core.errors import UserError
from reflectlab.core.handout_receipts import digest
from reflectlab.core.languages import LANGUAGES
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan

_INSTALLED = "class-handout"


def run_seat(ticket: Ticket) -> None:
    """The process's data folder and language must already be the seat's."""
    asyncio.run(_run(ticket))


async def _run(ticket: Ticket) -> None:
    app = await open_seat(ticket, await ticket.connect())
    enforce(ticket.folder)
    await app.run_async()


async def open_seat(ticket: Ticket, link: Link) -> SeatApp:
    mailbox = Mailbox(link)
    try:
        _install_once(ticket.handout, ticket.folder)
    except UserError as error:
        mailbox.put(error)
    restrict(ticket.folder, lambda name, content: app.download(name, content))
    settings = await use_shared_model(link, lambda place: app.wait_at(place))
    lang = next((it for it in LANGUAGES if it == ticket.task_lang), None)
    bench_state = BenchState(settings, Plan(), lang)
    bench_state.start()
    app: SeatApp = SeatApp(bench_state, ticket.name, mailbox)
    return app


def _install_once(handout: Path | None, folder: Path) -> None:
    """Again only if the teacher has changed it, so that what a learner deleted stays deleted."""
    if handout is None:
        return
    from reflectlab.core.files import read_bytes
    from reflectlab.handouts import archive, installing

    stamp, content = folder / _INSTALLED, read_bytes(handout)
    if not (stamp.exists() and stamp.read_bytes() == digest(content).encode()):
        installing.install(archive.unzipped(content))
        stamp.write_bytes(digest(content).encode())
