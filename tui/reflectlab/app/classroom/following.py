"""Following: a seat goes to the teacher's task or lesson, but never out of its learner's typing."""

from textual.widgets import Input, TextArea

from reflectlab.app.app import ReflectApp
from reflectlab.classroom.link import Link
from reflectlab.classroom.progress.messages import Arrived, GoTo
from reflectlab.core.translation import tr


def is_writing(app: ReflectApp) -> bool:
    return any(hasattr(screen, "may_leave") for screen in app.screen_stack)


class Follower:
    def __init__(self, app: ReflectApp, link: Link) -> None:
        self._app, self._link = app, link
        self._wanted: GoTo | None = None

    @property
    def _is_busy(self) -> bool:
        app = self._app
        return is_writing(app) or app.screen.is_modal or isinstance(app.focused, Input | TextArea)

    def take(self, wanted: GoTo) -> None:
        self._wanted = wanted

    def go_when_free(self) -> None:
        if self._wanted and not self._is_busy:
            wanted, self._wanted = self._wanted, None
            self._app.run_worker(self._go(wanted), group="leaving")

    async def _go(self, wanted: GoTo) -> None:
        if wanted.task and await self._app.back_to_bench():
            self._app.bench.open_task(wanted.task)
            self._app.notify(tr("The teacher has sent everyone here."))
            self._link.send(Arrived(wanted.number))
