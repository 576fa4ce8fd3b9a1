"""The table of arms. To add one, write a file beside this with an `ARM` in it, and name it here."""

from collections.abc import Iterable
from importlib import import_module

from reflectlab.core.errors import UserError
from reflectlab.core.names import Arm, ArmLabel
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.kind import ArmKind

_FILES = (
    "none",
    "critic",
    "test",
    "retry",
    "vote",
    "tool",
    "judge",
)
ARMS: dict[str, ArmKind] = {name: import_module(f"{__package__}.{name}").ARM for name in _FILES}
USUAL_ARMS = tuple(name for name, arm in ARMS.items() if arm.is_usual)
SCORED_ARMS = tuple(name for name, arm in ARMS.items() if arm.answers_again or name == Arm.NONE)
"""Those that an experiment can be asked for. The others change no answer."""


def arm_kind(label: ArmLabel) -> ArmKind:
    name, colon, argument = label.partition(":")
    if (arm := ARMS.get(name)) and (not colon or _takes(arm, argument)):
        return arm
    raise _unknown(label)


def plain_words(label: ArmLabel) -> str:
    """What the arm does, such as "first answer only"."""
    return tr(arm_kind(label).plain_words) or one_line(label, 60)


def plain_name(label: ArmLabel) -> str:
    """How an arm is named to people, such as "first answer only (none)"."""
    words, typed = plain_words(label), one_line(label, 60)
    return typed if words == typed else f"{words} ({typed})"


def named_model(label: ArmLabel) -> str | None:
    """What follows the colon: MODEL, or MODEL@URL."""
    return label.partition(":")[2] or None if arm_kind(label).model_role else None


def _takes(arm: ArmKind, argument: str) -> bool:
    if count := arm.count:
        return argument in map(str, range(count.least, count.most + 1))
    return bool(argument and arm.model_role)


def read_arms(typed: str | Iterable[str]) -> tuple[ArmLabel, ...]:
    """The labels that a user gave, each once. A model's name keeps its case."""
    labels = []
    for word in typed.replace(",", " ").split() if isinstance(typed, str) else typed:
        name, colon, argument = word.strip().partition(":")
        if (name := name.lower()) not in SCORED_ARMS:
            raise _unknown(word)
        if colon and not _takes(ARMS[name], argument):
            raise _miswritten(one_line(word, 60), ARMS[name])
        labels.append(name + colon + argument)
    if not labels:
        raise UserError(tr("Name at least one arm: {arms}.", arms=", ".join(SCORED_ARMS)))
    return tuple(dict.fromkeys(labels))


def place_in_table(label: ArmLabel) -> tuple[int, ArmLabel]:
    """A key to sort by."""
    return list(ARMS).index(arm_kind(label).name), label


def _miswritten(typed: str, arm: ArmKind) -> UserError:
    if not arm.count:
        return UserError(tr("Write the arm {arm} as {name}.", arm=typed, name=arm.name))
    return UserError(
        tr(
            "Write the arm {arm} with a number from {least} to {most}, as in {name}:{usual}.",
            arm=typed,
            name=arm.name,
            **arm.count._asdict(),
        )
    )


def _unknown(label: str) -> UserError:
    return UserError(
        tr(
            "There is no arm “{arm}”. Choose from {arms}, with commas between.",
            arm=one_line(label, 60),
            arms=", ".join(SCORED_ARMS),
        )
    )
