"""One task, taken a step at a time by a person."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from reflectlab.core.events import Emit, Event, StepEnded
from reflectlab.core.steps import Address, Arm, ArmResult, CallStep
from reflectlab.models.recording import Recording
from reflectlab.patterns.chain import Call, Driver, Memory
from reflectlab.runs.setup import Setup
from reflectlab.tasks.task import Task


class Stepper:
    """Carrying on after a stop, a fault or a change of arm is running the pattern again.

    The steps already taken then come from memory, and pass the gate without a key press.
    """

    def __init__(self, task: Task, setup: Setup, memory: Memory, log: Emit | None = None) -> None:
        self.task = task
        self.setup = setup
        self.next: Address | None = None
        """The step that is held at the gate."""
        self._memory = memory
        self._log = log
        self._taken: set[str] = set()
        self._results: set[ArmResult] = set()
        self._allowed = 0.0
        self._opened = asyncio.Event()

    def allow(self, steps: float) -> None:
        """Let this many more steps through: none, one, or `math.inf` to run to the end."""
        self._allowed = steps
        self._opened.set()

    async def run(self, arm: Arm, watch: Emit, on_hold: Callable[[], None]) -> None:
        def emit(event: Event) -> None:
            self._keep(event)
            watch(event)

        async def gate(call: Call) -> Call:
            if call.logged and call.logged.id in self._taken:
                return call
            await self._wait(call.address, on_hold)
            return replace(call, model=Recording(call.logged, paced=True)) if call.logged else call

        await self.setup.run(self.task, [arm], Driver(emit, gate, self._memory))

    async def _wait(self, address: Address, on_hold: Callable[[], None]) -> None:
        try:
            while self._allowed < 1:
                self.next = address
                on_hold()
                self._opened.clear()
                await self._opened.wait()
        finally:
            self.next = None
        self._allowed -= 1

    def _keep(self, event: Event) -> None:
        if isinstance(event, StepEnded):
            step = event.step
            self._taken.add(step.id)
            # A step that found the server down is not remembered, so that it is tried again.
            if not (event.reused or (isinstance(step, CallStep) and step.result.is_down)):
                self._memory.add(step)
        elif isinstance(event, ArmResult):
            if event in self._results:
                return
            self._results.add(event)
        if self._log:
            self._log(event)
