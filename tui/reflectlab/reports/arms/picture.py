"""The picture that leads a report or a comparison: right answers against their true cost."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Arm, ArmLabel, Usage, total_usage
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.reports.arms.findings import Findings, Test
from reflectlab.reports.arms.report import Report
from reflectlab.reports.figures import amount, arms_legend
from reflectlab.reports.render.page import Blocks, CostChart, CostPoint, Interval, Note

_LONGEST_NAME = 40
_FOLDERS = re.compile(r"(?<=:).*/(?=.)")


def true_cost(report: Report, arm: ArmLabel, tasks: Iterable[str]) -> tuple[float | None, bool]:
    """Tokens a task, the first answer's and the arm's, and whether any were estimated.

    What was down is in no score, so it is in no cost either.
    """
    usages: list[Usage | None] = []
    tries = 0
    for task in report.score_of(tasks, arm).tasks:
        firsts = {it.sample: it for it in report.results_of(task[0].task, Arm.NONE)}
        for result in task:
            if result.grade.outcome is not Outcome.DOWN and result.sample in firsts:
                tries += 1
                usages += [firsts[result.sample].usage, None if arm == Arm.NONE else result.usage]
    usage = total_usage(usages)
    tokens = usage.total
    is_known = tries and (tokens or (report.is_given and not report.header.plan.agent))
    return tokens / tries if is_known else None, usage.estimated


def picture(
    reports: Sequence[Report], tests: Sequence[Test], series: Sequence[str], names: Sequence[str]
) -> Blocks:
    """Each run is called by its entry of `series` in the chart, and of `names` in a sentence."""
    points, called, scored = {}, {}, []
    for run, report in enumerate(reports):
        for arm, name in _short_names(report).items():
            called[run, arm] = tr("{arm} on {run}", arm=name, run=names[run]) if names[1:] else name
            score = report.score_of(report.compared_tasks, arm).score
            if score.share is not None:
                interval = Interval(score.share, *score.interval)
                cost = true_cost(report, arm, report.compared_tasks)
                points[run, arm] = CostPoint(name, run, interval, *cost, arm_kind(arm).uses_key)
                scored.append(score.scored)
    tasks = len(reports[0].compared_tasks)
    yield from Findings(tests, points, called, names, tasks).sentences()
    if points:
        missing = [name for key, name in called.items() if key not in points]
        notes = list(_notes(reports, missing, min(scored)))
        yield CostChart(list(points.values()), series, tasks, notes)


def _short_names(report: Report) -> dict[ArmLabel, str]:
    """A label loses its URL and its model's folders, unless it could then be taken for another."""
    labels = {arm: report.label(arm) for arm in report.arms}
    short = {arm: _elided(_FOLDERS.sub("", it.partition("@")[0])) for arm, it in labels.items()}
    times = Counter(short.values())
    return {arm: name if times[name] == 1 else labels[arm] for arm, name in short.items()}


def _elided(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _notes(reports: Sequence[Report], missing: Sequence[str], fewest: Fraction) -> Iterator[Note]:
    if not all(report.is_given for report in reports):
        yield Note(arms_legend(arm for report in reports for arm in report.arms))
    if missing:
        yield Note(tr("Not drawn, with no share yet: {arms}.", arms=one_line(", ".join(missing))))
    if fewest < len(reports[0].compared_tasks):
        yield Note(
            tr(
                "What was down or unfinished is left out, so the smallest n of a point is {n}.",
                n=amount(fewest),
            )
        )
    if left_out := len(reports[0].covered) - len(reports[0].compared_tasks):
        yield Note(
            tr_plural(
                "{n:,} agent task is answered only once, and is left out.",
                "{n:,} agent tasks are answered only once, and are left out.",
                left_out,
            )
        )
    if any(report.is_given for report in reports):
        yield Note(tr("A given reply's own tokens are not known, and count as 0."))
