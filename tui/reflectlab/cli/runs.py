"""`reflectlab runs`: past runs and the recordings that ship."""

import argparse

from reflectlab.cli import exits
from reflectlab.cli.output import print_json, print_text, table
from reflectlab.core.text import count, one_line


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("list", help="every run, newest first").set_defaults(handler=list_runs)
    show = commands.add_parser("show", help="the scores of one run")
    show.add_argument("run", metavar="RUN", help="a run's id, `last`, or a log file")
    show.add_argument("--json", action="store_true", help="print the object that `run` prints")
    show.set_defaults(handler=show_run)


def list_runs(args: argparse.Namespace) -> int:
    from reflectlab.runs.history import own_runs, recordings

    rows = [
        [
            one_line(entry.path.stem),
            one_line(entry.header.title, 40) + (" (recording)" if entry.shipped else ""),
            one_line(entry.header.model_name() or "unknown", 40),
            f"{entry.header.task_count:,}",
        ]
        for entry in (*own_runs(), *recordings())
    ]
    print_text(table([["run", "what", "model", "tasks"], *rows], left=3))
    return exits.FINISHED


def show_run(args: argparse.Namespace) -> int:
    from reflectlab.cli.summary import summary
    from reflectlab.core.steps import Role
    from reflectlab.runs.history import find_run, read_run
    from reflectlab.runs.scores import Scores

    run = read_run(find_run(args.run))
    header = run.header
    scores = Scores(run.tasks, run.arms, run.results.values())
    if args.json:
        author = header.servers.get(Role.AUTHOR)
        print_json(scores.as_json(header.id, author.model if author else header.model_name()))
    else:
        title = f"{header.title} · {count(len(run.tasks), 'task')} · {header.model_name()}"
        print_text(f"{one_line(title)} · {header.started:%Y-%m-%d}\n\n{summary(scores)}")
    return exits.FINISHED
