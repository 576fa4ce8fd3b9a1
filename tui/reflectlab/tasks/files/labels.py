"""Labels: a file whose keys sort its texts into a few classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from reflectlab.checks.kinds.label import naming_labels
from reflectlab.core.errors import UserError
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr
from reflectlab.tasks.files.cells import cell_text
from reflectlab.tasks.files.choices import first_index_shown
from reflectlab.tasks.files.columns.layout import Columns
from reflectlab.tasks.files.entries import Entry
from reflectlab.tasks.files.faults import Undecided
from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.files.words import column_names, words

_NUMBER = re.compile(r"-?[0-9]{1,9}(?:[.,][0-9]+)?")
_LETTER = re.compile(r"\(?[a-z]\)?")
_UNLABELLED = ("", "-", "?", "n/a", "nan")
_WHOLE = re.compile(r"-?[0-9]+")
_MOST_LABELS = 200
_TOP_OF_A_SCALE = 10
_EXAMPLES = {
    "classify": "negative,positive",
    "relate": "entailment,neutral,contradiction",
    "choose": "no,yes",
    "stars": "bad,fair,good",
}


class Labels:
    """The labels of a file, if its keys are labels. Otherwise it changes no row."""

    def __init__(
        self, entries: Sequence[Entry], columns: Columns, kind: str | None, options: FileOptions
    ) -> None:
        self._columns = columns
        self.first_index: int | None = None
        self.names: Sequence[str] = ()
        self.notes: list[str] = []
        open_ = [it for it in entries if _is_open(it, kind)]
        spellings = Counter(cell_text(it.expected, "expected").strip() for it in open_)
        seen = {_folded(name): name for name, _ in reversed(spellings.most_common())}
        seen = {key: name for key, name in seen.items() if key not in _UNLABELLED}
        asked = kind == "label" or any(entry.kind for entry in open_)
        initials = {}
        if options.labels:
            self.names = options.labels
            if entries and not open_:
                raise UserError(
                    tr(
                        "--labels would do nothing here, as no expected answer is a bare "
                        "label. Leave it out."
                    )
                )
            self._count_numbers(seen, options.first_index)
        elif not asked and (truths := _truths(seen, columns)):
            self.names = truths
            initials = {name[0]: name for name in truths}
        elif seen and (asked or self._look_like_labels(open_, seen)):
            self.names = self._found(seen, asked, any(it.reply is None for it in open_))
        self._by_key = initials | {_folded(name): name for name in self.names}
        self._open = set(map(id, open_)) if self.names else set()

    def _look_like_labels(self, entries: Sequence[Entry], seen: dict[str, str]) -> bool:
        columns, repeat = self._columns, 2 * len(seen) <= len(entries)
        if not columns.has_texts:
            if not columns.has_labels or any(map(_LETTER.fullmatch, seen)):
                return False
            return seen.keys() == {"0", "1"} or (repeat and not any(map(_NUMBER.fullmatch, seen)))
        is_a_quiz = columns.name_of("expected") in column_names("answer")
        return columns.has_labels or (repeat and len(seen) > 1 and not is_a_quiz)

    def _found(self, seen: dict[str, str], asked: bool, needs_a_model: bool) -> list[str]:
        column = one_line(self._columns.taken["expected"], 40)
        if not asked and all(map(_NUMBER.fullmatch, seen)):
            if not needs_a_model:
                return []
            numbers = sorted(seen, key=lambda it: float(it.replace(",", ".")))
            advice = tr(
                "The labels in “{column}” are numbers ({numbers}), and a model cannot guess what "
                "they stand for. Name them in order, as in --labels {example}. If the numbers are "
                "themselves the answers, add --kind number.",
                column=column,
                example=_EXAMPLES[self._columns.label_frame],
                numbers=first_few(numbers, 5),
            )
            if not _are_classes(numbers):
                raise Undecided("labels", advice)
            if self._columns.label_frame != "stars":
                self.notes.append(advice)
            return numbers
        if not 2 <= len(seen) <= _MOST_LABELS:
            raise Undecided(
                "labels",
                tr(
                    "A model can choose among 2 to {most} labels, and “{column}” has {count:,}. "
                    "List them with --labels, or add --kind text.",
                    column=column,
                    count=len(seen),
                    most=_MOST_LABELS,
                ),
            )
        # In the order of the rows, the first label would give the first answer away.
        return [seen[key] for key in sorted(seen)]

    def _count_numbers(self, seen: dict[str, str], first_index: int | None) -> None:
        numbers = [int(key) for key in seen if key.isdecimal() and _NUMBER.fullmatch(key)]
        if numbers and not any(name.isdecimal() for name in self.names):
            shown = ((number, len(self.names)) for number in numbers)
            self.first_index = first_index_shown(shown) if first_index is None else first_index

    def settle(self, entry: Entry) -> None:
        if id(entry) in self._open:
            self._label(entry, self._name(cell_text(entry.expected, "expected")), self.names)
            if entry.reply and entry.reply.strip().isdecimal() and self.first_index is not None:
                entry.reply = self._numbered(entry.reply.strip()) or entry.reply

    def _name(self, written: str) -> str:
        key = _folded(written)
        if name := self._by_key.get(key) or self._numbered(key):
            return name
        raise UserError(
            tr(
                "“{key}” is not one of the labels ({labels}). Correct it, or remove the row.",
                key=one_line(written, 40),
                labels=first_few(self.names, 5),
            )
        )

    def _numbered(self, key: str) -> str | None:
        if self.first_index is None or not (key.isdecimal() and _NUMBER.fullmatch(key)):
            return None
        place = int(key) - self.first_index
        return self.names[place] if 0 <= place < len(self.names) else None

    def _label(self, entry: Entry, name: str, names: Sequence[str]) -> None:
        entry.kind, entry.expected, entry.details["labels"] = "label", name, list(names)
        asked = f"{entry.details.get('system', '')} {entry.prompt}".casefold()
        # A text to classify may happen to hold every label, and still needs its question.
        if entry.prompt and (self._columns.has_texts or not _names_all(asked, names)):
            frame = self._columns.label_frame
            lang = entry.lang or "en"
            says = words()[lang].says[frame]
            entry.prompt = says.format(
                prompt=entry.prompt.strip(), labels=naming_labels(names, lang)
            )


def _folded(label: str) -> str:
    """The same for every way that people type one label."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")
    # pandas writes whole numbers so, once a column has a gap.
    return text[:-2] if text.endswith(".0") and _WHOLE.fullmatch(text[:-2]) else text


