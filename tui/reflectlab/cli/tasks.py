"""`reflectlab tasks`: the user's own tasks from the command line."""

import re
import sys
from argparse import ArgumentParser, Namespace
from typing import get_args

from reflectlab.checks.spec import Kind
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.text import harmless, one_line


def configure(parser: ArgumentParser) -> None:
    parser.set_defaults(handler=_list, json=False)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")

    listing = actions.add_parser("list", help="show your tasks (the default)")
    listing.add_argument("--json", action="store_true", help="print an array of task objects")
    listing.set_defaults(handler=_list)

    _configure_add(actions.add_parser("add", help="save a new task and print its id"))

    removing = actions.add_parser("remove", help="delete one of your tasks")
    removing.add_argument("id", metavar="ID", help="as `reflectlab tasks list` shows it")
    removing.set_defaults(handler=_remove)

    recovering = actions.add_parser("recover", help="replace a damaged store with its backup")
    recovering.set_defaults(handler=_recover)


def _configure_add(parser: ArgumentParser) -> None:
    parser.add_argument("--prompt", required=True, help="the question to ask the model")
    parser.add_argument("--kind", required=True, help=f"one of: {', '.join(get_args(Kind))}")
    parser.add_argument("--expected", required=True, metavar="VALUE", help="the right answer")
    parser.add_argument("--lang", default="en", help=f"{', '.join(LANGUAGES)} (default: en)")
    parser.add_argument("--group", default="", help="a label that reports group tasks by")
    parser.set_defaults(handler=_add)
    # Older Pythons take -5 for a value but -1,5 and -1/2 for options.
    parser._negative_number_matcher = re.compile(r"-[.,]?\d")


def _list(arguments: Namespace) -> int:
    import json

    import msgspec

    from reflectlab.tasks.store import TaskStore

    tasks = TaskStore().all()
    if arguments.json:
        print(json.dumps(msgspec.to_builtins(tasks), indent=2, ensure_ascii=True))
        return 0
    if not tasks:
        _tell("You have no tasks yet. Add one with `reflectlab tasks add`, or in the app.")
    rows = [
        (one_line(task.id), task.lang, task.check.kind, one_line(str(task.check.expected), 24))
        for task in tasks
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for task, row in zip(tasks, rows, strict=True):
        print("  ".join([*map(str.ljust, row, widths), one_line(task.prompt, 100)]))
    return 0


def _add(arguments: Namespace) -> int:
    from reflectlab.checks.expected import understand
    from reflectlab.tasks.store import TaskStore
    from reflectlab.tasks.task import make_task

    task = make_task(
        prompt=arguments.prompt,
        kind=arguments.kind,
        expected=arguments.expected,
        lang=arguments.lang,
        group=arguments.group,
    )
    print(TaskStore().add(task).id, flush=True)
    _tell(f"Saved. Expected: {one_line(understand(task.check, task.lang).description)}")
    return 0


def _remove(arguments: Namespace) -> int:
    from reflectlab.tasks.store import TaskStore

    task = TaskStore().remove(arguments.id).task
    _tell(f"Removed {task.id}: {one_line(task.prompt)}")
    return 0


def _recover(arguments: Namespace) -> int:
    from reflectlab.core.text import count
    from reflectlab.tasks.store import TaskStore

    store = TaskStore()
    kept = store.recover()
    _tell(f"Recovered {count(len(store.all()), 'task')}. The damaged file is kept as {kept}.")
    return 0


def _tell(message: str) -> None:
    print(harmless(message), file=sys.stderr)
