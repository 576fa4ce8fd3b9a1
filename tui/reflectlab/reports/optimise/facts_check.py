"""The `facts` check in the report of `optimize`: its JSON fields and its wrapper.

The rest of that report reads only a grade's score and faults.
"""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any

from reflectlab.checks.spec import Check
from reflectlab.core.languages import Lang
from reflectlab.core.outcomes import FactTally, Grade
from reflectlab.core.translation import tr, tr_later, tr_number
from reflectlab.patterns.optimise.trials import Trial
from reflectlab.reports.figures import figure
from reflectlab.reports.optimise.prompt_score import PromptScore

WHAT_THE_WRAPPER_DOES = tr_later("Have code add a missing ticket number")


def facts_json(own: PromptScore) -> dict[str, Any]:
    tallies, wrapped = _tallies(own), Wrapped(own)
    return {
        "missing": dict(Counter(name for tally in tallies for name in tally.missing)),
        "decoys": sum(bool(tally.decoys) for tally in tallies),
        "over_limit": _over_limit(own),
        "wrapper": {
            "check": wrapped.score.mean(),
            "added": wrapped.added,
            "pushed_over": wrapped.pushed_over,
        },
    }


def _tallies(own: PromptScore) -> list[FactTally]:
    return [it.grade.facts for it in own.trials if it.grade.facts]


def _over_limit(own: PromptScore) -> int:
    return sum(tally.over_limit for tally in _tallies(own))


class Wrapped:
    """What the ticket wrapper would have made of a prompt's replies. It takes no call."""

    def __init__(self, bare: PromptScore) -> None:
        self.bare = bare
        self.score = PromptScore([_wrap(trial) for trial in bare.trials])
        pairs = zip(bare.trials, self.score.trials, strict=True)
        self.added = sum(before is not after for before, after in pairs)
        self.pushed_over = _over_limit(self.score) - _over_limit(bare)

    @staticmethod
    def headings() -> list[str]:
        return [tr("without"), tr("with"), tr("ticket added"), tr("pushed over the limit")]

    @property
    def cells(self) -> list[str]:
        means = figure(self.bare.mean()), figure(self.score.mean())
        return [*means, tr_number(self.added), tr_number(self.pushed_over)]

    @property
    def summary(self) -> str:
        added = tr("ticket added to {added:,}", added=self.added)
        pushed = tr("{pushed:,} pushed over the limit", pushed=self.pushed_over)
        return f"{added} · {pushed}"

    @staticmethod
    def explanation() -> str:
        return tr(
            "The wrapper is plain code that adds the fact named ticket to a reply that lacks it "
            "and is within the limit. One that it pushes over is rejected, and scores 0. The "
            "judges saw the replies without it."
        )


def _wrap(trial: Trial) -> Trial:
    """A reply that was cut off, or is over the limit already, is past mending."""
    facts = trial.grade.facts
    if not facts or facts.over_limit or not facts.missing:
        return trial
    mended = _mended(trial.task.check, trial.reply, trial.task.lang)
    return replace(trial, reply=mended[0], grade=mended[1], judgements=()) if mended else trial


@lru_cache(maxsize=32_768)
def _mended(check: Check, reply: str, lang: Lang) -> tuple[str, Grade] | None:
    """A live report asks again at each redraw."""
    from reflectlab.checks.kinds.fact_finding.grading import grade_facts
    from reflectlab.checks.kinds.fact_finding.wrapper import TooLong, ticket_of, with_ticket

    if (ticket := ticket_of(check)) is None:
        return None
    try:
        text = with_ticket(reply, ticket, check.max_words)
    except TooLong as rejected:
        text = rejected.text
    return None if text == reply else (text, grade_facts(check, text, lang))
