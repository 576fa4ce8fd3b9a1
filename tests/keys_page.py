"""Writes docs/keys.md from the screens' own bindings.

python -m tests.keys_page
"""

from itertools import chain
from pathlib import Path

from textual.keys import format_key

from reflectlab.app.app import ReflectApp
from reflectlab.app.bench.presenter import PresenterScreen
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.classroom.screen import ClassScreen
from reflectlab.app.commands import in_groups
from reflectlab.app.experiments.screen import ExperimentsScreen
from reflectlab.app.lesson_maker.screen import MakerScreen
from reflectlab.app.lessons.screen import LessonsScreen
from reflectlab.app.prompts.rating import RatingScreen
from reflectlab.app.prompts.screen import PromptsScreen
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.tasks.screen import TasksScreen

PAGE = Path(__file__).parent.parent / "docs" / "keys.md"
SCREENS = {
    "Everywhere": ReflectApp,
    "Bench": BenchScreen,
    "Presenter view": PresenterScreen,
    "Tasks": TasksScreen,
    "Task editor": EditorScreen,
    "Experiments": ExperimentsScreen,
    "Prompts": PromptsScreen,
    "Rating replies": RatingScreen,
    "Lessons": LessonsScreen,
    "Making a lesson": MakerScreen,
    "Class": ClassScreen,
}
OPENING = """# Keys

`?` lists the keys of the screen that you are on, and `ctrl+p` finds an action by name. The bottom
row, the tabs, the lists and the rows of `?` also take clicks. While you are typing, use the
function keys.

VS Code keeps `ctrl+q`, `ctrl+p`, `ctrl+g`, `f1`, `f3`, `f5` and `f6` for itself, and a browser may
keep `ctrl+q`, `ctrl+p`, `ctrl+t`, `ctrl+n` and `f6`. The tables give a second key beside each,
which works in any terminal, and the app shows the one that works where it runs. VS Code also takes
`f10` and `shift+f5` while its debugger runs. `ctrl+c` pressed twice quits then too, once any dialog
is closed.

In a pane, `tab` moves to the next one, `↑` and `↓` scroll and stop it following a stream, and `end`
follows again. Copying uses the terminal's clipboard sequence (OSC 52). macOS Terminal ignores it,
and tmux needs `set -g set-clipboard on`.
"""


def rows(screen):
    for heading, actions in in_groups(screen.BINDINGS).items():
        yield f"| | **{heading}** |"
        keys = {}
        for binding in chain.from_iterable(actions):
            name = binding.key if binding.key == "enter" else format_key(binding.key)
            keys.setdefault(binding.tooltip, []).append(f"`{name}`")
        yield from (f"| {', '.join(names)} | {meaning} |" for meaning, names in keys.items())


def page():
    tables = (
        "\n".join([f"## {title}\n", "| Key | Action |", "|---|---|", *rows(screen), ""])
        for title, screen in SCREENS.items()
    )
    return "\n".join([OPENING, *tables])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
