"""Branch labels: a track of the branch tree, in a few words."""

from collections.abc import Iterable

from textual.content import Content

from reflectlab.app.bench.run_state import step_name
from reflectlab.app.widgets.badges import BADGE_WORDS, LOOKS, MUTED
from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Arm, CallStep, CheckStep, Result, total_usage, was_down
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_number
from reflectlab.patterns.arms.table import plain_name
from reflectlab.runs.log.tree import RunTree, Track


def track_name(tree: RunTree, track: Track) -> str:
    fork = tree.forks.get(track.branch)
    if fork is None:
        return plain_name(track.arm)
    changes, step = fork.changes, step_name(fork.at)
    said = [tr("on {model}", model=one_line(changes.model, 24))] if changes.model else []
    said += (
        []
        if changes.temperature is None
        else [tr("at {temperature:g}", temperature=changes.temperature)]
    )
    said += [tr("prompt edited")] if changes.messages and changes.text is None else []
    said += [one_line(judge.label, 24) for judge in changes.judges]
    said += [] if changes.text is None else [tr("edited")]
    what = " ".join(said) or tr("again")
    return f"{branch_number(tree, track)} {step} {what} · {plain_name(track.arm)}"


def branch_number(tree: RunTree, track: Track) -> str:
    return f"#{list(tree.forks).index(track.branch) + 1}" if track.branch in tree.forks else ""


def track_outcomes(tree: RunTree, track: Track) -> Content:
    """How the first answer did, and how the arm ended."""
    path, result = tree.path(track), tree.results.get(track)
    grades = [step.grade for step in path if isinstance(step, CheckStep)]
    if not grades or grades[0].keyless:
        return Content.styled(tr("not checked"), MUTED)
    words = [_word(grades[0].outcome)]
    if result and result.judgements:
        words.append(Content(", ".join(found.shown for found in result.judgements)))
    elif track.arm != Arm.NONE and grades[0].outcome is not Outcome.DOWN:
        # A result that was down is out of date once that step has been tried again.
        stale = result and result.grade.outcome is Outcome.DOWN and not was_down(path[-1])
        words.append(
            _word(result.grade.outcome)
            if result and not stale
            else Content.styled(tr("unfinished"), MUTED)
        )
    return Content.styled(" → ", MUTED).join(words)


def _word(outcome: Outcome) -> Content:
    symbol, colour = LOOKS[outcome]
    return Content.styled(f"{symbol} {tr(BADGE_WORDS[outcome]).lower()}", colour)


def track_tokens(calls: list[CallStep]) -> str:
    return cost(call.result for call in calls)


def cost(results: Iterable[Result | None]) -> str:
    ended = [result for result in results if result]
    if any(result.effects for result in ended):
        return tr("tokens not reported")
    usage = total_usage(result.usage for result in ended)
    sent, received = (f"{usage.about}{tr_number(it)}" for it in (usage.tokens_in, usage.tokens_out))
    return tr("{sent} in, {received} out", sent=sent, received=received)
