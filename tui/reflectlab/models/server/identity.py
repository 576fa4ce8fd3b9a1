"""Identity: which model answers for a role, so that no other is scored under its name."""

from msgspec.structs import replace

from reflectlab.core.steps import Result, ServerInfo
from reflectlab.core.text import one_line
from reflectlab.models.faults import model_changed


def _bare(name: str) -> str:
    """Ollama repeats a name as it was asked for, in any case and with or without its tag."""
    return name.casefold().removesuffix(":latest")


def is_same_model(one: ServerInfo, other: ServerInfo) -> bool:
    if _bare(one.model_name) != _bare(other.model_name):
        return False
    if one.size and other.size:
        return one.size == other.size
    if one.path_digest and other.path_digest:
        # Another machine may keep the same weights in another folder.
        return one.path_digest == other.path_digest or one.url != other.url
    # The name is only the end of an id, and /runs/base/final is not /runs/tuned/final.
    ids = _bare(one.model), _bare(other.model)
    return ids[0] == ids[1] or not all(
        it.weights and it.model.endswith(it.weights) for it in (one, other)
    )


def name_beside(info: ServerInfo, other: ServerInfo) -> str:
    """The model's name, with whatever tells it from the other if they are named alike."""
    if _bare(info.model_name) != _bare(other.model_name):
        return info.model_name
    if info.size:
        return f"{info.model_name} ({info.size // 1_000_000:,} MB)"
    if info.path_digest:
        return f"{info.model_name} ({info.path_digest})"
    return "/".join(info.model.replace("\\", "/").split("/")[-2:])


def could_be(name: str, info: ServerInfo) -> bool:
    """Whether a model that a user named may be this one, under a dated name or a path."""
    return any(_bare(name) in _bare(it) for it in (info.model, info.model_name))


def credited(listed: ServerInfo, answered: str | None) -> ServerInfo:
    """A gateway may list one name and answer with another model. The reply's word counts."""
    if not answered or answered == listed.model:
        return listed
    if _bare(answered) in (_bare(listed.model), _bare(listed.model_name)):
        return listed
    return replace(listed, model=one_line(answered), weights=None, path_digest=None)


class Identity:
    """The first model to answer is kept to, until the user lets another take over."""

    def __init__(self) -> None:
        self.kept: ServerInfo | None = None
        self.asked_as: str | None = None
        """The name under which the kept model is listed."""
        self._has_answered = False
        self._answers_as: dict[str, str] = {}
        """By the name that was asked for, the name in its latest reply."""

    def keep_to(self, logged: ServerInfo | None, first: Result | None) -> None:
        """Go on from a log: what its header says of the model, and the model's first reply."""
        asked = str((first.sent or {}).get("model") or "") if first else ""
        if first and (name := first.model or asked):
            logged = credited(logged or ServerInfo("", "", name), first.model)
            self._answers_as = {asked: name}
        self.kept, self._has_answered = logged, first is not None
        self.asked_as = asked or (logged.model if logged else None)

    def release(self) -> None:
        self.kept, self._has_answered = None, False

    def is_in_doubt(self, listed: ServerInfo, answered: str | None) -> bool:
        """Whether the reply's name is too little to go by, so the server has to be asked."""
        is_alias = listed.size is not None or listed.path_digest is not None
        return is_alias or not answered or credited(listed, answered) != self.expected(listed)

    def expected(self, listed: ServerInfo) -> ServerInfo:
        return credited(listed, self._answers_as.get(listed.model))

    def check_listed(self, listed: ServerInfo) -> None:
        now = self.expected(listed)
        if self.kept and self.kept != now and not is_same_model(self.kept, now):
            raise model_changed(name_beside(self.kept, now), name_beside(now, self.kept))

    def check_answer(self, listed: ServerInfo, answered: str | None) -> None:
        if answered:
            self._answers_as[listed.model] = answered
        if self._has_answered:
            self.check_listed(listed)
        self.kept, self.asked_as, self._has_answered = self.expected(listed), listed.model, True
