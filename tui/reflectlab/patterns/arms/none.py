"""The arm `none`: the first answer, which every other arm is measured against."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reflectlab.core.translation import tr_later
from reflectlab.patterns.arms.kind import ArmKind

if TYPE_CHECKING:
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


async def let_it_stand(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    return last


ARM = ArmKind(
    name="none",
    # Translators: what happens to the first answer. It heads rows, so keep it to 22 letters.
    plain_words=tr_later("first answer only"),
    summary=tr_later("The first answer stands."),
    one_round=let_it_stand,
    steps=(),
    turns_before_reveal=None,
    is_usual=True,
    pane_hint=tr_later("Nobody reviews the answer. Press a to change that."),
)
