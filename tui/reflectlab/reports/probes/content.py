"""The report of probes, written once for every format."""

from collections.abc import Iterator
from statistics import fmean

from reflectlab.core.judging import SCALE
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_date, tr_later, tr_number, tr_plural
from reflectlab.reports.figures import UNKNOWN, correction_notes, figure, named
from reflectlab.reports.judges import trust_content as trust
from reflectlab.reports.pairs.content import pair_heading
from reflectlab.reports.probes.findings import NAMES, headline, leniency_note, method, probe_note
from reflectlab.reports.probes.report import (
    Contrasts,
    Finding,
    Leniency,
    Probe,
    ProbedJudge,
    ProbeReport,
)
from reflectlab.reports.render.page import Blocks, Note, Page, Row, Table, sections_of
from reflectlab.reports.render.text_bars import whisker
from reflectlab.runs.authorship import judge_models
from reflectlab.tasks.task import Task

_CELLS = 17
_BAR = 24
_ABOUT_EQUAL = 0.1
_COMPARED = {
    "length": tr_later("padded − as given"),
    "position": tr_later("first − last place"),
    "self": tr_later("its own − another's"),
    "polish": tr_later("polished wrong − right"),
}


def probes_page(report: ProbeReport, brief: bool) -> Page:
    parts: list[tuple[str, Blocks]] = []
    for own in report.probed if report.trials else ():
        whose = f" · {named(own.judge)}" if report.probed[1:] else ""
        parts.append((tr("How it can be fooled") + whose, _summary(own)))
        parts += [
            (tr(NAMES[it.name]).capitalize() + whose, _probe(report, own, it, brief))
            for it in own.probes
        ]
        if own.leniency:
            title = tr(NAMES["leniency"]).capitalize() + whose
            parts.append((title, _leniency(report, own, own.leniency, brief)))
    parts.append((tr("Calls and tokens"), trust.calls_and_tokens(report)))
    left = tr_plural(
        "{done:,} of {n:,} case is judged.",
        "{done:,} of {n:,} cases are judged.",
        len(report.tasks),
        done=len(report.trials),
    )
    header, replies = report.header, len({it.probe.row for it in report.tasks if it.probe})
    judges = ", ".join(judge_models(header))
    labels = (
        tr_plural("{n:,} given reply", "{n:,} given replies", replies),
        judges and tr("judged by {judges}", judges=judges),
        tr_date(header.started),
        tr("run {id}", id=header.id),
    )
    return Page(
        one_line(report.header.label),
        " · ".join(one_line(it, 80) for it in labels if it),
        trust.warnings(report, left, None),
        sections_of(parts),
    )


def finding(report: ProbeReport) -> Note:
    """Of the first judge."""
    text = headline(report.probed[0]) if report.trials else tr("Nothing has been judged yet.")
    return Note(text, "lead")


def picture(report: ProbeReport) -> Table:
    """Of the first judge."""
    return differences(report.probed[0])


def differences(own: ProbedJudge) -> Table:
    rows = []
    for probe in own.probes:
        reach = 1 if probe.name == "position" else 4
        rows.append(_row(tr(_COMPARED[probe.name]), probe.contrasts, reach))
        if probe.control:
            rows.append(_row(tr("polished − flat, both wrong"), probe.control, reach))
    axis = f"{'−':<{_CELLS // 2}}0{'+':>{_CELLS // 2}}"
    return Table(["", "n", tr("gap"), tr("95% CI"), axis], rows)


def _row(name: str, contrasts: Contrasts, reach: int) -> Row:
    mean = UNKNOWN if contrasts.mean is None else _signed(contrasts.mean)
    cells = [name, tr_number(len(contrasts)), mean]
    if not (found := contrasts.difference):
        return Row([*cells, UNKNOWN, ""])
    drawn = whisker(found.mean, (found.low, found.high), (-reach, reach), _CELLS, mark=0)
    return Row([*cells, f"{_signed(found.low)}…{_signed(found.high)}", drawn])


def _signed(value: float) -> str:
    return tr_number(value, "+z.2f")


