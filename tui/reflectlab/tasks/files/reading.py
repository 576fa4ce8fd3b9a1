"""Reading a task file: from its rows to tasks, stage by stage."""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec import Struct

from reflectlab.checks.kinds.lists import read_list
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.ratings import HumanRating, Provenance
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.tasks.fields import Field
from reflectlab.tasks.files.choices import Choices, refuse_unnamed_options, refuse_without_options
from reflectlab.tasks.files.columns.headers import is_header, named_columns
from reflectlab.tasks.files.columns.layout import Columns
from reflectlab.tasks.files.conventions import Conventions
from reflectlab.tasks.files.damage import Damage, is_total
from reflectlab.tasks.files.entries import Entry, missing, read_entry
from reflectlab.tasks.files.faults import Faults, skipped_notes
from reflectlab.tasks.files.formats import open_file
from reflectlab.tasks.files.ids import with_ids
from reflectlab.tasks.files.kinds import infer_kinds, odd_ones_out
from reflectlab.tasks.files.labels import Labels
from reflectlab.tasks.files.language import infer_language
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.rating_cells import RatingColumn
from reflectlab.tasks.files.reshaping import is_quiz_row, reshaped, with_quiz_header
from reflectlab.tasks.files.rows import FileRow, RowError, Source
from reflectlab.tasks.files.tables import no_table
from reflectlab.tasks.files.tarefas.entries import tarefas_rows
from reflectlab.tasks.files.words import has_column, words
from reflectlab.tasks.task import Task, make_task, unused_id

_LONG_KEY = 100


class TaskFile(Struct, frozen=True):
    """The tasks of a file, and an account of how they were read."""

    tasks: list[Task]
    entries: list[Entry]
    """Each task's row, with its id and expected value as written."""
    columns: dict[Field, str]
    """Empty for a TAREFAS list."""
    unused: list[str]
    language_source: str
    notes: list[str]
    skipped: list[RowError] = []
    """The bad rows that were left out."""


class _Wanted(Struct, frozen=True):
    """What the caller says of the file, and needs from it."""

    path: Path
    lang: Lang | None
    kind: str | None
    options: FileOptions
    limit: int | None
    prompt: bool
    check: bool
    human: str | None = None
    reply: bool = True
    shares_ids: bool = False


def read_file(
    path: Path,
    *,
    need_prompt: bool = True,
    lang: Lang | None = None,
    kind: str | None = None,
    options: FileOptions = INFERRED,
    limit: int | None = None,
    source: Source | None = None,
) -> TaskFile:
    """`lang` and `kind` replace what would be inferred, never what the file states.

    Saved replies, read without `need_prompt`, may share an id. With a `limit`, a few bad rows
    are left out. `source` is the file, if `open_for` has opened it already.
    """
    wanted = _Wanted(path, lang, kind, options, limit, need_prompt, check=True)
    return _read(source or open_for(path, options), wanted)


def read_replies(
    path: Path,
    *,
    lang: Lang | None = None,
    options: FileOptions = INFERRED,
    limit: int | None = None,
    human: str | None = None,
    source: Source | None = None,
    shares_ids: bool = False,
) -> TaskFile:
    """Prompts and the replies to them, for a judge. A row with no check gets NO_KEY.

    `human` names a column of ratings, which go into each task's `provenance`.
    """
    wanted = _Wanted(
        path,
        lang,
        None,
        options,
        limit,
        prompt=True,
        check=False,
        human=human,
        shares_ids=shares_ids,
    )
    return _read(source or open_for(path, options), wanted)


def read_questions(
    path: Path, *, lang: Lang | None = None, options: FileOptions = INFERRED
) -> TaskFile:
    """Prompts for a model to answer and a judge to score. A row with no check gets NO_KEY."""
    wanted = _Wanted(path, lang, None, options, None, prompt=True, check=False, reply=False)
    named = named_columns(options)
    source = open_file(path, lambda cells: is_header(cells, named) or has_column(cells, "prompt"))
    return _read(source, wanted)


