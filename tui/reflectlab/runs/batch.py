"""Many tasks at once, keeping the server full."""

import asyncio
from collections.abc import Sequence

from reflectlab.core.events import Emit
from reflectlab.patterns.chain import Driver
from reflectlab.runs.setup import Setup
from reflectlab.tasks.task import Task


def suited_concurrency(setup: Setup) -> int:
    return min(model.concurrency for model in setup.models.values())


async def run_batch(tasks: Sequence[Task], setup: Setup, emit: Emit, concurrency: int) -> None:
    driver = Driver(emit, in_flight=asyncio.Semaphore(concurrency))
    waiting = iter(tasks)

    async def work() -> None:
        for task in waiting:
            await setup.run(task, setup.plan.arms, driver)

    # Only the tasks in hand hold text. Twice the limit leaves no slot idle during a check.
    async with asyncio.TaskGroup() as group:
        for _ in range(min(len(tasks), 2 * concurrency if concurrency > 1 else 1)):
            group.create_task(work())
