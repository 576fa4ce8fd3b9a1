"""Lesson runner: follows the screen, keeps the guide on it, and notes the progress."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from textual.events import Event, Key, MouseUp
from textual.screen import Screen
from textual.worker import Worker

from reflectlab.app.lessons.guide import Guide, GuideText, Situation, mark_pane
from reflectlab.app.lessons.places import BenchPlace, PlaceHost
from reflectlab.app.lessons.spoilers import Press, may_spoil
from reflectlab.app.lessons.walk import Walk
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.lessons.library import LessonFile
from reflectlab.lessons.progress import Spot, load_progress


class LessonHost(PlaceHost, Protocol):
    """What lessons need of the app, which in turn calls the runner's `catch_up`."""

    lesson_runner: "LessonRunner | None"
    lessons_live: bool

    def action_tab(self, name: str, /) -> object: ...


class LessonRunner:
    def __init__(self, host: LessonHost, lesson_file: LessonFile, lang: Lang, live: bool) -> None:
        self._host, self._app, self.lesson_file = host, host.bench.app, lesson_file
        self.walk = Walk(host, lesson_file, lang, live)
        self.moving = False
        self.after_preview: Callable[[], None] | None = None
        """For its maker's preview, which is no progress. The list calls it once it is back."""
        self._before = BenchPlace.of(host)
        self._guides: dict[Screen[Any], Guide] = {}
        self._drawn: object = None
        self._worker: Worker[None] | None = None

    def begin(self, step: int = 0) -> None:
        async def open_first() -> None:
            if await self._host.back_to_bench():
                await self.walk.begin(step)

        self._host.lesson_runner = self
        with suppress(UserError):
            self._host.bench_state.note_own()
        self._move(open_first)

    async def end(self) -> None:
        """Put the bench back as it was before the lesson."""
        self._host.lesson_runner = None
        if self._worker:
            self._worker.cancel()
        for screen, guide in self._guides.items():
            guide.remove()
            mark_pane(screen, None)
        await self._before.restore(self._host)
        self._host.bench.view.author.focus()

    @property
    def situation(self) -> Situation:
        walk, state = self.walk, self._host.bench.view.state
        if not walk.is_in_place:
            led_here = walk.page.step.roam and not self._app.screen.query(TopBar)
            return Situation.IN_DIALOGUE if led_here else Situation.AWAY
        if walk.is_down:
            return Situation.DOWN
        streaming = isinstance(walk.page.place, BenchPlace) and any(
            call.is_open for call in state.calls
        )
        if walk.page.step.press:
            return Situation.WAITING if streaming else Situation.TO_PRESS
        return Situation.ASKING if walk.page.is_asking else Situation.READING

    def act(self, action: str) -> None:
        """`next` is enter in the guide, and `skip` is the key that works on any screen."""
        if self.moving or not self.walk.pages:
            return
        walk, situation = self.walk, self.situation
        if action == "back":
            self._move(walk.go_back)
        elif situation is Situation.AWAY:
            self._move(walk.come_back)
        elif action == "skip" and walk.page.step.roam:
            self._move(self._skip)
        elif situation is Situation.DOWN:
            self._host.lessons_live = False
            self._move(walk.go_offline)
        elif situation is Situation.TO_PRESS:
            self._app.simulate_key(walk.page.step.press.split()[0])
        elif situation in (Situation.READING, Situation.ASKING):
            self._move(walk.go_on)

    async def _skip(self) -> None:
        await self.walk.come_back()
        if self.walk.is_in_place:
            await self.walk.go_on()

    def point_at(self, choice: int) -> None:
        if not self.moving and self.situation is Situation.ASKING:
            self.walk.page.cursor = choice % len(self.walk.page.step.choices)
            self._draw()

    def _move(self, move: Callable[[], Awaitable[None]]) -> None:
        self.moving = True
        self._worker = self._app.run_worker(partial(self._make, move))

    async def _make(self, move: Callable[[], Awaitable[None]]) -> None:
        await move()
        if not self.after_preview:
            self._note_progress()
        if self.walk.finished or not self.walk.pages:
            self._host.action_tab("lessons")
        else:
            self.moving, self._drawn = False, None
            self.catch_up()

    def _note_progress(self) -> None:
        """A lesson carries on from a scene that needs nothing that came before it."""
        walk, id, progress = self.walk, self.lesson_file.id, load_progress()
        for number, was_right in walk.predictions.items():
            progress.predictions.setdefault(f"{id}:{number}", was_right)
        if walk.finished:
            progress.finished.add(id)
            progress.reached.pop(id, None)
            progress.at = None
        elif walk.pages:
            page = walk.page
            progress.at = Spot(id, page.number + 1, len(walk.lesson.steps))
            if page.step.open and not page.step.when:
                progress.reached[id], progress.editions[id] = page.number, walk.lesson.edition
        progress.save()

    async def takes(self, event: Event) -> bool:
        """The app offers it every event first, and handles only those that it leaves."""
        if not isinstance(event, Press) or event.is_forwarded:
            return False
        screen, walk = self._app.screen, self.walk
        if self.moving or not walk.pages:
            return may_spoil(event, screen, in_dialogue=screen.is_modal)
        key = event.key if isinstance(event, Key) else None
        if key and walk.is_in_place and (guide := self._guides.get(screen)):
            guide.claim(key)
        in_dialogue = not walk.page.place.is_near(self._host)
        if not (walk.prediction_is_ahead and may_spoil(event, screen, in_dialogue)):
            return False
        if key and key in self._keys_asked_for():
            await self._press_once(key)
        elif not isinstance(event, MouseUp):
            walk.page.held_back = True
            self._draw()
        return True

    def _keys_asked_for(self) -> list[str]:
        if self.situation is Situation.DOWN:
            return ["space", "m"]
        return self.walk.page.step.press.split() if self.walk.is_in_place else []

    async def _press_once(self, key: str) -> None:
        """At once, and not through the queue, so that a key that is held down takes one step."""
        bench, bound = self._host.bench, self._app.screen.active_bindings.get(key)
        is_busy = bench.session_worker.running and not bench.session.held
        if bound and not (is_busy or self.walk.has_happened):
            await self._app.run_action(bound.binding.action, bound.node)

    def catch_up(self) -> None:
        """Call when the screen may have changed. A move looks for itself when it ends."""
        is_over = self._host.lesson_runner is not self or not self._app.is_running
        if self.moving or is_over or not self.walk.pages:
            return
        if self.walk.has_happened:
            self._move(self.walk.go_on)
        else:
            self._draw()

    def _draw(self) -> None:
        screen, page, situation = self._app.screen, self.walk.page, self.situation
        # Any other dialogue is soon closed, and needs its room.
        if not screen.is_mounted or (screen.is_modal and situation is not Situation.IN_DIALOGUE):
            return
        guide = self._guide_on(screen)
        source = page.place.facts(self._host) if self.walk.is_in_place else page.facts
        kind = "handed_out" if source.get("handed_out") == "yes" else source.get("source")
        label = kind, source.get("model")
        arrived = self._drawn is None
        on_lesson = situation not in (Situation.AWAY, Situation.IN_DIALOGUE)
        focused = on_lesson or screen.focused is guide
        state = (
            screen,
            page.number,
            situation,
            page.cursor,
            page.held_back,
            label,
            focused,
            screen.size,
        )
        if state == self._drawn:
            return
        self._drawn = state
        guide.show(GuideText(self.lesson_file.number, self.walk, situation, focused), label)
        mark_pane(screen, page.step if on_lesson else None, guided=situation is not Situation.AWAY)
        if arrived and on_lesson:
            guide.focus_on(page.step)

    def _guide_on(self, screen: Screen[Any]) -> Guide:
        if screen not in self._guides:
            stack = self._app.screen_stack
            self._guides = {it: guide for it, guide in self._guides.items() if it in stack}
            self._guides[screen] = Guide(self)
            screen.mount(self._guides[screen])
        return self._guides[screen]
