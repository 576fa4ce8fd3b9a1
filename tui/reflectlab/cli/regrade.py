"""`reflectlab runs regrade`: a copy of a run, graded again with no model."""

import argparse

from reflectlab.cli import exits
from reflectlab.cli.file_options import add_file_options
from reflectlab.cli.options import add_checker_options, not_blank
from reflectlab.cli.output import print_report, say
from reflectlab.core.translation import tr, tr_plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", metavar="RUN", help=tr("a run's id or the start of it, `last`, or a log file")
    )
    add_checker_options(parser)
    parser.add_argument(
        "--keys",
        action="append",
        type=not_blank,
        metavar="FILE",
        help=tr(
            "take the expected answers from the tasks with the same prompts in this file, or "
            "in mine"
        ),
    )
    parser.add_argument("--json", action="store_true", help=tr("print one JSON object"))
    add_file_options(parser)
    parser.set_defaults(handler=_regrade)


def _regrade(args: argparse.Namespace) -> int:
    from reflectlab.api.regrading import regrade_run
    from reflectlab.api.results import open_report
    from reflectlab.api.threads import Caller
    from reflectlab.reports.arms.report import Report

    entry = regrade_run(args, say, Caller())
    report = open_report(str(entry.path))
    assert isinstance(report, Report)
    print_report(report, args.json)
    if report.unfinished:
        say(
            tr_plural(
                "{n:,} result is unfinished, as it needs a call that the run never made.",
                "{n:,} results are unfinished, as they need calls that the run never made.",
                report.unfinished,
            )
        )
    if report.unfinished or report.any_down:
        resume = f"reflectlab run --resume {entry.header.id}"
        resume += " --checker COMMAND" if entry.header.plan.own_checker else ""
        resume += " --base-url URL" if entry.header.foreign_servers else ""
        say(tr("To do what is left: {command}", command=resume))
    return exits.SERVER_DOWN if report.any_down else exits.FINISHED
