"""The arm `tool`: the author tests its answer in the sandbox. See `patterns/self_test.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reflectlab.core.names import Role
from reflectlab.core.translation import tr_later
from reflectlab.patterns.arms.kind import ArmKind

if TYPE_CHECKING:
    from reflectlab.patterns.attempts import ArmContext, Attempt
    from reflectlab.patterns.chain import Chain


async def use_the_sandbox(context: ArmContext, chain: Chain, last: Attempt) -> Attempt:
    from reflectlab.patterns.self_test import test_and_answer

    return await test_and_answer(context, chain, last)


ARM = ArmKind(
    name="tool",
    # Translators: what happens to the first answer. It heads rows, so keep it to 22 letters.
    plain_words=tr_later("tested with Python"),
    summary=tr_later("The author tests its answer by running Python, and answers again."),
    one_round=use_the_sandbox,
    steps=(Role.AUTHOR, Role.TOOL, Role.AUTHOR, Role.CHECKER),
    stops_when=lambda attempt: attempt.is_confirmed,
    turns_before_reveal=None,
    part_names=(tr_later("own test"),),
    pane_title=tr_later("Tool"),
    pane_hint=tr_later("The author's own test will appear here."),
)
