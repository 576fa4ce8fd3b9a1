"""The columns that hold the key and a given reply, and those that only look like them."""

import re

from reflectlab.tasks.files.columns.assignment import Assignment
from reflectlab.tasks.files.columns.headers import KEY, speaks_of_a_key, speaks_of_a_label
from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.files.rating_cells import looks_like_ratings
from reflectlab.tasks.files.words import column_names, has_column

_ENDS_ON_A_POINT = re.compile(r"(?<![\w.,/-])[1-5](?:\.0)?(?: ?/ ?5| [^\W\d]+)?\W*\Z")
_END_OF_A_REPLY = 40


def find_ratings(columns: Assignment) -> list[str]:
    """Beside a reply, a `label` from 1 to 5 is likelier a rating of it than its key."""
    labels = filter(speaks_of_a_label, columns.written)
    names = dict.fromkeys((*column_names("rating", "label", "label_name"), *labels))
    free = (it for it in names if it in columns.written and it not in columns.uses)
    return [it for it in free if looks_like_ratings(columns.cells(it))]


def replies_may_be_rated(columns: Assignment) -> bool:
    """Not if they choose among options, or mostly answer with a number from 1 to 5 themselves."""
    names = (it for it in column_names("reply", "saved_reply") if it in columns.written)
    reply = columns.name_of("reply") or next(names, "")
    if not reply or columns.found_options():
        return False
    ends = [str(it)[-_END_OF_A_REPLY:] for it in columns.sample(reply) if it is not None]
    return 2 * sum(bool(_ENDS_ON_A_POINT.search(it)) for it in ends) < len(ends)


def assign_answers(
    columns: Assignment, options: FileOptions, need_check: bool, needs_reply: bool
) -> None:
    has_reply = columns.has("reply") or has_column(columns.written, "reply")
    if not need_check and not has_reply:
        columns.assign("reply", column_names("answer"))
    if need_check and not columns.has("expected") and not has_column(columns.written, "kind"):
        _assign_tests(columns)
    if columns.has("tests") or columns.has("marked options"):
        return
    if columns.has_texts:
        columns.assign("expected", column_names("label_name"))
    if not columns.has("expected"):
        columns.assign("expected", _key_names(columns, has_reply))
    if not columns.has("expected"):
        columns.assign("expected", filter(speaks_of_a_key, columns.written))
    if columns.has_texts and not columns.has("expected"):
        columns.assign("expected", filter(speaks_of_a_label, columns.written))
    if columns.has_texts and not columns.has("expected"):
        columns.assign("expected", column_names("group", "type"))
    if not has_reply and not options.expected_from:
        columns.may_be_either = _answers_beside_a_key(columns)
    has_key = options.expected_from or has_column(columns.uses, "key")
    if has_key and not columns.has("reply") and (needs_reply or not options.expected_from):
        # Where a reply is needed, an `answer` beside a `target` is that reply.
        columns.assign("reply", column_names("reply", "answer"))
    if needs_reply and not has_reply and not columns.has("reply"):
        columns.assign("reply", column_names("saved_reply"))
    key = columns.name_of("expected")
    if not columns.found_options() and key.startswith(("correct", "answer i", "label")):
        columns.assign("options", (it for it in ["answers"] if columns.holds_many(it)))


def _key_names(columns: Assignment, has_reply: bool) -> list[str]:
    # Beside a question, a `class` is likelier the pupils'.
    meanings = (*KEY, "label") if columns.has_texts or columns.template else KEY
    names = [it for it in column_names(*meanings) if it in columns.written]
    if has_reply and not columns.found_options():
        # Beside a reply, `correct` says whether that reply was.
        names = [it for it in names if it != "correct" or not _is_a_flag(columns.first(it))]
    names = [it for it in names if it != "a" or it not in columns.in_template.values()]
    return sorted(names, key=lambda name: columns.first(name) is None)


def _assign_tests(columns: Assignment) -> None:
    tests = (it for it in column_names("tests") if "assert" in str(columns.first(it)))
    columns.assign("tests", tests)
    if columns.has("tests"):
        columns.assign("entry_point", column_names("entry_point"))
        columns.assign("test_setup", column_names("test_setup"))


def _answers_beside_a_key(columns: Assignment) -> dict[str, str]:
    """Each column such as `answer` that shares a row with one that may be the key."""
    return {
        answer: key
        for layout in columns.layouts
        for key in reversed(column_names("key", "likely_key"))
        for answer in column_names("answer")
        if answer in layout and key in layout
    }


def _is_a_flag(cell: object) -> bool:
    return str(cell).lower() in ("true", "false", "0", "1", "yes", "no")
