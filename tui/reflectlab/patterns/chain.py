"""Chains of steps: through the gate, from the log when it has them, and with events on the way."""

import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace

from reflectlab.checks.spec import NO_KEY
from reflectlab.core.asking import build_request
from reflectlab.core.conversation import Message, Request, ToolCall, Toolset
from reflectlab.core.events import CallBegan, Emit, Progress, StepEnded
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.steps import (
    MAIN_BRANCH,
    Address,
    Arm,
    ArmLabel,
    ArmResult,
    CallStep,
    CheckStep,
    Origin,
    Result,
    Role,
    Usage,
    total_usage,
)
from reflectlab.models.fixed import ToolResult
from reflectlab.models.model import Model
from reflectlab.models.recording import Recording
from reflectlab.patterns.roles import Actor, Checker, unfit_grade
from reflectlab.tasks.task import Task

BY_HAND = "by hand"


@dataclass(frozen=True)
class Call:
    """A call about to be made."""

    address: Address
    request: Request
    model: Model
    parent: str | None = None
    logged: CallStep | None = None
    """The logged step that answers it, in which case `model` only plays that again."""
    override_model: str | None = None
    bound: bool = False
    """No model can stand in for what answers it: a tool, or a learner's agent."""


Gate = Callable[[Call], Awaitable[Call]]
"""Holds a call for as long as it likes, and may replace its request or what answers it."""


async def open_gate(call: Call) -> Call:
    return call


async def no_pause(reply: CallStep) -> None:
    return None


Pause = Callable[[], Awaitable[None]]


async def go_on() -> None:
    return None


class StepCache:
    """Finished steps, found again by what led to them. The latest of a kind wins."""

    def __init__(self, steps: Iterable[CallStep | CheckStep] = ()) -> None:
        self._calls: dict[tuple[Address, Request], CallStep] = {}
        self._checks: dict[str | None, CheckStep] = {}
        for step in steps:
            self.add(step)

    def add(self, step: CallStep | CheckStep) -> None:
        if isinstance(step, CallStep):
            self._calls[step.address, step.proposed or step.request] = step
        else:
            self._checks[step.parent] = step

    def call(self, address: Address, request: Request) -> CallStep | None:
        return self._calls.get((address, request))

    def check(self, after: str | None) -> CheckStep | None:
        return self._checks.get(after)


@dataclass(frozen=True)
class Driver:
    """All that differs between stepping by hand, running headless and replaying."""

    emit: Emit = lambda event: None
    gate: Gate = open_gate
    step_cache: StepCache = field(default_factory=StepCache)
    turn_of: Callable[[Model], AbstractAsyncContextManager[object]] = lambda model: nullcontext()
    """Holds a live call until its model's server has room for it."""
    give_way: Pause = go_on
    """Awaited before the work of each step, for whatever else shares the loop."""
    has_loop_to_itself: bool = False
    branch_of: Callable[[ArmLabel], str] = lambda arm: MAIN_BRANCH
    before_check: Callable[[CallStep], Awaitable[None]] = no_pause
    override_model_of: Callable[[Call, Result], str | None] = lambda call, result: (
        call.override_model
    )
    """Asked once a live call has ended, when it is known which model answered."""


