"""Words for a row, which the Class screen, `collect` and the spreadsheet share."""

from reflectlab.classroom.progress.row import Row
from reflectlab.classroom.progress.stuck import Stuck, Why
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.lessons.progress import Spot

UNKNOWN = "–"
_REASONS = {
    Why.TOKENS: tr_later("too few tokens"),
    Why.MODEL: tr_later("the model failed"),
    Why.WAITING: tr_later("waiting for the model"),
    Why.STEP: tr_later("on one step"),
}


def lesson_name(id: str) -> str:
    """A shipped lesson's number, or the name of the file of any other."""
    number = id.partition("-")[0]
    return one_line(number if number.isdecimal() else id.removeprefix("own/"), 80)


def short_spot(at: Spot, longest: int = 80) -> str:
    name = lesson_name(at.lesson)
    name = tr("Lesson {number}", number=name) if name.isdecimal() else name
    step = f" · {at.step}/{at.steps}"
    return one_line(name, max(longest - len(step), 2)) + step


def finished_lessons(row: Row) -> str:
    return ", ".join(map(lesson_name, row.finished))


def predictions(row: Row) -> str:
    if not (row.predictions and row.predictions[1]):
        return UNKNOWN
    # Translators: how many of a learner's predictions came true.
    return tr("{right} of {made}", right=row.predictions[0], made=row.predictions[1])


def minutes(seconds: float) -> str:
    """Whole minutes, so that a row does not change each second."""
    said = tr("{minutes:.0f} min", minutes=max(seconds // 60, 1))
    return said if seconds >= 60 else f"<{said}"


def reason(stuck: Stuck) -> str:
    return tr(_REASONS[stuck.why])