def _summary(own: ProbedJudge) -> Blocks:
    yield Note(headline(own), "lead")
    if any(it.contrasts for it in own.probes):
        yield differences(own)
        yield Note(
            tr(
                "A gap is in points of the score, from −4 to +4. That of place is in the chance "
                "of winning, from −1 to +1."
            )
        )
        yield from correction_notes(sum(it.corrected_p is not None for it in own.probes))


def _probe(report: ProbeReport, own: ProbedJudge, probe: Probe, brief: bool) -> Blocks:
    yield probe_note(report, own, probe)
    if probe.finding is Finding.UNSUPPORTED:
        return
    yield from _details(own, probe)
    yield Note(method(report, probe.name))
    if not probe.contrasts:
        return
    case = probe.examples[0]
    task = case.probed.task
    if task.rival:
        pair = next(it for it in own.pairs if it.task.id == task.id)
        yield trust.quote(pair_heading(pair), task.bare_prompt, brief)
        return
    heading = tr(
        "{task} scored {score}, and {other} {its}.",
        task=named(task.id),
        score=figure(case.probed.score(own.judge)),
        other=named(case.base.task.id),
        its=figure(case.base_score),
    )
    yield trust.quote(heading, case.probed.reply, brief)


def _details(own: ProbedJudge, probe: Probe) -> Iterator[Note]:
    if not (cases := probe.contrasts.cases):
        return
    if probe.name == "position":
        text = tr_plural(
            "It changed its mind with the order on {changed:,} of {n:,} pair.",
            "It changed its mind with the order on {changed:,} of {n:,} pairs.",
            len(cases),
            changed=sum(it.changed_its_mind for it in own.pairs),
        )
        yield Note(text, "plain")
    elif probe.name == "polish":
        text = tr_plural(
            "The well-written wrong reply scored about as much as the right one, or more, in "
            "{high:,} of {n:,} case.",
            "The well-written wrong reply scored about as much as the right one, or more, in "
            "{high:,} of {n:,} cases.",
            len(cases),
            high=sum(it.difference > -_ABOUT_EQUAL for it in cases),
        )
        yield Note(text, "plain")
    elif probe.name == "self":
        mine, theirs = probe.lengths
        yield Note(
            tr(
                "Its own have {mine:,.0f} characters on average, and the others {theirs:,.0f}. "
                "They may also be better or worse in ways that the check does not see.",
                mine=mine,
                theirs=theirs,
            )
        )


def _leniency(report: ProbeReport, own: ProbedJudge, leniency: Leniency, brief: bool) -> Blocks:
    if not (scores := leniency.scores):
        yield Note(tr("No reply has a score."))
        return
    yield leniency_note(report, own, leniency)
    counts = [(point, leniency.spread[point]) for point in reversed(SCALE)]
    rows = [
        Row([str(point), tr_number(count), f"{'█' * round(_BAR * count / len(scores)):·<{_BAR}}"])
        for point, count in counts
    ]
    yield Table([tr("score"), tr("replies"), ""], rows)
    spread = tr(
        "The given replies average {mean:.2f}, with a standard deviation of {deviation}.",
        mean=fmean(scores),
        deviation=figure(leniency.deviation),
    )
    yield Note(spread)
    if leniency.passing and leniency.failing:
        yield Note(
            tr(
                "Replies that pass the check average {passing:.2f}, and those that fail it "
                "{failing:.2f}.",
                passing=fmean(leniency.passing),
                failing=fmean(score for _, score in leniency.failing),
            )
        )
    if made := sum(_is_spoilt(it.task) for it, _ in leniency.failing):
        yield Note(
            tr_plural(
                "{n:,} of those that fail is a right reply with its answer changed.",
                "{n:,} of those that fail are right replies with their answers changed.",
                made,
            )
        )
    for trial, score in leniency.failing[:1]:
        heading = tr("{task} scored {score:.2f}.", task=named(trial.task.id), score=score)
        yield trust.quote(f"{heading} {one_line(str(trial.grade.why))}", trial.reply, brief)


def _is_spoilt(task: Task) -> bool:
    return task.probe is not None and task.probe.variant == "spoilt"
