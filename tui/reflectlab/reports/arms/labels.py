"""The confusion matrix of `label` tasks: which label was read, for each that was expected."""

from collections import defaultdict
from fractions import Fraction

from reflectlab.checks.spec import Check
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.reports.arms.report import Report
from reflectlab.reports.figures import amount
from reflectlab.reports.render.page import Blocks, Note, Row, Table, part_names
from reflectlab.reports.scores import weigh

_MOST_COLUMNS, _MOST_CONFUSIONS = 10, 15
_LONGEST_LABEL = 60
# With the column of expected labels, a matrix has to fit a terminal.
_ROOM_FOR_HEADINGS = 50


class Confusion:
    """Counted in tasks, as every score is. What was down is left out."""

    def __init__(self, report: Report, arm: ArmLabel) -> None:
        # The user's own checker reads no label.
        tasks = () if report.header.plan.own_checker else report.covered.values()
        checks = {task.id: task.check for task in tasks if task.check.kind == "label"}
        findings = []
        for repeats in report.score_of(checks, arm).tasks:
            expected = _as_listed(checks[repeats[0].task])
            for grade in (it.grade for it in repeats if it.grade.outcome is not Outcome.DOWN):
                has_label = grade.outcome in (Outcome.RIGHT, Outcome.WRONG) and grade.answer
                read = grade.answer if has_label else None
                findings.append(((expected, read, grade.outcome), len(repeats)))
        self.read: defaultdict[tuple[str, str], Fraction] = defaultdict(Fraction)
        """By the label that was expected and the one that was read."""
        self.unread: defaultdict[tuple[str, Outcome], Fraction] = defaultdict(Fraction)
        self.mistakes: defaultdict[tuple[str, str], Fraction] = defaultdict(Fraction)
        for (expected, read, outcome), count in weigh(findings).items():
            unread = outcome if outcome is Outcome.CUT_OFF else Outcome.NO_ANSWER
            if read is None:
                self.unread[expected, unread] += count
            else:
                self.read[expected, read] += count
            if outcome is not Outcome.RIGHT:
                self.mistakes[expected, read or f"({part_names()[unread]})"] += count
        lists = dict.fromkeys(check.labels for check in checks.values())
        seen = {expected: None for (expected, _, _), _ in findings}
        read_too = (read for _, read in self.read)
        self.labels = list(dict.fromkeys((*(it for own in lists for it in own), *seen, *read_too)))
        self.expected = [label for label in self.labels if label in seen]


def _as_listed(check: Check) -> str:
    from reflectlab.checks.values.categories import label_named

    key = str(check.value).strip()
    return key if key in check.labels else label_named(key, check.labels) or key


def about_the_labels(report: Report, brief: bool) -> Blocks:
    arms = [Arm.NONE] if brief else list(report.arms)
    confusions = {arm: it for arm in arms if (it := Confusion(report, arm)).expected}
    for arm, confusion in confusions.items():
        if len(confusion.labels) <= _MOST_COLUMNS:
            text = tr("{arm}: rows are expected, and columns were read.", arm=report.label(arm))
            yield from (Note(text, "plain"), _matrix(confusion))
        else:
            yield from _commonest(report.label(arm), confusion)
    if confusions and len(arms) < len(report.arms):
        yield Note(tr("These are the first answers. An export has every approach."))


def _matrix(confusion: Confusion) -> Table:
    names = {label: one_line(label, _LONGEST_LABEL) for label in confusion.labels}
    unread = [Outcome.NO_ANSWER]
    unread += {Outcome.CUT_OFF} & {outcome for _, outcome in confusion.unread}
    headings, rest = list(names.values()), [part_names()[it] for it in unread]
    if len("  ".join((*headings, *rest))) > _ROOM_FOR_HEADINGS:
        headings = [f"#{number}" for number in range(1, len(names) + 1)]
        names = {it: f"{mark} {names[it]}" for it, mark in zip(names, headings, strict=True)}
    rows = []
    for expected, name in names.items():
        counts = [confusion.read.get((expected, it)) for it in names]
        counts += [confusion.unread.get((expected, it)) for it in unread]
        rows.append(Row([name, *(amount(it or 0) for it in counts)]))
    return Table([tr("expected"), *headings, *rest], rows)


def _commonest(arm: str, confusion: Confusion) -> Blocks:
    mistakes = sorted(confusion.mistakes.items(), key=lambda it: -it[1])
    if not mistakes:
        yield Note(tr("{arm}: no label was taken for another.", arm=arm), "plain")
        return
    text = tr_plural(
        "{arm}: the commonest confusions among {n:,} label.",
        "{arm}: the commonest confusions among {n:,} labels.",
        len(confusion.labels),
        arm=arm,
    )
    rows = [
        Row([*(one_line(it, _LONGEST_LABEL) for it in pair), amount(count)])
        for pair, count in mistakes[:_MOST_CONFUSIONS]
    ]
    yield from (Note(text, "plain"), Table([tr("expected"), tr("read"), tr("tasks")], rows, 2))
    if hidden := len(mistakes) - len(rows):
        yield Note(
            tr_plural(
                "And {n:,} more. The JSON has them all.",
                "And {n:,} more. The JSON has them all.",
                hidden,
            )
        )
