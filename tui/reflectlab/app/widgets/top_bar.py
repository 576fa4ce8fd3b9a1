"""The top bar of each main screen: the tabs, and what is answering."""

from typing import Any

from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from reflectlab.core.translation import tr, tr_later

TABS = {
    "bench": tr_later("Bench"),
    "tasks": tr_later("Tasks"),
    "experiments": tr_later("Experiments"),
    "prompts": tr_later("Prompts"),
    "lessons": tr_later("Lessons"),
    "class": tr_later("Class"),
}
# Translators: short for Experiments, on a narrow screen.
_SHORT = {"experiments": tr_later("Exp.")}
_ROOMY = 100


class Tab(Static):
    ALLOW_SELECT = False

    def __init__(self, name: str, number: int, active: bool) -> None:
        super().__init__(name=name, classes="active" if active else "")
        self._full = Content(f"{number} {tr(TABS[name])}")
        self._short = (
            self._full if active else Content(f"{number} {tr(_SHORT.get(name, TABS[name]))}")
        )

    def fit(self, width: int) -> None:
        """On a narrow screen the status needs the room."""
        if (label := self._full if width >= _ROOMY else self._short) != self.content:
            self.update(label)

    async def on_click(self) -> None:
        await self.app.run_action(f"tab('{self.name}')")


class Status(Static):
    ALLOW_SELECT = False

    def __init__(self, source: str) -> None:
        super().__init__()
        self._source = source

    def on_mount(self) -> None:
        self.watch(self.app, self._source, self._show)

    async def on_click(self) -> None:
        await self.app.run_action("connect")

    def _show(self, status: Content) -> None:
        self.update(status)


class TopBar(Horizontal):
    DEFAULT_CSS = """
    TopBar {
        height: 1;
        background: $panel;
        Tab { width: auto; padding: 0 1; color: $text-muted; }
        Tab:hover { color: $text; }
        Tab.active { color: $primary; text-style: bold reverse; }
        Status {
            width: 1fr;
            padding: 0 1;
            text-align: right;
            text-wrap: nowrap;
            text-overflow: ellipsis;
        }
    }
    """

    def __init__(self, active: str) -> None:
        super().__init__()
        self.active = active

    def on_resize(self) -> None:
        for tab in self.query(Tab):
            tab.fit(self.app.size.width)

    def compose(self) -> ComposeResult:
        for number, name in enumerate(TABS, 1):
            if name == "class" and not getattr(self.app, "class_screen", None):
                continue
            tab = Tab(name, number, name == self.active)
            tab.fit(self.app.size.width)
            yield tab
        if hasattr(self.app, "status"):
            yield Status("status" if self.active == "bench" else "model_status")


def active_tab(app: App[Any]) -> str:
    """That of the frontmost screen which has a top bar."""
    bars = [it for screen in app.screen_stack for it in screen.children if isinstance(it, TopBar)]
    return bars[-1].active if bars else "bench"
