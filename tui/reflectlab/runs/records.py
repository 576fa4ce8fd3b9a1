"""The lines of a run log, besides its steps and results."""

from datetime import datetime

from msgspec import Struct, field

from reflectlab.core.languages import Lang
from reflectlab.core.settings import RoleSettings
from reflectlab.core.steps import (
    Address,
    Arm,
    ArmResult,
    CallStep,
    CheckStep,
    Message,
    Role,
    ServerInfo,
)
from reflectlab.tasks.task import Task

FORMAT = 1


class Plan(Struct, frozen=True):
    """What is done with each task."""

    arms: tuple[Arm, ...] = (Arm.NONE, Arm.CRITIC, Arm.TEST)
    strict_answer: bool = False
    revise_always: bool = True
    rounds: int = 1
    repeat: int = 1
    own_checker: bool = False
    """The user's command stood in for the tasks' checks. A log never names it."""

    @property
    def scored_arms(self) -> list[Arm]:
        """The first answer comes first, asked for or not, as every arm is measured against it."""
        return list(dict.fromkeys((Arm.NONE, *self.arms)))


class Header(Struct, frozen=True, tag_field="type", tag="run"):
    format: int
    id: str
    started: datetime
    version: str
    title: str
    task_count: int
    plan: Plan
    roles: dict[Role, RoleSettings]
    servers: dict[Role, ServerInfo]
    prompts: dict[Lang, dict[str, str]]
    """The templates in force, so that a replay builds the same requests in any later release."""
    key_sources: dict[str, str] = field(default_factory=dict)
    """For each base URL that was sent a key from the environment, the name of that variable."""
    concurrency: int | None = None
    by_hand: bool = False
    """It was run on the bench, and is no experiment."""

    def model_names(self) -> dict[Role, str | None]:
        return {role: self.model_name(role) for role in self.roles}

    def model_name(self, role: Role = Role.AUTHOR) -> str | None:
        server = self.servers.get(role)
        return server.model_name if server else self.roles.get(role, RoleSettings()).model


class TaskCopy(Struct, frozen=True, tag_field="type", tag="task"):
    task: Task


class Twist(Struct, frozen=True, omit_defaults=True):
    """What a fork changes. A model or temperature holds for that role from then on."""

    messages: tuple[Message, ...] | None = None
    text: str | None = None
    model: str | None = None
    temperature: float | None = None


class Fork(Struct, frozen=True, tag_field="type", tag="branch"):
    id: str
    task: str
    parent: str
    arm: Arm
    at: Address
    """The step that is taken anew."""
    after: str | None
    """The last step that the branch shares with its parent."""
    twist: Twist


Record = Header | TaskCopy | Fork | CallStep | CheckStep | ArmResult
