"""Writes docs/reference/keys.md from the screens' own bindings.

python -m tests.keys_page
"""

from itertools import chain
from pathlib import Path

from textual.keys import format_key

from reflectlab.app.app import ReflectApp
from reflectlab.app.bench.presenter import PresenterScreen
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.classroom.join import JoinScreen
from reflectlab.app.classroom.screen import ClassScreen
from reflectlab.app.commands import in_groups
from reflectlab.app.experiments.screen import ExperimentsScreen
from reflectlab.app.lesson_maker.screen import MakerScreen
from reflectlab.app.lesson_maker.words import WordsScreen
from reflectlab.app.lessons.screen import LessonsScreen
from reflectlab.app.prompts.rating import RatingScreen
from reflectlab.app.prompts.screen import PromptsScreen
from reflectlab.app.seat.seat_app import SeatApp
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.app.tasks.screen import TasksScreen

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "keys.md"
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
    "Writing the words of a lesson": WordsScreen,
    "Class": ClassScreen,
    "The join code": JoinScreen,
    "Extra keys in a class seat": SeatApp,
}
OPENING = """# Keys

In the app, `?` lists the keys of the screen that you are on, and `ctrl+p` finds an action by name.
You can also click the bottom row, the tabs, the lists and the rows of `?`. While you are typing in
a box, use the function keys in place of letters and digits. A capital letter means that key with
shift.

{contents}

## If a key does nothing

Another program may take a key before reflectlab gets it. Each such key has a second one in the
tables below, and the app shows the one that works where it runs.

- VS Code keeps `ctrl+q`, `ctrl+p`, `ctrl+g`, `f1`, `f3`, `f5` and `f6`. While its debugger runs, it
  also keeps `f10` and `shift+f5`.
- A browser may keep `ctrl+q`, `ctrl+p`, `ctrl+t`, `ctrl+n` and `f6`.

You can always quit by pressing `ctrl+c` twice, once any dialog is closed.

## Scrolling and copying

`tab` moves to the next pane. `↑` and `↓` scroll a pane, which stops it following a reply that is
streaming. `end` makes it follow again.

Copying uses the terminal's clipboard sequence, OSC 52. macOS Terminal ignores that sequence, and
tmux needs `set -g set-clipboard on`.
"""


def rows(screen):
    bindings = screen.BINDINGS
    if screen is SeatApp:
        bindings = [it for it in bindings if it not in ReflectApp.BINDINGS]
    groups = in_groups(bindings)
    for heading, actions in groups.items():
        if len(groups) > 1:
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
    contents = " · ".join(f"[{it}](#{it.lower().replace(' ', '-')})" for it in SCREENS)
    return "\n".join([OPENING.format(contents=contents), *tables])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
