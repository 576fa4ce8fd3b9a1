"""The top row of each main screen: the tabs, and what is answering."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

TABS = {"bench": "Bench", "tasks": "Tasks", "experiments": "Experiments", "prompts": "Prompts"}


class Tab(Static):
    ALLOW_SELECT = False

    def __init__(self, name: str, number: int, active: bool) -> None:
        label = f"{number} {TABS[name]}"
        super().__init__(label, name=name, classes="active" if active else "")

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
        self._active = active

    def compose(self) -> ComposeResult:
        for number, name in enumerate(TABS, 1):
            yield Tab(name, number, name == self._active)
        if hasattr(self.app, "status"):
            yield Status("status" if self._active == "bench" else "model_status")
