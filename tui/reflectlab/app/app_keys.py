"""The keys that work on every screen."""

from textual.binding import Binding, BindingType

from reflectlab.app.commands import grouped
from reflectlab.app.keys import with_second
from reflectlab.core.translation import tr_later

ALWAYS = tr_later("On every screen")


def _key(keys: str, action: str, name: str, meaning: str, *, priority: bool = False) -> Binding:
    return Binding(keys, action, name, False, priority=priority, tooltip=meaning)


def _tab(keys: str, tab: str, name: str, meaning: str, *, priority: bool = False) -> Binding:
    return _key(keys, f"tab('{tab}')", name, meaning, priority=priority)


APP_KEYS: list[BindingType] = [
    *grouped(
        ALWAYS,
        _key(
            with_second("ctrl+q"),
            "quit",
            tr_later("Quit"),
            tr_later("Leave reflectlab"),
            priority=True,
        ),
        _key(
            with_second("ctrl+p"),
            "command_palette",
            tr_later("Palette"),
            tr_later("Find any action"),
            priority=True,
        ),
        _key(
            "L",
            "choose_language",
            tr_later("Language"),
            tr_later("Change the language of the screens"),
        ),
        _key(
            with_second("ctrl+t"),
            "light_or_dark",
            tr_later("Light or dark"),
            tr_later("Switch light and dark"),
        ),
        Binding(
            f"question_mark,{with_second('f1')}",
            "help",
            tr_later("Help"),
            tooltip=tr_later("These keys, and what findings mean"),
        ),
    ),
    *grouped(
        tr_later("The other screens"),
        _tab("1,f2", "bench", tr_later("Bench"), tr_later("Go to the bench")),
        _tab(
            f"2,{with_second('f3')}", "tasks", tr_later("Tasks"), tr_later("Go to your own tasks")
        ),
        _tab("3,f4", "experiments", tr_later("Experiments"), tr_later("Go to experiments")),
        _tab(
            f"4,{with_second('f5')}",
            "prompts",
            tr_later("Prompts"),
            tr_later("Go to judges and prompts"),
        ),
        _tab("5", "lessons", tr_later("Lessons"), tr_later("Go to the lessons, or leave one")),
        # A text box has its own use for f6.
        _tab(
            with_second("f6"),
            "lessons",
            tr_later("Lessons"),
            tr_later("Go to lessons"),
            priority=True,
        ),
        _key("O", "open_handout", tr_later("Teacher's file"), tr_later("Open a teacher's file")),
        _tab("6", "class", tr_later("Class"), tr_later("Go to the class")),
    ),
    Binding("f8", "lesson_on", show=False, priority=True),
]