def open_for(path: Path, options: FileOptions = INFERRED) -> Source:
    named = named_columns(options)
    return open_file(path, lambda cells: is_header(cells, named))


def _read(source: Source, wanted: _Wanted) -> TaskFile:
    if source.script is not None:
        return _read_script(source.script, wanted)
    faults, notes = Faults(wanted.path, source.bad), list(source.notes)
    rows = _rows_of(source, wanted, notes)
    columns = Columns(
        rows, wanted.kind, wanted.check, wanted.options, wanted.prompt, wanted.human, wanted.reply
    )
    if wanted.check:
        columns.refuse_doubtful_key()
    if source.is_table and len(rows) > 1 and is_total(rows[-1], columns):
        notes.append(tr("The total on line {line} is left out.", line=rows[-1].place))
        rows = rows[:-1]
    entries = faults.each(
        rows, lambda row: read_entry(row, columns, wanted.kind, wanted.prompt, wanted.check)
    )
    if wanted.shares_ids or (wanted.reply and columns.has("writer")):
        _tell_ids_apart(entries)
    elif wanted.prompt:
        first: dict[str, Entry] = {}
        entries = faults.sound(entries, lambda entry: _refuse_shared_id(entry, first))
    if source.is_table and columns.has("reply") and not (wanted.prompt and wanted.check):
        for entry in entries:
            entry.reply = entry.reply or ""
    if not wanted.check and wanted.reply:
        entries = faults.sound(entries, lambda entry: _require_reply(entry, columns))
        entries = _with_provenance(entries, columns, faults, notes)
    language_source = _fill_languages(entries, columns, wanted.lang)
    entries = _with_choices_and_labels(entries, columns, wanted, faults, notes)
    entries = _with_kinds(entries, wanted, faults, notes)
    # Whatever `tasks export` wrote must come back, and it always has these columns.
    if wanted.prompt and wanted.check and not all(map(columns.has, ("id", "kind", "lang"))):
        entries = faults.sound(entries, refuse_without_options)
    # Spreadsheets write semicolons where the comma is the decimal mark, whatever the language.
    doubt = source.separator == ";" and not wanted.lang and not columns.has("lang")
    account = TaskFile([], entries, columns.taken, columns.unused, language_source, notes)
    return _with_tasks(account, _habits(entries, doubt), wanted, faults)


def _rows_of(source: Source, wanted: _Wanted, notes: list[str]) -> list[FileRow]:
    named = named_columns(wanted.options)
    if not source.is_table or is_header(source.header, named):
        return reshaped(source.rows, [*named, *filter(None, [wanted.human])])
    if is_quiz_row(source.header):
        notes.append(
            tr(
                "With no header, each row is read as a question, any options and the expected "
                "answer."
            )
        )
        return with_quiz_header(FileRow(source.header_line, (), source.header), source.rows)
    if not named and not Columns(source.rows, None, True).has("prompt"):
        remedy = tr("Or name its columns with --template and --expected-from.")
        raise UserError(f"{no_table(wanted.path, ', '.join(source.header))} {remedy}")
    return source.rows


def _read_script(text: str, wanted: _Wanted) -> TaskFile:
    if not wanted.check:
        raise UserError(
            tr(
                "{path} is a TAREFAS list, which has no replies. Give a file with them.",
                path=wanted.path,
            )
        )
    if wanted.options not in (INFERRED, FileOptions(skip_bad=True)):
        raise UserError(
            tr(
                "{path} is a TAREFAS list, which has no columns. Leave out the options for them.",
                path=wanted.path,
            )
        )
    rows, remarks = tarefas_rows(text, wanted.path)
    columns, faults = Columns(rows, None, True), Faults(wanted.path)
    entries = faults.each(rows, lambda row: read_entry(row, columns, None, True, True))
    for entry in entries:
        entry.lang = wanted.lang or "pt"
    source = tr("as chosen") if wanted.lang else tr("the course's")
    account = TaskFile([], entries, {}, [], source, remarks)
    return _with_tasks(account, _habits(entries, doubt_english=False), wanted, faults)


