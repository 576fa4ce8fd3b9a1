"""Permissions: the one object that says what this process may do for its user.

At their own computer a person may do anything. A seat in a class runs on the teacher's computer,
and may do only what it has been granted by name.
"""

import os
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr, tr_later


class Power(Enum):
    """Each with what a person is told who lacks it."""

    FILES = tr_later(
        "A seat opens only its own files. To bring one in, use Upload, at the foot of the page."
    )
    PROGRAMS = tr_later(
        "A seat cannot run programs or agents on the teacher's computer. Use the built-in agent "
        "and checks, or download your work and do this at home."
    )
    EDITOR = tr_later("A seat cannot open an editor on the teacher's computer. Edit the text here.")
    SERVERS = tr_later(
        "The teacher chooses the class's models, so a seat cannot name a server or download a "
        "model. To use another, download your work and open it at home."
    )
    UNLISTED = tr_later(
        "This is not offered in a class. Download your work, and do it on your own computer."
    )


class Permissions(NamedTuple):
    """With no arguments, it grants nothing."""

    powers: frozenset[Power] = frozenset()
    folders: tuple[Path, ...] = ()
    """Real paths. What is in them may be named and read without the power over files."""
    actions: Mapping[str, Collection[str]] = {}
    """The screens and widgets that may be used, by class, with the actions that each defines."""
    needs: Mapping[str, Power] = {}
    """Why a `Class` or a `Class.action` is left out of those."""
    largest_file: int | None = None
    """In bytes, unpacked. It is less than a reader's own limit, where memory is shared."""
    download: Callable[[Path, bytes], bool] | None = None
    """Is offered each output in place of the disk, and says whether it took it."""

    @property
    def is_seat(self) -> bool:
        return self.powers != frozenset(Power)

    def allows(self, power: Power) -> bool:
        return power in self.powers

    def require(self, power: Power) -> None:
        if power not in self.powers:
            raise UserError(tr(power.value))

    def may_read(self, name: str | Path) -> bool:
        """It does not depend on whether there is such a file."""
        return Power.FILES in self.powers or is_within(name, self.folders)

    def refusal(self, owner: str, action: str | None = None) -> str | None:
        """Why the screen may not be opened, or its action taken. None if it may."""
        listed = self.actions.get(owner)
        if listed is not None and (action is None or action in listed):
            return None
        power = self.needs.get(f"{owner}.{action}") or self.needs.get(owner) or Power.UNLISTED
        return None if power in self.powers else tr(power.value)


def is_within(name: str | Path, folders: Collection[Path]) -> bool:
    """Links are followed. A network path is refused unseen, as looking at it would connect."""
    if os.fspath(name).replace("\\", "/").startswith("//"):
        return False
    try:
        real = Path(os.path.realpath(name))
    except (OSError, ValueError):
        return False
    return any(real.is_relative_to(folder) for folder in folders)


_current = Permissions(frozenset(Power))


def permissions() -> Permissions:
    return _current


def restrict_to(granted: Permissions) -> None:
    global _current
    _current = granted
