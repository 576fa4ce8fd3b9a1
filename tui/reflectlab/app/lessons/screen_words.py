"""Screen words: a lesson quotes one in English, as `MISSED`, and shows it as the screen does."""

from reflectlab.app.widgets.badges import BADGE_WORDS
from reflectlab.core.translation import tr, tr_in, tr_later
from reflectlab.patterns.arms.table import ARMS, plain_name

# Not every text of the catalogue, since a lesson also quotes names such as `none` and `generic`.
_WORDS = {
    *BADGE_WORDS.values(),
    *(tr_later("Author"), tr_later("Critic"), tr_later("Checker"), tr_later("Judge")),
    *(tr_later("Votes"), tr_later("Tool"), tr_later("space")),
    *(tr_later("Tokens"), tr_later("Tasks"), tr_later("Prompt"), tr_later("Expected")),
    *(tr_later("Guard"), tr_later("limit"), tr_later("evidence"), tr_later("per net fix")),
    *(tr_later("Experiments"), tr_later("ρ prompts"), tr_later("author is a fixed reply")),
}


def as_on_screen(quoted: str) -> str:
    match quoted.split():
        case ["arm", arm] if arm in ARMS:
            return plain_name(arm)
        case [arm, "against", control]:
            return tr("{arm} against {control}", arm=arm, control=control)
        case ["author:", "fixed"]:
            return f"{tr('author')}: {tr_in('reply', 'fixed')}"
        case ["OFF"]:
            return tr_in("guard", "OFF")
    return tr(quoted) if quoted in _WORDS else quoted
