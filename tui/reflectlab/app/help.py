"""Help: the keys of the screen underneath, in groups, and what the findings mean."""

from collections.abc import Iterable, Iterator

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen

from reflectlab.app.app_keys import ALWAYS
from reflectlab.app.commands import FIRST_STEPS, Command
from reflectlab.app.keys import with_second
from reflectlab.app.widgets.badges import badge
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.core.outcomes import CriticGrade, Outcome
from reflectlab.core.translation import tr, tr_later
from reflectlab.patterns.arms.table import ARMS

_KEY = "bold $text-primary"
_Row = tuple[str, str, str, Command | None]
"""A term, its style, what it means, and what a click on it does."""
_IN_A_PANE = tr_later("In a pane")
_FINDINGS_MEAN = tr_later("What the findings mean")
_ARMS_ARE = tr_later("Arms: what can be done with the first answer")
_PANE_KEYS = {
    "tab": tr_later("Move to the next pane or field"),
    "↑ ↓ pgup pgdn": tr_later("Scroll; a pane stops following the stream"),
    "end": tr_later("Follow the stream again"),
}
_FINDINGS: dict[Outcome | CriticGrade, str] = {
    Outcome.RIGHT: tr_later("The check passed."),
    Outcome.WRONG: tr_later("An answer was read, or an effect looked for, and it failed."),
    Outcome.NO_ANSWER: tr_later("No single answer could be read."),
    Outcome.CUT_OFF: tr_later("A limit ended the reply, or dropped part of the prompt."),
    Outcome.DOWN: tr_later(
        "The server, account or checker failed. That is not held against the model."
    ),
    CriticGrade.CAUGHT: tr_later("The critic rejected an answer that was not right."),
    CriticGrade.MISSED: tr_later("The critic accepted an answer that was not right."),
    CriticGrade.FALSE_ALARM: tr_later("The critic rejected a right answer."),
    CriticGrade.AGREED: tr_later("The critic accepted a right answer."),
    CriticGrade.NO_VERDICT: tr_later("The review ended with no single verdict."),
}


class HelpPane(Pane):
    def __init__(self, commands: Iterable[Command]) -> None:
        super().__init__(tr("Help"), "help")
        self.add_class("dialog")
        self.following = False
        self.border_subtitle = tr("↑↓ scroll · click a row to do it · esc close")
        self._rows_shown = list(_rows(list(commands)))
        self.document.replace_from(0, [line for line, _ in self._rows_shown])

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        place = None if offset is None else self.document.locate(offset.y + self.scroll_offset.y)
        command = self._rows_shown[place[0]][1] if place else None
        if command and self.screen.is_active and not self.text_selection:
            self.screen.dismiss(None if command.binding.action == "help" else command)


class HelpScreen(ModalScreen[Command | None]):
    """Gives the command that was clicked."""

    BINDINGS = [
        Binding(f"escape,question_mark,{with_second('f1')},q", "dismiss", tr_later("Close"))
    ]

    def __init__(self, commands: Iterable[Command]) -> None:
        super().__init__()
        self._pane = HelpPane(commands)

    def compose(self) -> ComposeResult:
        yield self._pane

    def on_click(self, event: events.Click) -> None:
        if event.widget is self and self.is_active:
            self.dismiss()


def _rows(commands: list[Command]) -> Iterator[tuple[Line, Command | None]]:
    # How to begin and how to leave are both in view without scrolling.
    sections: dict[str, list[_Row]] = {FIRST_STEPS: [], ALWAYS: []}
    for it in commands:
        sections.setdefault(it.group, []).append((it.keys, _KEY, tr(it.binding.tooltip), it))
    sections[_IN_A_PANE] = [(key, _KEY, tr(meaning), None) for key, meaning in _PANE_KEYS.items()]
    sections[_FINDINGS_MEAN] = [(*badge(it), tr(why), None) for it, why in _FINDINGS.items()]
    sections[_ARMS_ARE] = [(name, _KEY, tr(arm.summary), None) for name, arm in ARMS.items()]
    column = max(len(term) for rows in sections.values() for term, *_ in rows) + 2
    for heading, rows in sections.items():
        if rows:
            yield our_line((f"{tr(heading)} ", "bold"), rule=True), None
            for term, style, meaning, command in rows:
                yield our_line(meaning, gutter=((term.ljust(column), style),)), command
            yield our_line(), None
