"""Starting a seat: from a ticket to the running app."""

import asyncio
from pathlib import Path

from reflectlab.app.seat.confinement import enforce, restrict
from reflectlab.app.seat.seat_app import MessageBuffer, SeatApp
from reflectlab.classroom.link import Link
from reflectlab.classroom.seats.ticket import Ticket
from reflectlab.classroom.shared_model.seat_side import use_shared_model
from reflectlab.core.config import load_config
from reflectlab.core.errors import UserError
from reflectlab.core.handout_receipts import digest
from reflectlab.core.languages import LANGUAGES, prefer_lang
from reflectlab.core.translation import tr, use_language
from reflectlab.handouts import archive, installing, privacy
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan

_INSTALLED = "class-handout"


def run_seat(ticket: Ticket) -> None:
    """The process's data folder must already be the seat's."""
    asyncio.run(_run(ticket))


async def _run(ticket: Ticket) -> None:
    app = await open_seat(ticket, await ticket.connect())
    enforce(ticket.folder)
    await app.run_async()


async def open_seat(ticket: Ticket, link: Link) -> SeatApp:
    use_language(load_config().language or ticket.lang)
    messages, handout = MessageBuffer(link), None
    try:
        handout = _install_once(ticket.handout, ticket.folder)
    except UserError as error:
        messages.put(error)
    restrict(ticket.folder, lambda name, content: app.download(name, content))
    settings = await use_shared_model(link, lambda place: app.wait_at(place))
    lang = next((it for it in LANGUAGES if it == ticket.task_lang), None)
    prefer_lang(lang)
    bench_state = BenchState(settings, Plan())
    bench_state.start()
    app: SeatApp = SeatApp(bench_state, ticket.name, messages, handout)
    return app


def _install_once(handout: Path | None, folder: Path) -> str | None:
    """Gives its name if it is new to the seat. What a learner has deleted of it stays deleted."""
    if handout is None:
        return None
    stamp = folder / _INSTALLED
    try:
        content = handout.read_bytes()
        if stamp.exists() and stamp.read_bytes() == digest(content).encode():
            return None
        name = installing.install(privacy.for_a_seat(archive.unzipped(content))).name
        stamp.write_bytes(digest(content).encode())
    except (OSError, UserError):
        # The cause would name a path of the teacher's.
        raise UserError(tr("The class's handout cannot be opened. Tell your teacher.")) from None
    return name
