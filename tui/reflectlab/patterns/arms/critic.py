"""The arm `critic`: a model reviews the answer, and the author reads the review."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reflectlab.core.names import Role
from reflectlab.core.translation import tr_later
from reflectlab.patterns.arms.kind import ArmKind

if TYPE_CHECKING:
    from reflectlab.core.outcomes import Verdict
    from reflectlab.core.steps import CallStep
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


async def review_and_revise(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    from dataclasses import replace

    from reflectlab.core.outcomes import Verdict

    script = context.script
    review = await chain.ask(Role.CRITIC, context.roles.critic, [script.review(last.text)])
    if review.result.is_down:
        return last
    verdict = _announce_verdict(chain, review)
    if context.revise_always or verdict is Verdict.INCORRECT:
        last = await context.attempt(chain, last.followed_by(script.revise(review.result.text)))
    return replace(last, reviewed=True, verdict=verdict)


def _announce_verdict(chain: Chain, review: CallStep) -> Verdict | None:
    from reflectlab.checks.reviews.verdict import read_verdict
    from reflectlab.core.events import VerdictRead

    verdict = span = None
    if not review.result.failure:
        reading = read_verdict(review.result.text)
        verdict, span = reading.verdict, reading.span
    chain.driver.emit(VerdictRead(review.address, verdict, span, chain.is_by_hand))
    return verdict


ARM = ArmKind(
    name="critic",
    # Translators: what happens to the first answer. It heads rows, so keep it to 22 letters.
    plain_words=tr_later("a critic reviews it"),
    summary=tr_later("A model reviews the answer, and the author reads the review."),
    one_round=review_and_revise,
    steps=(Role.CRITIC, Role.AUTHOR, Role.CHECKER),
    gives_verdict=True,
    stops_when=lambda attempt: attempt.is_approved,
    # A revision would repeat the verdict.
    turns_before_reveal=2,
    model_role=Role.CRITIC,
    is_usual=True,
    pane_hint=tr_later("A model will review the answer here."),
)
