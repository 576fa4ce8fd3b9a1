"""The offer on the first screen: lesson 1, a teacher's file or exploring, and the language."""

from collections.abc import Iterator

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from reflectlab.app.keys import key_name
from reflectlab.app.widgets.badges import MUTED
from reflectlab.app.widgets.key_labels import clickable
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.translation import current_language, tr, tr_later

_KEY = "bold $text-primary"
_WAYS = (
    ("app.first_lesson", "", tr_later("Start lesson 1"), tr_later("a few minutes, with a guide")),
    ("app.open_handout", "O", tr_later("Open a teacher's file"), tr_later("a .zip from a class")),
    (
        "screen.step",
        "space",
        tr_later("Explore"),
        tr_later("the chosen example below"),
    ),
)


class Welcome(Widget, can_focus=True):
    """It sits above the bench, all of whose keys work meanwhile."""

    ALLOW_SELECT = False
    SCOPED_CSS = False
    DEFAULT_CSS = """
    Welcome {
        height: auto;
        padding: 0 1;
        border: round $primary;
        border-title-style: bold;
        border-subtitle-color: $text-muted;
    }
    .tall Welcome { padding: 1 2; }
    """
    BINDINGS = [
        Binding("up", "point(-1)", show=False),
        Binding("down", "point(1)", show=False),
        Binding("enter", "choose", show=False),
        # Someone new will not know that O and L mean the capitals.
        Binding("o", "app.open_handout", show=False),
        Binding("l", "app.choose_language", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.cursor = 0
        self.follow_language()

    def follow_language(self) -> None:
        self.border_title = Content(tr("Welcome to reflectlab"))
        self.border_subtitle = Content(tr("↑↓ move · enter choose"))
        self.refresh(layout=True)

    def render(self) -> Content:
        about = Content(tr("A model answers, a critic reviews it, and plain code checks both."))
        return Content("\n").join([about, Content(), *self._ways(), Content(), _languages()])

    def _ways(self) -> Iterator[Content]:
        names = [Content(tr(name)) for _, _, name, _ in _WAYS]
        widest = max(name.cell_length for name in names)
        for place, (action, key, _, note) in enumerate(_WAYS):
            is_chosen = place == self.cursor
            name = Content(f"{'›' if is_chosen else ' '} ") + names[place]
            button = name.pad_right(widest + 3 - name.cell_length)
            row = Content.assemble(
                (_in_column("enter" if is_chosen and not key else key_name(key)) + " ", _KEY),
                button.stylize("bold reverse $accent" if is_chosen else "bold"),
                (f" {tr(note)}", MUTED),
            )
            yield clickable(row, run=action)

    def action_point(self, by: int) -> None:
        self.cursor = (self.cursor + by) % len(_WAYS)
        self.refresh()

    def action_choose(self) -> None:
        self._run(_WAYS[self.cursor][0])

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("run"):
            self._run(action)

    def _run(self, action: str) -> None:
        # The app runs it, since most choices remove this widget.
        self.app.call_later(self.app.run_action, action)


def _in_column(key: str) -> str:
    return key.rjust(max(len("enter"), len(key_name("space"))))


def _languages() -> Content:
    """It has no word to translate, as it is for someone who cannot read the rest."""
    names = (
        clickable(
            Content(f"● {name}" if code == current_language() else f"○ {name}"),
            run=f"app.choose_language('{code}')",
        )
        for code, name in LANGUAGES.items()
    )
    key = clickable(Content.styled(_in_column("L") + "   ", _KEY), run="app.choose_language")
    return key + Content("   ").join(names)
