"""Context window: whether a model's window can hold a whole run."""

from collections.abc import Collection

from reflectlab.core.steps import ArmLabel, Role
from reflectlab.core.translation import tr, tr_later, tr_plural
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.runs.setup import Setup

_PROMPT_TOKENS = 300
_USUAL_OLLAMA_WINDOW = 4096
_TOO_SMALL: dict[tuple[Role, ...], str] = {
    (Role.AUTHOR,): tr_later(
        "The window ({size}) is too small for a full answer: about {each:,} fit."
    ),
    (Role.AUTHOR, Role.CRITIC): tr_later(
        "The window ({size}) is too small for a full answer and review: about {each:,} each fit."
    ),
    (Role.AUTHOR, Role.AUTHOR): tr_later(
        "The window ({size}) is too small for a full answer and revision: about {each:,} each fit."
    ),
    (Role.AUTHOR, Role.CRITIC, Role.AUTHOR): tr_later(
        "The window ({size}) is too small for a full answer, review and revision: "
        "about {each:,} each fit."
    ),
}
_TOO_SMALL_FOR_THE_CRITIC = tr_later(
    "The critic's window ({size}) is too small for a full answer and review: "
    "about {each:,} each fit."
)


def window_warning(setup: Setup, arms: Collection[ArmLabel]) -> str | None:
    from reflectlab.models.server.dialects import BY_NAME

    for role, info in setup.servers().items():
        held = _held_by(role, arms)
        dialect = BY_NAME.get(info.kind)
        guessed = not info.window and dialect is not None and dialect.overflows_silently
        window = _USUAL_OLLAMA_WINDOW if guessed else info.window
        needed = _PROMPT_TOKENS + sum(setup.actors[it].settings.max_tokens for it in held)
        if not (held and window and window < needed):
            continue
        size = (
            tr_plural("usually {n:,} token", "usually {n:,} tokens", window)
            if guessed
            else tr_plural("{n:,} token", "{n:,} tokens", window)
        )
        text = _TOO_SMALL_FOR_THE_CRITIC if role is Role.CRITIC else _TOO_SMALL[held]
        warning = tr(text, size=size, each=max(window - _PROMPT_TOKENS, 0) // len(held))
        return f"{warning} {dialect.larger_window}" if dialect else warning
    return None


def _held_by(role: Role, arms: Collection[ArmLabel]) -> tuple[Role, ...]:
    """Who writes each reply of the role's longest conversation."""
    kinds = [arm for arm in map(arm_kind, arms) if arm.answers_again]
    reviewed = any(arm.has_critic for arm in kinds)
    if not kinds or role is Role.JUDGE or (role is Role.CRITIC and not reviewed):
        return ()
    held = (Role.AUTHOR, Role.CRITIC) if reviewed else (Role.AUTHOR,)
    revised = role is Role.AUTHOR and any(arm.carries_on_the_chat for arm in kinds)
    return (*held, Role.AUTHOR) if revised else held
