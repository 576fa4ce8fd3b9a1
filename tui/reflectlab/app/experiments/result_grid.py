"""Result grid: an experiment as tasks by arms, and its filters."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.binding import Binding
from textual.content import Content

from reflectlab.app.widgets.badges import LOOKS, MUTED
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.outcomes import Change, CriticGrade, Outcome
from reflectlab.core.steps import Arm, ArmLabel, ArmResult
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import current_language, tr_in, tr_later
from reflectlab.patterns.arms.table import arm_kind, named_model
from reflectlab.runs.authorship import arm_label, is_given
from reflectlab.runs.experiment.experiment import Job
from reflectlab.runs.experiment.tally import Cell
from reflectlab.runs.log.records import Plan


class Filter(NamedTuple):
    title: str
    wants: Callable[[ArmResult], bool] | None


FILTERS = (
    Filter(tr_later("Tasks: all"), None),
    Filter(tr_later("Tasks: not right"), lambda it: it.grade.outcome is not Outcome.RIGHT),
    Filter(tr_later("Tasks: fixed"), lambda it: it.change is Change.FIXED),
    Filter(tr_later("Tasks: broken"), lambda it: it.change is Change.BROKEN),
    Filter(tr_later("Tasks: missed"), lambda it: it.critic_grade is CriticGrade.MISSED),
    Filter(tr_later("Tasks: false alarm"), lambda it: it.critic_grade is CriticGrade.FALSE_ALARM),
    Filter(tr_later("Tasks: cut off"), lambda it: it.grade.outcome is Outcome.CUT_OFF),
    Filter(tr_later("Tasks: down"), lambda it: it.grade.outcome is Outcome.DOWN),
)
_CURSOR_WIDTH = 2
_SHORTEST_NAME, _LONGEST_NAME = 16, 32
_SHORTEST_HEADING, _LONGEST_HEADING = 10, 18
_NARROWEST_COLUMN = 6
_TUNING = re.compile(r"[-_](instruct|chat|it)\b.*", re.IGNORECASE)
OVERRULED = "✎"


def short_labels(arms: Sequence[ArmLabel], width: int = _LONGEST_HEADING) -> dict[ArmLabel, str]:
    """Each in `width` cells. Those that then look alike are numbered."""
    short = {arm: _shortened(arm, width) for arm in arms}
    if len(set(short.values())) == len(short):
        return short
    counts = Counter(short.values())
    alike = [arm for arm in short if counts[short[arm]] > 1]
    for number, arm in enumerate(alike, 1):
        short[arm] = f"{_shortened(arm, width - len(f'#{number}'))}#{number}"
    return short


def _shortened(arm: ArmLabel, width: int) -> str:
    """The server and the publisher go first, then the kind, the tuning and the name's middle."""
    forms = [tr_in("answer", "first") if arm == Arm.NONE else arm]
    if model := named_model(arm):
        name = model.partition("@")[0].rstrip("/").rpartition("/")[2]
        forms += [f"{arm_kind(arm).name}:{name}", f":{name}", f":{_TUNING.sub('', name)}"]
    for text in map(escape_controls, forms):
        if cell_len(text) <= width:
            return text
    end = set_cell_size(text[::-1], (width - 1) // 2)[::-1]
    return f"{set_cell_size(text, width // 2)}…{end}"


class Column(NamedTuple):
    arm: ArmLabel
    heading: str

    @property
    def width(self) -> int:
        return max(_NARROWEST_COLUMN, cell_len(self.heading) + 2)


def _width_of(columns: Iterable[Column]) -> int:
    return sum(column.width for column in columns)


@lru_cache(maxsize=8)
def _pages(arms: tuple[ArmLabel, ...], room: int, language: str) -> list[list[Column]]:
    """Headings shrink until the arms fit side by side. Failing that, they take turns."""
    for width in range(_LONGEST_HEADING, _SHORTEST_HEADING - 1, -1):
        columns = [Column(*it) for it in short_labels(arms, width).items()]
        if _width_of(columns) <= room:
            break
    pages = [columns[:1]]
    for column in columns[1:]:
        if _width_of([*pages[-1], column]) > room:
            pages.append([])
        pages[-1].append(column)
    return pages


class ResultGrid(RowList[Job]):
    BINDINGS = [
        Binding("left", "column(-1)", tr_later("Column before"), show=False),
        Binding("right", "column(1)", tr_later("Next column"), show=False),
    ]

    def __init__(self) -> None:
        super().__init__(self._row)
        self.arms: Sequence[ArmLabel] = [Arm.NONE]
        self.results: Mapping[Cell, ArmResult] = {}
        self.overrules: Mapping[Cell, Outcome] = {}
        self.active: Container[tuple[str, int]] = ()
        self.plan = Plan()
        self.column = 1

    @property
    def arm(self) -> ArmLabel:
        arms = self.plan.arms_of(self.current[0]) if self.current else self.arms
        return arms[min(self.column, len(arms) - 1)]

    @property
    def wanted_width(self) -> int:
        columns = (Column(*it) for it in short_labels(self.arms).items())
        return _CURSOR_WIDTH + _SHORTEST_NAME + _width_of(columns) + 1

    @property
    def _room(self) -> int:
        """For the name and the columns. The scroll bar takes one cell."""
        return self.size.width - _CURSOR_WIDTH - 1

    @property
    def columns(self) -> list[Column]:
        """Those in view, which include the cursor's."""
        pages = _pages(tuple(self.arms), self._room - _SHORTEST_NAME, current_language())
        arm = self.arm
        return next(page for page in pages if any(it.arm == arm for it in page))

    @property
    def _name_width(self) -> int:
        return max(6, min(self._room - _width_of(self.columns), _LONGEST_NAME))

    def heading(self) -> Content:
        columns = self.columns
        before = "" if columns[0].arm == self.arms[0] else "‹"
        after = "" if columns[-1].arm == self.arms[-1] else "›"
        arms = "".join(set_cell_size(f" {it.heading}", it.width) for it in columns)
        text = before.rjust(_CURSOR_WIDTH + self._name_width) + arms + after
        return Content.styled(text, f"bold {MUTED}")

    def _row(self, job: Job) -> Content:
        (task, sample), width = job, self._name_width
        repeat = f" ×{sample + 1}" if self.plan.repeat > 1 else ""
        name = Content.assemble(
            (f"{arm_label(Arm.NONE, True)} " if is_given(task) else "", "bold $text-accent"),
            one_line(task.name),
        ).truncate(width - len(repeat), ellipsis=True)
        label = Content.assemble(name, (repeat, MUTED)).truncate(width, pad=True)
        cells = (self._cell(job, it.arm).truncate(it.width, pad=True) for it in self.columns)
        return Content.assemble(label, *cells)

    def _cell(self, job: Job, arm: ArmLabel) -> Content:
        result = self.results.get((job[0].id, job[1], arm))
        running = (job[0].id, job[1]) in self.active
        if result and not (running and result.grade.outcome is Outcome.DOWN):
            text, style = LOOKS[result.grade.outcome]
            if (change := result.change) in (Change.FIXED, Change.BROKEN):
                text, style = text + LOOKS[change][0], f"bold {style}"
            if (job[0].id, job[1], arm) in self.overrules:
                text += OVERRULED
        elif arm not in self.plan.arms_of(job[0]):
            text, style = "", MUTED
        else:
            text, style = ("▶", "$text-primary") if running else ("·", MUTED)
        chosen = job is self.current and arm == self.arm
        return Content.styled(f"  {text:<3}", f"{style} reverse" if chosen else style)

    def action_column(self, by: int) -> None:
        self.column = max(0, min(self.arms.index(self.arm) + by, len(self.arms) - 1))
        self.move_to(self.cursor)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            start = _CURSOR_WIDTH + self._name_width
            for column in self.columns:
                if offset.x >= start:
                    self.column = self.arms.index(column.arm)
                start += column.width
