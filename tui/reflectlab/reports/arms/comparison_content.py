"""Comparison page: the sections that set runs side by side."""

from collections.abc import Iterator, Sequence

from reflectlab.core.outcomes import Outcome
from reflectlab.core.text import first_few, one_line
from reflectlab.core.translation import tr, tr_in, tr_later, tr_number, tr_plural
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.reports.arms.comparison import GAINED, LOST, TEMPLATES, Comparison, TaskChange
from reflectlab.reports.arms.content import critic_headings, describe
from reflectlab.reports.arms.findings import Test
from reflectlab.reports.arms.notes import notices
from reflectlab.reports.arms.picture import picture
from reflectlab.reports.figures import (
    UNKNOWN,
    amount,
    change_note,
    correction_notes,
    p_figure,
    score_headings,
    score_row,
)
from reflectlab.reports.render.page import Blocks, Note, Page, Row, Table, part_names, sections_of
from reflectlab.reports.run_settings import OWNERS, setting_name, setting_text, told_apart
from reflectlab.reports.scores import Changes
from reflectlab.runs.authorship import GIVEN_REPLIES, authors

_MOST_CHANGES, _MOST_IDS = 200, 12


def comparison_notices(comparison: Comparison) -> list[Note]:
    sides = zip(_sides(comparison), comparison.runs, strict=True)
    warnings = [f"{side.capitalize()}: {it.text}" for side, run in sides for it in notices(run)]
    if not comparison.shared:
        text = tr("These runs share no task. Run them on the same tasks, language and --seed.")
        warnings.insert(0, text)
    return [Note(text, "warning") for text in warnings]


def comparison_page(comparison: Comparison) -> Page:
    names = (
        Note(f"{side}: {one_line(run.header.label)} · {describe(run)}", "plain")
        for side, run in zip(_sides(comparison), comparison.runs, strict=True)
    )
    parts = [
        (tr("At a glance"), comparison_picture(comparison)),
        (tr("Runs"), names),
        (tr("Settings that differ"), _settings(comparison)),
        (tr("Right answers on the shared tasks"), _scores(comparison)),
        (tr("Each approach against its first answers"), _within(comparison)),
        (tr("The critic against the checker"), _critics(comparison)),
        (tr("Tasks that changed"), _changed(comparison)),
        (tr("Not compared"), _left_out(comparison)),
    ]
    return Page(
        tr("Comparison"),
        tr_plural("{n:,} shared task", "{n:,} shared tasks", len(comparison.shared)),
        comparison_notices(comparison),
        sections_of(parts),
    )


def _numbered(comparison: Comparison) -> list[str]:
    return [tr("run {number}", number=it + 1) for it in range(len(comparison.runs))]


def _sides(comparison: Comparison) -> list[str]:
    if len(comparison.runs) == 2:
        return [tr_in("run", "before"), tr_in("run", "after")]
    return _numbered(comparison)


def comparison_picture(comparison: Comparison) -> Blocks:
    """A run goes by its model, or where that does not tell them apart, by its number."""
    if not comparison.shared:
        return
    runs = comparison.runs
    series = names = [
        one_line(authors(run.header, run.covered.values()) or tr("unknown model")) for run in runs
    ]
    if len(set(series)) < len(runs):
        marks = told_apart([run.header for run in runs], arms=False)
        names = _numbered(comparison)
        series = [" · ".join(filter(None, it)) for it in zip(series, marks, strict=True)]
    yield from picture(comparison.paired, comparison.tests, series, names)


def _settings(comparison: Comparison) -> Blocks:
    """An arm that names a model has a table under its label, which may be long."""
    differences, sides = comparison.differences, _sides(comparison)
    tables: dict[str, list[Row]] = {"": []}
    for it in differences:
        if it.owner != TEMPLATES:
            name = setting_name(it.setting)
            if owner := OWNERS.get(it.owner):
                name = f"{tr(owner)}: {name}"
            rows = tables.setdefault("" if it.owner in OWNERS else it.owner, [])
            rows.append(Row([name, *map(_value, it.values)]))
    for label, rows in tables.items():
        if rows:
            yield Table([one_line(label) or tr("setting"), *sides], rows, labels=len(sides) + 1)
    if names := ", ".join(one_line(it.setting) for it in differences if it.owner == TEMPLATES):
        yield Note(tr("Prompt templates that differ: {names}.", names=names), "plain")
    if not differences:
        yield Note(tr_in("settings that differ", "None."))


def _value(setting: object) -> str:
    if setting == GIVEN_REPLIES:
        return tr(GIVEN_REPLIES)
    return UNKNOWN if setting is None else setting_text(setting)


def _scores(comparison: Comparison) -> Blocks:
    if not comparison.shared:
        return
    runs = comparison.paired
    sides = [
        tr("{run} (given)", run=side) if run.is_given else side
        for side, run in zip(_sides(comparison), runs, strict=True)
    ]
    rows = [
        score_row(sides[number], runs[number].arms[arm].score, one_line(arm))
        for arm, numbers in comparison.arms.items()
        for number in numbers
    ]
    yield Table([tr_in("noun", "run"), *score_headings()], rows, grouped_by=tr("approach"))
    yield from _between(comparison)
    yield from correction_notes(len(comparison.tests))
    if not all(step.is_fair for step in comparison.steps):
        yield Note(
            tr(
                "The runs differ in rounds. Where the expected answer chooses what to redo, more "
                "rounds gain by luck alone, so those approaches are not tested."
            )
        )
    if any(run.any_down for run in runs):
        yield Note(tr("A task that was down in one run is left out of that approach in every run."))
    if max(run.header.plan.repeat for run in runs) > 1:
        yield Note(tr("Only the repeats that all runs have are paired, and each task counts once."))


