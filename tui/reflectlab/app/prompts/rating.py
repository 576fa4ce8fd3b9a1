"""Rating replies blind: only the question and the reply are in view, and one key rates each."""

import asyncio
from collections.abc import Iterator

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.prompts.exporting import rating_exports
from reflectlab.app.widgets.badges import GOOD, MUTED
from reflectlab.app.widgets.choosers import Chooser, ListChooser
from reflectlab.app.widgets.inputs import LineInput
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.key_labels import KeyLabels, pressing
from reflectlab.app.widgets.pane.code import text_lines
from reflectlab.app.widgets.pane.line import Line, our_line
from reflectlab.app.widgets.pane.pane import hint_line
from reflectlab.app.widgets.pane.read_pane import ReadPane
from reflectlab.core.errors import UserError
from reflectlab.core.judging import SCALE
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later, tr_number, tr_plural
from reflectlab.reports.judges.human import ENOUGH
from reflectlab.tasks.ratings.queue import RatingQueue
from reflectlab.tasks.ratings.store import LONGEST_NOTE
from reflectlab.tasks.task import Task
from reflectlab.tasks.transcript import earlier_turns

_POINTS = {
    1: tr_later("very poor"),
    2: tr_later("poor"),
    3: tr_later("fair"),
    4: tr_later("good"),
    5: tr_later("excellent"),
}
_BAR_WIDTH = 20


class Scale(Static, KeyLabels):
    def draw(self, given: float | None) -> None:
        labels = (
            pressing(
                str(point),
                Content.styled(f" ● {point} {tr(word)} ", "bold reverse")
                if point == given
                else Content.assemble("   ", (str(point), "bold $text-primary"), f" {tr(word)} "),
            )
            for point, word in _POINTS.items()
        )
        self.update(Content("").join(labels), layout=False)


class NoteScreen(Chooser[str]):
    AUTO_FOCUS = "LineInput"

    def __init__(self, note: str) -> None:
        super().__init__()
        self.field = LineInput(note, placeholder=tr("why it gets its rating"))
        self.field.max_length = LONGEST_NOTE

    def compose(self) -> ComposeResult:
        with self.dialog(tr("Note"), tr("enter keep · esc cancel")):
            yield Horizontal(self.field)

    def on_input_submitted(self) -> None:
        if self.is_active:
            self.dismiss(self.field.typed)


def _key(key: str, action: str, name: str, tooltip: str, show: bool = True) -> Binding:
    """With priority, keys act in the order that they came, so none rates the wrong reply."""
    return Binding(key, action, name, show, priority=True, tooltip=tooltip)


