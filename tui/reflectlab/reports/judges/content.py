"""The judge report, written once for every format."""

from collections.abc import Sequence

from reflectlab.core.judging import SCALE, Judge, Judgement, Jury, Rating
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_plural
from reflectlab.patterns.optimise.trials import Trial
from reflectlab.reports.arms.notes import given_cut_off
from reflectlab.reports.figures import UNKNOWN, figure, named, percent
from reflectlab.reports.judges import human_content as human
from reflectlab.reports.judges import trust_content as trust
from reflectlab.reports.judges.fit_content import fits
from reflectlab.reports.judges.report import JudgeReport
from reflectlab.reports.judges.trust_content import correlation
from reflectlab.reports.render.page import Blocks, Note, Page, Plots, Point, Row, Table, sections_of
from reflectlab.reports.render.scatter import DOT, SEVERAL, scatter
from reflectlab.reports.render.text_bars import bar

_ROWS_ON_SCREEN, _ROWS_UNDER_A_FINDING = 200, 10
_BAR = 4
_Scored = Sequence[tuple[str, Judgement]]


def judge_page(report: JudgeReport, brief: bool) -> Page:
    most = _ROWS_UNDER_A_FINDING if report.rated else _ROWS_ON_SCREEN
    listed = report.trials[: most if brief else None]
    parts = [
        (tr("Against the ratings"), human.lead(report)),
        (tr("What changed"), human.changes(report)),
        (tr("Agreement"), human.figures(report)),
        (tr("Furthest from the ratings"), human.disagreements(report, brief)),
        (tr("Which questions matter"), fits(report)),
        (tr("Scores"), _scores(report, listed)),
        (tr("The jury"), _jury(report, listed)),
        (tr("In all"), trust.kinds_of_score(report)),
        (tr("The judges against the check"), _agreement(report)),
        (tr("Where they disagree most"), trust.disagreements(report, brief)),
        (tr("Calls and tokens"), trust.calls_and_tokens(report)),
    ]
    rows, done = len(report.tasks), len(report.trials)
    left = tr_plural(
        "{done:,} of {n:,} row is judged.", "{done:,} of {n:,} rows are judged.", rows, done=done
    )
    cut = trust.many_cut_off(report.trials)
    return Page(
        one_line(report.header.label),
        trust.subtitle(report, tr_plural("{n:,} row", "{n:,} rows", rows)),
        trust.warnings(report, left, cut and given_cut_off(*cut)),
        sections_of(parts),
    )


def _scores(report: JudgeReport, trials: Sequence[Trial]) -> Blocks:
    for judge in report.header.plan.judges if trials else ():
        scored = [(named(it.task.id), own) for it in trials if (own := it.judgement(judge.name))]
        yield from _criteria(judge, scored) if judge.rubric.criteria else _digits(judge, scored)
        for id, own in scored:
            if own.why_not:
                text = tr("{task} has no score.", task=id)
                yield Note(f"{text} {one_line(str(own.why), 300)}")
    if any(it.weighted for it in report.agreements):
        yield Note(
            tr(
                "A score is the mean of the answers, weighted by their probabilities. Covers is "
                "how much of all the probability they held."
            )
        )
    if hidden := len(report.trials) - len(trials):
        yield Note(
            tr_plural(
                "And {n:,} more row. An export, or --json, has them all.",
                "And {n:,} more rows. An export, or --json, has them all.",
                hidden,
            )
        )


def _digits(judge: Judge, scored: _Scored) -> Blocks:
    if not any(own.distribution for _, own in scored):
        yield Table([named(judge.name), tr("score")], [Row([id, own.shown]) for id, own in scored])
        return
    rows = []
    for id, own in scored:
        bars = map(_bar, own.distribution) if own.distribution else [UNKNOWN] * len(SCALE)
        rows.append(Row([id, own.shown, *bars, _covered(own)]))
    yield Table([named(judge.name), tr("score"), *map(str, SCALE), tr("covers")], rows)


def _bar(share: float) -> str:
    return f"{share:.0%} {bar(share, _BAR)}"


def _covered(judgement: Judgement) -> str:
    covered = judgement.coverage
    return UNKNOWN if covered is None else f"{covered:.0%}"


def _criteria(judge: Judge, scored: _Scored) -> Blocks:
    numbers = range(len(judge.rubric.criteria))
    rows = []
    for id, own in scored:
        answers = (_yes_or_no(own.ratings[at]) if own.ratings[at:] else UNKNOWN for at in numbers)
        rows.append(Row([id, own.shown, *answers, _covered(own)]))
    yield Table(
        [named(judge.name), tr("score"), *(_question(at + 1) for at in numbers), tr("covers")], rows
    )
    for number, criterion in enumerate(judge.rubric.criteria, 1):
        yield Note(f"{_question(number)}: {one_line(criterion)}")


def _question(number: int) -> str:
    return tr("Q{number}", number=number)


def _yes_or_no(rating: Rating) -> str:
    if rating.value is None:
        return UNKNOWN
    word, sure = (tr("yes"), rating.value) if rating.value >= 0.5 else (tr("no"), 1 - rating.value)
    return f"{word} {percent(sure)}%" if rating.distribution else word


def _jury(report: JudgeReport, trials: Sequence[Trial]) -> Blocks:
    if not (report.judges[1:] and trials):
        return
    rows = []
    for trial in trials:
        jury = Jury(trial.judgements)
        votes = f"{len(jury.votes)}/{len(report.judges)}"
        rows.append(
            Row([named(trial.task.id), figure(jury.score), votes, figure(jury.disagreement)])
        )
    yield Table([tr("row"), tr("mean"), tr("votes"), tr("disagreement")], rows)
    yield Note(tr("Disagreement is the highest score less the lowest."))


def _agreement(report: JudgeReport) -> Blocks:
    if not (checked := [it for it in report.agreements if it.cases]):
        return
    rows, plots = [], []
    for it in checked:
        rho = correlation(it.correlation, len(it.cases))
        rows.append(Row([named(it.judge), rho, *trust.means_by_outcome(report, it)]))
        points = [
            Point(c.trial.check_score, c.score, DOT, named(c.trial.task.id)) for c in it.cases
        ]
        plots += [scatter(named(it.judge), points)] if it.correlation is not None else []
    yield Table([tr_in("heading", "judge"), "Spearman", *trust.outcome_headings(report)], rows)
    yield Note(
        tr(
            "Passed and failed are the judge's mean for the replies that the check passed or "
            "failed. Any that were cut off stand apart. Brackets hold how many scores a figure "
            "rests on. A correlation is undefined when either side never varies. "
            "Rows down: {down:,}.",
            down=report.down,
        )
    )
    if plots:
        yield Plots(plots)
        yield Note(tr("{dot} is a reply, and any {mark} is several.", dot=DOT, mark=SEVERAL))
