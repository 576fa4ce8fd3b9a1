"""A run's scores, as text."""

from reflectlab.cli.output import table
from reflectlab.core.outcomes import Change, CriticGrade, Outcome
from reflectlab.core.steps import Arm
from reflectlab.core.text import count
from reflectlab.runs.scores import ArmScore, Scores

_HEADINGS = ["arm", "right", "wrong", "no answer", "cut off", "down", "calls", "in", "out"]


def summary(scores: Scores) -> str:
    lines = [table([_HEADINGS, *map(_row, scores.arms.values())]), ""]
    lines += [_change(score) for arm, score in scores.arms.items() if arm is not Arm.NONE]
    if critic := scores.arms.get(Arm.CRITIC):
        grades = (f"{critic.critic[grade]} {grade.replace('_', ' ')}" for grade in CriticGrade)
        lines.append(f"The critic's verdicts: {', '.join(grades)}.")
    if keyed := [arm for arm in (Arm.TEST, Arm.RETRY) if arm in scores.arms]:
        lines.append(
            f"In {' and '.join(keyed)} the key chooses what to redo, so no right answer can break."
        )
    if any(score.estimated for score in scores.arms.values()):
        lines.append("~ marks tokens that the server did not count.")
    if scores.unfinished:
        lines.append(f"Not finished, and not counted: {count(scores.unfinished, 'result')}.")
    return "\n".join(lines).rstrip()


def _row(score: ArmScore) -> list[str]:
    right, *others = (score.outcomes[outcome] for outcome in Outcome)
    added = "" if score.arm is Arm.NONE else "+"
    about = "~" if score.estimated else ""
    return [
        score.arm,
        f"{right}/{score.scored}",
        *map(str, others),
        f"{added}{score.calls:,}",
        *(f"{added}{about}{tokens:,}" for tokens in (score.tokens_in, score.tokens_out)),
    ]


def _change(score: ArmScore) -> str:
    fixed, broken = score.changes[Change.FIXED], score.changes[Change.BROKEN]
    line = f"{score.arm}: {fixed} fixed, {broken} broken"
    if not (fixed or broken):
        return f"{line}."
    chance = "this is unlikely to be chance" if score.p_value < 0.05 else "this could be chance"
    return f"{line}: {chance}, p = {score.p_value:.2g}."
