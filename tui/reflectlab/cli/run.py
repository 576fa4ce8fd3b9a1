"""`reflectlab run`: the options. The work is in `running`, which is slower to import."""

import argparse

from reflectlab.cli.file_options import add_file_options
from reflectlab.cli.options import (
    add_headless_options,
    add_model_options,
    add_task_options,
    not_blank,
    up_to,
    whole_number,
)
from reflectlab.core.errors import UserError
from reflectlab.core.limits import MOST
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import ARMS, SCORED_ARMS, USUAL_ARMS, read_arms


def configure(parser: argparse.ArgumentParser) -> None:
    forms = ("WHAT...", "--from RUN", "--resume RUN")
    parser.usage = "\n       ".join(f"%(prog)s {form} [options]" for form in forms)
    parser.add_argument(
        "what",
        nargs="*",
        metavar="WHAT",
        help=tr("calendar, quick, code, agent, sms, mine, a task's id or a task file"),
    )
    add_headless_options(parser, tr("print one JSON object"))
    parser.add_argument("--arms", type=_arms, help=_arms_help())
    parser.add_argument(
        "--resume", type=not_blank, metavar="RUN", help=tr("finish a run: its id, or last")
    )
    parser.add_argument(
        "--from",
        dest="from_run",
        type=not_blank,
        metavar="RUN",
        help=tr("reuse that run's tasks and first answers, with other --arms, critics or prompts"),
    )
    parser.add_argument(
        "--repeat", type=up_to(MOST["repeat"]), metavar="N", help=tr("run each task N times")
    )
    parser.add_argument(
        "--limit", type=whole_number, metavar="N", help=tr("only the first N tasks")
    )
    parser.add_argument(
        "--min-score",
        type=_share,
        metavar="X",
        help=tr(
            "exit with 1 if the share of right first answers, or that of the last of --arms, "
            "is below X, from 0 to 1"
        ),
    )
    add_task_options(parser)
    add_file_options(parser)
    add_model_options(parser, several_models=True)
    parser.set_defaults(handler=_run)


def _arms_help() -> str:
    names = (
        it + ("[:MODEL[@URL]]" if ARMS[it].model_role else "[:N]" if ARMS[it].count else "")
        for it in SCORED_ARMS
    )
    return tr(
        "what to do with the first answer: any of {arms}, where none leaves it as it is "
        "(default: {usual})",
        arms=", ".join(names),
        usual=",".join(USUAL_ARMS),
    )


def _arms(text: str) -> tuple[str, ...]:
    try:
        return read_arms(text)
    except UserError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _share(text: str) -> float:
    try:
        if 0 <= (share := float(text)) <= 1:
            return share
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(tr("give a share from 0 to 1, such as 0.8"))


def _run(args: argparse.Namespace) -> int:
    from reflectlab.cli.running import run

    return run(args)
