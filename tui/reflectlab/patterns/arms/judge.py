"""The arm `judge`: models score the answer, which stands. The work is in `patterns/judging.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reflectlab.core.names import Role
from reflectlab.core.translation import tr_later
from reflectlab.patterns.arms.kind import ArmKind

if TYPE_CHECKING:
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


async def ask_the_judges(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    from reflectlab.patterns.judging import have_it_judged

    return await have_it_judged(context, chain, last)


ARM = ArmKind(
    name="judge",
    # Translators: what happens to the first answer. It heads rows, so keep it to 22 letters.
    plain_words=tr_later("a judge scores it"),
    summary=tr_later(
        "A model scores the answer from 1 to 5, by the rubric that you choose with k."
    ),
    pane_title=tr_later("Judge"),
    one_round=ask_the_judges,
    steps=(Role.JUDGE,),
    turns_before_reveal=None,
)