def _are_classes(numbers: Sequence[str]) -> bool:
    """Classes are counted from about 0 with few gaps, unlike measures or the results of sums."""
    if not 2 <= len(numbers) <= _MOST_LABELS or not all(map(_WHOLE.fullmatch, numbers)):
        return False
    return int(numbers[0]) >= -2 and int(numbers[-1]) <= max(_TOP_OF_A_SCALE, 2 * len(numbers))


def _truths(seen: dict[str, str], columns: Columns) -> Sequence[str]:
    """What a column of only T and F or Y and N stands for, or C and E under “Certo ou errado”."""
    named = columns.taken["expected"] if columns.has_labels else ""
    header = re.findall(r"[^\W\d_]+", named.casefold())
    named_pair = (*header[:1], *header[1:][-1:])
    pairs = [*(each.truths for each in words().values()), ("yes", "no"), named_pair]
    initials = ((pair, {name[0] for name in pair}) for pair in pairs)
    return next((pair for pair, each in initials if len(each) == 2 and seen.keys() == each), ())


def _names_all(text: str, names: Sequence[str]) -> bool:
    return all(re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", text) for name in names)


def _is_open(entry: Entry, kind: str | None) -> bool:
    """Whether the row leaves it to the file to say what its labels are."""
    if entry.options or entry.details.get("labels") or entry.expected == "":
        return False
    return (entry.kind or kind or "label") == "label"
