"""The entry point. Each command's module is imported only when that command is named."""

import argparse
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from reflectlab.cli import exits
from reflectlab.cli.output import say, silence
from reflectlab.cli.parser import Parser, translate_argparse
from reflectlab.core.errors import UserError
from reflectlab.core.interface_language import wanted_language
from reflectlab.core.translation import tr, tr_later, use_language
from reflectlab.core.version import __version__

COMMANDS = {
    "lessons": tr_later("open the guided lessons, or lesson N"),
    "run": tr_later("run a suite, a task or a task file without the app"),
    "grade": tr_later("check saved replies, with no model"),
    "judge": tr_later("have a model score saved replies by a rubric"),
    "optimize": tr_later("search for a better prompt, and see which judge deserves trust"),
    "tasks": tr_later("list, add, remove, import and export your own tasks"),
    "runs": tr_later("list, show, export and compare past runs, or save a prompt from one"),
    "ratings": tr_later("export people's ratings of replies, or a set to fine-tune a judge on"),
    "pack": tr_later("put your tasks, prompts, lessons and recordings in one file, to hand out"),
    "open": tr_later("take in a handout, or remove one"),
    "class": tr_later("serve the app to your learners' browsers, and see how each is doing"),
    "collect": tr_later("gather learners' handouts into one table, by name"),
    "doctor": tr_later("report what the server can do, and where your data lives"),
    "prompts": tr_later("print the prompts, to override them"),
    "examples": tr_later("copy the manual's example files into the folder examples"),
}
_SPELLINGS = {**{name: name for name in COMMANDS}, "optimise": "optimize"}
_MODULES = {"class": "classroom"}


def main(argv: Sequence[str] | None = None) -> int:
    # Nearly all our objects are the libraries' and live to the end. At the usual threshold,
    # the collector would walk them again and again during the start.
    gc.set_threshold(20_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if language := wanted_language():
        use_language(language)
        translate_argparse()
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        code: int = args.handler(args)
        sys.stdout.flush()
    except UserError as error:
        say(f"reflectlab: {error}")
        return exits.BAD_INPUT
    except KeyboardInterrupt:
        return exits.INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on leaving.
        silence(sys.stdout)
        return exits.FINISHED
    except OSError as error:
        say(f"reflectlab: {error}")
        silence(sys.stdout)
        return exits.BAD_INPUT
    return code


def _parse(argv: list[str]) -> argparse.Namespace:
    if argv and argv[0] in _SPELLINGS:
        name = _SPELLINGS[argv[0]]
        parser = Parser(f"reflectlab {name}", description=tr(COMMANDS[name]))
        import_module(f"reflectlab.cli.{_MODULES.get(name, name)}").configure(parser)
        return (parser.parse_intermixed_args if name == "run" else parser.parse_args)(argv[1:])
    parser = _app_parser()
    word = parser.parse_known_args(argv)[0].task
    if word in _SPELLINGS:
        argv.remove(word)
        return _parse([word, *argv])
    return parser.parse_args(argv)


def _app_parser() -> Parser:
    from reflectlab.cli import launch

    commands = "\n".join(f"  {name:<9} {tr(summary)}" for name, summary in COMMANDS.items())
    parser = Parser(
        "reflectlab",
        usage="%(prog)s [TASK] [options]\n       %(prog)s COMMAND ...",
        description=tr(
            "Watch a model answer, a critic review it, and a checker grade both.\n\n"
            "commands (each has its own --help):\n{commands}",
            commands=commands,
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version",
        action="version",
        version=f"reflectlab {__version__}",
        help=tr("show program's version number and exit"),
    )
    launch.configure(parser)
    return parser
