"""What a seat and the teacher's process say to each other about the model."""

from msgspec import Struct

from reflectlab.core.conversation import Request
from reflectlab.core.events import Streamed
from reflectlab.core.settings import RoleSettings
from reflectlab.core.steps import Result, Role, ServerInfo


class ModelsWanted(Struct):
    pass


class ModelOffer(Struct, frozen=True):
    """All that a seat learns of a model. It holds no address, path or API key."""

    settings: RoleSettings
    info: ServerInfo


class ModelsOffered(Struct):
    roles: dict[Role, ModelOffer]
    """Empty when the class runs on recordings."""


class CallAsked(Struct):
    number: int
    role: Role
    request: Request


class CallStopped(Struct):
    number: int


class RetryWanted(Struct):
    role: Role


class CallQueued(Struct):
    number: int
    place: int | None
    """From 1. None once the model has taken the call."""


class CallDelayed(Struct):
    """The model is loading, or is being tried again."""

    number: int


class CallStreamed(Struct):
    number: int
    update: Streamed


class CallEnded(Struct):
    number: int
    result: Result
