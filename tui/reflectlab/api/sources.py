"""Sources of tasks: names and paths as on the command line, Task objects, and rows as dicts."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from reflectlab.checks.spec import NO_KEY
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.paths import with_home
from reflectlab.core.translation import tr
from reflectlab.tasks.files.columns.layout import Columns
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.reading import read_file
from reflectlab.tasks.files.rows import FileRow
from reflectlab.tasks.lookup import LeftOut, Tell, find_tasks, names_a_file
from reflectlab.tasks.task import Task, unused_id, validate

Row = Mapping[str, Any]
Source = str | Task | Row
What = Source | os.PathLike[str] | Iterable[Source | os.PathLike[str]]


def sources_of(what: Any) -> list[Source]:
    if hasattr(what, "columns") and hasattr(what, "to_dict"):
        # Going through a pandas.DataFrame would give the names of its columns.
        what = what.astype(object).where(what.notna(), None).to_dict("records")
    is_many = isinstance(what, Iterable) and not isinstance(what, str | bytes | Mapping)
    return [_source(it) for it in (what if is_many else [what])]


def _source(given: object) -> Source:
    if isinstance(given, Task | Mapping):
        return given
    if isinstance(given, str | os.PathLike):
        return name_or_path(given)
    raise UserError(
        tr(
            "Tasks cannot come from a value of the type {type}. Give a suite, a task's id, a path, "
            "a Task or a dict, or a list of those.",
            type=type(given).__name__,
        )
    )


def name_or_path(given: str | os.PathLike[str]) -> str:
    """A Path is always a file, even one called calendar. No shell has expanded a ~."""
    text = os.fspath(given)
    if not isinstance(given, str) and text.isalnum():
        return f"{os.curdir}{os.sep}{text}"
    return with_home(text)


def names_in(sources: Iterable[Source]) -> list[str]:
    return [it for it in sources if isinstance(it, str)]


def gather_tasks(
    sources: Sequence[Source],
    lang: Lang | None,
    seed: int | None,
    tell: Tell,
    *,
    for_own_agent: bool = False,
    need_key: bool = True,
    options: FileOptions = INFERRED,
    limit: int | None = None,
    left_out: LeftOut = lambda columns: None,
) -> list[Task]:
    """In order and with unique ids. All that is named stands where the first name does."""
    named: list[Task] = []
    names, rows = names_in(sources), [it for it in sources if isinstance(it, Mapping)]
    if not (reads_a_file := any(map(names_a_file, names))) and not rows:
        options.refuse_without_a_file()
    if names:
        named = find_tasks(
            names,
            lang=lang,
            seed=seed,
            tell=tell,
            for_own_agent=for_own_agent,
            options=options if reads_a_file else INFERRED,
            limit=limit,
            left_out=left_out,
        )
    elif seed is not None:
        raise UserError(tr("A seed would do nothing here, as no suite is named. Leave out --seed."))
    if len(names) == len(sources):
        return named
    read = (
        read_rows(rows, lang, tell, need_key=need_key, options=options, left_out=left_out)
        if rows
        else []
    )
    from_rows = iter(read)
    found: list[Task] = []
    for source in sources:
        if isinstance(source, str):
            found, named = found + named, []
        elif isinstance(source, Task):
            found.append(_checked(source, need_key))
        else:
            # Rows that were skipped leave fewer tasks.
            found += islice(from_rows, 1)
    tasks: dict[str, Task] = {}
    for task in dict.fromkeys(it for it in found if lang in (None, it.lang)):
        id = unused_id(task.id or "task", tasks)
        tasks[id] = replace(task, id=id)
    if not tasks:
        raise UserError(tr("No task has the language {lang}. Leave out --lang.", lang=lang))
    return list(tasks.values())


def _checked(task: Task, need_key: bool) -> Task:
    """It may have been built or changed by hand."""
    try:
        task = msgspec.convert(msgspec.to_builtins(task), Task)
    except (msgspec.ValidationError, TypeError) as error:
        raise UserError(tr("This Task cannot be used: {error}", error=error)) from None
    return task if task.check == NO_KEY and not need_key else validate(task)


def read_rows(
    rows: Sequence[Row],
    lang: Lang | None,
    tell: Tell,
    *,
    need_prompt: bool = True,
    need_key: bool = True,
    options: FileOptions = INFERRED,
    left_out: LeftOut = lambda columns: None,
) -> list[Task]:
    """A task for each row. They go through a file, so that every rule of an import holds."""
    headers = tuple(dict.fromkeys(str(name) for row in rows for name in row))
    columns = Columns([FileRow(1, headers, (None,) * len(headers))], None, True)
    if keyless := not (
        need_key or options.expected_from or "expected" in columns.taken or "check" in headers
    ):
        # The reader wants a key of every task. This one is taken out again below.
        rows = [{**row, "kind": "contains", "expected": "x"} for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("\n".join(map(_as_line, rows)), encoding="utf-8")
        try:
            file = read_file(path, lang=lang, need_prompt=need_prompt, options=options)
        except UserError as error:
            error.args = (str(error).replace(str(path), tr("The list of rows")),)
            raise
    lines = {entry.row.line for entry in file.entries}
    if not len(lines) == len(file.tasks) == len(rows) - len(file.skipped):
        raise UserError(tr("Each dict must be one task, with a prompt and an expected value."))
    for note in file.notes:
        tell(note)
    left_out(file.unused)
    return [replace(task, check=NO_KEY) for task in file.tasks] if keyless else file.tasks


def _as_line(row: Row) -> str:
    # A table marks an empty cell with NaN, which is not equal to itself.
    filled = {str(name): it for name, it in row.items() if not (isinstance(it, float) and it != it)}
    try:
        return json.dumps(filled, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise UserError(tr("A row holds more than plain values: {error}", error=error)) from None


def _plain(value: Any) -> object:
    """NumPy's numbers and arrays become Python's. Dates and fractions read well as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