@dataclass
class Chain:
    """The steps of one arm on one task, each the parent of the next."""

    driver: Driver
    task: Task
    arm: ArmLabel = Arm.NONE
    sample: int = 0
    round: int = 0
    parent: str | None = None
    calls: list[CallStep] = field(default_factory=list)
    grades: dict[int, Grade] = field(default_factory=dict)
    unscored: str | None = None
    """What, in this chain or the one that it came from, was not the work of the run's models."""
    needs_key: bool = True
    """The user's own checker can grade a task that has none."""
    _parent_of: dict[str, str | None] = field(default_factory=dict, init=False)

    def branch_off(self, arm: ArmLabel) -> "Chain":
        return replace(self, arm=arm, round=0, calls=[], grades={})

    @property
    def down_call(self) -> CallStep | None:
        return next((call for call in self.calls if call.result.is_down), None)

    @property
    def is_by_hand(self) -> bool:
        return self.unscored == BY_HAND

    def address(self, role: Role, part: int = 0) -> Address:
        return Address(self.task.id, self.arm, self.round, role, self.sample, part)

    async def ask(
        self,
        role: Role,
        actor: Actor,
        messages: Sequence[Message],
        *,
        tools: Toolset | None = None,
        logprobs: bool = False,
        part: int = 0,
        bound: bool = False,
    ) -> CallStep:
        address = self.address(role, part)
        request = build_request(actor.settings, address, messages, tools, logprobs)
        logged = self.driver.step_cache.call(address, request)
        if logged:
            call = Call(
                address,
                logged.request,
                Recording(logged),
                self.parent,
                logged,
                logged.override_model,
            )
        else:
            call = Call(address, request, actor.model, self.parent, bound=bound)
        step = await self._make(await self.driver.gate(call), request)
        self.calls.append(step)
        if step.by_hand or step.origin is not actor.model.origin:
            self.unscored = BY_HAND
        elif step.override_model or step.proposed:
            self.unscored = self.unscored or "other settings"
        return step

    async def use_tool(self, call: ToolCall, result: str, part: int) -> CallStep:
        """The tool has run. As a step, its result is logged, and a person can change it."""
        asked = [Message("assistant", "", (call,))]
        return await self.ask(Role.TOOL, Actor(ToolResult(result)), asked, part=part, bound=True)

    async def _make(self, call: Call, proposed: Request) -> CallStep:
        emit, address, origin = self.driver.emit, call.address, call.model.origin
        live = origin is Origin.MODEL and not call.logged
        async with self.driver.turn_of(call.model) if live else nullcontext():
            await self.driver.give_way()
            emit(
                CallBegan(address, call.request, origin, proposed, call.logged, call.override_model)
            )
            result = await call.model(call.request, lambda update: emit(Progress(address, update)))
        changed = None if call.request == proposed else proposed
        override_model = (
            self.driver.override_model_of(call, result) if live else call.override_model
        )
        step = call.logged or CallStep(
            *self._place(address), call.request, result, origin, changed, override_model
        )
        self._end(step, reused=bool(call.logged))
        return step

    async def check(self, checker: Checker, reply: CallStep) -> Grade:
        async def find() -> Grade:
            return unfit_grade(reply.result) or await checker(self.task, reply.result.text)

        return await self.grade(reply, find)

    async def grade(self, reply: CallStep, find: Callable[[], Awaitable[Grade]]) -> Grade:
        await self.driver.before_check(reply)
        await self.driver.give_way()
        step = logged = self.driver.step_cache.check(self.parent)
        if step is None:
            grade, of = await find(), None if reply.id == self.parent else reply.id
            step = CheckStep(*self._place(self.address(Role.CHECKER)), grade, of)
        self._end(step, reused=bool(logged))
        self.grades[self.round] = step.grade
        return step.grade

    def result(self, origin: Origin, first: Outcome, grade: Grade) -> ArmResult:
        """How the chain ended, with the calls and tokens that it added."""
        timings = (call.result.timings for call in self.calls)
        lacks_key = self.needs_key and self.task.check == NO_KEY
        return ArmResult(
            task=self.task.id,
            arm=self.arm,
            sample=self.sample,
            branch=self.driver.branch_of(self.arm),
            origin=origin,
            first=first,
            grade=grade,
            reviewed=False,
            verdict=None,
            rounds=len({call.address.round for call in self.calls}),
            calls=len(_finished(self.calls)),
            usage=cost(self.calls),
            seconds=round(sum(times.total for times in timings if times), 3),
            unscored=self.unscored or ("no key" if lacks_key else None),
        )

    def _place(self, address: Address) -> tuple[str, Address, str, str | None]:
        return secrets.token_hex(6), address, self.driver.branch_of(self.arm), self.parent

    def _end(self, step: CallStep | CheckStep, reused: bool) -> None:
        # Calls made at once may be replayed in another order than they were logged in.
        self._parent_of[step.id] = step.parent
        followed = set(self._parent_of.values())
        self.parent = next((it for it in reversed(self._parent_of) if it not in followed), step.id)
        self.driver.emit(StepEnded(step, reused))


def _finished(calls: Iterable[CallStep]) -> list[CallStep]:
    return [call for call in calls if call.origin is Origin.MODEL and not call.result.is_down]


def cost(calls: Iterable[CallStep]) -> Usage:
    return total_usage(call.result.usage for call in _finished(calls))
