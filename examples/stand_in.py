"""Reflection with stand-ins for both models, which leaves only the code around them to test."""

import asyncio

from reflectlab.core.conversation import Request
from reflectlab.core.events import Report
from reflectlab.core.prompts import load_prompts
from reflectlab.core.steps import Arm, Origin, Result
from reflectlab.models.fixed import FixedReply
from reflectlab.patterns.chain import Chain, Driver
from reflectlab.patterns.reflection import Reflection
from reflectlab.patterns.roles import Actor, Roles
from reflectlab.patterns.script import Script
from reflectlab.tasks.task import make_task


class Suggestible:
    """Right at first, and wrong once it has been contradicted."""

    origin = Origin.FIXED

    async def __call__(self, request: Request, report: Report) -> Result:
        contradicted = "INCORRECT" in request.messages[-1].content
        return Result("ANSWER: 381" if contradicted else "ANSWER: 391", finish_reason="stop")


async def main() -> None:
    task = make_task(id="product", prompt="What is 17 times 23?", kind="number", expected=391)
    roles = Roles(author=Actor(Suggestible()), critic=Actor(FixedReply("VERDICT: INCORRECT")))
    pattern = Reflection(roles, Script(task, load_prompts("en")))

    chain = Chain(Driver(), task)
    first = await pattern.answer(chain)
    (revised,) = await pattern.improve(chain.branch_off(Arm.CRITIC), first)
    print(first.grade.outcome, revised.verdict, revised.grade.outcome)


asyncio.run(main())
