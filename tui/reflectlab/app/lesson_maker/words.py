"""The teacher's words for each task, written beside its recorded answer."""

from collections.abc import Callable, Mapping

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static, TextArea

from reflectlab.app.lesson_maker.answer_pane import AnswerPane
from reflectlab.app.lesson_maker.answers import Answer
from reflectlab.app.lesson_maker.draft import Item
from reflectlab.app.widgets.inputs import FIELD_KEYS, TextBox
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.core.translation import tr, tr_later


class WordsScreen(Screen[None]):
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "#sentence"
    VERTICAL_BREAKPOINTS = [(0, "short"), (32, "tall")]
    BINDINGS = [
        Binding(
            "tab",
            "go_on",
            tr_later("Next"),
            priority=True,
            tooltip=tr_later("Go to the next box, and then to the next task"),
        ),
        FIELD_KEYS[1],
        Binding(
            "pagedown",
            "turn(1)",
            tr_later("Next task"),
            priority=True,
            tooltip=tr_later("Write about the next task"),
        ),
        Binding(
            "pageup",
            "turn(-1)",
            tr_later("Previous task"),
            priority=True,
            tooltip=tr_later("Open the task before"),
        ),
        Binding(
            "escape,ctrl+s",
            "close",
            tr_later("Done"),
            tooltip=tr_later("Go back to the lesson. What you typed is kept."),
        ),
    ]

    def __init__(
        self,
        items: list[Item],
        place: int,
        answers: Mapping[Item, Answer],
        changed: Callable[[], None],
    ) -> None:
        super().__init__()
        self._items, self.place, self._answers, self._changed = items, place, answers, changed
        self._heading, self.pane = Static(classes="bar"), AnswerPane()
        self.sentence = TextBox(
            title=tr("Before the answer: a sentence for the learner"),
            placeholder=tr("What to look out for. Do not give the answer away."),
            id="sentence",
        )
        self.explanation = TextBox(
            title=tr("After the answer: your explanation"),
            placeholder=tr("Why the expected answer is right, and what the model did."),
            id="explanation",
        )

    def compose(self) -> ComposeResult:
        yield from (self._heading, self.pane, self.sentence, self.explanation, KeyBar())

    def on_mount(self) -> None:
        self._show()

    def _show(self) -> None:
        item = self._items[self.place]
        heading = tr("Task {n} of {total}", n=self.place + 1, total=len(self._items))
        self._heading.update(Content.styled(heading, "bold"))
        self.pane.following = True
        self.pane.draw(item.task, self._answers.get(item, Answer()))
        for box, text in ((self.sentence, item.sentence), (self.explanation, item.explanation)):
            box.load_text(text)
            box.move_cursor(box.document.end)

    @on(TextArea.Changed)
    def _keep(self) -> None:
        item = self._items[self.place]
        item.sentence, item.explanation = self.sentence.text, self.explanation.text
        self._changed()

    async def may_leave(self) -> bool:
        self._keep()
        return True

    def action_go_on(self) -> None:
        if self.focused is not self.explanation:
            self.focus_next()
        elif self.place + 1 < len(self._items):
            self.action_turn(1)
        else:
            self.action_close()

    def action_turn(self, by: int) -> None:
        self._keep()
        self.place = (self.place + by) % len(self._items)
        self._show()
        self.set_focus(self.sentence)

    def action_close(self) -> None:
        self._keep()
        if self.is_active:
            self.dismiss()
