"""Figures, and the names beside them, as a report words them."""

from collections.abc import Iterable
from fractions import Fraction

from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import ArmLabel, Usage
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number, tr_plural
from reflectlab.patterns.arms.table import arm_kind, plain_words
from reflectlab.reports.render.page import Interval, Note, Row, Tone, part_headings
from reflectlab.reports.scores import Changes, Score
from reflectlab.reports.statistics import SIGNIFICANT
from reflectlab.reports.statistics import percent as percent

UNKNOWN = "–"
_SMALLEST_P = 0.0001
_LONGEST_NAME = 48


def named(name: str) -> str:
    return one_line(name, _LONGEST_NAME)


def figure(value: float | None) -> str:
    return UNKNOWN if value is None else tr_number(value, ".2f")


def amount(tasks: Fraction | float) -> str:
    """A count of tasks, which repeats can make fractional. A part never rounds to a whole."""
    if tasks == int(tasks):
        return tr_number(int(tasks))
    forms = (f",.{places}f" for places in range(1, 12))
    telling = (it for it in forms if format(float(tasks), it).partition(".")[2].strip("0"))
    return tr_number(float(tasks), next(telling, ",.0f"))


def out_of(score: Score) -> str:
    return f"{amount(score.right)}/{amount(score.scored)}"


def arms_legend(arms: Iterable[ArmLabel]) -> str:
    """What each short label stands for. Those of one kind share an entry."""
    kinds = dict.fromkeys(arm_kind(arm).name for arm in arms)
    return " · ".join(f"{kind}: {plain_words(kind)}" for kind in kinds)


def score_headings() -> list[str]:
    return [*part_headings((Outcome.RIGHT, Outcome.DOWN)), tr("share"), tr("95% CI")]


def score_row(label: str, score: Score, group: str = "") -> Row:
    cells = [label, out_of(score), amount(score.down)]
    if score.share is None:
        return Row([*cells, UNKNOWN, UNKNOWN], group=group)
    low, high = score.interval
    cells += [f"{percent(score.share)}%", f"{percent(low)}–{percent(high)}%"]
    return Row(cells, Interval(score.share, low, high), group)


def tokens(number: float, usage: Usage) -> str:
    return f"{usage.about}{tr_number(number, ',.0f')}"


def p_figure(p: float) -> str:
    """Rounding never makes it look like the threshold."""
    form = ".0e" if p < _SMALLEST_P else ".4g" if round(p, 3) == SIGNIFICANT else ".2g"
    return tr_number(p, form)


def p_text(p: float) -> str:
    return f"p < {tr_number(_SMALLEST_P)}" if p < _SMALLEST_P else f"p = {p_figure(p)}"


def change_note(label: str, changes: Changes, tally: str, corrected: float | None) -> Note:
    """`tally` is a marked text with the counts {up} and {down}. No p makes it no claim."""
    if not changes.paired:
        return Note(tr("{label}: no pair of answers to compare.", label=label))
    counts = f"{label}: {tr(tally, up=changes.fixed, down=changes.broken)}"
    if corrected is None or not (changes.fixed or changes.broken):
        return Note(f"{counts}.", "plain")
    p = p_text(changes.p_value)
    if p != p_text(corrected):
        p = tr("{p}, corrected {corrected}", p=p, corrected=p_text(corrected))
    if corrected >= SIGNIFICANT:
        return Note(tr("{counts}: this could be chance, {p}.", counts=counts, p=p), "plain")
    tone: Tone = "good" if changes.fixed > changes.broken else "bad"
    return Note(tr("{counts}: this is unlikely to be chance, {p}.", counts=counts, p=p), tone)


def correction_notes(tests: int) -> list[Note]:
    text = tr_plural(
        "Chance is judged by p corrected for {n:,} test (Holm).",
        "Chance is judged by p corrected for {n:,} tests (Holm).",
        tests,
    )
    meaning = tr("p is how often luck alone would give a difference at least this large.")
    return [Note(f"{meaning} {text}" if tests > 1 else meaning)] if tests else []
