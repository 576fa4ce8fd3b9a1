"""Guide: the panel that a lesson speaks from. It takes rows from the screen, and covers nothing."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, Protocol

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from reflectlab.app.bench.panes.reply_pane import ReplyPane
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.experiments.report_pane import ReportPane
from reflectlab.app.keys import key_name, working_key
from reflectlab.app.lessons.pages import Answer, worded
from reflectlab.app.lessons.walk import Walk
from reflectlab.app.messages import ViewChanged
from reflectlab.app.widgets.badges import DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.key_labels import clickable
from reflectlab.app.widgets.pane.pane import Pane
from reflectlab.app.widgets.row_list import RowList
from reflectlab.core.text import one_line
from reflectlab.lessons.lesson import LessonStep, in_language
from reflectlab.lessons.library import words_in

_LISTS = "#grid, #list"
_BAR_WIDTH = 8
_KEY_NAMES = {"down": "↓", "up": "↑", "left": "←", "right": "→"}


class Situation(Enum):
    READING = auto()
    ASKING = auto()
    TO_PRESS = auto()
    WAITING = auto()
    IN_DIALOGUE = auto()
    DOWN = auto()
    AWAY = auto()


def _chip(key: str) -> Content:
    name = _KEY_NAMES.get(key) or key_name(working_key(key))
    return Content.styled(f" {name} ", "bold reverse $accent")


class GuideText:
    def __init__(self, number: int, walk: Walk, situation: Situation, focused: bool) -> None:
        self._number, self._walk, self._page = number, walk, walk.page
        self.situation, self._focused = situation, focused
        self._words = words_in(walk.lang)

    def title(self) -> Content:
        lesson = self._walk.lesson
        done = max(1, _BAR_WIDTH * (self._page.number + 1) // len(lesson.steps))
        name = one_line(in_language(lesson.title, self._walk.lang))
        bar = "●" * done + "○" * (_BAR_WIDTH - done)
        return Content(f" {self._words['lesson']} {self._number} {bar} {name} ")

    def source(self, kind: str | None, model: str | None) -> Content:
        if kind is None or self.situation is Situation.AWAY:
            return Content()
        if kind == "stand-in":
            return Content.styled(f" {self._words[kind]} ", "bold reverse $warning")
        return Content.styled(" · ".join(filter(None, (self._words[kind], model))), MUTED)

    def body(self) -> Content:
        return Content("\n").join(self._paragraphs())

    def _paragraphs(self) -> Iterator[Content]:
        page, lang = self._page, self._walk.lang
        if self.situation in (Situation.AWAY, Situation.DOWN):
            yield worded(self._words[self.situation.name.lower()], lang, {})
        elif page.answered:
            yield self._mark(page.answered, "right", "wrong")
            yield worded(page.step.explain, lang, page.facts)
        else:
            if page.went_offline:
                yield Content.styled(self._words["went_offline"], DOUBTFUL)
            if page.predicted:
                yield self._mark(page.predicted, "foreseen", "unforeseen")
            yield page.words.stylize_before(DOUBTFUL) if page.failed else page.words
            if page.held_back and self.situation is not Situation.WAITING:
                yield Content.styled(self._words["held_back"], DOUBTFUL)
            yield from self._choices()

    def _choices(self) -> Iterator[Content]:
        page = self._page
        for place, choice in enumerate(page.step.choices):
            label = worded(choice.say, self._walk.lang, page.facts)
            if place == page.cursor:
                label = Content.assemble(" › ", label, " ").stylize("bold on $accent 25%")
            else:
                label = Content("   ") + label
            yield clickable(label, choice=place)

    def _mark(self, answer: Answer, hit: str, miss: str) -> Content:
        if answer.is_right:
            return Content.assemble((f"✓ {self._words[hit]} ", f"bold {GOOD}"), answer.chosen)
        if not answer.right:
            return Content.styled(f"? {self._words['neither']}", f"bold {DOUBTFUL}")
        return Content.assemble((f"{self._words[miss]} ", f"bold {DOUBTFUL}"), answer.right[0])

    def keys(self) -> Content:
        return Content("  ").join([*self._next(), *self._ways_out()])

    def _next(self) -> Iterator[Content]:
        page, words, situation = self._page, self._words, self.situation
        enter = "enter" if self._focused else "f8"
        if situation is Situation.WAITING:
            yield Content.styled(f"{words['waiting']}…", "italic $text-accent")
            yield self._hint("esc", "stop", key="escape")
        elif situation in (Situation.TO_PRESS, Situation.IN_DIALOGUE):
            chips = (clickable(_chip(key), key=key) for key in page.step.press.split())
            yield Content(f"{words['press']} ") + Content(" ").join(chips)
            if page.step.roam:
                yield self._hint("f8", "skip", action="skip")
        elif situation is Situation.DOWN:
            yield clickable(_chip("space") + f" {words['retry']}", key="space")
            yield self._hint(enter, "offline", action="next")
        else:
            is_last = page.number + 1 == len(self._walk.lesson.steps)
            names = {Situation.AWAY: "return", Situation.ASKING: "answer"}
            name = names.get(situation, "finish" if is_last else "next")
            if situation is Situation.ASKING and self._focused:
                yield self._hint("↑↓", "choose", key="down")
            yield clickable(_chip(enter) + f" {words[name]}", action="next")

    def _ways_out(self) -> Iterator[Content]:
        can_go_back = self._walk.pages[1:] or self._page.answered
        if can_go_back and self.situation not in (Situation.IN_DIALOGUE, Situation.DOWN):
            yield self._hint("backspace" if self._focused else "‹", "back", action="back")
        yield self._hint("5" if self._focused else working_key("f6"), "leave", action="leave")

    def _hint(self, shown: str, word: str, **meta: object) -> Content:
        label = Content.assemble((shown, "bold $text-accent"), (f" {self._words[word]}", MUTED))
        return clickable(label, **meta)


def _line_of(pane: Pane, start: str) -> int | None:
    lines = (at for at, line in enumerate(pane.document.lines) if line.text.startswith(start))
    if (found := next(lines, None)) is None and isinstance(pane, ReportPane):
        return pane.section_line(start)
    return found


def _looked_at(screen: Screen[Any], step: LessonStep | None) -> Widget | None:
    if step is None or step.look is None:
        return None
    return next(iter(screen.query(_LISTS if step.look == "list" else f"#{step.look}")), None)


def mark_pane(screen: Screen[Any], step: LessonStep | None, guided: bool = False) -> None:
    """Mark the pane that the step talks about, which a small screen also gives more room."""
    pane = _looked_at(screen, step)
    for other in screen.query(".looked-at"):
        other.set_class(other is pane, "looked-at")
    if pane:
        pane.add_class("looked-at")
    if isinstance(screen, BenchScreen):
        screen.view.feature(pane if isinstance(pane, Pane) else None)
    screen.set_class(guided, "guided")


class GuideListener(Protocol):
    walk: Walk

    def act(self, action: str) -> None: ...

    def point_at(self, choice: int) -> None: ...


class Guide(VerticalGroup, can_focus=True):
    """Its keys work while it has the focus, which `claim` takes for them."""

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("enter", "act('next')", show=False),
        Binding("backspace", "act('back')", show=False),
        Binding("up", "point(-1)", show=False),
        Binding("down", "point(1)", show=False),
        Binding("pageup", "point(-8)", show=False),
        Binding("pagedown", "point(8)", show=False),
    ]

    def __init__(self, listener: GuideListener) -> None:
        super().__init__()
        self._listener = listener
        self.situation: Situation | None = None
        self.words, self.keys = Static(), Static(id="guide-keys")
        self.source = Static(id="guide-source")
        self._scroller = VerticalScroll(self.words, can_focus=False)

    def compose(self) -> ComposeResult:
        yield self._scroller
        yield Horizontal(self.keys, self.source)

    def on_mount(self) -> None:
        # That follows a new size, another run, and a report that was enlarged.
        self.screen.screen_layout_refresh_signal.subscribe(self, lambda _: self._tell_of_change())

    @on(events.Focus)
    @on(events.Blur)
    def _tell_of_change(self) -> None:
        self.app.post_message(ViewChanged())

    def show(self, text: GuideText, source: tuple[str | None, str | None]) -> None:
        self.situation, self.border_title = text.situation, text.title()
        self.words.update(text.body())
        self.keys.update(text.keys())
        self.source.update(text.source(*source))
        self.set_class(text.situation in (Situation.AWAY, Situation.IN_DIALOGUE), "aside")
        # In a form, tab keeps to the fields.
        self.can_focus = text.situation is not Situation.IN_DIALOGUE

    def claim(self, key: str) -> None:
        """The keys that it shows are its own, wherever a click or tab has left the focus."""
        arrows = ("up", "down") if self.situation is Situation.ASKING else ()
        is_typing = isinstance(self.screen.focused, Input | TextArea)
        if key in ("enter", "backspace", *arrows) and not is_typing:
            self.screen.set_focus(self)

    def focus_on(self, step: LessonStep) -> None:
        self.focus()
        self.call_after_refresh(self._bring_into_view, step)

    def _bring_into_view(self, step: LessonStep) -> None:
        if not self.is_attached:
            return
        self._scroller.scroll_home(animate=False)
        for reply in self.screen.query(ReplyPane):
            reply.pin_highlight()
        pane = _looked_at(self.screen, step)
        if isinstance(pane, Pane) and step.find and (at := _line_of(pane, step.find)) is not None:
            pane.scroll_to(y=pane.document.first_row(at), animate=False)

    def action_act(self, action: str) -> None:
        self._listener.act(action)

    def action_point(self, by: int) -> None:
        """At another choice. With none, scroll the guide if it must, or else what it looks at."""
        page = self._listener.walk.page
        if page.is_asking and abs(by) == 1:
            self._listener.point_at(page.cursor + by)
            return
        pane = self._scroller if self._scroller.max_scroll_y else _looked_at(self.screen, page.step)
        if pane:
            inner = (it for it in pane.query(RowList) if it.display)
            next(inner, pane).scroll_relative(y=by, animate=False)

    async def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        if "choice" in meta:
            self._listener.point_at(meta["choice"])
            self._listener.act("next")
        elif "key" in meta:
            self.app.simulate_key(meta["key"])
        elif meta.get("action") == "leave":
            await self.app.run_action("tab('lessons')")
        elif "action" in meta:
            self._listener.act(meta["action"])
