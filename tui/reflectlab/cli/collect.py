"""`reflectlab collect FOLDER`: learners' handouts in one table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from reflectlab.cli import exits
from reflectlab.cli.output import print_json, print_text, say, table
from reflectlab.core.errors import UserError
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr, tr_number, tr_plural

if TYPE_CHECKING:
    from reflectlab.app.app import ReflectApp
    from reflectlab.classroom.progress.collecting import Collection


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help=tr("a folder of handouts, or one zip of them")
    )
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--json", action="store_true", help=tr("print the table as JSON"))
    shown.add_argument(
        "--app", action="store_true", help=tr("show the table in the app, to open tasks and runs")
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=tr("also write a new spreadsheet: .xlsx, or .csv for scripts"),
    )
    parser.set_defaults(handler=collect)


def collect(args: Namespace) -> int:
    from tempfile import TemporaryDirectory

    from reflectlab.classroom.progress.export import as_json, export

    if args.output:
        _refuse_output(args.output)
    with TemporaryDirectory(prefix="reflectlab-") as spare:
        collection = _gather(args.folder, Path(spare) if args.app else None)
        if args.output:
            export(args.output, collection.rows)
            say(tr("Wrote {path}.", path=args.output))
        if args.app:
            return _show(collection, args.folder)
    if args.json:
        unreadable = [{"file": name, "why": why} for name, why in collection.unreadable.items()]
        learners = [as_json(row) for row in collection.rows]
        others = collection.other_files
        print_json({"learners": learners, "unreadable": unreadable, "other_files": others})
    else:
        print_text(_as_text(collection))
    _tell_of_the_rest(collection)
    return exits.FINISHED


def _refuse_output(path: Path) -> None:
    from reflectlab.classroom.progress.export import SUFFIXES
    from reflectlab.core.outputs import format_for, is_stream
    from reflectlab.core.paths import exists

    format_for(path, None, SUFFIXES, "xlsx")
    if exists(path) and not is_stream(path):
        raise UserError(
            tr("{path} exists, and collecting replaces nothing. Choose another name.", path=path)
        )


def _gather(folder: Path, keep_runs_in: Path | None) -> "Collection":
    from reflectlab.classroom.progress import collecting

    collection = collecting.collect(folder, keep_runs_in)
    if not collection.rows:
        _tell_of_the_rest(collection)
        raise UserError(
            tr(
                "There is no handout in {path}. Each learner makes one with: "
                "reflectlab pack work.zip --name NAME",
                path=folder,
            )
        )
    return collection


def _as_text(collection: "Collection") -> str:
    from reflectlab.classroom.progress import words

    headings = [tr("Learner"), tr("Lesson and step"), tr("Lessons finished"), tr("Predictions")]
    lines = [[*headings, tr("Tasks"), tr("Runs"), tr("Tokens")]]
    for row in collection.rows:
        at = row.progress.at if row.progress else None
        lessons = words.short_spot(at, 24) if at else "", words.finished_lessons(row)
        counts = map(tr_number, (len(row.tasks), row.runs, row.tokens))
        said = (one_line(it, 30) or words.UNKNOWN for it in lessons)
        lines.append([row.name, *said, words.predictions(row), *counts])
    return table(lines, left=3)


def _tell_of_the_rest(collection: "Collection") -> None:
    for row in collection.rows:
        if row.files[1:] or " #" in row.name:
            files = first_few(row.files, 5, 100)
            say(tr("The row “{name}” is from: {files}", name=row.name, files=files))
    for name, why in collection.unreadable.items():
        say(tr("Left out {path}. {why}", path=one_line(name), why=why))
    if others := collection.other_files:
        say(
            tr_plural(
                "Passed over {n:,} file that is not a handout: {files}",
                "Passed over {n:,} files that are not handouts: {files}",
                len(others),
                files=first_few(others, 3, 60),
            )
        )


def _show(collection: "Collection", folder: Path) -> int:
    from reflectlab.api.options import read_settings
    from reflectlab.cli.launch import run_app
    from reflectlab.runs.bench.state import BenchState
    from reflectlab.runs.log.records import Plan

    def opening(app: "ReflectApp") -> None:
        from reflectlab.app.classroom.start import show_collection

        show_collection(app, collection, folder)

    bench_state = BenchState(read_settings(Namespace()), Plan())
    bench_state.start()
    _tell_of_the_rest(collection)
    return run_app(bench_state, opening)
