"""Textual's App with its rough edges mended: escape, memory, narrow terminals and markup.

Every action and every screen passes through it, so it is also where the permissions are asked.
"""

import asyncio
from typing import TYPE_CHECKING, Any

from textual import events
from textual._styles_cache import StylesCache
from textual.app import App
from textual.css.query import NoMatches
from textual.dom import DOMNode
from textual.driver import Driver
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.worker import WorkerFailed, get_current_worker

from reflectlab.app.collector import Collector
from reflectlab.app.compositor import SparingCompositor
from reflectlab.app.stylesheet import SparingStylesheet
from reflectlab.core.permissions import permissions
from reflectlab.core.text import escape_controls

NARROWEST = 30


class PlainApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.stylesheet = self._sheet = SparingStylesheet(variables=self.get_css_variables())
        self._collector = Collector()
        self.has_drawn = asyncio.Event()
        """At the start, `call_after_refresh` comes before the first frame."""

    def post_display_hook(self) -> None:
        if not self._batch_count:
            self.has_drawn.set()

    def get_driver_class(self) -> type[Driver]:
        usual = super().get_driver_class()
        if usual.__name__ != "LinuxDriver":
            return usual
        from reflectlab.app.posix_driver import PromptEscapeDriver

        return PromptEscapeDriver

    async def _replace_screen(self, screen: Screen[Any]) -> Screen[Any]:
        """Textual has no public hook for the moment at which a screen has been removed."""
        await super()._replace_screen(screen)
        release_closed_screens(self)
        self._collector.screen_closed()
        return screen

    def _handle_exception(self, error: Exception) -> None:
        """Textual cancels a widget's workers only once its children are gone.

        A worker that wakes in between cannot find them, and has nothing left to do.
        """
        is_missing = isinstance(error, WorkerFailed) and isinstance(error.error, NoMatches)
        if not (is_missing and get_current_worker().node._pruning):
            super()._handle_exception(error)

    def offers(self, action: str, owner: DOMNode) -> bool:
        """Whether the permissions allow it. The key bar, the help and the palette list no other."""
        if not permissions().is_seat:
            return True
        target, name, _ = self._parse_action(action, owner)
        return _refusal(target, name) is None

    def _check_action_state(self, action: str, default_namespace: DOMNode) -> bool | None:
        offered = self.offers(action, default_namespace)
        return offered and super()._check_action_state(action, default_namespace)

    async def _dispatch_action(self, namespace: DOMNode, action_name: str, params: Any) -> bool:
        if refusal := _refusal(namespace, action_name):
            self.refuse(refusal)
            return True
        return await super()._dispatch_action(namespace, action_name, params)

    if not TYPE_CHECKING:
        # To the type checker it stays Textual's own, with its overloads.
        def push_screen(self, screen, callback=None, wait_for_dismiss=False, **rest):
            """One that is refused answers at once, as if it had been cancelled."""
            if not (refusal := permissions().refusal(type(screen).__name__)):
                self._prepare(screen)
                return super().push_screen(screen, callback, wait_for_dismiss, **rest)
            self.refuse(refusal)
            cancelled = asyncio.get_running_loop().create_future()
            cancelled.set_result(None)
            return cancelled

    def _prepare(self, screen: Screen[Any]) -> None:
        self._collector.screen_opens()
        screen._compositor = SparingCompositor(self._sheet.style_revealed)
        # Textual would lay the screen out and draw it once before it gave it these classes.
        breakpoints = screen.HORIZONTAL_BREAKPOINTS, screen.VERTICAL_BREAKPOINTS
        for length, points in zip(self.size, breakpoints, strict=True):
            screen.add_class(*screen._get_breakpoint_classes(length, points or []), update=False)

    def update_styles(self, node: DOMNode, animate: bool = True) -> None:
        # One that is still being made is styled when it is mounted.
        if node.is_attached:
            super().update_styles(node, animate)

    def refuse(self, refusal: str) -> None:
        self.clear_notifications()
        self.notify(refusal, severity="warning", timeout=10)

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly, so a worker would run before whoever
        # started it had noted that. This keeps one order of events on every version.
        asyncio.get_running_loop().set_task_factory(None)
        # Or the styles would be parsed for Textual's own theme first.
        self.stylesheet.set_variables(self.get_css_variables())

    async def on_event(self, event: events.Event) -> None:
        # Textual's widgets raise when they have no column left to wrap their text in. A narrower
        # terminal therefore shows the left of a wider screen.
        if isinstance(event, events.Resize) and event.size.width < NARROWEST:
            size = event.size.with_width(NARROWEST)
            event = events.Resize(size, size)
        await super().on_event(event)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Most of them quote a user, a model or a file, and a widget asks for markup by default."""
        super().notify(
            escape_controls(message), title=title, severity=severity, timeout=timeout, markup=False
        )


def definer_of(kind: type, action: str) -> type:
    """The class whose code the action would run."""
    methods = f"_action_{action}", f"action_{action}"
    return next((it for name in methods for it in kind.__mro__ if name in vars(it)), kind)


def _refusal(target: DOMNode, action: str) -> str | None:
    return permissions().refusal(definer_of(type(target), action).__name__, action)


def release_closed_screens(app: App[Any]) -> None:
    """Textual would keep them in two ways."""
    # A widget that watches the app, as every text box does for the theme, is dropped only when
    # the watched value next changes.
    for watchers in getattr(app, "__watchers", {}).values():
        watchers[:] = [(node, callback) for node, callback in watchers if not node._closing]
    # This cache is keyed by its `self`, and so holds the drawn rows of the last 1,024 widgets.
    StylesCache.get_inner_outer.cache_clear()
