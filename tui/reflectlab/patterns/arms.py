"""Running the arms of one task from a shared first answer."""

import asyncio
from collections.abc import Iterable, Sequence

from reflectlab.checks.spec import NO_KEY
from reflectlab.core.steps import Arm, ArmResult, CallStep, Origin, Round, Usage, total_usage
from reflectlab.patterns.chain import Chain
from reflectlab.patterns.reflection import Attempt, Reflection


async def run_arms(pattern: Reflection, chain: Chain, arms: Sequence[Arm]) -> None:
    """Emits a result for the first answer and for each arm. No arm waits for another."""

    async def run(arm: Arm) -> None:
        own = chain.branch_off(arm)
        rounds = await pattern.improve(own, first)
        own.driver.emit(_result(own, first, rounds, itemise=pattern.rounds > 1))

    first = await pattern.answer(chain)
    chain.driver.emit(_result(chain, first, [], itemise=False))
    running = [asyncio.create_task(run(arm)) for arm in arms if arm is not Arm.NONE]
    try:
        await asyncio.gather(*running)
    finally:
        for task in running:
            task.cancel()


def _finished(calls: Iterable[CallStep]) -> list[CallStep]:
    return [call for call in calls if call.origin is Origin.MODEL and not call.result.is_down]


def _cost(calls: Iterable[CallStep]) -> Usage:
    return total_usage(call.result.usage for call in _finished(calls))


def _result(chain: Chain, first: Attempt, rounds: list[Attempt], itemise: bool) -> ArmResult:
    opening, final = (rounds[0], rounds[-1]) if rounds else (first, first)
    by_round = (
        Round(it.grade.outcome, _cost(call for call in chain.calls if call.address.round == round))
        for round, it in enumerate(rounds, 1)
    )
    keyless = "no key" if chain.task.check == NO_KEY else None
    timings = (call.result.timings for call in chain.calls)
    return ArmResult(
        task=chain.task.id,
        arm=chain.arm,
        sample=chain.sample,
        branch=chain.driver.branch_of(chain.arm),
        origin=final.reply.origin,
        first=first.grade.outcome,
        grade=final.grade,
        reviewed=opening.reviewed,
        verdict=opening.verdict,
        rounds=len({call.address.round for call in chain.calls}),
        calls=len(_finished(chain.calls)),
        usage=_cost(chain.calls),
        seconds=round(sum(times.total for times in timings if times), 3),
        by_round=tuple(by_round) if itemise else (),
        unscored=chain.unscored or keyless,
    )
