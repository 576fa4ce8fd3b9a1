"""Sections of a run's report, written once for every format."""

from fractions import Fraction
from itertools import islice

from reflectlab.core.outcomes import CriticGrade, Outcome
from reflectlab.core.shipped_names import tr_name
from reflectlab.core.steps import Arm, ArmLabel
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_date, tr_in, tr_later, tr_number, tr_plural
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.reports.arms import notes
from reflectlab.reports.arms.labels import about_the_labels
from reflectlab.reports.arms.picture import picture
from reflectlab.reports.arms.report import Report
from reflectlab.reports.arms.task_content import about_the_agent, about_the_facts
from reflectlab.reports.figures import (
    UNKNOWN,
    amount,
    arms_legend,
    change_note,
    correction_notes,
    figure,
    out_of,
    percent,
    score_headings,
    score_row,
    tokens,
)
from reflectlab.reports.render.page import (
    OUTCOME_PARTS,
    TOKEN_PARTS,
    Blocks,
    Note,
    Page,
    Row,
    Section,
    Stack,
    Table,
    part_headings,
    sections_of,
)
from reflectlab.reports.scores import ArmScore
from reflectlab.runs.authorship import authors

Groups = list[tuple[str, list[str]]]
GROUPS_ON_SCREEN = 30


def report_page(report: Report, most_groups: int | None = None) -> Page:
    sections = [it for part in report.parts for it in _sections(part, most_groups)]
    return Page(
        one_line(report.header.shown_title), describe(report), notes.notices(report), sections
    )


def _sections(report: Report, most_groups: int | None) -> list[Section]:
    named = (
        (one_line(tr_name(name)) or tr("(no group)"), tasks)
        for name, tasks in report.groups.items()
    )
    groups = list(islice(named, most_groups)) if len(report.groups) > 1 else []
    parts = [
        (tr("At a glance"), _lead(report)),
        (tr("The agent"), about_the_agent(report, most_groups)),
        (tr("Right answers"), _scores(report)),
        (tr("Overruled by a person"), _overruled(report)),
        (tr("Fixed and broken"), _changes(report)),
        (tr("Outcomes"), _outcomes(report)),
        (tr("Labels"), about_the_labels(report, brief=most_groups is not None)),
        (tr("Facts"), about_the_facts(report)),
        (tr("By group"), _by_group(report, groups)),
        *((_critic_title(report, arm), _critic(report, arm, groups)) for arm in report.critic_arms),
        (tr("Tokens"), _tokens(report)),
        (tr("Round by round"), _rounds(report)),
        (tr("Spread between repeats"), _repeats(report)),
    ]
    if report.is_given:
        parts = [(tr("{title} (given replies)", title=title), part) for title, part in parts]
    return sections_of(parts)


def _critic_title(report: Report, arm: ArmLabel) -> str:
    if report.critic_arms == [Arm.CRITIC]:
        return tr("The critic against the checker")
    return tr("The critic against the checker: {arm}", arm=one_line(arm))


def describe(report: Report) -> str:
    header = report.header
    facts = (
        tr_plural("{n:,} task", "{n:,} tasks", len(report.tasks) + report.lost),
        None if report.is_given else header.plan.agent,
        authors(header, report.tasks.values()),
        header.plan.prompt and tr("prompt {name}", name=header.plan.prompt),
        tr_date(header.started),
        header.id and tr("run {id}", id=header.id),
    )
    return " · ".join(one_line(fact, 80) for fact in facts if fact)


def _added_arms(report: Report) -> dict[ArmLabel, ArmScore]:
    return {arm: own for arm, own in report.arms.items() if arm != Arm.NONE}


def picture_of(report: Report) -> Blocks:
    name = one_line(authors(report.header, report.covered.values()) or tr("unknown model"))
    return picture([report], list(report.tests.values()), [name], [name])


def _has_picture(report: Report) -> bool:
    """One point is no picture."""
    return len(report.arms) > 1 and len(report.agent_tasks) < len(report.covered)


def _lead(report: Report) -> Blocks:
    if _has_picture(report):
        yield from picture_of(report)


