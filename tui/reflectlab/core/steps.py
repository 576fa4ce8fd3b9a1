"""The step record. Logs store these as they stand, so a field may be added but never changed."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from reflectlab.core.conversation import Request, ToolCall
from reflectlab.core.explanations import Explanation, Reason, explain, explain_plural
from reflectlab.core.judging import Judgement
from reflectlab.core.names import Arm as Arm
from reflectlab.core.names import ArmLabel as ArmLabel
from reflectlab.core.names import Role as Role
from reflectlab.core.outcomes import (
    Change,
    CriticGrade,
    Grade,
    Outcome,
    Verdict,
    compare,
    grade_critic,
)
from reflectlab.core.translation import tr, tr_later
from reflectlab.core.urls import host_and_port

MAIN_BRANCH = "main"
ANOTHER_MODEL = tr_later("another model")
"""Logged for a model that took a step in place of the run's own, and whose name is not known."""
ToolProtocol = Literal["native", "prompted", "mixed"]
"""Tools are offered, or described in the prompt; or offered, and then called in the text."""
_WHOLE = {"stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence", "end_turn"}
_AT_THE_LIMIT = {"length", "model_length", "max_tokens"}


class Origin(StrEnum):
    MODEL = "model"
    PERSON = "person"
    FIXED = "fixed"
    TOOL = "tool"


class Address(Struct, frozen=True):
    """Where a step stands in a run. The shared first answer is round 0 of the arm `none`."""

    task: str
    arm: ArmLabel
    round: int
    role: Role
    sample: int = 0
    part: int = 0
    """Which of a role's calls in one round, such as the samples of a vote."""


# Past this, a count in a log can be neither averaged nor shown.
_Count = Annotated[int, Meta(le=2**63 - 1)]


class Usage(Struct, frozen=True, omit_defaults=True):
    tokens_in: _Count
    tokens_out: _Count
    estimated: bool = False

    @property
    def total(self) -> int:
        return self.tokens_in + self.tokens_out

    @property
    def about(self) -> str:
        """What stands before a figure that was made from these counts."""
        return "~" if self.estimated else ""


def total_usage(usages: Iterable[Usage | None]) -> Usage:
    known = [usage for usage in usages if usage]
    return Usage(
        sum(usage.tokens_in for usage in known),
        sum(usage.tokens_out for usage in known),
        any(usage.estimated for usage in known),
    )


class Timings(Struct, frozen=True):
    """Seconds from sending the request."""

    first_token: float | None
    total: float


class TokenLogprobs(Struct, frozen=True):
    token: str
    alternatives: tuple[tuple[str, float], ...]


class Fault(Struct, frozen=True, omit_defaults=True):
    """Why a call cannot be scored: `down`, `cut_off`, or `wrong` when an agent crashed."""

    outcome: Outcome
    message: str
    reasons: tuple[Reason, ...] = ()

    @classmethod
    def because(cls, outcome: Outcome, why: Explanation) -> "Fault":
        return cls(outcome, why.english, why.reasons)

    @property
    def why(self) -> Explanation:
        return Explanation(self.message, self.reasons)


class Effects(Struct, frozen=True):
    """An agent's work folder and memory at one moment."""

    files: dict[str, str]
    memories: tuple[str, ...]


class Result(Struct, frozen=True, omit_defaults=True):
    """What a role gave back. After a fault, `text` is what had arrived by then."""

    text: str = ""
    thinking: str = ""
    finish_reason: str | None = None
    fault: Fault | None = None
    usage: Usage | None = None
    timings: Timings | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    logprobs: tuple[TokenLogprobs, ...] = ()
    model: str | None = None
    """The model that answered, as the server names it."""
    url: str | None = None
    limit: int | None = None
    """The token limit that held, once fitted to the server's window."""
    sent: dict[str, Any] | None = None
    """The body that went to the server, less the messages."""
    prompted: bool = False
    """Its tool calls were read from its text."""
    rounds: int | None = None
    """How many model calls a learner's agent says that it made."""
    effects: Effects | None = None
    """What a learner's agent left behind."""
    thought_unseen: bool = False
    """The server counted tokens of thinking that it did not send."""
    wants_thinking_back: bool = False
    """Its thinking came as `reasoning_content`, which has to go back with its tool calls."""
    limit_refused: bool = False
    """The server took the request only with a lower token limit, or with none."""
    no_system_role: bool = False
    """The server refuses a system prompt, so that went at the head of the user's message."""

    @property
    def has_thought(self) -> bool:
        return self.thought_unseen or bool(self.thinking.strip())

    @property
    def failure(self) -> Fault | None:
        """Why the text is not a whole reply, whatever it holds."""
        if self.fault:
            return self.fault
        reason = (self.finish_reason or "stop").lower()
        if reason in _WHOLE:
            return None
        if reason == "repetition":
            why = explain("reply.repeating", "The server ended the reply for repeating itself.")
        elif reason in _AT_THE_LIMIT and self.limit:
            why = explain_plural(
                "reply.at_limit_of",
                "The reply reached its limit of {n:,} token unfinished.",
                "The reply reached its limit of {n:,} tokens unfinished.",
                self.limit,
            )
        elif reason in _AT_THE_LIMIT:
            why = explain("reply.at_limit", "The reply reached its limit unfinished.")
        else:
            why = explain(
                "reply.aborted",
                "The server aborted the reply (“{reason}”). See its log, and retry.",
                reason=reason[:40],
            )
            return Fault.because(Outcome.DOWN, why)
        return Fault.because(Outcome.CUT_OFF, why)

    @property
    def protocol(self) -> ToolProtocol:
        if not (self.prompted and self.sent):
            return "native"
        return "mixed" if "tools" in self.sent else "prompted"

    @property
    def is_down(self) -> bool:
        return (failure := self.failure) is not None and failure.outcome is Outcome.DOWN


