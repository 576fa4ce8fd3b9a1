"""`reflectlab open`: taking in a teacher's handout, or removing one."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from reflectlab.cli import exits
from reflectlab.cli.output import print_text, table
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number

if TYPE_CHECKING:
    from reflectlab.handouts.opening import Opening


def configure(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("file", nargs="?", type=Path, metavar="FILE", help=tr("the handout"))
    what.add_argument(
        "--list", action="store_true", help=tr("show the handouts that you have opened")
    )
    what.add_argument("--remove", metavar="NAME", help=tr("take out what a handout installed"))
    parser.add_argument(
        "--dry-run", action="store_true", help=tr("say what would happen, and stop")
    )
    parser.set_defaults(handler=_choose)


def _choose(args: Namespace) -> int:
    if args.list:
        _list()
    elif args.file and args.dry_run:
        _preview(args.file)
    elif args.file:
        say_next_steps(take_in(args.file))
    else:
        _remove(args.remove, args.dry_run)
    return exits.FINISHED


def take_in(path: Path) -> "Opening":
    """Installs it, says what has changed, and asks about its server."""
    from reflectlab.cli.handout_server import ask_about
    from reflectlab.handouts.opening import Opening

    opening = Opening(path)
    opening.install()
    print_text("\n".join([*opening.contents(), "", *opening.changes()]))
    print_text(tr("To undo it: reflectlab open --remove {name}", name=opening.planned.name))
    if opening.offer:
        ask_about(opening.offer)
    return opening


def say_next_steps(opening: "Opening") -> None:
    from reflectlab.handouts.summary import next_steps

    steps = [[f"  {command}", what] for command, what in next_steps(opening.planned)]
    print_text("\n".join(["", tr("Next, type:"), table(steps, left=2)]))


def _preview(path: Path) -> None:
    from reflectlab.handouts.opening import Opening

    opening = Opening(path)
    print_text("\n".join([*opening.contents(), "", *opening.changes()]))
    print_text("\n" + tr("Nothing was changed. To install it, leave out --dry-run."))
    if opening.offer:
        print_text(tr("It asks before it uses the server."))


def _list() -> None:
    from reflectlab.core.handout_receipts import receipts

    rows = [
        [one_line(name), one_line(it.title), tr_number(len(it.tasks)), tr_number(len(it.files))]
        for name, it in receipts().items()
    ]
    headings = [tr("name"), tr("title"), tr("tasks"), tr("files")]
    print_text(table([headings, *rows], left=2) if rows else tr("You have opened no handout."))


def _opened_as(typed: str) -> str:
    """The name of the handout with this name, file or title."""
    from reflectlab.core.handout_receipts import receipts
    from reflectlab.handouts import archive, installing
    from reflectlab.handouts.contents import name_of

    if typed in (opened := receipts()):
        return typed
    if archive.title_in(Path(typed)):
        planned = installing.plan(archive.read_handout(Path(typed)))
        names = [planned.name] if planned.is_update else []
    else:
        names = [name for name in opened if name.partition(".")[0] == name_of(typed)]
    if names[1:]:
        raise UserError(
            tr("Several handouts have that title. Name one of: {names}.", names=", ".join(names))
        )
    if not names:
        unknown = tr("No handout is called {name}.", name=one_line(typed))
        known = (
            tr("You have: {names}.", names=", ".join(opened))
            if opened
            else tr("You have opened none.")
        )
        raise UserError(f"{unknown} {known}")
    return names[0]


def _remove(typed: str, dry_run: bool) -> None:
    from reflectlab.core.config import pin_handout_servers
    from reflectlab.core.handout_folders import handouts_dir
    from reflectlab.handouts import installing, summary

    name = _opened_as(typed)
    if not dry_run:
        pin_handout_servers()
    planned = installing.plan_removal(name) if dry_run else installing.remove(name)
    lines = [summary.outcome(planned, done=not dry_run), *summary.clashes(planned)]
    if not dry_run:
        lines += summary.prompt_changes(planned)
        lines.append(
            tr("The handout {name} is gone. Your runs and your choice of server stay.", name=name)
        )
        if (left := handouts_dir() / name).exists():
            lines.append(
                tr(
                    "Files that it no longer knows as its own are still in use, in {folder}.",
                    folder=left,
                )
            )
    print_text("\n".join(lines))
