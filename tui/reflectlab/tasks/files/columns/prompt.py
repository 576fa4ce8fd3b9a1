"""The columns that make the prompt: the question, and what stands before it."""

import re
from itertools import islice

from reflectlab.tasks.files.chats import is_chat
from reflectlab.tasks.files.columns.assignment import Assignment
from reflectlab.tasks.files.columns.headers import KEY, TEXTS, speaks_of_a_question
from reflectlab.tasks.files.words import column_names, every_column_name, has_column

_NOT_ASKED = ("answer", "result", "remark", "type", "group", "explanation")
_PHRASE = re.compile(r"\s\S+\s|\?")
_SENTENCE = re.compile(r"\s\S+\s|[.!:]")


def assign_prompt(columns: Assignment) -> None:
    if columns.template:
        return
    columns.assign(
        "prompt", (it for it in column_names("prompt") if not _numbers_rows(columns, it))
    )
    if not columns.has("prompt"):
        columns.assign("prompt", (it for it in column_names("chat") if is_chat(columns.first(it))))
    if (
        not columns.has("prompt")
        and has_column(columns.written, "first")
        and has_column(columns.written, "second")
    ):
        columns.assign("prompt", column_names("first"))
        columns.assign("second", column_names("second"))
        columns.has_texts = True
    if not columns.has("prompt") and not has_column(columns.written, "text"):
        columns.assign("prompt", (it for it in columns.written if _holds_questions(columns, it)))
    if not columns.has("prompt"):
        # Beside a quiz's key, a comment explains that key, and would give it away.
        is_a_quiz = has_column(columns.written, "key", "answer", "options") and any(
            _holds_sentences(columns, it) for it in columns.written if not _is_known(it)
        )
        columns.assign("prompt", column_names(*(TEXTS[:-1] if is_a_quiz else TEXTS)))
        columns.has_texts = columns.has("prompt")
    if not columns.has("prompt"):
        columns.assign("prompt", column_names("prompt"))
    if not columns.has("prompt") and has_column(columns.written, *KEY):
        # Beside a key alone, a column asks for it, whether it is a `Riddle` or an `Exercise`.
        others = [it for it in columns.written if it not in column_names(*KEY)]
        others = [it for it in others if not _numbers_rows(columns, it)]
        if len(others) == 1 and others[0] not in every_column_name():
            columns.assign("prompt", others)


def _holds_sentences(columns: Assignment, name: str) -> bool:
    cells = columns.sample(name)
    return 2 * sum(isinstance(it, str) and bool(_PHRASE.search(it)) for it in cells) > len(cells)


def _holds_questions(columns: Assignment, name: str) -> bool:
    """A `Question type` has words too, but the same few in every row."""
    if not (speaks_of_a_question(name) and _holds_sentences(columns, name)):
        return False
    cells = columns.sample(name)
    return 2 * len({*map(str, cells)}) > len(cells) and not has_column(name.split(), *_NOT_ASKED)


def _numbers_rows(columns: Assignment, name: str) -> bool:
    """A `Question` column may hold only 1, 2, 3, beside another with the words."""
    cells = [str(it).rstrip(".)") for it in columns.sample(name)] if name in columns.written else []
    return len(cells) > 1 and cells == [str(at + 1) for at in range(len(cells))]


def assign_surroundings(columns: Assignment) -> None:
    """What stands before the question."""
    # In a quiz, a `system` of a word or two is a topic.
    is_topic = not columns.has("kind") and not any(
        _SENTENCE.search(str(it)) for it in columns.sample("system")
    )
    columns.assign(
        "system", (it for it in column_names("system") if it != "system" or not is_topic)
    )
    columns.assign(
        "history", (it for it in column_names("history") if str(columns.first(it))[0:1] == "[")
    )
    if columns.has_texts and not columns.has("id"):
        ids = (it for it in islice(columns.written, 1) if it.endswith(" id"))
        columns.assign(
            "id", (it for it in ids if len({*map(str, columns.cells(it))}) == len(columns.rows))
        )
    if columns.template or not columns.has("prompt") or columns.has("tests"):
        return
    names = column_names("instruction", "context")
    if columns.has_texts:
        names = (
            *(it for it in names if it not in column_names(*TEXTS)),
            *column_names("title"),
        )
    columns.spread(
        "context",
        [
            it
            for it in dict.fromkeys(names)
            if it in columns.written and not _repeats_prompt(columns, it)
        ],
    )


def _repeats_prompt(columns: Assignment, name: str) -> bool:
    """Alpaca's `text` is the whole exchange with its answer, and is no passage."""
    if name not in (*column_names("text"), "input"):
        return False
    asking = [it for it in column_names("prompt") if it in columns.written and it != name]
    rows = list(zip(*map(columns.sample, (name, *asking)), strict=True))
    repeats = sum(any(it and str(it).strip() in str(cell) for it in asked) for cell, *asked in rows)
    return 2 * repeats > len(rows)


def _is_known(name: str) -> bool:
    return name in column_names(*KEY, "remark", "reply", "options", "explanation", "note")