def _with_tasks(
    account: TaskFile, habits: dict[Lang, Conventions], wanted: _Wanted, faults: Faults
) -> TaskFile:
    made = faults.each(account.entries, lambda entry: (entry, _task(entry, habits, wanted)))
    entries = [entry for entry, _ in made]
    # The limit counts only the tasks that are in the language that was asked for.
    counted = [it.row for it in entries if not wanted.limit or wanted.lang in (None, it.lang)]
    skipped = faults.skipped(counted, wanted.options.skip_bad, wanted.limit)
    settled = dict.fromkeys(note for habit in habits.values() for note in habit.notes)
    return msgspec.structs.replace(
        account,
        tasks=with_ids([task for _, task in made]),
        entries=entries,
        notes=[*account.notes, *settled, *skipped_notes(skipped)],
        skipped=skipped,
    )


def _tell_ids_apart(entries: list[Entry]) -> None:
    """An id may be the question's, in a row for each model or pair. The first keeps it."""
    taken, times = {entry.id.strip() for entry in entries}, Counter[str]()
    for entry in entries:
        times[id := entry.id.strip()] += 1
        if id and times[id] > 1:
            taken.add(new := unused_id(f"{id}~{times[id]}", taken))
            entry.id = new


def _refuse_shared_id(entry: Entry, first: dict[str, Entry]) -> None:
    if (id := entry.id.strip()) and first.setdefault(id, entry) is not entry:
        raise UserError(
            tr(
                "The id “{id}” is already used on line {line}. Change one of them, or leave the "
                "ids out.",
                id=one_line(id),
                line=first[id].row.place,
            )
        )


def _with_choices_and_labels(
    entries: list[Entry], columns: Columns, wanted: _Wanted, faults: Faults, notes: list[str]
) -> list[Entry]:
    options, first_index = wanted.options, None
    if columns.has_options:
        choices = Choices(entries, columns, wanted.kind, options.first_index)
        entries, first_index = faults.sound(entries, choices.settle), choices.first_index
        if any(entry.options and entry.options.right for entry in entries):
            notes.append(tr("The options are shuffled, so that the right one is not always first."))
    elif wanted.check and not wanted.kind:
        refuse_unnamed_options(entries, columns)
    if wanted.check or options.labels:
        labels = Labels(entries, columns, wanted.kind, options)
        entries = faults.sound(entries, labels.settle)
        notes += labels.notes
        first_index = labels.first_index if first_index is None else first_index
    if first_index is not None:
        notes.append(
            tr(
                "The expected answers are read as places in a list that starts at {first}.",
                first=first_index,
            )
        )
    elif entries and options.first_index is not None:
        raise UserError(
            tr(
                "--first-index would do nothing here, as no expected answer is the number of an "
                "option or a label. Leave it out."
            )
        )
    return entries


def _require_reply(entry: Entry, columns: Columns) -> None:
    if entry.reply is None:
        raise UserError(missing("reply", columns))


def _with_provenance(
    entries: list[Entry], columns: Columns, faults: Faults, notes: list[str]
) -> list[Entry]:
    ratings = None
    if columns.has("rating") and entries:
        cells = [columns.fields(entry.row).get("rating") for entry in entries]
        ratings = RatingColumn(columns.header_of("rating"), cells)
        notes += ratings.notes
    elif columns.like_ratings:
        notes.append(
            tr(
                "“{name}” looks like people's ratings, so it is not taken for the expected "
                "answer. To compare the judge with them, name it with --human.",
                name=one_line(columns.like_ratings[0], 40),
            )
        )

    def settle(entry: Entry) -> None:
        fields = columns.fields(entry.row)
        score = ratings.score(fields.get("rating")) if ratings else None
        rating = None if score is None else HumanRating(score, _words_of(fields.get("note")))
        if (model := _words_of(fields.get("writer"))) or rating:
            entry.provenance = Provenance(model or None, rating=rating)

    return faults.sound(entries, settle)


def _words_of(cell: object) -> str:
    return cell.strip().encode(errors="replace").decode() if isinstance(cell, str) else ""


