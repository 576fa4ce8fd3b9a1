"""The pairs, or the replies to probe with, that one or two files or runs hold."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.paths import is_file
from reflectlab.core.ratings import Provenance
from reflectlab.core.translation import tr
from reflectlab.reports.judges.saved_replies import SavedReplies, run_named, saved_replies
from reflectlab.runs.experiment.pair_job import labelled_by_check, pair_up
from reflectlab.runs.log.writer import Warn
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.pair_rows import holds_pairs, open_pairs, read_pairs
from reflectlab.tasks.lookup import tell_of
from reflectlab.tasks.task import Task, with_unused_ids


def saved_pairs(
    sources: Sequence[str],
    tell: Warn,
    *,
    lang: Lang | None = None,
    options: FileOptions = INFERRED,
    limit: int | None = None,
    label_from: str | None = None,
) -> SavedReplies:
    """Of one file of pairs, or of two runs or files of replies. Each task has a `rival`."""
    if len(sources) == 1:
        [name] = sources
        if run_named(name):
            raise UserError(
                tr("A run has one side of each pair. Name a second run of the same tasks.")
            )
        file = read_pairs(
            Path(name), lang=lang, options=options, limit=limit, label_from=label_from
        )
        tell_of(file, name, tell)
        if not file.tasks:
            raise UserError(
                tr(
                    "{path} has no rows. Write one a line, with a prompt and two replies.",
                    path=name,
                )
            )
        return SavedReplies(name, [labelled_by_check(it) for it in file.tasks[:limit]])
    if len(sources) != 2:
        raise UserError(tr("A pair has two sides. Name one file of pairs, or two runs."))
    if label_from:
        raise UserError(tr("Only a file of pairs has a column of labels. Leave out --human."))
    both = [saved_replies(it, tell, lang=lang, options=options) for it in sources]
    sides = [(it.run.header.id if it.run else Path(it.name).name, it.tasks) for it in both]
    return SavedReplies(_title(both), pair_up(sides, tell)[:limit])


def replies_to_probe(
    sources: Sequence[str],
    tell: Warn,
    *,
    lang: Lang | None = None,
    options: FileOptions = INFERRED,
    limit: int | None = None,
    are_pairs: bool = False,
) -> SavedReplies:
    """`limit` is for each source. A file of pairs gives both of its replies."""

    def replies(name: str) -> SavedReplies:
        is_alone = are_pairs and len(sources) == 1
        if not (is_alone or (not options.reply_from and is_a_file_of_pairs(name))):
            return saved_replies(name, tell, lang=lang, options=options, limit=limit)
        pairs = saved_pairs([name], tell, lang=lang, options=options, limit=limit)
        return SavedReplies(name, [it for pair in pairs.tasks for it in _apart(pair)])

    each = list(map(replies, dict.fromkeys(sources)))
    return SavedReplies(_title(each), with_unused_ids(task for it in each for task in it.tasks))


def is_a_file_of_pairs(name: str) -> bool:
    return is_file(name) and not run_named(name) and holds_pairs(open_pairs(Path(name)))


def _apart(pair: Task) -> list[Task]:
    assert pair.rival
    first, second = pair.rival.names or (None, None)
    alone = replace(pair, rival=None, provenance=Provenance(first))
    other = replace(
        alone, reply=pair.rival.reply, finish_reason=None, provenance=Provenance(second)
    )
    return [replace(alone, id=f"{pair.id}/1"), replace(other, id=f"{pair.id}/2")]


def _title(each: Sequence[SavedReplies]) -> str:
    names = (it.name if it.run else Path(it.name).name for it in each)
    return " + ".join(dict.fromkeys(names))
