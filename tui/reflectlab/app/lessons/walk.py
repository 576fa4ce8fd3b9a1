"""Walk: one way through one lesson, with the pages so far and how to reach the next."""

from dataclasses import replace
from itertools import takewhile

from textual.content import Content

from reflectlab.app.lessons.pages import Answer, Page, Prediction, settle, step_words
from reflectlab.app.lessons.places import BenchPlace, Place, PlaceHost
from reflectlab.app.lessons.scenes import SceneOpener
from reflectlab.core.errors import UserError
from reflectlab.core.languages import Lang
from reflectlab.core.text import escape_controls
from reflectlab.lessons.facts import Facts, holds
from reflectlab.lessons.lesson import LessonStep, name_step
from reflectlab.lessons.library import LessonFile


class Walk:
    """Its moves may wait for the user, so each is awaited from a worker."""

    def __init__(self, host: PlaceHost, lesson_file: LessonFile, lang: Lang, live: bool) -> None:
        assert lesson_file.lesson
        self._host, self._lesson_file = host, lesson_file
        self.lesson, self.lang, self.live = (
            lesson_file.lesson,
            lesson_file.lesson.nearest(lang),
            live,
        )
        self.pages: list[Page] = []
        self.finished = False
        self.predictions: dict[int, bool] = {}
        """By the step's number, whether the first try came true."""

    @property
    def page(self) -> Page:
        return self.pages[-1]

    @property
    def is_in_place(self) -> bool:
        place, host = self.page.place, self._host
        return place.is_near(host) if self.page.step.roam else place.is_shown(host)

    @property
    def prediction_is_ahead(self) -> bool:
        """One is asked now, or may be before the scene changes."""
        later = self.lesson.steps[self.page.number + 1 :]
        in_scene = takewhile(lambda it: it.when or not (it.open or it.again), later)
        steps = (self.page.step, *in_scene)
        return not self.page.step.roam and any(it.is_prediction for it in steps)

    @property
    def is_down(self) -> bool:
        """The server failed. That is no finding about the model, so the lesson waits."""
        last = (
            self._host.bench.view.state.calls[-1:] if self._host.screen is self._host.bench else ()
        )
        faulty = any(call.result and call.result.is_down for call in last)
        return faulty and self._facts_now().get("source") == "live"

    @property
    def has_happened(self) -> bool:
        """Whether the keys that the page asks for have done their work."""
        step = self.page.step
        return bool(step.press) and self.is_in_place and self._shows(step, self._facts_now())

    def _shows(self, step: LessonStep, facts: Facts) -> bool:
        return holds(step.until, facts) and not (self.pages and self.is_down)

    def _facts_now(self) -> Facts:
        page, host = self.page, self._host
        if not self.is_in_place:
            return page.facts
        # Stepping back on the bench with [ does not undo what has been seen.
        earlier = page.facts if page.place.is_shown(host) else {"lang": self.lang}
        return {**earlier, **page.place.facts(host)}

    async def begin(self, number: int) -> None:
        place = BenchPlace.of(self._host)
        await self._reach(number, {"lang": self.lang, **place.facts(self._host)}, place)

    async def go_on(self) -> None:
        page = self.page
        if page.is_asking and page.step.choices[page.cursor].ends:
            self.finished = True
            return
        if page.is_asking and page.step.explain:
            page.answered = settle(page.step, page.cursor, self.lang, page.facts)
            return
        facts, number = self._facts_now(), page.number + 1
        pending = Prediction(page.number, page.cursor) if page.step.is_prediction else page.pending
        predicted = None
        if page.step.press:
            predicted, pending = self._settled(pending, page.step, facts), None
        while page.failed and self.lesson.steps[number:] and not self.lesson.steps[number].open:
            number += 1
        await self._reach(number, facts, page.place.now(self._host), pending, predicted)

    def _settled(self, guess: Prediction | None, step: LessonStep, facts: Facts) -> Answer | None:
        if guess is None or not holds(step.until, facts):
            return None
        answer = settle(self.lesson.steps[guess.number], guess.choice, self.lang, facts)
        if answer.right:
            self.predictions.setdefault(guess.number, answer.is_right)
        return answer

    async def _reach(
        self,
        start: int,
        facts: Facts,
        place: Place,
        pending: Prediction | None = None,
        predicted: Answer | None = None,
    ) -> None:
        """Show the first step from `start` that has something to say."""
        for number, step in list(enumerate(self.lesson.steps))[start:]:
            if not holds(step.when, facts):
                continue
            if scene := self.lesson.scene_at(number):
                if not await self._host.back_to_bench():
                    return
                opener = SceneOpener(self._host, self._lesson_file, scene, self.lang)
                try:
                    place = await opener.open(self.live and not step.again)
                except UserError as error:
                    self._fail(number, error)
                    return
                facts = {"lang": self.lang, **place.facts(self._host)}
            if step.press and self._shows(step, facts):
                predicted, pending = self._settled(pending, step, facts) or predicted, None
            elif (words := step_words(step, self.lang, facts)) and not self._is_late(number, facts):
                self.pages.append(Page(number, step, words, facts, place, pending, predicted))
                return
        self.finished = True

    def _is_late(self, number: int, facts: Facts) -> bool:
        """Whoever has run ahead is not asked to predict what they have seen."""
        steps = self.lesson.steps[number:]
        return steps[0].is_prediction and holds(next(it.until for it in steps if it.press), facts)

    def _fail(self, number: int, error: UserError) -> None:
        words = Content(
            escape_controls(f"{name_step(self._lesson_file.path.name, number)}: {error}")
        )
        place = BenchPlace.of(self._host)
        self.pages.append(
            Page(number, LessonStep(), words, {"lang": self.lang}, place, failed=True)
        )

    async def go_back(self) -> None:
        if self.page.answered:
            self.page.answered = None
        elif self.pages[1:] and await self._host.back_to_bench():
            self.pages.pop()
            await self.page.place.restore(self._host)

    async def come_back(self) -> None:
        """To the lesson's own run, with whatever had been seen of it."""
        place = self.page.place
        if isinstance(place, BenchPlace):
            place = replace(place, seen=place.seen | place.session.seen)
        if await self._host.back_to_bench():
            await place.restore(self._host)

    async def go_offline(self) -> None:
        """Take the present scene again, and the rest, on the recordings."""
        while self.pages[1:] and not self.page.step.open:
            self.pages.pop()
        self.live = False
        opening = self.pages.pop()
        before = self.page.facts if self.pages else opening.facts
        await self._reach(opening.number, before, opening.place)
        if self.pages:
            self.page.went_offline = True
