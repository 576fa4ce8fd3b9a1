"""The arm `vote:N`: the first answer and more samples vote. The work is in `patterns/voting.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reflectlab.core.limits import MOST
from reflectlab.core.translation import tr_later
from reflectlab.patterns.arms.kind import ArmKind, Count, SecondTry

if TYPE_CHECKING:
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


async def hold_a_vote(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    from reflectlab.patterns.voting import vote

    return await vote(context, chain, last, ARM.count_in(chain.arm))


ARM = ArmKind(
    name="vote",
    # Translators: what happens to the first answer. It heads rows, so keep it to 22 letters.
    plain_words=tr_later("a vote of answers"),
    summary=tr_later("The question is asked several times, and the commonest answer wins."),
    one_round=hold_a_vote,
    count=Count(usual=5, least=2, most=MOST["votes"]),
    repeats=False,
    turns_before_reveal=None,
    carries_on_the_chat=False,
    second_try=SecondTry(tr_later("sample"), tr_later("another sample"), tr_later("voted")),
    pane_title=tr_later("Votes"),
    pane_hint=tr_later("The votes will be counted here."),
)
