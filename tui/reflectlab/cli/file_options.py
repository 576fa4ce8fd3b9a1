"""The options of every command that reads a task file. `FileOptions.of` gathers their values."""

from argparse import ArgumentParser

from reflectlab.cli.options import not_blank
from reflectlab.core.translation import tr, tr_later

_TEXT_OPTIONS = {
    "--template": ("TEXT", tr_later("build each prompt from columns: '{Body} {Question}'")),
    "--expected-from": ("COLUMN", tr_later("the column that holds the expected answer")),
    "--reply-from": ("COLUMN", tr_later("the column that holds a given reply")),
    "--choices-from": ("COLUMN[,…]", tr_later("the column of the options, or one for each")),
    "--labels": (
        "NAME,NAME…",
        tr_later("the labels to choose from, in the order of their numbers"),
    ),
}


def add_file_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(tr("task files"), tr("Each is inferred if it is left out."))
    for flag, (metavar, explanation) in _TEXT_OPTIONS.items():
        group.add_argument(flag, type=not_blank, metavar=metavar, help=tr(explanation))
    group.add_argument(
        "--first-index",
        type=int,
        choices=(0, 1),
        help=tr("the number of the first option or label, where expected answers are numbers"),
    )
    group.add_argument(
        "--skip-bad", action="store_true", help=tr("leave out bad rows, and say how many and why")
    )
