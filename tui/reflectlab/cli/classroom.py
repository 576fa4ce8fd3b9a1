"""`reflectlab class`: serving the app to a room's browsers."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from reflectlab.classroom import limits
from reflectlab.cli import exits
from reflectlab.cli.options import add_lang_option, add_model_options, up_to, whole_number
from reflectlab.cli.output import print_text, say
from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr, tr_plural

if TYPE_CHECKING:
    from socket import socket

    from reflectlab.app.app import ReflectApp
    from reflectlab.classroom.room import Room
    from reflectlab.classroom.shared_model.teacher_side import SharedModel
    from reflectlab.core.settings import Settings

USUAL_PORT = 8765


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("handout", nargs="?", type=Path, metavar="HANDOUT", help=tr("open this in every seat"))
    add("--share", action="store_true", help=tr("let other computers on your network join"))
    add(
        "--port",
        type=up_to(65535, 0),
        default=USUAL_PORT,
        metavar="N",
        help=tr("the port (default: {port}; 0 takes any free one)", port=USUAL_PORT),
    )
    add("--new", action="store_true", help=tr("put the last class away, and begin with nobody"))
    add_lang_option(parser, tr("the tasks' language"))
    add(
        "--seats",
        type=up_to(limits.LEARNERS),
        default=limits.SEATS,
        metavar="N",
        help=tr("the most apps that run at once (default: {seats})", seats=limits.SEATS),
    )
    add("--tokens", type=whole_number, metavar="N", help=tr("the most that one seat may use"))
    add("--recordings", action="store_true", help=tr("use no model, even if you have one"))
    add("--yes", action="store_true", help=tr("download a built-in model unasked"))
    add_model_options(parser)
    parser.set_defaults(handler=_hold_class)


def _hold_class(args: argparse.Namespace) -> int:
    from reflectlab.classroom.folder import held_folder, put_away
    from reflectlab.classroom.room import Room
    from reflectlab.classroom.web.addresses import addresses, listen
    from reflectlab.cli.signals import run_until_ended

    handout = args.handout and _checked_handout(args.handout)
    with listen(args.port, args.share) as listener, held_folder() as folder:
        settings = _settings(args)
        if args.new and (kept := put_away(folder)):
            say(tr("The last class is kept in {folder}.", folder=kept))
        room = Room(folder, handout)
        room.shared, room.addresses = args.share, addresses(listener.getsockname()[1], args.share)
        room.save()
        return run_until_ended(_serve(args, room, settings, listener))


def _checked_handout(path: Path) -> Path:
    from reflectlab.handouts import archive

    path = path if path.exists() else archive.with_suffix(path)
    archive.read_handout(path)
    return path.absolute()


def _settings(args: argparse.Namespace) -> "Settings":
    """With its roles unfilled, the class runs on recordings."""
    from reflectlab.api.options import read_settings
    from reflectlab.api.start import with_a_server
    from reflectlab.api.unused_options import refuse, refuse_unused_models
    from reflectlab.cli.download import fetch_built_in
    from reflectlab.core.settings import MODEL_ROLES, RoleSettings, Settings

    settings = None if args.recordings else with_a_server(read_settings(args))
    if settings and settings.unfilled and any(own.model for own in settings.roles.values()):
        raise UserError(
            tr("Found no server for the model. Add --base-url, or --recordings to do without.")
        )
    if not settings or settings.unfilled:
        refuse(args, ["--tokens", "--yes"], tr("This class has no model."))
        refuse_unused_models(args, {})
        return Settings({role: RoleSettings() for role in MODEL_ROLES})
    refuse_unused_models(args, {str(role): own for role, own in settings.roles.items()})
    fetch_built_in([own.model for own in settings.roles.values() if own.model], args.yes)
    return settings


async def _serve(
    args: argparse.Namespace, room: "Room", settings: "Settings", listener: "socket"
) -> int:
    import asyncio

    from reflectlab.classroom.seats.seating import Seating
    from reflectlab.classroom.shared_model.teacher_side import TOKENS_A_SEAT, share_model
    from reflectlab.classroom.web.site import serving
    from reflectlab.core.events import Waiting

    def tell(update: object) -> None:
        if isinstance(update, Waiting):
            say(update.reason)

    shared = await share_model(room, settings, args.tokens or TOKENS_A_SEAT, tell)
    try:
        async with serving(room, seating := Seating(room, args.seats, args.lang), listener):
            if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
                print_text(_announcement(room, shared))
                return await _teach(args, room, settings, shared)
            # A script may send its learners the moment that it has read the address.
            await seating.until_ready()
            print_text(_announcement(room, shared))
            print_text(tr("Ctrl+C ends the class."))
            await asyncio.Event().wait()
            return exits.FINISHED
    finally:
        await shared.close()
        say(tr("The class has ended. The same command opens it again, with everyone's work."))


def _announcement(room: "Room", shared: "SharedModel") -> str:
    from reflectlab.core.text import one_line

    lines = [tr("Address: {address}", address=it) for it in room.addresses]
    lines.append(tr("Join code: {code}", code=room.code))
    if room.shared:
        lines.append(
            tr(
                "Anyone on this computer's networks can reach the class, and can join with the "
                "code. The traffic is not encrypted, so others there could read it."
            )
        )
    else:
        lines.append(tr("Only this computer can reach the class. To let the room in, add --share."))
    lines.append(
        tr("The seats share the model {model}.", model=one_line(shared.info.model))
        if shared.info
        else tr("The seats have recordings, and no model.")
    )
    if known := len(room.learners):
        lines.append(
            tr_plural(
                "{n} learner from before has a seat. To begin with nobody, add --new.",
                "{n} learners from before have seats. To begin with nobody, add --new.",
                known,
            )
        )
    return "\n".join(lines)


async def _teach(
    args: argparse.Namespace, room: "Room", settings: "Settings", shared: "SharedModel"
) -> int:
    from reflectlab.cli.launch import make_app
    from reflectlab.runs.bench.state import BenchState
    from reflectlab.runs.log.records import Plan

    def opening(app: "ReflectApp") -> None:
        from reflectlab.app.classroom.start import teach

        teach(app, room, shared)

    bench_state = BenchState(settings, Plan(), args.lang)
    bench_state.start()
    app = make_app(bench_state, opening)
    await app.run_async()
    return app.return_code or exits.FINISHED
