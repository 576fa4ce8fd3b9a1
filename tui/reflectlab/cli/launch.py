"""`reflectlab [TASK]`: opening the app."""

import argparse
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from reflectlab.cli import exits
from reflectlab.cli.options import (
    add_model_options,
    add_task_options,
    read_agent,
    read_plan,
    read_settings,
)
from reflectlab.core.errors import UserError

if TYPE_CHECKING:
    from reflectlab.app.app import ReflectApp
    from reflectlab.runs.workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", nargs="?", metavar="TASK", help="a task's id, a suite, mine or a task file"
    )
    parser.add_argument("--replay", metavar="RUN", help="open a past run: its id, last, or a file")
    add_task_options(parser)
    add_model_options(parser)
    parser.set_defaults(handler=launch)


def launch(args: argparse.Namespace) -> int:
    from reflectlab.runs.workspace import Workspace

    workspace = Workspace(read_settings(args), read_plan(args), args.lang, args.seed)
    workspace.agent = read_agent(args)
    workspace.start(args.task, args.replay, args.prompt)
    return run_app(workspace)


def run_app(workspace: "Workspace", opening: Callable[["ReflectApp"], None] | None = None) -> int:
    from reflectlab.cli.signals import ending_as_on_ctrl_c
    from reflectlab.core.config import load_config

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("The app needs a terminal. In a script, use: reflectlab run WHAT")

    # Textual would wait 100 ms after esc, in case it begins a longer key.
    os.environ.setdefault("ESCDELAY", "20")
    from reflectlab.app.app import ReflectApp

    app = ReflectApp(workspace, load_config().theme)
    app.opening = opening
    with ending_as_on_ctrl_c():
        app.run()
    return app.return_code or exits.FINISHED
