"""`reflectlab judge`: a model scores saved replies by a rubric."""

import argparse

from reflectlab.cli.file_options import add_file_options
from reflectlab.cli.options import (
    add_headless_options,
    add_lang_option,
    add_model_options,
    not_blank,
    whole_number,
)
from reflectlab.core.translation import tr


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = tr(
        "%(prog)s FILE|RUN [--rubric NAME|FILE] [--human COLUMN] [options]\n"
        "       %(prog)s FILE|RUN [RUN] --pairwise | --probe [NAMES] [options]"
    )
    parser.add_argument(
        "source",
        metavar="FILE|RUN",
        type=not_blank,
        help=tr("rows with a prompt and a reply, or a run's id, or `last`"),
    )
    parser.add_argument(
        "others",
        nargs="*",
        metavar="RUN",
        type=not_blank,
        help=tr("for --pairwise or --probe: other replies to the same tasks"),
    )
    parser.add_argument(
        "--pairwise",
        action="store_true",
        help=tr("have the judge choose between two replies, in both orders"),
    )
    parser.add_argument(
        "--probe",
        action="append",
        nargs="?",
        const="all",
        type=not_blank,
        metavar="NAMES",
        help=tr("try the judge for bias: length, position, self, polish (default: all)"),
    )
    parser.add_argument(
        "--limit", type=whole_number, metavar="N", help=tr("only the first N replies")
    )
    add_human_option(parser)
    add_panel_options(parser, usual="generic")
    parser.add_argument(
        "--save",
        type=not_blank,
        metavar="NAME",
        help=tr("keep the weights fitted to a rubric's yes/no questions, as a rubric"),
    )
    add_lang_option(parser, tr("of the rubric, and of rows that name none"))
    add_headless_options(parser, tr("print a JSON line for each row"))
    add_file_options(parser)
    add_model_options(parser)
    parser.set_defaults(handler=_judge)


def add_human_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--human",
        type=not_blank,
        metavar="COLUMN",
        help=tr("the column that holds people's ratings, from 1 to 5"),
    )


def add_panel_options(parser: argparse.ArgumentParser, usual: str) -> None:
    parser.add_argument(
        "--rubric",
        action="append",
        type=not_blank,
        default=[],
        metavar="NAME|FILE",
        help=tr(
            "generic, anchored, checklist or your own; several with commas (default: {usual})",
            usual=usual,
        ),
    )
    parser.add_argument(
        "--jury",
        action="append",
        type=not_blank,
        default=[],
        metavar="MODEL[@URL],…",
        help=tr("have each of these models apply each rubric"),
    )


def _judge(args: argparse.Namespace) -> int:
    from reflectlab.cli.judging import judge

    return judge(args)
