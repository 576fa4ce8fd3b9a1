"""Second keys, for those that VS Code's terminal or a browser keeps for itself.

VS Code keeps a key whose command is in `terminal.integrated.commandsToSkipShell`. It takes f10 and
shift+f5 too, but only while its debugger runs, and ctrl+c pressed twice quits even then.
"""

import os

from reflectlab.core.permissions import permissions
from reflectlab.core.translation import tr

AFTER_INPUT_SECONDS = 0.022
"""A lone ESC is a key once nothing has followed it for this long."""
# The first is the one to show. Of these, a text box uses only f7, and tmux none.
SECOND_KEYS = {
    "ctrl+q": ("f10",),
    "ctrl+p": ("f7", "ctrl+n"),
    "ctrl+g": ("ctrl+l",),
    "ctrl+t": ("T",),
    "f1": ("f12",),
    "f3": ("shift+f2",),
    "f5": ("shift+f5",),
    "f6": ("f9",),
}
_KEPT_BY_VS_CODE = ("ctrl+q", "ctrl+p", "ctrl+g", "f1", "f3", "f5", "f6")
_KEPT_BY_BROWSERS = ("ctrl+q", "ctrl+p", "ctrl+t", "f6")


def with_second(key: str) -> str:
    """All the keys, for a binding. All are bound in every terminal."""
    return ",".join([key, *SECOND_KEYS[key]])


def working_key(key: str) -> str:
    """The one to name to the user."""
    kept: tuple[str, ...] = ()
    if permissions().is_seat:
        kept = _KEPT_BY_BROWSERS
    elif os.environ.get("TERM_PROGRAM") == "vscode":
        kept = _KEPT_BY_VS_CODE
    return SECOND_KEYS[key][0] if key in kept else key


def key_name(key: str) -> str:
    """Every other key has its name printed on it."""
    # Translators: the name of the space bar, on a key.
    return tr("space") if key == "space" else key


def is_second(key: str) -> bool:
    return any(key in others for others in SECOND_KEYS.values())
