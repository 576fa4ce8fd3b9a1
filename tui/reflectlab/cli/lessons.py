"""`reflectlab lessons [N]`: opening the app on the lessons, or in one of them."""

import argparse
from typing import TYPE_CHECKING

from reflectlab.api.options import read_settings
from reflectlab.cli.launch import run_app
from reflectlab.cli.options import add_lang_option, add_model_options
from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr

if TYPE_CHECKING:
    from reflectlab.app.app import ReflectApp


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="N", help=tr("its number, or its file's name"))
    add_lang_option(parser, tr("the lessons' language"))
    parser.add_argument(
        "--live", action="store_true", help=tr("use your model, not the recordings")
    )
    add_model_options(parser)
    parser.set_defaults(handler=lessons)


def lessons(args: argparse.Namespace) -> int:
    from reflectlab.lessons.library import find_lesson
    from reflectlab.runs.bench.state import BenchState
    from reflectlab.runs.log.records import Plan

    lesson_file = None if args.lesson is None else find_lesson(args.lesson)
    bench_state = BenchState(read_settings(args), Plan(), args.lang)
    if args.live and not bench_state.live:
        raise UserError(tr("--live needs a model. Add --base-url URL, or --model local:NAME."))
    bench_state.start()

    def opening(app: "ReflectApp") -> None:
        from reflectlab.app.lessons.screen import open_lessons

        open_lessons(app, lesson_file, args.lang, args.live)

    return run_app(bench_state, opening)
