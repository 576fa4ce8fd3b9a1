"""The report that fits a run."""

from collections.abc import Iterable, Sequence

from reflectlab.core.steps import ArmResult
from reflectlab.runs.records import Header
from reflectlab.runs.report.report import Report
from reflectlab.tasks.task import Task


def report_of(header: Header, tasks: Sequence[Task], results: Iterable[ArmResult]) -> Report:
    return Report(header, tasks, results)
