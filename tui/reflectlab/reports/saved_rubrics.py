"""Saving the criteria that a run fitted, as a rubric that a later run can name."""

from collections.abc import Sequence

from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr
from reflectlab.reports.figures import named
from reflectlab.reports.judges.fit import Fit
from reflectlab.reports.judges.fit_content import fitted_to, nothing_to_fit, why_not_fitted
from reflectlab.reports.judges.report import JudgeReport
from reflectlab.tasks.prompts.placeholders import with_fields_escaped
from reflectlab.tasks.prompts.rubrics import RUBRICS, rubric_source


def save_fitted(report: JudgeReport, name: str, force: bool = False) -> str:
    """Of several fits, the one with the least error. Gives a sentence that says what was done."""
    # It brings the engine, which a report does without.
    from reflectlab.runs.experiment.judge_job import main_language

    if not report.finished:
        raise UserError(tr("Not every reply is judged yet. Resume the run, and then save it."))
    fit = _best(report.fits)
    if not (rubric := fit.rubric(name)).criteria:
        raise UserError(
            tr(
                "No question of {judge} got a weight, so there is nothing to save. Try other "
                "questions.",
                judge=named(fit.judge.label),
            )
        )
    source = with_fields_escaped(rubric_source(rubric), ["{max_words}"])
    lang = main_language(report.tasks)
    path = RUBRICS.save(name, lang, source, "rubric", force=force)
    saved = tr(
        "Saved the weights of {judge} in {path}. Apply them with --rubric {name}.",
        judge=named(fit.judge.label),
        path=path,
        name=path.name.partition(".")[0],
    )
    return f"{saved} {fitted_to(fit)}"


def _best(found: Sequence[Fit]) -> Fit:
    if not found:
        raise UserError(nothing_to_fit())
    if not (possible := [it for it in found if it.is_possible]):
        raise UserError(why_not_fitted(found[0]))
    return min(possible, key=lambda it: (it.to != "ratings", it.errors.fitted))