class RatingScreen(Screen[bool | None]):
    """Closes with True if the rated replies are to be judged now."""

    CSS_PATH = "rating.tcss"
    AUTO_FOCUS = "#reply"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]
    BINDINGS = [
        *(_key(str(point), f"rate({point})", word, word, False) for point, word in _POINTS.items()),
        _key("left", "move(-1)", tr_later("Back"), tr_later("Go to the reply before")),
        _key("right", "move(1)", tr_later("Skip"), tr_later("Go to the reply after")),
        _key("n", "note", tr_later("Note"), tr_later("Write why, beside the rating")),
        _key(
            "j",
            "judge",
            tr_later("Test a judge"),
            tr_later("Have a model score the replies that you rated"),
        ),
        _key(
            "u",
            "take_back",
            tr_later("Take back"),
            tr_later("Take back this reply's rating, or else the latest"),
        ),
        _key(
            "enter",
            "unrated",
            tr_later("Next unrated"),
            tr_later("Go to the next reply that has no rating"),
            False,
        ),
        _key(
            "x",
            "export",
            tr_later("Export"),
            tr_later("Save these ratings as CSV, JSONL or a fine-tuning set"),
            False,
        ),
        _key(
            "escape",
            "dismiss",
            tr_later("Close"),
            tr_later("Leave. Every rating is saved already."),
        ),
    ]

    def __init__(self, queue: RatingQueue) -> None:
        super().__init__()
        self.queue = queue
        self.progress, self.scale = Static(classes="bar"), Scale(id="scale")
        self.remark = Static(id="remark")
        self.question = ReadPane(tr("Question"), "question")
        self.reply = ReadPane(tr("Reply"), "reply")

    def compose(self) -> ComposeResult:
        yield self.progress
        yield Container(self.question, self.reply, id="texts")
        yield from (self.scale, self.remark, KeyBar())

    def on_mount(self) -> None:
        self._turn(tr("Who wrote each reply, and how it was graded, stay hidden."))

    def _turn(self, said: str = "") -> None:
        """To the queue's current reply."""
        queue, task = self.queue, self.queue.current
        self.set_class(task is None, "ended")
        self.question.show(_asked(task) if task else ())
        self.reply.show(_replied(task) if task else _summary(queue))
        place = tr("Reply {at:,} of {total:,}", at=queue.place + 1, total=len(queue.tasks))
        self.reply.retitle(place if task else tr("Your ratings"))
        for pane in (self.question, self.reply):
            pane.scroll_to(y=0, animate=False, immediate=True)
        self._draw(said)

    def _draw(self, said: str) -> None:
        queue = self.queue
        done, total = len(queue.ratings), len(queue.tasks)
        full = _BAR_WIDTH * done // total
        count = tr("{done:,} of {total:,} rated", done=done, total=total)
        aim = tr("a judge's test needs {least}", least=ENOUGH)
        self.progress.update(
            Content.assemble(
                (tr("Rating blind") + "  ", "bold $text-primary"),
                ("━" * full, "$primary"),
                ("┄" * (_BAR_WIDTH - full), MUTED),
                f" {count}",
                (f" · {aim}" * (done < ENOUGH), MUTED),
            ),
            layout=False,
        )
        self.scale.draw(queue.rating.score if queue.rating else None)
        note = tr("Note: {note}", note=one_line(self.queue.note, 300)) if self.queue.note else ""
        self.remark.update(
            Content.styled(" · ".join(filter(None, (said, note))), MUTED), layout=False
        )

    def _warn(self, error: UserError) -> None:
        self.notify(str(error), severity="warning", timeout=10)

    def action_rate(self, point: int) -> None:
        queue = self.queue
        if not queue.current:
            return
        try:
            queue.rate(point, self.queue.note)
        except UserError as error:
            self._warn(error)
            return
        said = tr("You gave reply {at:,} a {point}.", at=queue.place + 1, point=point)
        queue.go_to_unrated()
        self._turn(said)

    def action_move(self, by: int) -> None:
        self.queue.move(by)
        self._turn()

    def action_unrated(self) -> None:
        self.queue.go_to_unrated()
        self._turn()

    def action_take_back(self) -> None:
        try:
            taken = self.queue.take_back()
        except UserError as error:
            self._warn(error)
            return
        if taken:
            self._turn(tr("The {score:g} is taken back.", score=taken.score))
        else:
            self._draw(tr("There is no rating to take back."))

    def action_note(self) -> None:
        if self.queue.current:
            self.app.push_screen(NoteScreen(self.queue.note), self._keep_note)

    def _keep_note(self, note: str | None) -> None:
        if note is None:
            return
        try:
            self.queue.write_note(note)
        except UserError as error:
            self._warn(error)
        self._draw("")

    def _has_ratings(self) -> bool:
        if not self.queue.ratings:
            self._draw(tr("Rate some replies first, with the keys 1 to 5."))
        return bool(self.queue.ratings)

    def action_judge(self) -> None:
        if self._has_ratings() and self.is_active:
            self.dismiss(True)

    @work(exclusive=True)
    async def action_export(self) -> None:
        rated = [(self.queue.tasks[at], it) for at, it in self.queue.ratings.items()]
        chooser = ListChooser(tr("Save in this folder"), rating_exports(rated))
        if self._has_ratings() and (export := await self.app.push_screen_wait(chooser)):
            try:
                self.notify(tr("Saved {path}", path=await asyncio.to_thread(export)))
            except UserError as error:
                self._warn(error)


def _asked(task: Task) -> Iterator[Line]:
    """As a judge gets it: without an instruction, which would show which prompt wrote the reply."""
    turns = earlier_turns(task)
    for role, text in turns:
        yield from (our_line((f"{role} ", MUTED), rule=True), *text_lines(text))
    if turns:
        yield our_line((tr("the question") + " ", MUTED), rule=True)
    yield from text_lines(task.bare_prompt)


def _replied(task: Task) -> list[Line]:
    reply = task.reply or ""
    return list(text_lines(reply)) if reply.strip() else [hint_line(tr("(empty)"))]


def _summary(queue: RatingQueue) -> Iterator[Line]:
    spread = queue.spread
    if left := len(queue.tasks) - len(queue.ratings):
        lead = tr_plural(
            "{n:,} reply has no rating. Enter goes to it.",
            "{n:,} replies have no rating. Enter goes to the first.",
            left,
        )
    else:
        lead = tr("Every reply is rated. Press j to see whether a judge agrees with you.")
    yield from (our_line((lead, "bold" if left else f"bold {GOOD}")), our_line())
    most = max(spread.values(), default=1)
    width = max(len(tr(word)) for word in _POINTS.values())
    for point in reversed(SCALE):
        bar = "■" * -(-2 * _BAR_WIDTH * spread[point] // most)
        label = f"{point} {tr(_POINTS[point]):<{width}} {tr_number(spread[point], '>6,')} "
        yield our_line(label, (bar, "$primary"))
