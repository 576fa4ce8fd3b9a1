"""The table's columns and cells. Their widths depend on the screen alone, so nothing jumps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from rich.cells import cell_len
from textual.content import Content

from reflectlab.app.widgets.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.top_bar import TABS
from reflectlab.classroom.progress import words
from reflectlab.classroom.progress.row import Presence, Row
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_number

_GAP = 2
_BAR = 8
_WIDE = 100


@dataclass(frozen=True)
class Column:
    heading: str
    width: int
    cell: Callable[[Row, int], Content]
    side: Literal["left", "right"] = "left"


def _name(row: Row, width: int) -> Content:
    name = one_line(row.name)
    if row.presence is None:
        return Content(name)
    if row.presence is Presence.AWAY:
        return Content.styled(f"○ {name}", MUTED)
    mark = ("! ", f"bold {DOUBTFUL}") if row.stuck else ("● ", GOOD)
    return Content.assemble(mark, name)


def _place(row: Row, width: int) -> Content:
    at, activity = row.progress.at if row.progress else None, row.activity
    if row.presence is Presence.PHONE:
        return Content.styled(tr("on a phone"), MUTED)
    if row.presence is Presence.HERE and activity and not activity.in_lesson:
        doing = tr("writing") if activity.writing else tr(TABS.get(activity.tab, TABS["bench"]))
        return Content.styled(doing, MUTED)
    if not at:
        return Content.styled(words.UNKNOWN, MUTED)
    style = MUTED if row.presence is Presence.AWAY else ""
    if width < 3 * _BAR:
        return Content.styled(words.short_spot(at, width), style)
    done = min(max(round(_BAR * at.step / max(at.steps, 1)), 0), _BAR)
    bar = ("━" * done, style or "$text-primary"), ("─" * (_BAR - done), "$foreground 30%")
    return Content.assemble(*bar, " ", (words.short_spot(at, width - _BAR - 1), style))


def _finished(row: Row, width: int) -> Content:
    names = words.finished_lessons(row).replace(", ", " ")
    return Content.styled(f"✓ {names}" if names else "", GOOD)


def _predictions(row: Row, width: int) -> Content:
    said = words.predictions(row)
    return Content.styled(said, MUTED if said == words.UNKNOWN else "")


def _count(number: int | None) -> Content:
    return Content.styled(tr_number(number or 0), "" if number else MUTED)


def _stuck(row: Row, width: int) -> Content:
    if not row.stuck:
        return Content()
    return Content.styled(f"{words.minutes(row.stuck.seconds)} {words.reason(row.stuck)}", DOUBTFUL)


def _how_long(row: Row, width: int) -> Content:
    return Content.styled(words.minutes(row.stuck.seconds) if row.stuck else "", DOUBTFUL)


def columns_for(width: int, is_live: bool) -> list[Column]:
    def figure(heading: str, least: int, cell: Callable[[Row, int], Content]) -> Column:
        return Column(tr(heading), min(max(cell_len(tr(heading)), least), 11), cell, "right")

    is_wide = width >= _WIDE
    # Translators: heads a column of 16 characters.
    middle = [Column(tr("Lesson and step"), 25 if width >= _WIDE + 15 else 16, _place)]
    if is_wide or not is_live:
        # Translators: heads the numbers of the lessons that a learner has finished.
        middle.append(Column(tr("Finished"), 9, _finished))
    middle += [
        # Translators: heads a column of 11 characters.
        figure(tr_later("Predictions"), 8, _predictions),
        figure(tr_later("Tasks"), 3, lambda row, _: _count(len(row.tasks))),
    ]
    if is_wide and is_live:
        middle.append(figure(tr_later("Votes"), 3, lambda row, _: _count(row.votes)))
    elif is_wide:
        middle.append(figure(tr_later("Runs"), 3, lambda row, _: _count(row.runs)))
    middle.append(figure(tr_later("Tokens"), 7, lambda row, _: _count(row.tokens)))
    rest = width - sum(it.width + _GAP for it in middle)
    if not is_live:
        return [Column(tr("Learner"), min(max(rest, 8), 40), _name), *middle]
    name = min(max(rest - 9, 8), max(20, rest // 2), 42)
    last = max(rest - name - _GAP, 1)
    # Translators: heads a column of 7 characters, with how long a learner has needed help.
    stuck = Column(tr("Stuck"), last, _stuck if last >= 17 else _how_long)
    return [Column(f"  {tr('Learner')}", name, _name), *middle, stuck]


def line(columns: list[Column], cells: Iterable[Content]) -> Content:
    def fitted(column: Column, cell: Content) -> Content:
        cut = cell.truncate(column.width, ellipsis=True)
        room = column.width - cut.cell_length
        return cut.pad_left(room) if column.side == "right" else cut.pad_right(room)

    return Content(" " * _GAP).join(map(fitted, columns, cells))
