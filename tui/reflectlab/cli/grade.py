"""`reflectlab grade`: saved replies, checked with no model."""

import argparse
from collections import Counter
from pathlib import Path

from reflectlab.cli import exits
from reflectlab.cli.file_options import add_file_options
from reflectlab.cli.options import add_lang_option, add_strict_option
from reflectlab.cli.output import print_json, say
from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=tr("tasks that each have a reply"))
    add_lang_option(parser, tr("of rows that name none"))
    parser.add_argument("--kind", type=str.lower, help=tr("the check of rows that name none"))
    add_strict_option(parser)
    add_file_options(parser)
    parser.set_defaults(handler=grade)


def grade(args: argparse.Namespace) -> int:
    from reflectlab.api.grading import grade_given
    from reflectlab.api.unused_options import refuse_unused_strictness
    from reflectlab.core.outcomes import Outcome
    from reflectlab.tasks.files.options import FileOptions
    from reflectlab.tasks.files.reading import read_file

    file = read_file(
        args.file, need_prompt=False, lang=args.lang, kind=args.kind, options=FileOptions.of(args)
    )
    tasks = file.tasks
    for note in file.notes:
        say(note)
    if not tasks:
        raise UserError(tr("{path} holds no rows. Give it one JSON object a line.", path=args.file))
    if lacking := next((task for task in tasks if task.reply is None), None):
        raise UserError(
            tr(
                '{path}: task {id} has no "reply". Name its column with --reply-from, '
                "or have a model answer with: reflectlab run FILE",
                path=args.file,
                id=lacking.id,
            )
        )
    refuse_unused_strictness(args, tasks)
    outcomes = Counter[Outcome]()
    for task in tasks:
        found = grade_given(task, args.strict_answer)
        outcomes[found.outcome] += 1
        print_json(
            {
                "id": task.id,
                "outcome": found.outcome,
                "answer": found.answer,
                "detail": found.detail,
            }
        )
    say(
        tr(
            "{right:,} of {scored:,} right ({wrong:,} wrong, {no_answer:,} no answer, "
            "{cut_off:,} cut off, {down:,} down), all given replies",
            scored=len(tasks) - outcomes[Outcome.DOWN],
            **{outcome.value: outcomes[outcome] for outcome in Outcome},
        )
    )
    return exits.FINISHED
