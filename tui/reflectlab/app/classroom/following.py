"""Following: a seat goes to the teacher's task or lesson, but never out of its learner's typing."""

import asyncio
from pathlib import PurePath

from textual.widgets import Input, TextArea

from reflectlab.app.app import ReflectApp
from reflectlab.classroom.link import Link
from reflectlab.classroom.progress.messages import Arrived, GoTo
from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr
from reflectlab.lessons.library import LessonFile, find_lesson


def is_writing(app: ReflectApp) -> bool:
    return any(hasattr(screen, "may_leave") for screen in app.screen_stack)


class Follower:
    def __init__(self, app: ReflectApp, link: Link) -> None:
        self._app, self._link = app, link
        self._wanted: GoTo | None = None
        self._is_going = False

    @property
    def _is_busy(self) -> bool:
        """Any dialogue may hold something that was typed, or a choice half made."""
        app = self._app
        in_a_field = isinstance(app.screen.focused, Input | TextArea)
        is_turning = app.lesson_runner is not None and app.lesson_runner.moving
        return is_writing(app) or app.screen.is_modal or in_a_field or is_turning

    def take(self, wanted: GoTo) -> None:
        self._wanted = wanted if wanted.task or wanted.lesson else None
        if self._wanted and self._is_busy:
            self._app.notify(
                tr("Your teacher is sending everyone on. You will follow when you finish here."),
                timeout=15,
            )
        self._app.call_later(self.go_when_free)

    def go_when_free(self) -> None:
        if self._wanted and not (self._is_going or self._is_busy):
            self._is_going = True
            self._app.run_worker(self._go(self._wanted), group="following")

    async def _go(self, wanted: GoTo) -> None:
        try:
            lesson = await asyncio.to_thread(_lesson_of, wanted) if wanted.lesson else None
            if self._wanted is not wanted or self._is_busy:
                return
            await self._open(wanted, lesson)
            self._link.send(Arrived(wanted.number))
        except UserError as error:
            self._app.warn(str(error))
        finally:
            self._is_going = False
        if self._wanted is wanted:
            self._wanted = None

    async def _open(self, wanted: GoTo, lesson: LessonFile | None) -> None:
        from reflectlab.app.lessons.guide import Situation
        from reflectlab.app.lessons.screen import go_to_lesson

        app, going = self._app, self._app.lesson_runner
        if lesson and going and going.lesson_file.id == lesson.id:
            if going.situation is Situation.AWAY:
                going.act("next")
            return
        await app.back_to_bench()
        if lesson:
            await go_to_lesson(app, lesson)
        elif wanted.task:
            if going:
                await going.end()
            if app.bench_state.live:
                app.bench_state.go_live()
            app.bench.open_task(wanted.task)
        app.clear_notifications()
        app.notify(tr("Your teacher has sent everyone here."), timeout=3)


def _lesson_of(wanted: GoTo) -> LessonFile:
    name = wanted.lesson
    if wanted.handout:
        from reflectlab.handouts.archive import unzipped
        from reflectlab.handouts.installing import install
        from reflectlab.handouts.privacy import for_a_seat

        # It goes beside any other lesson of that name.
        claim = install(for_a_seat(unzipped(wanted.handout))).files.claims.get(f"lessons/{name}")
        name = PurePath(claim.place).name if claim else name
    return find_lesson(name)
