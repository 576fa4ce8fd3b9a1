"""Headers: what a column's name says of it, and whether a row is the header."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.files.reshaping import is_quiz_row
from reflectlab.tasks.files.template import names_in_template
from reflectlab.tasks.files.words import has_column, plain_name

KEY = ("key", "answer", "result")
TEXTS = ("text", "body", "remark")
_ASKS = ("prompt", *TEXTS, "first", "chat")
_ANSWERS = (*KEY, "label", "label_name", "marked_options", "tests")
_MOST_WORDS_IN_A_NAME = 4


def is_task(headers: Sequence[str]) -> bool:
    return has_column(headers, *KEY, "chat") or is_header(headers)


def is_header(cells: Sequence[str], named: Collection[str] = ()) -> bool:
    """Whether they name two of a question, a key and a reply, or all that options name."""
    if named and {*map(plain_name, named)} <= {*map(plain_name, cells)}:
        return True
    answers = has_column(cells, *_ANSWERS) or (
        has_column(cells, "text", "remark") and has_column(cells, "group", "type")
    )
    asks = has_column(cells, *_ASKS) or any(speaks_of_a_question(plain_name(it)) for it in cells)
    return answers + asks + has_column(cells, "reply") >= 2 and not is_quiz_row(cells)


def speaks_of_a_question(name: str) -> bool:
    parts = name.split()
    return len(parts) <= _MOST_WORDS_IN_A_NAME and has_column(parts, "question_word")


def speaks_of_a_key(name: str) -> bool:
    """Such as `The correct answer is`, but not `Is the answer correct`."""
    pairs = pairwise(name.split())
    return not name.startswith(("is ", "czy ")) and any(
        has_column(pair, "correct_word") and has_column(pair, "answer", "option_stem")
        for pair in pairs
    )


def speaks_of_a_label(name: str) -> bool:
    """Such as `airline sentiment` or `is spam`."""
    parts = name.split()
    return (
        len(parts) == 2 and has_column(parts[1:], "label") and not has_column(parts[:1], "guessed")
    )


def named_columns(options: FileOptions) -> list[str]:
    named = [options.expected_from, options.reply_from, *options.choices_from]
    return [
        *filter(None, named),
        *(names_in_template(options.template) if options.template else ()),
    ]