def _scores(report: Report) -> Blocks:
    rows = [score_row(report.label(arm), own.score) for arm, own in report.arms.items()]
    means = [own.mean_score for own in report.arms.values()]
    if has_means := any(mean is not None for mean in means):
        rows = [
            Row([*row.cells, figure(mean)], row.bar) for row, mean in zip(rows, means, strict=True)
        ]
    yield Table([tr("approach"), *score_headings(), *[tr("mean score")] * has_means], rows)
    if not (report.is_given or _has_picture(report)):
        yield Note(arms_legend(report.arms))
    if has_means:
        yield Note(tr("The mean score, from 0 to 1, gives credit for part of an answer."))
    yield from notes.about_the_scores(report)


def _overruled(report: Report) -> Blocks:
    rows = []
    for arm, own in report.arms.items() if report.overrules else ():
        count, theirs = report.after_overrules(arm)
        if count:
            rows.append(
                Row([report.label(arm), tr_number(count), out_of(own.score), out_of(theirs)])
            )
    if rows:
        yield Table(
            [tr("approach"), tr("overruled"), tr("by the checker"), tr("by the person")], rows
        )
        yield Note(tr("Every other figure here is the checker's."))


def _changes(report: Report) -> Blocks:
    if arms := _added_arms(report):
        corrected = {arm: test.corrected for arm, test in report.tests.items()}
        for arm, own in arms.items():
            tally = tr_later("{up:,} fixed, {down:,} broken")
            p = None if arm_kind(arm).uses_key else corrected.get(arm)
            yield change_note(report.label(arm), own.changes, tally, p)
        for arm in arms:
            if versus := report.against_control(arm, report.covered):
                pair = tr(
                    "{arm} against {control}", arm=one_line(arm), control=arm_kind(arm).control
                )
                tally = tr_later("{up:,} better, {down:,} worse")
                yield change_note(pair, versus, tally, corrected.get(arm))
        yield from correction_notes(len(corrected))
        yield from notes.about_the_changes(report)


def _outcomes(report: Report) -> Blocks:
    rows = []
    for arm, own in report.arms.items():
        counts = [own.score.outcomes[outcome] for outcome in Outcome]
        shares = (float(part / (report.tasks_in(arm) or 1)) for part in counts)
        bar = Stack(dict(zip(OUTCOME_PARTS, shares, strict=True)))
        rows.append(Row([report.label(arm), *map(amount, counts)], bar))
    yield Table([tr("approach"), *part_headings(OUTCOME_PARTS)], rows, legend=OUTCOME_PARTS)
    loops = (
        f"{report.label(arm)} {amount(it.loops)}" for arm, it in report.arms.items() if it.loops
    )
    if counts_by_arm := ", ".join(loops):
        yield Note(
            tr("Cut off for repeating themselves in a loop: {counts}.", counts=counts_by_arm)
        )


def _by_group(report: Report, groups: Groups) -> Blocks:
    if not groups:
        return
    labels = {arm: report.label(arm) for arm in report.arms}
    rows = [
        score_row(label, report.score_of(tasks, arm).score, name)
        for name, tasks in groups
        for arm, label in labels.items()
    ]
    yield Table([tr("approach"), *score_headings()], rows, grouped_by=tr("group"))
    if hidden := len(report.groups) - len(groups):
        yield Note(
            tr_plural(
                "And {n:,} more group. An export has them all.",
                "And {n:,} more groups. An export has them all.",
                hidden,
            )
        )


def critic_headings() -> dict[CriticGrade, str]:
    return {
        CriticGrade.CAUGHT: tr("caught"),
        CriticGrade.MISSED: tr("missed"),
        CriticGrade.FALSE_ALARM: tr("false alarm"),
        CriticGrade.AGREED: tr("agreed"),
        CriticGrade.NO_VERDICT: tr("no verdict"),
    }


