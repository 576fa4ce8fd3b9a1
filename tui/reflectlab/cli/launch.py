"""`reflectlab [TASK]`: opening the app."""

import argparse
import gc
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from reflectlab.api.options import read_agent, read_own_prompts, read_plan, read_settings
from reflectlab.cli import exits
from reflectlab.cli.file_options import add_file_options
from reflectlab.cli.options import add_model_options, add_task_options, not_blank
from reflectlab.core.errors import UserError
from reflectlab.core.languages import prefer_lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr

if TYPE_CHECKING:
    from reflectlab.app.app import ReflectApp
    from reflectlab.runs.bench.state import BenchState

_OBJECTS_AT_START = 300_000
_PART_OF_A_RUN = (
    "--lang",
    "--seed",
    "--strict-answer",
    "--rounds",
    "--revise",
    "--prompt",
    "--prompts",
    "--no-guard",
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task",
        nargs="?",
        metavar="TASK",
        help=tr("a task's id, a suite, mine, a task file, or a teacher's .zip file"),
    )
    parser.add_argument(
        "--replay",
        type=not_blank,
        metavar="RUN",
        help=tr("open a past run: its id, last, or a file"),
    )
    add_task_options(parser)
    add_file_options(parser)
    add_model_options(parser)
    parser.set_defaults(handler=launch)


def launch(args: argparse.Namespace) -> int:
    # Nothing is collected until the first screen is there. The app then sets its own thresholds.
    gc.set_threshold(_OBJECTS_AT_START)
    from reflectlab.api.unused_options import refuse
    from reflectlab.tasks.files.options import FileOptions

    if args.task and args.task.lower().endswith(".zip"):
        return _launch_handout(args)
    if args.replay or not args.task:
        FileOptions.of(args).refuse_without_a_file()
    if args.replay:
        refuse(args, _PART_OF_A_RUN, tr("A replay keeps its own tasks and settings."))
    bench_state = _bench_state(args)
    bench_state.start(args.task, args.replay, args.prompt, FileOptions.of(args))
    if args.replay:
        _refuse_unused_in_replay(args, bench_state)
    return run_app(bench_state, None if args.task else _welcome)


def _welcome(app: "ReflectApp") -> None:
    app.welcome_newcomer()


def _bench_state(args: argparse.Namespace) -> "BenchState":
    from reflectlab.api.unused_options import refuse_unused_models
    from reflectlab.runs.bench.state import BenchState

    settings = read_settings(args)
    refuse_unused_models(args, {str(role): own for role, own in settings.roles.items()})
    return BenchState(
        settings, read_plan(args), args.lang, args.seed, read_agent(args), read_own_prompts(args)
    )


def _launch_handout(args: argparse.Namespace) -> int:
    from pathlib import Path

    from reflectlab.api.unused_options import refuse
    from reflectlab.cli.open import say_next_steps, take_in
    from reflectlab.core.paths import with_home
    from reflectlab.tasks.files.options import FileOptions

    FileOptions.of(args).refuse_without_a_file()
    refuse(args, ["--replay", "--seed", "--prompt"], tr("A handout opens on what it holds."))
    # A faulty option is refused before anything is installed.
    _bench_state(args)
    opening = take_in(Path(with_home(args.task)))
    if not _has_terminal():
        say_next_steps(opening)
        return exits.FINISHED
    # The handout's server may have been saved since.
    bench_state = _bench_state(args)
    bench_state.start()
    return run_app(bench_state, lambda app: app.show_handout(opening))


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _refuse_unused_in_replay(args: argparse.Namespace, bench_state: "BenchState") -> None:
    from reflectlab.api.unused_options import refuse

    if not (past := bench_state.replaying):
        raise UserError(
            tr(
                "That run has no task “{task}”. Leave it out, or --replay.",
                task=one_line(args.task),
            )
        )
    plan, agent = past.header.plan, bench_state.selection.agent
    if not plan.own_checker:
        refuse(
            args, ["--checker", "--checker-timeout"], tr("That run keeps its tasks' own checks.")
        )
    if agent and not (past.is_own and agent.name == plan.agent):
        refuse(args, ["--agent"], tr("That is not a run of yours that measured this agent."))


def run_app(
    bench_state: "BenchState", opening: Callable[["ReflectApp"], object] | None = None
) -> int:
    from reflectlab.cli.signals import ending_as_on_ctrl_c

    if not _has_terminal():
        raise UserError(tr("The app needs a terminal. In a script, use: reflectlab run WHAT"))
    app = make_app(bench_state, opening)
    with ending_as_on_ctrl_c():
        app.run()
    return app.return_code or exits.FINISHED


def make_app(
    bench_state: "BenchState", opening: Callable[["ReflectApp"], object] | None
) -> "ReflectApp":
    """Call it before anything imports Textual, which reads its settings only then."""
    from reflectlab.core.config import load_config

    # Textual would wait 100 ms after esc, in case it begins a longer key.
    os.environ.setdefault("ESCDELAY", "20")
    # Frames are written, and keys read, by threads that would each wait 5 ms for their turn.
    sys.setswitchinterval(0.001)
    from reflectlab.app.app import ReflectApp

    app = ReflectApp(bench_state, load_config().theme)
    app.opening = opening
    prefer_lang(bench_state.selection.lang)
    return app
