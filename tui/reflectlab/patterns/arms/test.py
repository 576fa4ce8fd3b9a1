"""The arm `test`: the author hears that the checker failed its answer, and nothing more."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reflectlab.core.names import Arm, Role
from reflectlab.core.translation import tr_later
from reflectlab.patterns.arms.kind import ArmKind

if TYPE_CHECKING:
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


async def report_failure(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    from reflectlab.core.events import FeedbackWritten

    feedback = context.script.test_failed(last.grade)
    chain.driver.emit(FeedbackWritten(chain.address(Role.CHECKER), feedback.content))
    return await context.attempt(chain, last.followed_by(feedback))


ARM = ArmKind(
    name="test",
    # Translators: what happens to the first answer. It heads rows, so keep it to 22 letters.
    plain_words=tr_later("told if it failed"),
    summary=tr_later("The author hears only that the checker failed its answer."),
    pane_title=tr_later("Feedback"),
    one_round=report_failure,
    uses_key=True,
    control=Arm.RETRY,
    is_usual=True,
    pane_hint=tr_later("Any feedback to the author will appear here."),
    if_first_is_right=tr_later("The answer passed, so no feedback was sent."),
)
