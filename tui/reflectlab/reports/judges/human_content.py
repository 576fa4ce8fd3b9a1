"""What a report says of judges against people's ratings."""

from collections.abc import Sequence

from reflectlab.core.judging import SCALE
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later, tr_number, tr_plural
from reflectlab.reports.figures import UNKNOWN, named
from reflectlab.reports.judges.human import (
    ENOUGH,
    ENOUGH_HELD_ASIDE,
    Change,
    Estimate,
    HumanAgreement,
)
from reflectlab.reports.judges.report import JudgeReport
from reflectlab.reports.judges.trust_content import and_more, quote
from reflectlab.reports.render.page import Blocks, Note, Row, Table
from reflectlab.reports.render.text_bars import bar

_BAR = 30
_CASES_ON_SCREEN, _CASES_IN_A_FILE = 5, 20
_WORTH_TELLING = 0.5
_BY_LEAST_KAPPA = {
    0.8: tr_later("{judge} agrees closely with the {count:,} ratings: kappa {kappa}."),
    0.6: tr_later("{judge} agrees well with the {count:,} ratings: kappa {kappa}."),
    0.4: tr_later("{judge} agrees only in part with the {count:,} ratings: kappa {kappa}."),
    0.0: tr_later("{judge} agrees poorly with the {count:,} ratings: kappa {kappa}."),
}


def with_interval(found: Estimate | None, sign: str = "") -> str:
    if found is None:
        return tr("undefined")
    value, low, high = (tr_number(it, f"{sign}z.2f") for it in (found.value, found.low, found.high))
    return tr("{value} ({low} to {high})", value=value, low=low, high=high)


def best_of(agreements: Sequence[HumanAgreement]) -> HumanAgreement:
    return max(agreements, key=lambda it: (not it.too_few, it.kappa.value if it.kappa else -1))


def finding(own: HumanAgreement) -> Note:
    judge, count = named(own.judge), len(own.cases)
    if own.too_few:
        text = tr_plural(
            "Too few ratings to tell: {judge} scored {n:,} rated reply, and it takes {enough}.",
            "Too few ratings to tell: {judge} scored {n:,} rated replies, and it takes {enough}.",
            count,
            judge=judge,
            enough=ENOUGH,
        )
    elif not (own.ratings_vary and own.kappa):
        text = tr(
            "All {count:,} ratings are the same, so they cannot tell whether {judge} agrees.",
            judge=judge,
            count=count,
        )
    else:
        if own.kappa.high < 0:
            words = tr_later("{judge} goes against the {count:,} ratings: kappa {kappa}.")
        elif own.kappa.low <= 0:
            words = tr_later(
                "{judge} does not clearly beat chance on the {count:,} ratings: kappa {kappa}."
            )
        else:
            words = next(it for least, it in _BY_LEAST_KAPPA.items() if own.kappa.value >= least)
        text = tr(words, judge=judge, count=count, kappa=with_interval(own.kappa))
    return Note(text, "lead")


def picture(own: HumanAgreement) -> Table:
    """A judge that agrees draws a staircase."""
    rows = []
    for point, counts in reversed(list(zip(SCALE, own.confusion, strict=True))):
        mean = own.mean_for(point)
        drawn = (
            UNKNOWN if mean is None else f"{bar(mean / SCALE[-1], _BAR)} {tr_number(mean, '.1f')}"
        )
        rows.append(Row([tr("rated {point}", point=point), drawn, tr_number(sum(counts))]))
    return Table(["", tr("the judge's mean score"), tr("replies")], rows, labels=2)


def confusion(own: HumanAgreement) -> Table:
    rows = [
        Row([tr("rated {point}", point=point), *(tr_number(it) if it else "·" for it in counts)])
        for point, counts in zip(SCALE, own.confusion, strict=True)
    ]
    return Table([tr("{judge} gave", judge=named(own.judge)), *map(str, SCALE)], rows)


