"""`reflectlab runs`: past runs and the recordings that ship."""

import argparse
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from reflectlab.cli import exits, regrade
from reflectlab.cli.output import print_json, print_report, print_text, say, table
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later, tr_number

if TYPE_CHECKING:
    from reflectlab.reports.arms.comparison import Comparison
    from reflectlab.reports.arms.report import Report

_RUN_HELP = tr_later("a run's id or the start of it, `last`, or a log file")


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("list", help=tr("every run, newest first")).set_defaults(handler=list_runs)

    show = commands.add_parser("show", help=tr("the report of one run"))
    show.add_argument("run", metavar="RUN", help=tr(_RUN_HELP))
    show.add_argument(
        "--json", action="store_true", help=tr("print the JSON that its command prints")
    )
    add_wrapper_option(show)
    show.set_defaults(handler=show_run)

    export = commands.add_parser("export", help=tr("a run's report, or a comparison, as a file"))
    export.add_argument("runs", nargs="+", metavar="RUN", help=tr(_RUN_HELP))
    export.add_argument(
        "--format",
        metavar="md|html|csv|json|svg",
        help=tr("default: the extension of FILE, or else md"),
    )
    export.add_argument("--output", "-o", metavar="FILE", type=Path, help=tr("default: stdout"))
    export.add_argument(
        "--force", action="store_true", help=tr("replace FILE even if it is not an earlier report")
    )
    export.add_argument(
        "--replies", action="store_true", help=tr("include each prompt, reply and review")
    )
    add_wrapper_option(export)
    export.set_defaults(handler=export_run)

    compare = commands.add_parser("compare", help=tr("two or more runs, task by task"))
    compare.add_argument("first", metavar="RUN", help=tr(_RUN_HELP))
    compare.add_argument("others", nargs="+", metavar="RUN", help=tr("the runs to set against it"))
    compare.add_argument("--json", action="store_true", help=tr("print one object"))
    compare.set_defaults(handler=compare_runs)

    regrade.configure(commands.add_parser("regrade", help=tr("grade a run again, with no model")))

    save = commands.add_parser(
        "save", help=tr("keep a prompt that `optimize` tried, or fitted weights")
    )
    save.add_argument("run", metavar="RUN", help=tr(_RUN_HELP))
    save.add_argument("name", metavar="NAME", help=tr("what --prompt or --rubric will call it"))
    save.add_argument(
        "--prompt", metavar="PROMPT", help=tr("such as variant-3 (default: the check's winner)")
    )
    save.add_argument(
        "--force",
        action="store_true",
        help=tr("replace a prompt of that name that you wrote or edited"),
    )
    save.set_defaults(handler=save_from_run)


def add_wrapper_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wrapper",
        action="store_true",
        help=tr("also score an optimisation's messages with a missing ticket number added by code"),
    )


def list_runs(args: argparse.Namespace) -> int:
    from reflectlab.reports.run_settings import what_differs
    from reflectlab.runs.authorship import authors_in_log
    from reflectlab.runs.log.history import own_runs, recordings

    entries = [*own_runs(), *recordings()]
    rows = [
        [
            one_line(entry.path.stem),
            tr("{title} (replay)", title=title) if entry.shipped else title,
            one_line(authors_in_log(entry.header, entry.path) or tr_in("model", "unknown"), 60),
            tr_number(entry.header.task_count),
        ]
        for entry in entries
        for title in [one_line(entry.header.label, 80)]
    ]
    headings = [tr_in("heading", "run"), tr_in("heading", "what"), tr("model"), tr("tasks")]
    marks = what_differs([entry.header for entry in entries])
    lines = table([headings, *rows], left=3).split("\n")
    ends = [tr("what differs") if any(marks) else "", *marks]
    print_text("\n".join(f"{line}  {end}".rstrip() for line, end in zip(lines, ends, strict=True)))
    return exits.FINISHED


def show_run(args: argparse.Namespace) -> int:
    from reflectlab.api.results import open_report

    print_report(open_report(args.run, args.wrapper), args.json)
    return exits.FINISHED


def export_run(args: argparse.Namespace) -> int:
    from reflectlab.api.results import open_report
    from reflectlab.core.outputs import format_for
    from reflectlab.reports.arms.report import Report
    from reflectlab.reports.export import FORMATS, checked_format, export_report, pieces
    from reflectlab.reports.replies import logged_replies
    from reflectlab.runs.log.history import find_run

    given = None if args.format is None else checked_format(args.format)
    format = format_for(args.output, given, {it: f".{it}" for it in FORMATS}, "md")
    first, *others = args.runs
    if others and (args.replies or args.wrapper):
        flag = "--replies" if args.replies else "--wrapper"
        raise UserError(tr("{flag} is for one run. Export each by itself.", flag=flag))
    if args.replies and format == "svg":
        raise UserError(tr("A picture has no room for --replies. Choose another --format."))
    log = find_run(first).path
    subject = _comparison(args.runs) if others else open_report(str(log), args.wrapper)
    if args.replies and not isinstance(subject, Report):
        raise UserError(tr("--replies is not for a run of `judge` or `optimize`. Leave it out."))
    with logged_replies(log) if args.replies else nullcontext() as replies:
        if args.output:
            export_report(args.output, subject, format, force=args.force, replies=replies)
            say(tr("Wrote {path}.", path=args.output))
        else:
            for piece in pieces(subject, format, replies):
                print_text(piece, end="")
    return exits.FINISHED


def compare_runs(args: argparse.Namespace) -> int:
    from reflectlab.api.summary import plain_text
    from reflectlab.reports.arms.comparison_content import comparison_page
    from reflectlab.reports.arms.comparison_json import comparison_json

    comparison = _comparison([args.first, *args.others])
    if args.json:
        print_json(comparison_json(comparison))
    else:
        print_text(plain_text(comparison_page(comparison)))
    return exits.FINISHED


def save_from_run(args: argparse.Namespace) -> int:
    from reflectlab.api.results import open_report
    from reflectlab.reports.judges.report import JudgeReport
    from reflectlab.reports.optimise.report import OptimiseReport
    from reflectlab.reports.saved_prompts import save_prompt
    from reflectlab.reports.saved_rubrics import save_fitted

    report = open_report(args.run)
    if isinstance(report, JudgeReport) and report.fits and not args.prompt:
        say(save_fitted(report, args.name, args.force))
        return exits.FINISHED
    if not isinstance(report, OptimiseReport):
        raise UserError(
            tr(
                "{run} tried no prompts. Name a run of `optimize`, or one of `judge` that fitted "
                "[yes/no] questions.",
                run=one_line(args.run),
            )
        )
    say(save_prompt(report, args.prompt, args.name, force=args.force))
    return exits.FINISHED


def _comparison(names: Sequence[str]) -> "Comparison":
    from reflectlab.reports.arms.comparison import Comparison

    return Comparison(*map(_comparable, names))


def _comparable(name: str) -> "Report":
    from reflectlab.api.results import open_report
    from reflectlab.reports.arms.report import Report

    if not isinstance(report := open_report(name), Report):
        raise UserError(
            tr(
                "{run} is a run of `judge` or `optimize`, which cannot be compared task by task. "
                "To compare two prompts, give each to `run sms --prompt NAME`, and compare those.",
                run=one_line(name),
            )
        )
    return report
