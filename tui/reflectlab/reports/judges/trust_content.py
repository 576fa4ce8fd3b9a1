"""Trust in judges: how they scored, and where they left the check."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from reflectlab.checks.text.vocabulary import count_words
from reflectlab.core.outcomes import Outcome
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr, tr_date, tr_in, tr_later, tr_number, tr_plural
from reflectlab.patterns.optimise.trials import Trial, mean_score
from reflectlab.reports.arms.notes import is_mostly_the_limit
from reflectlab.reports.figures import figure, named, tokens
from reflectlab.reports.judges.report import Agreement, Case, Judged
from reflectlab.reports.render.page import (
    TOKEN_PARTS,
    Blocks,
    Note,
    Quote,
    Row,
    Table,
    part_headings,
)
from reflectlab.runs.authorship import authors
from reflectlab.tasks.task import Task

_CASES_ON_SCREEN, _CASES_IN_A_FILE = 2, 10
_QUOTED_ON_SCREEN = 320
_SPENT_ON = {
    "proposals": tr_later("proposals"),
    "messages": tr_later("replies"),
    "judges": tr_later("judges"),
}


def correlation(value: float | None, pairs: int) -> str:
    shown = tr("undefined") if value is None else figure(value)
    return f"{shown} ({tr_number(pairs)})"


def means_by_outcome(report: Judged, own: Agreement) -> list[str]:
    """For the replies that passed, that failed and, if the run has any, that were cut off."""
    groups = [own.among(passed=True), own.among(passed=False)]
    groups += [own.cut_off] * _has_cut_off(report)
    return [f"{figure(mean_score(it, own.judge))} ({tr_number(len(it))})" for it in groups]


def outcome_headings(report: Judged) -> list[str]:
    return [tr("passed"), tr("failed"), *part_headings([Outcome.CUT_OFF] * _has_cut_off(report))]


def _has_cut_off(report: Judged) -> bool:
    return any(it.cut_off for it in report.agreements)


def many_cut_off(trials: Sequence[Trial]) -> tuple[int, int] | None:
    """How many and out of how many, if they are enough to make the score one of a token limit."""
    cut, right = [it for it in trials if it.cut_off], sum(it.passed for it in trials)
    decisive = sum(not _was_too_long_anyway(it) for it in cut)
    mostly = is_mostly_the_limit(decisive, right, len(trials))
    return (len(cut), len(trials)) if mostly else None


def quote(heading: str, text: str, brief: bool) -> Quote:
    lines = (
        [one_line(text, _QUOTED_ON_SCREEN)] if brief else escape_controls(text).strip().split("\n")
    )
    return Quote(
        heading, [line.expandtabs(4) for line in lines] if text.strip() else [tr("(empty)")]
    )


def subtitle(report: Judged, *sizes: str) -> str:
    header = report.header
    whose = authors(header, report.judged_tasks)
    labels = (*sizes, whose, tr_date(header.started), tr("run {id}", id=header.id))
    return " · ".join(one_line(label, 80) for label in labels if label)


def warnings(report: Judged, unfinished: str, token_limit: str | None) -> list[Note]:
    texts = [token_limit] if token_limit else []
    texts += [] if report.finished else [" ".join((tr("Not finished."), unfinished))]
    if report.down:
        cause = one_line(str(next(filter(None, map(report.why_down, report.tasks)), "")), 300)
        down = tr_plural(
            "The server was down for {n:,} task. No score counts those.",
            "The server was down for {n:,} tasks. No score counts those.",
            report.down,
        )
        texts.append(f"{down} {cause}".strip())
    silent = [it.judge for it in report.agreements if it.missing and it.mean is None]
    texts += [tr("The judge {judge} gave no score at all.", judge=named(it)) for it in silent]
    texts += [
        tr_plural(
            "The judge {judge} scored only {scored:,} of {n:,} reply. Its figures rest on those "
            "alone, and may mislead.",
            "The judge {judge} scored only {scored:,} of {n:,} replies. Its figures rest on those "
            "alone, and may mislead.",
            len(report.trials),
            judge=named(it.judge),
            scored=it.scored,
        )
        for it in report.agreements
        if it.scored and it.is_patchy
    ]
    return [Note(text, "warning") for text in texts]


def kinds_of_score(report: Judged) -> Blocks:
    if not report.trials:
        return
    rows = [
        Row(
            [
                named(it.judge),
                figure(it.mean),
                *map(tr_number, (it.weighted, it.plain, it.missing, report.down)),
            ]
        )
        for it in report.agreements
    ]
    kinds = [tr("weighted"), tr("plain"), tr("no score"), *part_headings([Outcome.DOWN])]
    yield Table([tr_in("heading", "judge"), tr("mean"), *kinds], rows)
    if any(it.plain for it in report.agreements):
        yield Note(
            tr("A plain score is what the judge wrote, as its probabilities were not to be had.")
        )
    yield from _why_no_score(report)
    if (apart := report.jury_disagreement) is not None:
        yield Note(
            tr("A reply's highest and lowest score are {apart:.2f} apart on average.", apart=apart)
        )


def _why_no_score(report: Judged) -> Iterator[Note]:
    for judge in report.judges:
        judgements = (trial.judgement(judge) for trial in report.trials)
        for why, _ in Counter(it.why for it in judgements if it and it.why_not).most_common(1):
            text = tr("{judge}: a missing score is in no mean.", judge=named(judge))
            yield Note(f"{text} {one_line(str(why), 300)}")


def disagreements(report: Judged, brief: bool) -> Blocks:
    most = _CASES_ON_SCREEN if brief else _CASES_IN_A_FILE
    for agreement in report.agreements:
        for case in agreement.disagreements[:most]:
            yield quote(_heading(case), case.trial.reply, brief)
    yield from and_more(sum(len(it.disagreements[most:]) for it in report.agreements))


def and_more(hidden: int) -> Blocks:
    if hidden:
        yield Note(
            tr_plural(
                "And {n:,} more, which the app's Prompts screen lists and opens.",
                "And {n:,} more, which the app's Prompts screen lists and opens.",
                hidden,
            )
        )


def _heading(case: Case) -> str:
    trial = case.trial
    scores = tr(
        "{task}: {judge} gave {score:.2f}, and the check {checked:.2f}.",
        task=named(trial.task.id),
        judge=named(case.judge),
        score=case.score,
        checked=trial.check_score,
    )
    return f"{scores} {one_line(str(trial.grade.why))}"


def calls_and_tokens(report: Judged) -> Blocks:
    rows = [
        Row(
            [
                tr(_SPENT_ON[name]),
                tr_number(calls),
                *(tokens(it, used) for it in (used.tokens_in, used.tokens_out)),
            ]
        )
        for name, (calls, used) in report.costs.items()
    ]
    yield Table([tr_in("calls spent", "for"), tr("calls"), *part_headings(TOKEN_PARTS)], rows)
    if any(used.estimated for _, used in report.costs.values()):
        yield Note(tr("~ marks tokens that the server did not count."))


def how_it_scores(tasks: Iterable[Task]) -> Blocks:
    if any(task.check.facts for task in tasks):
        yield Note(
            tr(
                "The facts check gives a reply its share of the facts, and 0 if it is over its "
                "word limit or cut off. A decoy costs nothing."
            )
        )


def _was_too_long_anyway(trial: Trial) -> bool:
    """Then a reply that was cut off would have failed with any number of tokens."""
    most = trial.task.check.max_words
    return most is not None and count_words(trial.reply) > most
