"""The run on the Prompts screen, and the lines that stand above it."""

from dataclasses import dataclass

from textual.content import Content

from reflectlab.app.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.app.lab import Lab
from reflectlab.app.shown_run import ShownRun
from reflectlab.core.errors import UserError
from reflectlab.core.text import count, one_line
from reflectlab.runs.history import Entry
from reflectlab.runs.optimisation import trials_of
from reflectlab.runs.report.headline import headline
from reflectlab.runs.report.kinds import JudgedReport, judged_report
from reflectlab.runs.report.search_report import SearchReport
from reflectlab.runs.report.wrapped import wrap_ahead

_BAR_WIDTH = 20


@dataclass(frozen=True)
class JudgedRun(ShownRun):
    wrapper: bool = False

    def report(self) -> JudgedReport:  # type: ignore[override]
        return judged_report(self.header, self.tasks, self.results.values(), self.wrapper)


def read_judged(entry: Entry, wrapper: bool) -> ShownRun:
    if not entry.header.is_judged:
        raise UserError("That run has no judges. Open it on the Experiments screen.")
    run = ShownRun.past(entry)
    if wrapper:
        wrap_ahead(trials_of(run.header.plan, run.tasks, run.results))
    return run


def standing(run: ShownRun, report: JudgedReport, lab: Lab, live: bool) -> Content:
    header = run.header
    label = "RECORDING" if run.entry.shipped else header.id
    title = Content.assemble(
        (f"{one_line(header.label, 40)} ", "bold $text-primary"),
        (one_line(f"{label} · {header.model_name() or 'model not yet known'}"), MUTED),
    )
    return Content.assemble(
        title, "\n", _progress(run, report, lab) if live else _end(run, report, lab)
    )


def _progress(run: ShownRun, report: JudgedReport, lab: Lab) -> Content:
    assert run.experiment
    tally = run.experiment.tally
    full = _BAR_WIDTH * tally.done // tally.total
    bar = ("━" * full, "$primary"), ("┄" * (_BAR_WIDTH - full), MUTED)
    news = one_line(lab.waiting or _stage(report) or lab.message, 400)
    return Content.assemble(*bar, f" {tally.standing}\n", (news, MUTED))


def _stage(report: JudgedReport) -> str:
    if not isinstance(report, SearchReport):
        return ""
    if report.trained:
        return "The winners are chosen. Now every prompt runs on the unseen notices."
    return "Training. The unseen notices wait until each evaluator has chosen its winner."


def _end(run: ShownRun, report: JudgedReport, lab: Lab) -> Content:
    if not report.finished:
        down = f", with {count(report.down, 'task')} down" if report.down else ""
        why = lab.message if run.experiment and run.experiment is lab.experiment else ""
        return Content.styled(one_line(why or f"Not finished{down}. r resumes.", 400), DOUBTFUL)
    if isinstance(report, SearchReport):
        found = headline(report)
        return Content.styled(found.text, GOOD if found.tone == "good" else "")
    return Content(f"{count(len(report.trials), 'row')} judged.")
