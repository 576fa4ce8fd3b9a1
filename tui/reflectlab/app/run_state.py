"""Where a run on the bench has got to, as the sum of its events."""

import time
from collections.abc import Container
from dataclasses import dataclass, field

from reflectlab.core.events import (
    CallBegan,
    Event,
    Progress,
    StepEnded,
    Streamed,
    Update,
    VerdictRead,
)
from reflectlab.core.outcomes import Grade, Verdict
from reflectlab.core.steps import (
    Address,
    Arm,
    ArmResult,
    CallStep,
    Origin,
    Result,
    Role,
    Timings,
    Usage,
)
from reflectlab.runs.sitting import Sitting
from reflectlab.tasks.task import Task


def step_name(arm: Arm, role: Role, round: int) -> str:
    if role is Role.CHECKER:
        return "check"
    if role is Role.CRITIC:
        return "review"
    return "answer" if round == 0 else "retry" if arm is Arm.RETRY else "revise"


@dataclass
class CallState:
    address: Address
    origin: Origin
    reused: bool
    notes: list[str]
    """How it differs from a plain live call."""
    by_hand: bool
    began: float = field(default_factory=time.monotonic)
    first_token: float | None = None
    heard_at: float | None = None
    stopped_at: float | None = None
    usage: Usage | None = None
    limit: int | None = None
    result: Result | None = None

    @property
    def name(self) -> str:
        return step_name(self.address.arm, self.address.role, self.address.round)

    @property
    def is_open(self) -> bool:
        return self.result is None and self.stopped_at is None

    @property
    def timings(self) -> Timings | None:
        """A replay's own pace says nothing of the model, so it has none until it ends."""
        if self.result or self.reused:
            return self.result.timings if self.result else None
        return Timings(self.first_token, (self.stopped_at or time.monotonic()) - self.began)

    def take(self, update: Update) -> None:
        if not isinstance(update, Streamed):
            return
        self.usage, self.limit = update.usage, update.limit
        self.began, self.first_token = update.sent_at or self.began, update.first_token
        if update.pieces:
            self.heard_at = time.monotonic()


@dataclass
class RunState:
    task: Task
    arm: Arm
    rounds: int = 1
    own_checker: bool = False
    recorded: Container[str] = ()
    awaits_guess: bool = False
    calls: list[CallState] = field(default_factory=list)
    grades: dict[int, Grade] = field(default_factory=dict)
    verdicts: dict[int, Verdict | None] = field(default_factory=dict)
    result: ArmResult | None = None

    @classmethod
    def of(cls, sitting: Sitting, arm: Arm | None = None) -> "RunState":
        plan = sitting.setup.plan
        arm = arm or sitting.track.arm
        return cls(sitting.task, arm, plan.rounds, plan.own_checker, sitting.recorded)

    @property
    def round(self) -> int:
        return self.calls[-1].address.round if self.calls else 0

    def _begin(self, began: CallBegan) -> CallState:
        request, proposed, logged = began.request, began.proposed, began.logged
        edited = request.messages != proposed.messages
        notes = ["prompt edited by hand"] if edited else []
        if began.origin is not Origin.MODEL:
            notes.append("by hand" if began.origin is Origin.PERSON else "fixed reply")
        else:
            notes += [began.guest] if began.guest else []
            if request.temperature != proposed.temperature:
                notes.append(f"temperature {request.temperature:g}")
            notes += ["recorded"] if logged and logged.id in self.recorded else []
        by_hand = edited or began.origin is Origin.PERSON
        return CallState(began.address, began.origin, logged is not None, notes, by_hand)

    def call(self, role: Role, round: int) -> CallState | None:
        for call in self.calls:
            if (call.address.role, call.address.round) == (role, round):
                return call
        return None

    def take(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.calls[-1].take(event.update)
        elif isinstance(event, CallBegan):
            self.calls.append(self._begin(event))
        elif isinstance(event, StepEnded):
            if isinstance(step := event.step, CallStep):
                call = self.calls[-1]
                call.result, call.usage = step.result, step.result.usage
                call.limit = step.result.limit
            else:
                self.grades[step.address.round] = step.grade
        elif isinstance(event, VerdictRead):
            self.verdicts[event.address.round] = event.verdict
        elif isinstance(event, ArmResult) and event.arm is self.arm:
            self.result = event

    def stop(self) -> None:
        if self.calls and self.calls[-1].is_open:
            self.calls[-1].stopped_at = time.monotonic()
