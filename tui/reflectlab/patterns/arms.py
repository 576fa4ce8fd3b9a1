"""Running the arms of one task from a shared first answer."""

import asyncio
from collections.abc import Sequence

from reflectlab.core.outcomes import Outcome
from reflectlab.core.steps import Arm, ArmResult, Origin, Usage
from reflectlab.patterns.chain import Chain
from reflectlab.patterns.reflection import Attempt, Reflection


async def run_arms(pattern: Reflection, chain: Chain, arms: Sequence[Arm]) -> None:
    """Emits a result for the first answer and for each arm. No arm waits for another."""
    first = await pattern.answer(chain)
    chain.driver.emit(_result(chain, first, first))
    await asyncio.gather(
        *(_run_arm(pattern, chain.branch_off(arm), first) for arm in arms if arm is not Arm.NONE)
    )


async def _run_arm(pattern: Reflection, chain: Chain, first: Attempt) -> None:
    final = first
    if first.grade.outcome is not Outcome.DOWN:
        arm = {Arm.CRITIC: pattern.critic, Arm.TEST: pattern.test, Arm.RETRY: pattern.retry}
        final = await arm[chain.arm](chain, first)
    chain.driver.emit(_result(chain, first, final))


def _result(chain: Chain, first: Attempt, final: Attempt) -> ArmResult:
    asked = [call.result for call in chain.calls if call.origin is Origin.MODEL]
    finished = [result for result in asked if not result.is_down]
    counts = [result.usage for result in finished if result.usage]
    return ArmResult(
        task=chain.task.id,
        arm=chain.arm,
        sample=chain.sample,
        branch=chain.driver.branch,
        origin=final.reply.origin,
        first=first.grade.outcome,
        grade=final.grade,
        reviewed=final.reviewed,
        verdict=final.verdict,
        rounds=len({call.address.round for call in chain.calls}),
        calls=len(finished),
        usage=Usage(
            sum(usage.tokens_in for usage in counts),
            sum(usage.tokens_out for usage in counts),
            any(usage.estimated for usage in counts),
        ),
        seconds=round(sum(result.timings.total for result in asked if result.timings), 3),
    )
