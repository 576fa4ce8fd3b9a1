"""Someone who takes a lesson by pressing its keys, and notes what each page said."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from textual import events

from reflectlab.app.lessons.guide import Guide, Situation
from reflectlab.app.lessons.screen import LessonsScreen, open_lessons
from reflectlab.lessons.library import find_lesson
from tests.app.bench_driver import make_app, until, words

TYPED = "It is not 381. ANSWER: 391"


@dataclass
class Seen:
    number: int
    situation: Situation
    text: str
    rows: int
    label: str
    facts: dict
    look: str | None
    checker: str
    task: str


@asynccontextmanager
async def classroom(url=None, size=(80, 24), **options):
    app = make_app(url, task=None, **options)
    async with app.run_test(size=size) as pilot:
        yield Learner(pilot)


class Learner:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.seen = []
        self.is_curious = True
        """Goes on where a lesson offers to end."""

    @property
    def lesson_runner(self):
        return self.app.lesson_runner

    @property
    def page(self):
        return self.lesson_runner.walk.page

    @property
    def guide(self):
        return self.app.screen.query_one(Guide)

    @property
    def text(self):
        return self.guide.words.content.plain

    def press(self, key):
        """The pilot's own way waits for the app to fall idle, which takes ten times as long."""
        self.app.post_message(events.Key(key, " " if key == "space" else None))

    def _is_ready(self):
        lesson_runner = self.lesson_runner
        if lesson_runner is None:
            return isinstance(self.app.screen, LessonsScreen) and self.app.screen.is_mounted
        if lesson_runner.moving or lesson_runner.walk.finished or lesson_runner.walk.has_happened:
            return False
        guide, situation = self.app.focused, lesson_runner.situation
        is_drawn = isinstance(guide, Guide) and guide.situation is situation
        return is_drawn and situation is not Situation.WAITING

    async def begin(self, number, lang="en", live=False):
        open_lessons(self.app, find_lesson(str(number)), lang, live)
        self.seen = []
        await until(self._is_ready)

    def _where(self):
        lesson_runner = self.lesson_runner
        if lesson_runner is None or lesson_runner.moving:
            return None
        return id(self.page), bool(self.page.answered), lesson_runner.situation is Situation.DOWN

    async def go_on(self):
        before, step, situation = self._where(), self.page.step, self.lesson_runner.situation
        if situation is not Situation.TO_PRESS:
            if self.is_curious and any(it.ends for it in step.choices):
                self.press("down")
            self.press("enter")
        elif step.roam:
            await self._roam(step.press.split())
        else:
            self.press(step.press)
        await until(lambda: self._where() != before and self._is_ready())

    async def _roam(self, keys):
        for key in keys:
            if key == "ctrl+s" and keys[0] == "s":
                self.app.focused.insert(TYPED)
            screen = self.app.screen
            if key in (keys[0], "enter", "ctrl+s"):
                self.press(key)
                await until(lambda screen=screen: self.app.screen is not screen)
            else:
                await self.pilot.press(key)
            if key != keys[-1]:
                await until(self._is_in_a_dialogue)

    def _is_in_a_dialogue(self):
        # Between one dialogue and the next, the bench shows for a moment.
        app = self.app
        return app.screen is not app.bench and app.focused and app.screen.query(Guide)

    async def go_to(self, number):
        """The step with this number in the file, from 1."""
        while self.page.number + 1 < number:
            await self.go_on()

    async def note(self):
        situation = self.lesson_runner.situation
        body, view = self.guide.words.content, self.app.bench.view
        view.draw()
        rows = sum(len(line.wrap(78)) for line in body.split())
        label, page = self.guide.source.content.plain.strip(), self.page
        facts, checker = dict(page.facts), words(view.checker)
        texts = body.plain, rows, label, facts, page.step.look, checker, view.state.task.id
        self.seen.append(Seen(page.number + 1, situation, *texts))

    async def take(self, number, lang="en", live=False):
        await self.begin(number, lang, live)
        while self.lesson_runner:
            assert not self.page.failed, self.text
            await self.note()
            await self.go_on()
        return self.seen
