"""Saving ratings in the current folder."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from reflectlab.core.judging import Rubric
from reflectlab.core.outputs import unused_name, write_output
from reflectlab.core.ratings import HumanRating
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.reports.judges.rating_export import SUFFIXES, ratings_text
from reflectlab.tasks.prompts.rubrics import USUAL_RUBRICS
from reflectlab.tasks.task import Task


def rating_exports(
    rated: Sequence[tuple[Task, HumanRating]], rubric: Rubric | None = None
) -> dict[Callable[[], Path], str]:
    """Each with its label. The rubric is that of the fine-tuning set."""

    def export(form: str) -> Path:
        stem = "reflectlab-fine-tuning" if form == "chat" else "reflectlab-ratings"
        path = unused_name(stem, SUFFIXES[form].removeprefix("."))
        write_output(path, ratings_text(rated, form, rubric).encode(), "ratings")
        return path

    name = one_line(rubric.name if rubric else USUAL_RUBRICS[0], 16)
    labels = {
        "csv": tr("The ratings, as CSV"),
        "jsonl": tr("The ratings, as JSONL"),
        "chat": tr("A fine-tuning set, by the rubric {name}", name=name),
    }
    return {partial(export, form): label for form, label in labels.items()}