def _critic(report: Report, arm: ArmLabel, groups: Groups) -> Blocks:
    whole = report.arms[arm]
    if not any(whole.critic.values()):
        return
    grades = critic_headings()
    scores = [(name, report.score_of(tasks, arm)) for name, tasks in groups]
    rows = [
        Row([name, *(amount(own.critic[grade]) for grade in grades)])
        for name, own in (*scores, (tr("all tasks"), whole))
    ]
    yield Table([tr("group"), *grades.values()], rows)
    yield from notes.about_the_critic(report, arm)


def _tokens(report: Report) -> Blocks:
    if agent := report.header.plan.agent:
        yield Note(
            tr("Not reported: {agent} calls its model by itself.", agent=one_line(agent)), "plain"
        )
        return
    counts = [own.usage for own in report.arms.values()]
    most = max(usage.total for usage in counts) or 1
    priced = bool(_added_arms(report))
    rows = [_cost_row(report, arm, most, priced) for arm in report.arms]
    headings = [
        tr("approach"),
        tr("calls"),
        *part_headings(TOKEN_PARTS),
        *[tr("per net fix")] * priced,
    ]
    yield Table(headings, rows, legend=TOKEN_PARTS)
    said = []
    if priced:
        said.append(
            tr("+ is what an approach added. A net fix is a fixed answer less a broken one.")
        )
    if report.header.plan.repeat > 1:
        said.append(tr("Calls, tokens and net fixes cover every repeat."))
    if any(usage.estimated for usage in counts):
        said.append(tr("~ marks tokens that the server did not count."))
    if said:
        yield Note(" ".join(said))


def _cost_row(report: Report, arm: ArmLabel, most: int, priced: bool) -> Row:
    own, name = report.arms[arm], report.label(arm)
    usage, added = own.usage, "" if arm == Arm.NONE else "+"
    sides = usage.tokens_in, usage.tokens_out
    cells = [
        name,
        f"{added}{tr_number(own.calls)}",
        *(added + tokens(side, usage) for side in sides),
    ]
    return Row(
        [*cells, _price_of_a_fix(arm, own)] if priced else cells,
        Stack({name: side / most for name, side in zip(TOKEN_PARTS, sides, strict=True)}),
    )


def _price_of_a_fix(arm: ArmLabel, own: ArmScore) -> str:
    if arm == Arm.NONE or not own.changes.paired:
        return UNKNOWN
    return tr("no net fix") if (each := own.tokens_per_net_fix) is None else tokens(each, own.usage)


def _rounds(report: Report) -> Blocks:
    if report.header.plan.rounds == 1:
        return
    rows = []
    for arm, own in _added_arms(report).items():
        for number, it in enumerate(own.by_round, 1):
            standing = [str(number), out_of(it.score), amount(it.score.down), amount(it.ran)]
            cost = (tokens(side, it.usage) for side in (it.usage.tokens_in, it.usage.tokens_out))
            rows.append(Row([*standing, *cost], score_row("", it.score).bar, report.label(arm)))
    if rows:
        yield Table(
            [
                tr("round"),
                *part_headings((Outcome.RIGHT, Outcome.DOWN)),
                tr_in("tasks", "ran"),
                *part_headings(TOKEN_PARTS),
            ],
            rows,
            grouped_by=tr("approach"),
        )
        yield Note(
            tr("A task that stopped earlier keeps its last outcome, and costs nothing more.")
        )


def _repeats(report: Report) -> Blocks:
    if report.header.plan.repeat == 1:
        return
    rows = []
    for arm, own in report.arms.items():
        shares = [it.share for it in own.by_repeat.values() if it.share is not None]
        if shares and own.score.share is not None:
            spread = (f"{percent(it)}%" for it in (min(shares), own.score.share, max(shares)))
            down = sum((it.down for it in own.by_repeat.values()), Fraction())
            rows.append(Row([report.label(arm), *spread, amount(down), tr_number(own.unsteady)]))
    if rows:
        yield Table(
            [
                tr("approach"),
                tr("worst"),
                tr("mean"),
                tr("best"),
                *part_headings([Outcome.DOWN]),
                tr("unsteady"),
            ],
            rows,
        )
        yield Note(
            tr(
                "The share right in the worst and the best repeat, with down counted over all of "
                "them. An unsteady task was right in some repeats and not in others."
            )
        )