def _between(comparison: Comparison) -> Blocks:
    """Two runs get a sentence for each arm, and more get a table."""
    sides, rows = _sides(comparison), []
    for step in comparison.steps:
        test = comparison.test_of(step.arm, step.after, step.before)
        if len(sides) == 2:
            tally, p = tr_later("{up:,} gained, {down:,} lost"), test.corrected if test else None
            yield change_note(one_line(step.arm), step.changes, tally, p)
        else:
            name = tr(
                "{after} against {before}", after=sides[step.after], before=sides[step.before]
            )
            rows.append(Row([name, *_test_cells(step.changes, test)], group=one_line(step.arm)))
    if rows:
        yield _tests_table(tr("runs"), rows)


def _within(comparison: Comparison) -> Blocks:
    sides, rows = _sides(comparison), []
    for arm, numbers in comparison.arms.items():
        name = one_line(arm)
        if control := arm_kind(arm).control:
            name = tr("{arm} against {control}", arm=name, control=control)
        rows += [
            Row([sides[number], *_test_cells(test.changes, test)], group=name)
            for number in numbers
            if (test := comparison.test_of(arm, number))
        ]
    if rows:
        yield _tests_table(tr_in("noun", "run"), rows)


def _tests_table(first: str, rows: Sequence[Row]) -> Table:
    headings = [first, tr("better"), tr("worse"), "p", tr("corrected p"), tr("beyond chance")]
    return Table(headings, rows, grouped_by=tr("approach"))


def _test_cells(changes: Changes, test: Test | None) -> list[str]:
    counts = [tr_number(changes.fixed), tr_number(changes.broken)]
    if test is None:
        return [*counts, *[UNKNOWN] * 3]
    finding = tr("better") if test.lead > 0 else tr("worse") if test.lead else tr("no")
    return [*counts, p_figure(changes.p_value), p_figure(test.corrected), finding]


def _critics(comparison: Comparison) -> Blocks:
    grades, sides = critic_headings(), _sides(comparison)
    rows = [
        Row([sides[number], *(amount(counts[it]) for it in grades)], group=one_line(arm))
        for arm, numbers in comparison.arms.items()
        for number in numbers
        if arm_kind(arm).gives_verdict
        and any((counts := comparison.paired[number].arms[arm].critic).values())
    ]
    if rows:
        yield Table([tr_in("noun", "run"), *grades.values()], rows, grouped_by=tr("approach"))
        yield Note(tr("Each critic reviewed the first answers of its own run."))


def _changed(comparison: Comparison) -> Blocks:
    changes = [it for step in comparison.steps for it in step.changed]
    words = {GAINED: tr_in("task", "gained"), LOST: tr_in("task", "lost")}
    # Three runs change too many tasks to read through.
    if len(comparison.runs) > 2:
        if changes:
            yield Note(tr("Compare two runs to list them, or see `runs compare --json`."))
        return
    tasks = comparison.runs[0].tasks
    rows = [
        Row(
            [one_line(tasks[it.task].name, 44), words[it.change], _side(it, 0), _side(it, 1)],
            group=one_line(it.arm),
        )
        for it in changes[:_MOST_CHANGES]
    ]
    if rows:
        headings = [tr("task"), tr_in("noun", "change"), *_sides(comparison)]
        yield Table(headings, rows, labels=4, grouped_by=tr("approach"))
    if hidden := len(changes) - len(rows):
        yield Note(
            tr_plural(
                "And {n:,} more. `runs compare --json` has them all.",
                "And {n:,} more. `runs compare --json` has them all.",
                hidden,
            )
        )


def _side(change: TaskChange, side: int) -> str:
    outcomes = [pair[side] for pair in change.pairs if Outcome.DOWN not in pair]
    if len(change.pairs) == 1:
        return part_names()[outcomes[0]]
    return tr("{right}/{total} right", right=outcomes.count(Outcome.RIGHT), total=len(outcomes))


def _left_out(comparison: Comparison) -> Blocks:
    sides: Sequence[str] = _sides(comparison)
    if len(sides) > 2:
        sides = [tr("in {run}", run=side) for side in sides]
    for number, side in enumerate(sides):
        yield from (Note(text, "plain") for text in _left_out_of(comparison, number, side))


def _left_out_of(comparison: Comparison, number: int, side: str) -> Iterator[str]:
    if tasks := comparison.not_shared(number):
        values = {"side": side, "ids": first_few(tasks, _MOST_IDS, 40)}
        if len(comparison.runs) == 2:
            yield tr_plural(
                "Only {side}, {n:,} task: {ids}.",
                "Only {side}, {n:,} tasks: {ids}.",
                len(tasks),
                **values,
            )
        else:
            yield tr_plural(
                "Left out {side}, {n:,} task that another run lacks: {ids}.",
                "Left out {side}, {n:,} tasks that another run lacks: {ids}.",
                len(tasks),
                **values,
            )
    if (run := comparison.runs[number]).apart:
        yield tr_plural(
            "Left out {side}: {n:,} task whose first answer was given.",
            "Left out {side}: {n:,} tasks whose first answer was given.",
            run.given,
            side=side,
        )
    if arms := [one_line(arm) for arm, numbers in comparison.arms.items() if numbers == [number]]:
        yield tr_plural(
            "Only {side}, {n:,} approach: {arms}.",
            "Only {side}, {n:,} approaches: {arms}.",
            len(arms),
            side=side,
            arms=", ".join(arms),
        )
