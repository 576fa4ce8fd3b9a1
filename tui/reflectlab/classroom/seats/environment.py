"""A seat's environment: only what Python needs to start, and so no key and no server."""

import os
import site
from pathlib import Path

_KEPT = (
    "PATH",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "LD_LIBRARY_PATH",
    "PYTHONHOME",
    "PYTHONDONTWRITEBYTECODE",
    "SYSTEMROOT",
    "PATHEXT",
)
_SET = {
    # A seat works in a folder of uploads, from which nothing may be imported.
    "PYTHONSAFEPATH": "1",
    "REFLECTLAB_DISCOVER": "",
    "TEXTUAL_DRIVER": "reflectlab.app.seat_process.driver:SeatDriver",
    "TEXTUAL_COLOR_SYSTEM": "truecolor",
    "TEXTUAL_ANIMATIONS": "none",
    "TEXTUAL_FPS": "30",
    "TERM_PROGRAM": "textual",
    "ESCDELAY": "20",
}


def seat_environment() -> dict[str, str]:
    environment = {name: os.environ[name] for name in _KEPT if name in os.environ}
    # It would be found from HOME, which a seat is not told.
    environment["PYTHONUSERBASE"] = site.getuserbase()
    if folders := os.environ.get("PYTHONPATH"):
        whole = (str(Path(it).absolute()) for it in folders.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(whole)
    return environment | _SET


def use_as_home(folder: Path) -> None:
    """Makes the folder this process's home, in every sense."""
    os.chdir(folder)
    for name in ("REFLECTLAB_HOME", "HOME", "USERPROFILE"):
        os.environ[name] = str(folder)
