"""Rows with two replies to one prompt, and perhaps a label of the better one."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.pairs import TIE, Pick, Rival
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.fields import fit
from reflectlab.tasks.files.cells import cell_text
from reflectlab.tasks.files.chats import is_chat, read_turns
from reflectlab.tasks.files.columns.headers import is_header
from reflectlab.tasks.files.faults import Faults, Undecided
from reflectlab.tasks.files.formats import open_file
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.reading import TaskFile, read_replies
from reflectlab.tasks.files.rows import FileRow, RowError, Source
from reflectlab.tasks.files.words import has_column, plain_name, words_in

_STEMS = (
    *("output", "reply", "response", "answer", "completion", "conversation", "candidate"),
    *("summary", "generation", "prediction", "modeloutput", "modelresponse", "modelanswer"),
    *("assistant", "solution", "text", "odpowiedz", "resposta", "saida"),
)
_SIDES = ("01", "12", "ab", ("first", "second"), ("left", "right"))
_RANKED = (("chosen", "rejected"), ("preferred", "dispreferred"), ("better", "worse"))
_LABELS = (
    *("label", "winner", "preference", "preferred", "better", "best", "humanlabel", "human"),
    *("humanpreference", "goldlabel", "betterresponseid", "choice", "verdict", "chosen"),
    *("etykieta", "zwyciezca", "lepsza", "rotulo", "vencedor", "vencedora", "melhor"),
)
_ONE_HOT: dict[str, Pick] = {"winnermodela": 1, "winnermodelb": 2, "winnertie": TIE}
_TIES = (
    *("tie", "tiebothbad", "bothbad", "draw", "equal", "same", "both", "neither"),
    *("remis", "empate"),
)
_TURN = "\n\nAssistant:"


def _squeezed(name: str) -> str:
    return "".join(words_in(name))


def _namings() -> Iterator[tuple[str, str]]:
    for stem in _STEMS:
        for one, two in (*map(tuple, _SIDES), *_RANKED):
            yield from ((stem + one, stem + two), (one + stem, two + stem))
        yield f"modela{stem}", f"modelb{stem}"
    yield from _RANKED


def pair_columns(headers: Sequence[str]) -> tuple[str, str] | None:
    """The two that hold the replies, as they are written."""
    written = {_squeezed(name): name for name in headers}
    found = (it for it in _namings() if it[0] in written and it[1] in written)
    return next(((written[one], written[two]) for one, two in found), None)


def open_pairs(path: Path, options: FileOptions = INFERRED) -> Source:
    named = _named(options)
    return open_file(path, lambda cells: bool(pair_columns(cells)) or is_header(cells, named))


def holds_pairs(source: Source) -> bool:
    headers = _headers(source)
    return bool(pair_columns(headers)) and not has_column(headers, "reply")


def _headers(source: Source) -> list[str]:
    layouts = dict.fromkeys(row.headers for row in source.rows)
    return list(dict.fromkeys(name for layout in layouts for name in layout))


def _named(options: FileOptions) -> list[str]:
    return [name.strip() for name in options.reply_from.split(",")] if options.reply_from else []


def read_pairs(
    path: Path,
    *,
    lang: Lang | None = None,
    options: FileOptions = INFERRED,
    limit: int | None = None,
    label_from: str | None = None,
) -> TaskFile:
    """Each task has reply 1 as its `reply`, and reply 2 and the label as its `rival`."""
    source = open_pairs(path, options)
    if not source.rows:
        return read_replies(path, lang=lang, source=source)
    shape = _Shape(source, options, label_from, path)
    rows, rivals, bad = [], {}, list(source.bad)
    for row in source.rows:
        try:
            single, rivals[row.line, row.item] = shape.split(row)
            rows.append(single)
        except Undecided:
            raise
        except UserError as error:
            bad.append(RowError(path, row.place, str(error)))
    if not rows:
        Faults(path, bad).skipped([], skip=False, limit=None)
    rest = replace(options, reply_from="reply", first_index=shape.unused_index)
    singles = replace(source, rows=rows, bad=bad, header=rows[0].headers * source.is_table)
    file = read_replies(path, lang=lang, options=rest, limit=limit, source=singles, shares_ids=True)
    tasks = [
        replace(task, rival=rivals[entry.row.line, entry.row.item])
        for task, entry in zip(file.tasks, file.entries, strict=True)
    ]
    columns = {**file.columns, "reply": ", ".join(shape.replies)}
    columns |= {"label": ", ".join(shape.labels)} if shape.labels else {}
    return replace(file, tasks=tasks, columns=columns)


class _Shape:
    """Which columns hold the replies, their writers and the label, and how that is written."""

    def __init__(
        self, source: Source, options: FileOptions, label_from: str | None, path: Path
    ) -> None:
        headers = _headers(source)
        self._written = {_squeezed(name): name for name in headers}
        self._is_table = source.is_table
        self._found = one_line(", ".join(headers), 200)
        named = [self._column(name) for name in _named(options)]
        replies = named or list(pair_columns(headers) or ())
        if not len(replies) == len(set(replies)) == 2:
            raise UserError(
                tr(
                    "{path} has no two columns of replies: it has {found}. Name them output_1 "
                    "and output_2, or give them with --reply-from FIRST,SECOND.",
                    path=path,
                    found=self._found,
                )
            )
        self.replies = replies
        one, two = map(_squeezed, replies)
        self._is_ranked = any(good in one and bad in two for good, bad in _RANKED)
        self._writers = [
            [self._written[stem + side] for side in sides]
            for stem in ("model", "generator")
            for sides in ("ab", "12")
            if all(stem + side in self._written for side in sides)
        ][:1]
        self.labels = [self._column(label_from)] if label_from else self._label_columns(options)
        self.unused_index = options.first_index
        self._meanings: dict[str, Pick] = dict.fromkeys(_TIES, TIE)
        self._meanings |= {one: 1, two: 2}
        self._meanings |= self._numbers(source.rows, one.endswith("0"), options)
        self._has_prompt = bool(options.template) or has_column(
            (it for it in headers if it not in replies), "prompt", "text", "chat"
        )

    def _column(self, name: str) -> str:
        if _squeezed(name) not in self._written:
            raise UserError(
                tr(
                    "There is no column “{name}”. The file has {found}.",
                    name=one_line(name, 40),
                    found=self._found,
                )
            )
        return self._written[_squeezed(name)]

    def _label_columns(self, options: FileOptions) -> list[str]:
        if self._is_ranked:
            return []
        if _ONE_HOT.keys() <= self._written.keys():
            return [self._written[name] for name in _ONE_HOT]
        taken = {*map(_squeezed, self.replies), _squeezed(options.expected_from or "")}
        return [self._written[it] for it in _LABELS if it in self._written and it not in taken][:1]

    def _numbers(
        self, rows: Sequence[FileRow], from_zero: bool, options: FileOptions
    ) -> dict[str, Pick]:
        """A 0 is the first reply in some sets, a tie in others, and the second in yet others."""
        column = self.labels[0] if len(self.labels) == 1 else None
        cells = (it for row in rows for name, it in _cells(row).items() if name == column)
        seen = {str(it).strip().removesuffix(".0") for it in cells}
        if seen & {"0", "1"} and options.first_index is not None:
            from_zero, self.unused_index = options.first_index == 0, None
        elif "0" in seen and "2" not in seen and not from_zero:
            raise Undecided(
                "first_index",
                tr(
                    "The labels are 0 and 1. If 0 is the first reply, add --first-index 0. If 1 "
                    "is, and 0 is a tie, add --first-index 1. Otherwise write them as 1 and 2."
                ),
            )
        return {"0": 1, "1": 2} if from_zero else {"0": TIE, "1": 1, "2": 2}

    def split(self, row: FileRow) -> tuple[FileRow, Rival]:
        """The row with its first reply alone, and the rest of the pair."""
        cells = _cells(row)
        (asked, first), (also_asked, second) = (self._reply(cells, it) for it in self.replies)
        if asked != also_asked:
            raise UserError(
                tr("The two chats differ before their last replies. Give replies to one chat.")
            )
        names = tuple(cell_text(cells.get(it), it) for pair in self._writers for it in pair)
        label = 1 if self._is_ranked and not self.labels else self._label(cells, names)
        gone = (*self.replies, *self.labels, *(it for pair in self._writers for it in pair))
        rest = {it: cells[it] for it in cells if it not in gone and plain_name(it) != "reply"}
        if is_chat(chat := cells[self.replies[0]]) and not self._has_prompt:
            rest["messages"] = chat
        elif asked and not self._has_prompt:
            rest["prompt"] = asked
        rival = Rival(
            second and fit("reply", second), label, label and "file", names if all(names) else ()
        )
        return FileRow(row.line, (*rest, "reply"), (*rest.values(), first), row.item), rival

    def _reply(self, cells: dict[str, object], column: str) -> tuple[object, str]:
        """What was asked, if the cell holds that too, and the reply."""
        if (cell := cells.get(column)) is None and not self._is_table:
            raise UserError(
                tr(
                    "This row has no “{header}”. Fill it in, or remove the row.",
                    header=one_line(column),
                )
            )
        if is_chat(cell):
            *before, last = read_turns(cell)
            return (before, last.content) if last.role == "assistant" else ([*before, last], "")
        text = cell_text(cell, column)
        if self._has_prompt or _TURN not in text:
            return None, text
        asked, _, reply = text.rpartition(_TURN)
        return asked.strip(), reply.strip()

    def _label(self, cells: dict[str, object], names: Sequence[str]) -> Pick | None:
        texts = {_squeezed(it): cell_text(cells.get(it), it).strip() for it in self.labels}
        if len(texts) > 1:
            return next((_ONE_HOT[it] for it in texts if texts[it].lower() in ("1", "true")), None)
        text = next(iter(texts.values()), "").removesuffix(".0")
        if not text:
            return None
        if names.count(text) == 1:
            return 1 if text == names[0] else 2
        if ranked := re.fullmatch(r"([ab]) ?(>+|=) ?[ab]", text.lower()):
            return TIE if ranked[2] == "=" else 1 if ranked[1] == "a" else 2
        word = "" if text.startswith("-") else _squeezed(text)
        if word in self._meanings:
            return self._meanings[word]
        stems = "|".join(("model", *_STEMS))
        if side := re.fullmatch(rf"(?:{stems})?(?:(a|first|left)|b|second|right)", word):
            return 1 if side[1] else 2
        if (number := re.fullmatch(rf"(?:{stems})([12])", word)) and self._meanings["1"] == 1:
            return 1 if number[1] == "1" else 2
        raise UserError(
            tr(
                "The label “{label}” names neither reply. Write 1, 2 or tie, or leave it empty.",
                label=one_line(text, 40),
            )
        )


def _cells(row: FileRow) -> dict[str, object]:
    return dict(zip(row.headers, row.values, strict=True))
