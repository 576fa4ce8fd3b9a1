"""`reflectlab pack`: a teacher's things as one file."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reflectlab.cli import exits
from reflectlab.cli.output import print_text, say
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr

if TYPE_CHECKING:
    from reflectlab.handouts.contents import Handout


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=tr("such as week-1.zip"))
    parser.add_argument(
        "--title",
        help=tr("your next handout with this title updates this one (default: FILE's name)"),
    )
    tasks = parser.add_mutually_exclusive_group()
    tasks.add_argument(
        "--tasks",
        action="append",
        metavar="WHAT",
        help=tr("a task's id, a task file, a suite or mine; repeat for more (default: mine)"),
    )
    tasks.add_argument("--no-tasks", action="store_true", help=tr("leave your tasks out"))
    whose = parser.add_mutually_exclusive_group()
    whose.add_argument(
        "--lesson",
        action="append",
        metavar="NAME",
        help=tr("pack only this lesson of yours, with what it needs; repeat for more"),
    )
    whose.add_argument(
        "--name", help=tr("hand in your own work and lesson progress, under this name")
    )
    parser.add_argument(
        "--run",
        action="append",
        default=[],
        help=tr("add a run as a recording: its id, last, or a log file; repeat for more"),
    )
    parser.add_argument(
        "--server", metavar="URL", help=tr("a server that each learner may confirm")
    )
    parser.add_argument("--model", metavar="NAME", help=tr("the model to ask on that server"))
    parser.add_argument(
        "--force",
        action="store_true",
        help=tr("replace FILE even if it is not a handout that you packed"),
    )
    parser.set_defaults(handler=pack)


def pack(args: Namespace) -> int:
    from reflectlab.core.outputs import is_stream
    from reflectlab.handouts import archive, packing, summary

    streamed = is_stream(args.file)
    path = args.file if streamed else archive.with_suffix(args.file)
    handout = _gather(args, packing.title_for(path))
    if not (handout.tasks or handout.files or handout.server or handout.learner):
        raise UserError(
            tr(
                "There is nothing to pack. Add tasks with `reflectlab tasks add`, or give "
                "--tasks, --run or --server."
            )
        )
    packing.write_handout(handout, path, force=args.force)
    tell = say if streamed else print_text
    tell(
        "\n".join(
            [
                tr("Packed “{title}” in {path}:", title=handout.title, path=path),
                *summary.contents(handout),
            ]
        )
    )
    _warn(handout)
    name = f'"{path.name}"' if " " in path.name else path.name
    say(
        tr("Hand this file to your teacher.")
        if handout.learner
        else tr("Learners type: reflectlab open {name}", name=name)
    )
    return exits.FINISHED


def _gather(args: Namespace, usual_title: str) -> "Handout":
    from reflectlab.handouts import packing
    from reflectlab.handouts.contents import Handout, name_of
    from reflectlab.handouts.needs import with_needs
    from reflectlab.handouts.own_work import own_work
    from reflectlab.handouts.server import make_server
    from reflectlab.tasks.lookup import find_tasks
    from reflectlab.tasks.store.store import TaskStore

    if args.model and not args.server:
        raise UserError(tr("--model names a model on the handout's server. Add --server URL."))
    title = (args.title or usual_title).strip()
    try:
        name_of(title)
    except UserError as error:
        raise UserError(tr("{error} Give another with --title.", error=error)) from None
    server = make_server(args.server, args.model) if args.server else None
    if args.name is not None:
        usual = own_work(args.name, say, title=title, runs=not args.run)
    elif args.lesson:
        usual = Handout(title, None, [], packing.lesson_files([*map(_own_lesson, args.lesson)]))
    else:
        files = packing.changed_templates() | packing.own_files(say)
        usual = Handout(
            title, None, [] if args.tasks or args.no_tasks else TaskStore().all(), files
        )
    tasks = find_tasks(args.tasks, tell=say) if args.tasks else [] if args.no_tasks else usual.tasks
    files = usual.files | packing.recorded_runs(args.run, say)
    handout = replace(usual, server=server, tasks=tasks, files=files, id=packing.id_for(title))
    return with_needs(handout, add_tasks=not args.no_tasks)


def _own_lesson(name: str) -> Path:
    from reflectlab.lessons.library import find_lesson, own_lessons_dir

    if (path := find_lesson(name).path).parent != own_lessons_dir():
        raise UserError(
            tr("Every reflectlab has lesson {name}. Name one of your own.", name=one_line(name))
        )
    return path


def _warn(handout: "Handout") -> None:
    from reflectlab.core.urls import is_loopback
    from reflectlab.handouts.lessons import left_behind, outdated
    from reflectlab.handouts.summary import what_recordings_show

    for note in (*left_behind(handout), *outdated(handout)):
        say(note)
    if shown := what_recordings_show(handout):
        say(shown)
    if handout.server and is_loopback(handout.server.url):
        say(
            tr(
                "On a learner's computer, {url} means that computer, and not yours.",
                url=handout.server.url,
            )
        )
