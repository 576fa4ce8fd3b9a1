"""`reflectlab tasks`: the user's own tasks from the command line."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from reflectlab.cli.output import say
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.text import count, harmless, one_line
from reflectlab.tasks.task import KINDS


def configure(parser: ArgumentParser) -> None:
    parser.set_defaults(handler=_list, json=False)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")

    listing = actions.add_parser("list", help="show your tasks (the default)")
    listing.add_argument("--json", action="store_true", help="print an array of task objects")
    listing.set_defaults(handler=_list)

    _configure_add(actions.add_parser("add", help="save a new task and print its id"))

    _configure_import(
        actions.add_parser("import", help="add the tasks of a JSONL, JSON, CSV or medir.py file")
    )
    _configure_export(
        actions.add_parser("export", help="write your tasks as JSONL, CSV or TAREFAS")
    )

    removing = actions.add_parser("remove", help="delete one of your tasks")
    removing.add_argument("id", metavar="ID", help="as `reflectlab tasks list` shows it")
    removing.set_defaults(handler=_remove)

    recovering = actions.add_parser("recover", help="replace a damaged store with its backup")
    recovering.set_defaults(handler=_recover)


def _configure_add(parser: ArgumentParser) -> None:
    parser.add_argument("--prompt", required=True, help="the question to ask the model")
    parser.add_argument("--kind", required=True, help=f"one of: {', '.join(KINDS)}")
    parser.add_argument("--expected", required=True, metavar="VALUE", help="the right answer")
    parser.add_argument("--lang", default="en", help=f"{', '.join(LANGUAGES)} (default: en)")
    parser.add_argument("--group", default="", help="a label that reports group tasks by")
    agent = parser.add_argument_group("agent tasks")
    agent.add_argument("--agent-task", action="store_true", help="even with no files or memories")
    agent.add_argument(
        "--file",
        action="append",
        type=_named_text,
        metavar="NAME=TEXT",
        help="a file in the work folder; repeat for more",
    )
    agent.add_argument(
        "--memory",
        action="append",
        metavar="TEXT",
        help="a fact that the agent remembers; repeat for more",
    )
    agent.add_argument("--path", metavar="NAME", help="the file that a `file` check reads")
    facts = parser.add_argument_group(
        "facts checks", "Write --expected as 'start: 01:45; ticket: INC-48213'."
    )
    facts.add_argument("--decoys", default="", metavar="FACTS", help="facts that should stay out")
    facts.add_argument("--max-words", type=int, metavar="N", help="the longest reply that passes")
    parser.set_defaults(handler=_add)
    # Older Pythons take -5 for a value but -1,5 and -1/2 for options.
    parser._negative_number_matcher = re.compile(r"-[.,]?\d")


def _named_text(typed: str) -> tuple[str, str]:
    name, equals, text = typed.partition("=")
    if not equals:
        raise ArgumentTypeError("give the file's name and its text, as in lista.txt=arroz")
    return name, text


def _configure_import(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="JSONL, JSON, CSV, TSV or a TAREFAS list, in UTF-8"
    )
    unnamed = "for rows that name none (default: inferred)"
    parser.add_argument("--kind", type=str.lower, choices=KINDS, help=f"the check {unnamed}")
    parser.add_argument("--lang", help=f"{', '.join(LANGUAGES)}: the language {unnamed}")
    parser.add_argument(
        "--same-id",
        choices=("both", "skip", "replace"),
        default="both",
        help="when a row has the id of a different task: keep both (the default), "
        "skip the row, or replace your task",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and stop")
    parser.set_defaults(handler=_import)


def _configure_export(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("jsonl", "csv", "tarefas"),
        help="default: csv for an --output FILE.csv, tarefas for FILE.py, else jsonl",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write here, not to stdout")
    parser.set_defaults(handler=_export)


def _list(arguments: Namespace) -> int:
    import json

    import msgspec

    from reflectlab.tasks.store import TaskStore
    from reflectlab.tasks.summary import agent_in_brief, expected_in_brief

    tasks = TaskStore().all()
    if arguments.json:
        print(json.dumps(msgspec.to_builtins(tasks), indent=2, ensure_ascii=True))
        return 0
    if not tasks:
        say("You have no tasks yet. Add one with `reflectlab tasks add`, or in the app.")
    rows = [
        (one_line(task.id), task.lang, task.check.kind, expected_in_brief(task, 24))
        for task in tasks
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for task, row in zip(tasks, rows, strict=True):
        agent = [f"({agent_in_brief(task)})"] if task.is_agent else []
        print("  ".join([*map(str.ljust, row, widths), one_line(task.prompt, 100), *agent]))
    return 0


def _add(arguments: Namespace) -> int:
    from reflectlab.checks.expected import understand
    from reflectlab.tasks.fact_lines import read_facts
    from reflectlab.tasks.store import TaskStore
    from reflectlab.tasks.task import make_task

    task = make_task(
        prompt=arguments.prompt,
        kind=arguments.kind,
        expected=arguments.expected,
        lang=arguments.lang,
        group=arguments.group,
        path=arguments.path,
        max_words=arguments.max_words,
        decoys=read_facts(arguments.decoys, "decoys"),
        files=arguments.file or ([] if arguments.agent_task else None),
        memories=arguments.memory,
    )
    print(TaskStore().add(task).id, flush=True)
    say(f"Saved. Expected: {one_line(understand(task.check, task.lang).description)}")
    return 0


def _import(arguments: Namespace) -> int:
    from reflectlab.tasks import import_account as account
    from reflectlab.tasks.file_words import language_named
    from reflectlab.tasks.files import read_file
    from reflectlab.tasks.merging import plan_merge
    from reflectlab.tasks.store import TaskStore

    lang = language_named(arguments.lang) if arguments.lang else None
    file = read_file(arguments.file, lang=lang, kind=arguments.kind)
    account.require_tasks(file, arguments.file)
    if arguments.dry_run:
        merge = plan_merge(TaskStore().all(), file, arguments.same_id)
    else:
        merge = TaskStore().take_in(file, arguments.same_id)
    for label, text in account.how_read(file).items():
        say(f"{label:<9} {text}")
    for note in (*file.notes, *account.clash_notes(merge)):
        say(note)
    if merge.clashes and arguments.same_id == "both":
        say("To take a file's version in place of yours, import with --same-id replace.")
    say(account.outcome(merge, done=not arguments.dry_run))
    return 0


def _export(arguments: Namespace) -> int:
    from reflectlab.tasks.export import export_to, exported, format_of, left_out
    from reflectlab.tasks.store import TaskStore

    tasks, format = TaskStore().all(), arguments.format or format_of(arguments.output)
    omitted = left_out(tasks, format)
    if arguments.output:
        export_to(arguments.output, tasks, format)
        say(f"Exported {count(len(tasks) - len(omitted), 'task')} to {arguments.output}.")
    elif sys.stdout.isatty():
        print(harmless(exported(tasks, format)), end="")
    else:
        # As bytes, or Windows would add a carriage return to each line break.
        sys.stdout.buffer.write(exported(tasks, format).encode("utf-8"))
    for id, why in omitted.items():
        say(f"Left out {one_line(id)}: {why}.")
    if not tasks:
        say("You have no tasks yet, so the export is empty.")
    return 0


def _remove(arguments: Namespace) -> int:
    from reflectlab.tasks.store import TaskStore

    task = TaskStore().remove(arguments.id).task
    say(f"Removed {task.id}: {one_line(task.prompt)}")
    return 0


def _recover(arguments: Namespace) -> int:
    from reflectlab.tasks.store import TaskStore

    store = TaskStore()
    kept = store.recover()
    say(f"Recovered {count(len(store.all()), 'task')}. The damaged file is kept as {kept}.")
    return 0
