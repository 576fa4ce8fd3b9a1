"""What the teacher should do next, and the strip that shows how far the lesson has got."""

from collections.abc import Mapping

from textual.content import Content

from reflectlab.app.lesson_maker.answers import Answer, Lack
from reflectlab.app.lesson_maker.draft import Draft, Item
from reflectlab.app.widgets.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.key_labels import clickable
from reflectlab.core.translation import tr, tr_later, tr_plural

_STEPS = {
    "tick": tr_later("Tasks"),
    "record": tr_later("Record"),
    "write": tr_later("Write"),
    "preview": tr_later("Preview"),
    "save": tr_later("Save"),
}
_MARGINS = 4


def next_step(draft: Draft, answers: Mapping[Item, Answer], previewed: bool) -> tuple[str, Content]:
    """The action, and a sentence that leads to it."""
    lacks = [answers.get(item, Answer()).lack for item in draft.items]
    unwritten = sum(not item.explanation.strip() for item in draft.items)
    style = f"bold {DOUBTFUL}" if {Lack.DOWN, Lack.EDITED} & set(lacks) else "bold"
    if not draft.items:
        step = "tick"
        advice = (
            tr("Press t to tick the lesson's tasks. To write a new task first, press 2.")
            if draft.title
            else tr("Type a title for the lesson, and press enter.")
        )
    elif down := lacks.count(Lack.DOWN):
        step = "record"
        advice = tr_plural(
            "The server or the check failed on {n:,} task. Press r to try again, or m for "
            "another model.",
            "The server or the check failed on {n:,} tasks. Press r to try again, or m for "
            "another model.",
            down,
        )
    elif edited := lacks.count(Lack.EDITED):
        step = "record"
        advice = tr_plural(
            "{n:,} task was edited after it was recorded. Press r to record it again, and then "
            "check your words.",
            "{n:,} tasks were edited after they were recorded. Press r to record them again, and "
            "then check your words.",
            edited,
        )
    elif any(lacks):
        step, advice = "record", tr("Press r to record the model's answers. It is done only once.")
    elif unwritten and not previewed:
        step = "write"
        advice = tr_plural(
            "{n:,} task has no explanation. Press w to write, or p to preview the lesson as it is.",
            "{n:,} tasks have no explanation. Press w to write, or p to preview the lesson as it "
            "is.",
            unwritten,
        )
    elif not previewed:
        step, advice = "preview", tr("Press p to take the lesson as a learner will.")
    else:
        step, advice = "save", tr("Press s to save the file for your class.")
    return step, clickable(Content.styled(advice, style), run=step)


def step_strip(present: str | None, width: int) -> Content:
    """With None, all are done."""
    reached = list(_STEPS).index(present) if present else len(_STEPS)
    labels = []
    for place, (action, name) in enumerate(_STEPS.items()):
        mark, style = ("✓", GOOD) if place < reached else ("○", MUTED)
        mark, style = ("●", "bold $text-primary") if place == reached else (mark, style)
        labels.append(clickable(Content.styled(f"{mark} {tr(name)}", style), run=action))
    steps = Content.styled(" › ", MUTED).join(labels)
    headed = Content.assemble((tr("Make a lesson"), "bold"), "   ", steps)
    return headed if headed.cell_length <= width - _MARGINS else steps
