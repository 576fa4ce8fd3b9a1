"""The arm `retry`, a control: the question is asked again, with no feedback."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reflectlab.core.translation import tr_later
from reflectlab.patterns.arms.kind import ArmKind, SecondTry

if TYPE_CHECKING:
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


async def ask_again(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    return await context.attempt(chain, context.script.opening(), context.sampler)


ARM = ArmKind(
    name="retry",
    # Translators: what happens to the first answer. It heads rows, so keep it to 22 letters.
    plain_words=tr_later("a blind second try"),
    summary=tr_later("A failed answer is sampled again, with no feedback."),
    pane_title=tr_later("Feedback"),
    one_round=ask_again,
    uses_key=True,
    carries_on_the_chat=False,
    second_try=SecondTry(tr_later("retry"), tr_later("another try"), tr_later("retried")),
    pane_hint=tr_later("No feedback is sent before the second try."),
)
