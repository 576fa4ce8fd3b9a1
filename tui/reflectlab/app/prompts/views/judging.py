"""The views of judged replies: against ratings if there are any, else against the check."""

from textual.content import Content

from reflectlab.app.prompts.listing import (
    BOARD,
    CASES,
    PARTS,
    Detail,
    Listing,
    Picture,
    View,
    Views,
    counted,
)
from reflectlab.app.prompts.views.replies import (
    about_a_reply,
    against_the_check,
    id_cell,
    lean,
    replies,
)
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.pane.line import our_line
from reflectlab.core.judging import SCALE
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number, tr_plural
from reflectlab.reports.figures import figure, named
from reflectlab.reports.judges import human_content as human
from reflectlab.reports.judges.fit_content import fit_finding, fit_picture, nothing_to_fit
from reflectlab.reports.judges.human import RatedCase
from reflectlab.reports.judges.report import JudgeReport
from reflectlab.reports.render.page import Blocks, Note, Row, Table
from reflectlab.reports.render.text_bars import bar

_BAR = 30


def judging_views(report: JudgeReport) -> Views:
    others = {BOARD: View(tr("Rows"), replies(report, tr("Rows"), report.trials))}
    if report.human_agreements:
        finding = human.finding(human.best_of(report.human_agreements))
        picture = Picture(tr("The judge against the ratings"), list(_agreement(report)))
        others[CASES] = _against_the_ratings(report)
    else:
        finding = _unrated(report)
        picture = Picture(tr("Mean scores, from 1 to 5"), list(_means(report)))
        if any(it.cases for it in report.agreements):
            others[CASES] = against_the_check(report)
    others[PARTS] = View(tr("Criteria"), None, Picture(tr("Criteria"), list(_criteria(report))))
    cases = others[CASES].listing if CASES in others else None
    return Views(finding, picture, others, CASES if cases and cases.items else BOARD)


def _agreement(report: JudgeReport) -> Blocks:
    best = human.best_of(report.human_agreements)
    yield from map(human.change_finding, report.changes)
    if best.cases:
        yield human.picture(best)
    yield from (
        Note(human.finding(it).text, "plain") for it in report.human_agreements if it is not best
    )
    if best.too_few:
        yield Note(tr("A judge that agrees with the ratings draws a staircase here."))
        yield from [Note(tr("Press a to rate more."))] * report.finished
    else:
        yield Note(tr("Kappa is 1 for full agreement and 0 for chance; ( ) is its likely range."))


def _unrated(report: JudgeReport) -> Note:
    done = tr_plural("{n:,} row judged.", "{n:,} rows judged.", len(report.trials))
    own = report.agreements[0]
    passed, failed = own.mean_among(passed=True), own.mean_among(passed=False)
    if passed is None or failed is None:
        found = tr("Only ratings can show whether the judge is right: press a to rate them.")
    else:
        found = tr(
            "{judge} gives {passed:.2f} to replies that pass the check, and {failed:.2f} to those "
            "that fail.",
            judge=named(own.judge),
            passed=passed,
            failed=failed,
        )
    return Note(f"{done} {found}", "lead")


def _means(report: JudgeReport) -> Blocks:
    rows = []
    for own in report.agreements:
        by_outcome = {tr("passed"): own.mean_among(True), tr("failed"): own.mean_among(False)}
        means = by_outcome if None not in by_outcome.values() else {tr("all"): own.mean}
        rows += [
            Row(
                [name, f"{bar(mean / SCALE[-1], _BAR)} {figure(mean)}"],
                group=named(own.judge),
            )
            for name, mean in means.items()
            if mean is not None
        ]
    if rows:
        yield Table([tr("replies"), tr("the judge's mean score")], rows, 2, tr("rubric"))
    if report.finished:
        yield Note(tr("Rate some of these replies with a, and their agreement appears here."))


def _criteria(report: JudgeReport) -> Blocks:
    if not report.fits:
        yield Note(nothing_to_fit(), "plain")
        yield Note(
            tr(
                "Press e, end the rubric with a line [yes/no] and then one question a line, and "
                "judge again. This view then shows which questions matter."
            )
        )
    for fit in report.fits:
        yield fit_finding(fit)
        if fit.is_possible:
            yield fit_picture(fit)
    if any(it.is_possible for it in report.fits):
        yield Note(tr("Each error is measured on replies that the fit did not see."))
        yield Note(tr("Press s to save these weights as a rubric."))


def _against_the_ratings(report: JudgeReport) -> View:
    cases = [case for own in report.human_agreements for case in own.disagreements]
    listing = Listing(
        tr("Disagreements"),
        tr("Worst first. Ratings that are held aside are never listed."),
        sorted(cases, key=lambda it: -abs(it.gap)),
        _case_row,
        _about_a_case,
        tr("None, apart from any that are held aside."),
        lambda case: case.trial.task,
    )
    return counted(listing)


def _case_row(case: RatedCase) -> Content:
    return Content.assemble(
        id_cell(case.trial.task),
        tr("rated {point:g}", point=case.human) + "  ",
        lean(case.gap),
        f" {tr_number(case.score, '.2f')} ",
        (tr("by {judge}", judge=named(case.judge)), MUTED),
    )


def _about_a_case(case: RatedCase) -> Detail:
    rated = tr("Rated {point:g}.", point=case.human), "bold"
    return about_a_reply(case.trial, our_line(rated, f" {one_line(case.rated.rating.note, 600)}"))
