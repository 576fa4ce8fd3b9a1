"""Lists of judged replies, and what is said of one."""

from collections.abc import Iterator, Sequence

from rich.cells import set_cell_size
from textual.content import Content

from reflectlab.app.prompts.listing import Detail, Listing, View, counted
from reflectlab.app.widgets.badges import DOUBTFUL, LOOKS, MUTED, badge
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.core.shipped_names import tr_name
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr, tr_number
from reflectlab.patterns.optimise.trials import Trial
from reflectlab.reports.figures import UNKNOWN, figure, named
from reflectlab.reports.judges.report import Case, Judged
from reflectlab.tasks.task import Task

ID_WIDTH = 19
_LONGEST_TEXT = 4000


def id_cell(task: Task) -> tuple[str, str]:
    return set_cell_size(one_line(task.name, ID_WIDTH - 1), ID_WIDTH), "$text-primary"


def _checked(trial: Trial) -> tuple[str, str]:
    if trial.grade.keyless:
        return UNKNOWN.ljust(8), MUTED
    symbol, colour = LOOKS[trial.grade.outcome]
    return f"{symbol} {tr_number(trial.check_score, '.2f')}  ", colour


def _reply_row(trial: Trial) -> Content:
    scores = "".join(f"{figure(it.score):>4} " for it in trial.judgements)
    reply = (f" {one_line(trial.reply)}", MUTED)
    return Content.assemble(id_cell(trial.task), _checked(trial), scores, reply)


def lean(gap: float) -> tuple[str, str]:
    high, low = "▲ " + tr("too high"), "▼ " + tr("too low")
    return (high if gap > 0 else low).ljust(max(len(high), len(low))), DOUBTFUL


def _case_row(case: Case) -> Content:
    said = f" {tr_number(case.score, '.2f')} ", (tr("by {judge}", judge=named(case.judge)), MUTED)
    return Content.assemble(id_cell(case.trial.task), _checked(case.trial), lean(case.gap), *said)


def quoted(text: str) -> Iterator[Line]:
    lines = escape_controls(text[:_LONGEST_TEXT]).strip().split("\n")
    return (our_line((line, "italic"), gutter=(("  ", ""),)) for line in lines)


def asked(task: Task) -> Line:
    return our_line((tr("Question:") + " ", MUTED), one_line(task.bare_prompt, 600))


def about_a_reply(trial: Trial, *first: Line) -> Detail:
    return Detail(f"{trial.task.id} {tr_name(trial.task.group)}", [*first, *_findings(trial)])


def _findings(trial: Trial) -> Iterator[Line]:
    if not trial.grade.keyless:
        yield our_line(badge(trial.grade.outcome), f" {one_line(str(trial.grade.why), 400)}")
    if scores := [((f"{named(it.judge)} ", MUTED), f"{it.shown}  ") for it in trial.judgements]:
        yield our_line(*(part for parts in scores for part in parts))
    yield from quoted(trial.reply)
    for why in (str(it.why) for it in trial.judgements if it.why_not):
        yield our_line((one_line(why, 400), DOUBTFUL))
    yield asked(trial.task)


def replies(report: Judged, title: str, trials: Sequence[Trial]) -> Listing[Trial]:
    judges = one_line(", ".join(report.judges))
    return Listing(
        title,
        tr("The check, and then {judges}.", judges=judges) if judges else tr("The check's score."),
        trials,
        _reply_row,
        about_a_reply,
        tr("Replies will appear here."),
        lambda trial: trial.task,
        lambda trial: trial.candidate,
    )


def against_the_check(report: Judged) -> View:
    listing = Listing(
        tr("Disagreements"),
        tr("The check (0 to 1) and a judge (1 to 5), widest gap first."),
        report.disagreements,
        _case_row,
        lambda case: about_a_reply(case.trial),
        tr("Replies that judge and check disagree on will appear here."),
        lambda case: case.trial.task,
        lambda case: case.trial.candidate,
    )
    return counted(listing)