def _fill_languages(entries: list[Entry], columns: Columns, lang: Lang | None) -> str:
    """Give each row a language, and say where it came from."""
    if not (unnamed := [entry for entry in entries if entry.lang is None]):
        return tr("from the file")
    source = tr("as chosen")
    # In reflectlab's own format, a row with no language is English.
    if "check expected" in columns.written and (not lang or "lang" in columns.taken):
        lang, source = "en", tr("the default")
    elif not lang:
        lang, source = infer_language(unnamed, columns.written)
    for entry in unnamed:
        entry.lang = lang
    if len(unnamed) == len(entries):
        return source
    return tr("from the file, else {language}", language=LANGUAGES[lang])


def _with_kinds(
    entries: list[Entry], wanted: _Wanted, faults: Faults, notes: list[str]
) -> list[Entry]:
    """Give each row that has a key a kind, and note what deserves a second look."""
    keyed = [entry for entry in entries if wanted.check or entry.expected != "" or entry.kind]
    unnamed = [entry for entry in keyed if not entry.kind]
    if wanted.kind:
        for entry in unnamed:
            entry.kind = wanted.kind
        if named := sum(entry.kind != wanted.kind for entry in keyed):
            notes.append(
                tr_plural(
                    "The kind that the file names is kept in {n:,} row.",
                    "The kind that the file names is kept in {n:,} rows.",
                    named,
                )
            )
        return entries
    infer_kinds(unnamed)
    sound = faults.sound(unnamed, Damage(unnamed).refuse)
    notes += _odd_kinds(sound) + _long_keys(sound if wanted.check else [])
    damaged = {*map(id, unnamed)} - {*map(id, sound)}
    return [entry for entry in entries if id(entry) not in damaged]


def _long_keys(entries: list[Entry]) -> list[str]:
    long = sum(it.kind == "text" and len(str(it.expected)) > _LONG_KEY for it in entries)
    if 4 * long <= len(entries):
        return []
    return [
        tr(
            "Many expected answers are long texts, which a reply matches only word for word. Name "
            "a column of short answers with --expected-from, or score free text with `reflectlab "
            "judge`."
        )
    ]


def _odd_kinds(unnamed: list[Entry]) -> list[str]:
    odd = odd_ones_out(unnamed)
    firsts = {entry.kind: entry for entry in reversed(odd)}
    return [
        tr_plural(
            "Unlike the rest, {n:,} row got a {kind} check: see “{value}” on line {line}.",
            "Unlike the rest, {n:,} rows got a {kind} check: see “{value}” on line {line}.",
            times,
            kind=each,
            value=one_line(str(firsts[each].expected), 30),
            line=firsts[each].row.place,
        )
        for each, times in Counter(entry.kind for entry in odd).items()
    ]


def _habits(entries: list[Entry], doubt_english: bool) -> dict[Lang, Conventions]:
    rows = {lang: [entry for entry in entries if entry.lang == lang] for lang in LANGUAGES}
    return {lang: Conventions(rows[lang], lang, doubt_english and lang == "en") for lang in rows}


def _task(entry: Entry, habits: dict[Lang, Conventions], wanted: _Wanted) -> Task:
    lang, prompt, details = entry.lang or "en", entry.prompt, entry.details
    if entry.frame and wanted.check and prompt.strip():
        prompt = words()[lang].says[entry.frame].format(prompt=prompt.strip(), test=entry.expected)
    if entry.others:
        details = details | {"also": [*entry.others, *read_list(details.get("also") or ())]}
    if order := habits[lang].date_order(entry):
        details = {"date_order": order} | details
    task = make_task(
        id=entry.id,
        prompt=prompt,
        lang=lang,
        group=entry.group,
        kind=entry.kind,
        expected=habits[lang].settle(entry) if entry.facts is None else entry.facts,
        reply=entry.reply,
        finish_reason=entry.finish_reason,
        need_prompt=wanted.prompt,
        need_check=wanted.check or bool(entry.kind),
        **details,
    )
    return msgspec.structs.replace(task, provenance=entry.provenance) if entry.provenance else task