def telling_protocol(protocols: Iterable[ToolProtocol]) -> ToolProtocol:
    """Whichever of them is furthest from native tool calls."""
    return max(protocols, key=("native", "mixed", "prompted").index, default="native")


class Step(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    id: str
    address: Address
    branch: str
    parent: str | None


class CallStep(Step, frozen=True, tag="call"):
    request: Request
    result: Result
    origin: Origin
    proposed: Request | None = None
    """What the pattern asked for, where the gate sent something else."""
    override_model: str | None = field(default=None, name="guest")
    """The model that answered, where that is not the run's own for this role."""

    @property
    def prompt_edited(self) -> bool:
        return self.proposed is not None and self.proposed.messages != self.request.messages

    @property
    def by_hand(self) -> bool:
        return self.prompt_edited or self.origin is Origin.PERSON


class CheckStep(Step, frozen=True, tag="check"):
    """The grade of a reply: the parent step's, unless `of` names another."""

    grade: Grade
    of: str | None = None
    """The id of an earlier reply, such as the one that won a vote."""


def was_down(step: CallStep | CheckStep) -> bool:
    return step.result.is_down if isinstance(step, CallStep) else step.grade.outcome is Outcome.DOWN


class Round(Struct, frozen=True):
    outcome: Outcome
    usage: Usage


class ArmResult(Struct, frozen=True, omit_defaults=True, tag_field="type", tag="result"):
    """How one arm ended on one task, with the calls and tokens that the arm added."""

    task: str
    arm: ArmLabel
    sample: int
    branch: str
    origin: Origin
    first: Outcome
    grade: Grade
    reviewed: bool
    verdict: Verdict | None
    rounds: int
    calls: int
    usage: Usage | None
    """None for a learner's agent, which does not report its tokens."""
    seconds: float
    by_round: tuple[Round, ...] = ()
    """Each round's outcome and cost, in a run that allows more than one."""
    unscored: str | None = None
    """Why this is no part of a model's score, such as that a person wrote some of it."""
    protocol: ToolProtocol = "native"
    judgements: tuple[Judgement, ...] = ()
    reply: str | None = None
    """The answer itself, in an optimisation, which goes on from it."""

    @property
    def change(self) -> Change | None:
        return compare(self.first, self.grade.outcome)

    @property
    def critic_grade(self) -> CriticGrade | None:
        return grade_critic(self.first, self.verdict) if self.reviewed else None


class Override(Struct, frozen=True):
    """A setting that did not hold as it was asked for, and what held in its place."""

    setting: str
    used: bool | int | float | str | None = None
    """None for a default of the server's that it does not tell."""


class ServerInfo(Struct, frozen=True, omit_defaults=True):
    """What a server said of itself and of the model that it serves."""

    kind: str
    url: str
    model: str
    weights: str | None = None
    """The name of the weights, where the model is served under another."""
    window: int | None = None
    overrides: tuple[Override, ...] = ()
    size: int | None = None
    """Of the weights in bytes, which tells apart two models that are served under one name."""
    path_digest: str | None = None
    """Of the weights' whole path, where the model is served under another name."""

    @property
    def model_name(self) -> str:
        return self.weights or self.model

    @property
    def summary(self) -> str:
        return " · ".join(filter(None, (tr(self.kind), self.model_name, host_and_port(self.url))))
