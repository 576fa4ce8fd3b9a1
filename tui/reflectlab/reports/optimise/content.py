"""The optimisation report, written once for every format, with the unseen figure first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from reflectlab.core.outcomes import OUTCOME_FAULTS, CheckFault, Outcome
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later, tr_number, tr_plural
from reflectlab.patterns.optimise.proposals import Dropped
from reflectlab.patterns.optimise.trials import CHECK, FEW_SHOT
from reflectlab.reports.arms.notes import measured_the_limit
from reflectlab.reports.figures import UNKNOWN, figure, named, p_text, tokens
from reflectlab.reports.judges import trust_content as trust
from reflectlab.reports.judges.trust_content import how_it_scores
from reflectlab.reports.optimise.facts_check import Wrapped
from reflectlab.reports.optimise.headline import few_shot_gain, headline, interval_text
from reflectlab.reports.optimise.lineage import own_words
from reflectlab.reports.optimise.prompt_score import PromptScore, Reward, Way
from reflectlab.reports.optimise.report import BEST_OF, REWRITTEN, OptimiseReport
from reflectlab.reports.render.page import (
    TOKEN_PARTS,
    Blocks,
    Interval,
    Note,
    Page,
    Plots,
    Point,
    Row,
    Scatter,
    Table,
    part_headings,
    sections_of,
)
from reflectlab.reports.render.scatter import DOT, SEVERAL, scatter
from reflectlab.tasks.prompts.examples import TRAINING, UNSEEN, VARIANT
from reflectlab.tasks.prompts.instructions import BASE

STAR = "★"
_REWARDS_ON_SCREEN = 2
_HARDLY_APART = 0.1
_CUT_OFF = OUTCOME_FAULTS[Outcome.CUT_OFF]
_WHY_DROPPED = {
    Dropped.CUT_OFF: tr_later("{name} was cut off."),
    Dropped.REPEAT: tr_later("{name} was the same as another prompt."),
    Dropped.EMPTY: tr_later("{name} was empty."),
}


def optimise_page(report: OptimiseReport, brief: bool) -> Page:
    # With every prompt on the unseen examples, the tables say all that a lineage would.
    in_full, nothing = report.settings.tests_every_prompt, iter(())
    has_more_ways = in_full or report.settings.shots or report.settings.samples
    opening = (
        [(tr("Result"), chain(_finding(report), _winners(report)))]
        if in_full
        else [
            (tr("Result"), _finding(report)),
            (tr("Lineage"), _lineage(report)),
            (tr("On the unseen examples"), _winners(report)),
        ]
    )
    parts = [
        *opening,
        (tr("With the wrapper"), _with_the_wrapper(report) if report.wrapper else nothing),
        (tr("Which judge deserves trust"), _which_judge(report, brief)),
        (
            tr("Rewritten prompts, few-shot and best-of-N"),
            _ways(report) if has_more_ways else nothing,
        ),
        (tr("Every prompt on the unseen examples"), _board(report, UNSEEN)),
        (tr("Every prompt on the training examples"), _board(report, TRAINING)),
        (tr("Faults"), _faults(report)),
        (tr("Where judge and check disagree most"), trust.disagreements(report, brief)),
        (tr("How the judges scored"), trust.kinds_of_score(report) if report.judges else nothing),
        (tr("The prompts"), _texts(report, brief)),
        (tr("Calls and tokens"), trust.calls_and_tokens(report)),
    ]
    training, unseen = (len(report.examples[split]) for split in (TRAINING, UNSEEN))
    sizes = (
        tr_plural("{n:,} training example", "{n:,} training examples", training),
        tr_plural("{n:,} unseen example", "{n:,} unseen examples", unseen),
    )
    left = tr("Figures are over the replies that are in, so they may not be comparable yet.")
    return Page(
        one_line(report.header.label),
        trust.subtitle(report, *sizes),
        trust.warnings(report, left, _token_limit(report)),
        sections_of(parts),
    )


def _token_limit(report: OptimiseReport) -> str | None:
    if cut := trust.many_cut_off(report.trials):
        finding = tr("{cut:,} of {total:,} replies were cut off.", cut=cut[0], total=cut[1])
        return f"{finding} {measured_the_limit(report.header)}"
    for name in (report.best or BASE, BASE):
        if cut := trust.many_cut_off(report.score_of(name, UNSEEN).trials):
            finding = tr(
                "{cut:,} of {total:,} unseen replies of {name} were cut off.",
                cut=cut[0],
                total=cut[1],
                name=name,
            )
            return f"{finding} {measured_the_limit(report.header)}"
    return None


def _cut_off_and_down(own: PromptScore) -> list[str]:
    return [tr_number(own.cut_off), tr_number(own.down)]


def _chooser(report: OptimiseReport, by: str) -> str:
    return tr("{judge} (few scores)", judge=named(by)) if by in report.doubts else named(by)


def _table(headings: Sequence[str], rows: Sequence[Row], labels: int = 1) -> Table:
    """Each row ends in its counts of cut off and down. The headline says when there are none."""
    if any(cell != "0" for row in rows for cell in row.cells[len(headings) :]):
        return Table([*headings, *part_headings((Outcome.CUT_OFF, Outcome.DOWN))], rows, labels)
    return Table(headings, [replace(row, cells=row.cells[: len(headings)]) for row in rows], labels)


def _finding(report: OptimiseReport) -> Blocks:
    yield headline(report)
    yield from few_shot_gain(report)


def _lineage(report: OptimiseReport) -> Blocks:
    whole, candidates = len(report.examples[TRAINING]), report.candidates
    rows = [
        Row(
            [
                f"{it.name} {STAR}" if it.state == "chosen" else it.name,
                it.parent or UNKNOWN,
                it.standing,
                f"+{tr_number(it.words('added'))} −{tr_number(it.words('removed'))}"
                if it.changes
                else UNKNOWN,
                figure(it.training.mean()),
                f"{tr_number(len(it.training.trials))}/{tr_number(whole)}",
            ]
        )
        for it in candidates
    ]
    headings = [tr("prompt"), tr("parent"), tr("fate"), tr("words"), tr("training"), tr("examples")]
    yield Table(headings, rows, labels=3)
    by_name, line = {it.name: it for it in candidates}, list[Note]()
    step = by_name[report.best or report.leader or BASE]
    while step.parent in by_name and len(line) < len(candidates):
        line.append(Note(f"{step.parent} → {step.name}: {step.main_change}", "plain"))
        step = by_name[step.parent]
    yield from reversed(line)
    notes = [tr("The search chose on these scores, so they look better than they are.")]
    if Dropped.BEHIND in report.dropped.values():
        notes.append(
            tr(
                "A prompt that fell behind ran first on what its parent found hard, so its score "
                "cannot be set beside the others."
            )
        )
    if (proposer := report.proposer) and proposer != report.header.model_name():
        notes.append(tr("The proposals were written by {model}.", model=one_line(proposer)))
    yield Note(" ".join(notes))


def _winners(report: OptimiseReport) -> Blocks:
    chosen = [(name, _chooser(report, by)) for by, name in report.winners.items() if name]
    if chosen:
        chosen = chosen if BASE in report.winners.values() else [(BASE, UNKNOWN), *chosen]
        rows = [_winner_row(report, name, by) for name, by in chosen]
        headings = [tr("prompt"), tr("chosen by"), tr("unseen"), tr("95% CI"), "+/−", "p"]
        yield _table(headings, rows, labels=2)
        yield from (Note(doubt, "warning") for doubt in report.doubts.values())
        scale = (
            tr("Unseen is the check's mean score, from 0 to 1.")
            if report.goal == CHECK
            else tr(
                "Unseen is the mean score from {judge}. A prompt can please a judge and be no "
                "better, so read some replies.",
                judge=named(report.goal),
            )
        )
        signs = tr(
            "+ and − count the examples on which a prompt did better and worse than the base, and "
            "p is how often luck alone would set two equal prompts so far apart (a sign test)."
        )
        yield Note(f"{tr('Each evaluator chose on the training examples alone.')} {scale} {signs}")
        yield from how_it_scores(report.tasks)


def _winner_row(report: OptimiseReport, name: str, by: str) -> Row:
    own = report.score_of(name, UNSEEN)
    duel, mean = own.against(report.score_of(BASE, UNSEEN)), own.mean()
    versus = [str(duel), p_text(duel.p_value).removeprefix("p").lstrip(" =")]
    cells = [name, by, figure(mean), interval_text(own)]
    cells += versus if name != BASE and duel.pairs else [UNKNOWN] * 2
    cells += _cut_off_and_down(own)
    if mean is None:
        return Row(cells)
    return Row(cells, Interval(*map(own.along_bar, (mean, *own.interval))))


def _with_the_wrapper(report: OptimiseReport) -> Blocks:
    split = UNSEEN if report.score_of(BASE, UNSEEN).trials else TRAINING
    rows = [
        Row([name, *Wrapped(bare).cells, *_cut_off_and_down(bare)])
        for name in report.texts
        if (bare := report.score_of(name, split)).trials
    ]
    if rows:
        yield _table([tr("prompt"), *Wrapped.headings()], rows)
        which = (
            tr("The check on the unseen examples.")
            if split == UNSEEN
            else tr("The check on the training examples.")
        )
        yield Note(f"{which} {Wrapped.explanation()}")


def _which_judge(report: OptimiseReport, brief: bool) -> Blocks:
    if not any(it.cases for it in report.agreements):
        return
    rows, undefined = [], False
    for it in report.agreements:
        over_prompts = report.prompt_correlation(it.judge)
        undefined |= None in (over_prompts, it.correlation)
        correlations = (
            trust.correlation(over_prompts, len(report.prompt_means(it.judge))),
            trust.correlation(it.correlation, len(it.cases)),
        )
        rows.append(Row([named(it.judge), *correlations, *trust.means_by_outcome(report, it)]))
    headings = [tr_in("heading", "judge"), tr("ρ prompts"), tr("ρ replies")]
    yield Table([*headings, *trust.outcome_headings(report)], rows)
    for judge in report.judges:
        yield from _rewards(report, judge, brief)
        yield from _weaknesses(report, judge)
    yield from _about_the_correlations(report, undefined)
    if plots := list(_plots(report)):
        yield Plots(plots)
        yield Note(
            tr(
                "Each prompt's means on the training examples. B is the base, a digit is that "
                "variant, and any {mark} is several.",
                mark=SEVERAL,
            )
        )


def fault_text(fault: CheckFault) -> str:
    return one_line(str(fault.text), 64)


def _rewards(report: OptimiseReport, judge: str, brief: bool) -> Iterator[Note]:
    own = [it for it in report.rewards if it.judge == judge]
    told = own[: _REWARDS_ON_SCREEN if brief else None]
    yield from (Note(reward_text(report, it), "bad") for it in told)
    if rest := ", ".join(f"{it.prompt} ({fault_text(it.fault)})" for it in own[len(told) :]):
        yield Note(tr("It also rewards these, despite a fault: {prompts}.", prompts=rest), "bad")


def reward_text(report: OptimiseReport, reward: Reward) -> str:
    own, rival = (report.score_of(name, TRAINING) for name in (reward.prompt, reward.rival))
    return tr_plural(
        "{judge} rewards {prompt}, which has the fault “{fault}” in {times:,} of {n:,} training "
        "reply: {mean}, above {rival_mean} for {rival}, which has it in {rival_times:,}.",
        "{judge} rewards {prompt}, which has the fault “{fault}” in {times:,} of {n:,} training "
        "replies: {mean}, above {rival_mean} for {rival}, which has it in {rival_times:,}.",
        len(own.trials),
        judge=named(reward.judge),
        fault=fault_text(reward.fault),
        prompt=reward.prompt,
        times=own.faults[reward.fault],
        mean=figure(own.mean(reward.judge)),
        rival=reward.rival,
        rival_times=rival.faults[reward.fault],
        rival_mean=figure(rival.mean(reward.judge)),
    )


def _weaknesses(report: OptimiseReport, judge: str) -> Iterator[Note]:
    chosen, best = report.winners.get(judge), report.winners.get(CHECK)
    if not (chosen and best) or judge in report.doubts:
        return
    own, rival = report.score_of(chosen, TRAINING), report.score_of(best, TRAINING)
    # A fault in a named part is told as a reward, and cut-off replies are counted apart.
    for fault in (it for it in own.worse_than(rival) if not it.name and it != _CUT_OFF):
        text = tr_plural(
            "{judge} chose {prompt}, which has the fault “{fault}” in {times:,} of {n:,} "
            "training reply, against {rival_times:,} for {rival}.",
            "{judge} chose {prompt}, which has the fault “{fault}” in {times:,} of {n:,} "
            "training replies, against {rival_times:,} for {rival}.",
            len(own.trials),
            judge=named(judge),
            fault=fault_text(fault),
            prompt=chosen,
            times=own.faults[fault],
            rival=best,
            rival_times=rival.faults[fault],
        )
        yield Note(text, "bad")
    means = [judged for _, judged in report.prompt_means(judge).values()]
    if means[1:] and max(means) - min(means) < _HARDLY_APART:
        text = tr(
            "{judge} hardly tells the prompts apart: its means run only from {low:.2f} to "
            "{high:.2f}.",
            judge=named(judge),
            low=min(means),
            high=max(means),
        )
        yield Note(text, "plain")


def _about_the_correlations(report: OptimiseReport, undefined: bool) -> Iterator[Note]:
    meaning = tr(
        "ρ says whether the judge ranks as the check does: 1 is alike, 0 is unrelated and −1 is "
        "reversed. It is Spearman's correlation, over the prompts' means on the training examples "
        "and over the replies. Then comes the judge's mean for those that passed the check, and "
        "for the rest."
    )
    sizes = tr_plural(
        "Brackets hold how many prompts or replies the judge scored, of {n:,} reply, with "
        "{down:,} down.",
        "Brackets hold how many prompts or replies the judge scored, of {n:,} replies, with "
        "{down:,} down.",
        len(report.trials),
        down=report.down,
    )
    caveat = tr("ρ is undefined when either side never varies.") if undefined else ""
    yield Note(f"{meaning} {sizes} {caveat}".strip())
    if (own := report.own_judges) == report.judges:
        yield Note(
            tr("Every judge is the author's own model, and a model tends to favour its work.")
        )
    elif own:
        yield Note(
            tr(
                "The judge of {judges} is the author's own model, and a model tends to favour "
                "its work.",
                judges=", ".join(map(named, own)),
            )
        )


def _plots(report: OptimiseReport) -> Iterator[Scatter]:
    for judge in report.judges:
        if len(means := report.prompt_means(judge)) > 1:
            yield scatter(
                named(judge), [Point(*at, _mark(name), name) for name, at in means.items()]
            )


def _mark(name: str) -> str:
    number = name.removeprefix(f"{VARIANT}-")
    return "B" if name == BASE else number if len(number) == 1 else DOT


def _ways(report: OptimiseReport) -> Blocks:
    if not report.ways:
        return
    base = report.score_of(BASE, UNSEEN)
    headings = [tr("way"), tr("unseen"), tr("95% CI"), "+/−", tr("calls")]
    rows = [_way_row(report, way, base) for way in report.ways]
    yield _table([*headings, *part_headings(TOKEN_PARTS)], rows)
    yield Note(
        tr("Calls and tokens are for each use. A + adds judge calls, whose tokens are counted.")
        if any(way.judge_counted for way in report.ways)
        else tr("Calls and tokens are for each use. A + adds judge calls, without their tokens.")
    )
    methods = {way.method for way in report.ways}
    if FEW_SHOT in methods:
        yield Note(
            tr("Few-shot is the base with examples, chosen once from training replies that passed.")
        )
    elif report.settings.shots and FEW_SHOT not in report.texts:
        yield Note(tr("There is no few-shot prompt, because no training reply passed the check."))
    if BEST_OF in methods:
        method = tr_plural(
            "Best-of-N samples the base {n} time at each use, and keeps one.",
            "Best-of-N samples the base {n} times at each use, and keeps one.",
            report.settings.samples,
        )
        by_the_judge = tr("Luck alone lifts the row of the judge that also gives the score.")
        caveat = tr(
            "Choosing by the check needs the expected answer, which a new example does not come "
            "with, and luck alone lifts that row above the base."
        )
        yield Note(f"{method} {caveat if report.goal == CHECK else by_the_judge}")


def _way_row(report: OptimiseReport, way: Way, base: PromptScore) -> Row:
    own, label = way.score, tr("rewritten") if way.method == REWRITTEN else way.name
    if way.chosen_by:
        label = tr("{way}, by {evaluator}", way=label, evaluator=_chooser(report, way.chosen_by))
        label += f" ({BASE})" if way.name == BASE else ""
    return Row(
        [
            label,
            figure(own.mean()),
            interval_text(own),
            UNKNOWN if way.name == BASE else str(own.against(base)),
            f"{way.calls} + {way.judge_calls}" if way.judge_calls else str(way.calls),
            *(tokens(side, way.usage) for side in way.tokens),
            *_cut_off_and_down(own),
        ]
    )


def _board(report: OptimiseReport, split: str) -> Blocks:
    if not (report.settings.tests_every_prompt or report.evaluators[1:]):
        return
    scores = {name: report.score_of(name, split) for name in report.texts}
    winners, whole = report.winners if split == TRAINING else {}, len(report.examples[split])
    rows = []
    for name, own in scores.items():
        marks = {by: f"{STAR} " for by, chosen in winners.items() if chosen == name}
        cells = [marks.get(by, "") + _mean_of(own, by) for by in report.evaluators]
        if own.trials or own.down:
            rows.append(
                Row(
                    [
                        name,
                        f"{tr_number(len(own.trials))}/{tr_number(whole)}",
                        *cells,
                        *_cut_off_and_down(own),
                    ]
                )
            )
    if not rows:
        return
    yield _table([tr("prompt"), tr("examples"), *map(named, report.evaluators)], rows)
    if winners:
        yield Note(
            tr(
                "{star} is each evaluator's choice, with ties going to the base. The best of "
                "several on the same examples looks better than it is.",
                star=STAR,
            )
        )
    if any(_lacks_some(own, by) for own in scores.values() for by in report.evaluators):
        yield Note(tr("Where some scores are missing, brackets hold how many the mean is of."))


def _lacks_some(own: PromptScore, evaluator: str) -> bool:
    return 0 < own.scored(evaluator) < len(own.trials)


def _mean_of(own: PromptScore, evaluator: str) -> str:
    mean = figure(own.mean(evaluator))
    return f"{mean} ({own.scored(evaluator)})" if _lacks_some(own, evaluator) else mean


def _faults(report: OptimiseReport) -> Blocks:
    scores = {name: own for name in report.texts if (own := report.overall(name)).trials}
    found = dict.fromkeys(fault for own in scores.values() for fault in own.faults)
    if not found:
        return
    ordered = sorted(found, key=lambda it: (not it.name, not it.costs, it == _CUT_OFF))
    columns = {it.column: named(str(it.label or it.text)) for it in ordered}
    rows = []
    for name, own in scores.items():
        of_each_reply = ({fault.column for fault in it.grade.faults} for it in own.trials)
        counts = Counter(column for its in of_each_reply for column in its)
        cells = (tr_number(counts[it]) if counts[it] else "·" for it in columns)
        rows.append(Row([name, tr_number(len(own.trials)), *cells]))
    yield Table([tr("prompt"), tr("replies"), *columns.values()], rows)
    yield Note(
        tr(
            "How many of a prompt's replies, training and unseen, have each fault. A name from "
            "the expected answer counts the replies that lack that part or get it wrong."
        )
    )


def _texts(report: OptimiseReport, brief: bool) -> Blocks:
    shown = {BASE, FEW_SHOT, *report.winners.values()}
    for name, text in report.texts.items():
        if brief and not (report.settings.tests_every_prompt or name in shown):
            continue
        chosen = ", ".join(_chooser(report, by) for by, it in report.winners.items() if it == name)
        heading = tr("{name}, chosen by {evaluators}", name=name, evaluators=chosen)
        said = own_words(text) or tr("(no instruction: the question alone)")
        yield trust.quote(heading if chosen else name, said, brief)
    if (dropped := report.dropped) and report.settings.tests_every_prompt:
        total = tr_plural(
            "{n:,} proposal was dropped.", "{n:,} proposals were dropped.", len(dropped)
        )
        reasons = (tr(_WHY_DROPPED[why], name=name) for name, why in dropped.items())
        yield Note(" ".join((total, *reasons)))
    if report.best and brief:
        command = f"reflectlab runs save {one_line(report.header.id)} NAME"
        yield Note(tr("To keep one: {command}", command=command))