def change_finding(change: Change) -> Note:
    names = {"judge": named(change.judge), "earlier": named(change.earlier_judge)}
    if change.earlier_run:
        names["earlier"] = tr("{earlier} of run {run}", run=one_line(change.earlier_run), **names)
    if change.too_few or not (found := change.difference):
        text = tr(
            "Too few held-aside ratings to tell {judge} from {earlier}: it takes {enough}, not "
            "all the same, and they share {count:,}.",
            enough=ENOUGH_HELD_ASIDE,
            count=change.paired,
            **names,
        )
        return Note(text, "plain")
    if found.low > 0:
        words = tr_later("On {count:,} held-aside ratings, {judge} agrees more than {earlier}.")
    elif found.high < 0:
        words = tr_later("On {count:,} held-aside ratings, {judge} agrees less than {earlier}.")
    else:
        words = tr_later(
            "On {count:,} held-aside ratings, {judge} is not clearly better or worse than "
            "{earlier}."
        )
    figures = tr(
        "Kappa went from {before:z.2f} to {after:z.2f}, a change of {change}.",
        before=change.before,
        after=change.after,
        change=with_interval(found, "+"),
    )
    text = f"{tr(words, count=change.paired, **names)} {figures}"
    return Note(text, "good" if found.low > 0 else "bad" if found.high < 0 else "plain")


def lead(report: JudgeReport) -> Blocks:
    if not report.human_agreements:
        return
    best = best_of(report.human_agreements)
    yield finding(best)
    if best.cases:
        yield picture(best)
    if not best.too_few and abs(by := best.leniency or 0) >= _WORTH_TELLING:
        yield Note(
            tr("On average it scores {by:.1f} points above the rating.", by=by)
            if by > 0
            else tr("On average it scores {by:.1f} points below the rating.", by=-by)
        )


def changes(report: JudgeReport) -> Blocks:
    for change in report.changes:
        yield change_finding(change)
        yield Note(
            tr(
                "Closer to the rating: {closer:,}. Further from it: {further:,}.",
                closer=change.closer,
                further=change.further,
            )
        )


def figures(report: JudgeReport) -> Blocks:
    if not (scored := [it for it in report.human_agreements if it.cases]):
        return
    rows = [
        Row(
            [
                named(it.judge),
                with_interval(it.kappa),
                with_interval(it.spearman),
                f"{tr_number(it.same)}/{tr_number(len(it.cases))}",
            ]
        )
        for it in scored
    ]
    yield Table(
        [tr_in("heading", "judge"), tr("weighted kappa"), "Spearman", tr("same point")], rows
    )
    yield from map(confusion, scored)
    yield Note(
        tr(
            "Kappa is 1 for full agreement and 0 for chance, with quadratic weights, on scores "
            "rounded to the nearest point. Spearman asks only for the same order. Brackets hold "
            "95% intervals."
        )
    )
    if report.ratings.damage:
        yield Note(report.ratings.damage)
    from_column = sum(bool((it := own.trial.task.provenance) and it.rating) for own in report.rated)
    yield Note(
        tr(
            "Ratings from the column: {column:,}. From the app: {app:,}. Replies with none: "
            "{none:,}.",
            column=from_column,
            app=len(report.rated) - from_column,
            none=len(report.trials) - len(report.rated),
        )
    )


def disagreements(report: JudgeReport, brief: bool) -> Blocks:
    most = _CASES_ON_SCREEN if brief else _CASES_IN_A_FILE
    for case in (case for own in report.human_agreements for case in own.disagreements[:most]):
        heading = tr(
            "{task}: {judge} gave {score:.2f}, and the rating is {human:g}.",
            task=one_line(case.trial.task.id),
            judge=named(case.judge),
            score=case.score,
            human=case.human,
        )
        if note := case.rated.rating.note:
            heading += " " + tr("Note: {note}", note=one_line(note, 300))
        yield quote(heading, case.trial.reply, brief)
    yield from and_more(sum(len(it.disagreements[most:]) for it in report.human_agreements))
    if held := sum(it.held_aside for it in report.rated):
        yield Note(
            tr_plural(
                "{n:,} rating is held aside and never listed here. Edit the rubric and judge "
                "again, to see the change on it.",
                "{n:,} ratings are held aside and never listed here. Edit the rubric and judge "
                "again, to see the change on them.",
                held,
            )
        )
