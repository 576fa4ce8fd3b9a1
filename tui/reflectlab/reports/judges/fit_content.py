"""What a report says of fitted criteria."""

from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number, tr_plural
from reflectlab.reports.figures import figure, named
from reflectlab.reports.judges.fit import FOLDS, Fit
from reflectlab.reports.judges.report import JudgeReport
from reflectlab.reports.render.page import Blocks, Note, Row, Table
from reflectlab.reports.render.text_bars import bar

_BAR = 10


def fit_finding(fit: Fit) -> Note:
    name = named(fit.judge.label)
    if not fit.is_possible:
        return Note(why_not_fitted(fit), "plain")
    if fit.gain_over("constant").low <= 0:
        text = tr(
            "However they are weighted, the questions of {judge} do not clearly beat a constant "
            "guess.",
            judge=name,
        )
        return Note(text, "lead")
    counts = {"judge": name, "all": len(fit.criteria)}
    matter = sum(it.matters for it in fit.criteria)
    if fit.gain_over("plain_mean").low <= 0:
        text = tr_plural(
            "{n} of the {all} questions of {judge} matters, but weights do not clearly beat their "
            "plain mean.",
            "{n} of the {all} questions of {judge} matter, but weights do not clearly beat their "
            "plain mean.",
            matter,
            **counts,
        )
        return Note(text, "lead")
    text = tr_plural(
        "{n} of the {all} questions of {judge} matters, and weights cut the error from "
        "{plain:.2f} to {fitted:.2f} points.",
        "{n} of the {all} questions of {judge} matter, and weights cut the error from {plain:.2f} "
        "to {fitted:.2f} points.",
        matter,
        plain=fit.errors.plain_mean,
        fitted=fit.errors.fitted,
        **counts,
    )
    return Note(text, "lead")


def why_not_fitted(fit: Fit) -> str:
    values = {"judge": named(fit.judge.label), "needed": fit.needed, "found": fit.replies}
    if fit.replies >= fit.needed:
        return tr(
            "Nothing can be fitted to {judge}, as every reply has the same rating or outcome.",
            **values,
        )
    if fit.to == "check":
        return tr(
            "Too few to fit {judge}: it takes {needed} checked replies, and has {found}.", **values
        )
    return tr(
        "Too few to fit {judge}: it takes {needed} rated replies that are not held aside, and has "
        "{found}.",
        **values,
    )


def fit_picture(fit: Fit) -> Table:
    """Only for a fit that is possible."""
    most = abs(fit.criteria[0].weight) or 1
    rows = [
        Row(
            [
                one_line(it.question, 200),
                f"{tr_number(it.weight, '+.2f')} {bar(abs(it.weight) / most, _BAR)}",
                tr("yes") if it.matters else tr("no"),
            ]
        )
        for it in fit.criteria
    ]
    return Table([tr("question"), tr("a yes adds"), tr("matters")], rows)


def fits(report: JudgeReport) -> Blocks:
    for fit in report.fits:
        yield fit_finding(fit)
        if fit.is_possible:
            yield fit_picture(fit)
            ways = tr("the fitted weights"), tr("the plain mean"), tr("a constant")
            rows = [Row([way, figure(it)]) for way, it in zip(ways, fit.errors, strict=True)]
            yield Table([tr("scored by"), tr("error in points")], rows)
            yield Note(fitted_to(fit))
    if any(it.is_possible for it in report.fits):
        yield Note(
            tr(
                "The error is the root mean square, cross-validated in {folds} folds. To keep the "
                "weights as a rubric: {command}",
                folds=FOLDS,
                command=f"reflectlab runs save {one_line(report.header.id)} NAME",
            )
        )


def fitted_to(fit: Fit) -> str:
    if fit.to == "check":
        return tr(
            "It is fitted to {count:,} outcomes of the check, with 5 for a pass and 1 for a "
            "failure.",
            count=len(fit.examples),
        )
    return tr(
        "It is fitted to the {count:,} ratings that are not held aside.", count=len(fit.examples)
    )


def nothing_to_fit() -> str:
    return tr(
        "There is nothing to fit and save. That takes a rubric of [yes/no] questions, and replies "
        "that have ratings or a check."
    )
