"""The app: its tabs, help, palette and themes."""

import asyncio
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import Any

from textual import work
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.content import Content
from textual.reactive import var
from textual.screen import Screen

from reflectlab.app import themes
from reflectlab.app.commands import commands_of
from reflectlab.app.messages import RunTask, ServerHeard
from reflectlab.app.screens.bench import BenchScreen
from reflectlab.app.status import describe_source
from reflectlab.core.text import harmless
from reflectlab.models.faults import ServerFault
from reflectlab.runs.workspace import Workspace

_NEEDED_BY_THE_FIRST_STEP = (
    "reflectlab.patterns.arms",
    "reflectlab.checks.grading",
    "reflectlab.app.prose.review",
)


class ReflectApp(App[None]):
    TITLE = "reflectlab"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("question_mark,f1", "help", "Help", tooltip="These keys, and what findings mean"),
        Binding("1,f2", "tab('bench')", "Bench", False, tooltip="Go to the bench"),
        Binding("2,f3", "tab('tasks')", "Tasks", False, tooltip="Go to your own tasks"),
        Binding("ctrl+t", "light_or_dark", "Light or dark", False, tooltip="Switch light and dark"),
        Binding(
            "ctrl+p", "command_palette", "Palette", False, priority=True, tooltip="Find any action"
        ),
        Binding("ctrl+q", "quit", "Quit", False, priority=True, tooltip="Leave reflectlab"),
    ]

    status = var(Content())

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.bench = BenchScreen(workspace)
        self._server_down = False
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        self.theme = themes.DARK.name
        self.status = describe_source(workspace, down=False)

    async def on_mount(self) -> None:
        await self.push_screen(self.bench)
        self.bench.call_after_refresh(self._get_ready)

    async def on_unmount(self) -> None:
        if self.workspace.live:
            await self.workspace.live.close()

    @work
    async def _get_ready(self) -> None:
        """All that the first screen did not need, done before the first key press needs it."""
        for model in self.workspace.live.models.values() if self.workspace.live else ():
            try:
                await model.connect()
            except ServerFault as fault:
                self._server_down = True
                self.notify(harmless(str(fault)), severity="warning", timeout=10, markup=False)
                break
        self._show_status()
        for module in _NEEDED_BY_THE_FIRST_STEP:
            await asyncio.to_thread(import_module, module)

    def _show_status(self) -> None:
        self.status = describe_source(self.workspace, self._server_down)

    def on_server_heard(self, message: ServerHeard) -> None:
        if message.step:
            self._server_down = message.step.result.is_down
        self._show_status()

    @work(exclusive=True, group="leaving")
    async def on_run_task(self, message: RunTask) -> None:
        if await self._back_to_bench():
            if self.workspace.live:
                self.workspace.go_live()
            self.bench.open_task(message.task)
            if message.start:
                self.bench.action_run()

    async def _may_leave(self) -> bool:
        for screen in reversed(self.screen_stack):
            if hasattr(screen, "may_leave") and not await screen.may_leave():
                return False
        return True

    async def _back_to_bench(self) -> bool:
        if not await self._may_leave():
            return False
        while self.screen is not self.bench:
            await self.pop_screen()
        return True

    @work(group="leaving")
    async def action_tab(self, name: str) -> None:
        if await self._back_to_bench() and name == "tasks":
            from reflectlab.app.screens.tasks import TasksScreen

            self.push_screen(TasksScreen())

    async def action_quit(self) -> None:
        self._quit()

    @work(group="leaving")
    async def _quit(self) -> None:
        if await self._may_leave():
            self.exit()

    def action_help(self) -> None:
        from reflectlab.app.screens.help import HelpScreen

        self.push_screen(HelpScreen(commands_of(self.screen)))

    def action_light_or_dark(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for command in commands_of(screen):
            binding = command.binding
            if binding.action != "command_palette":
                run = partial(self.run_action, binding.action, command.owner)
                yield SystemCommand(binding.description, f"{binding.tooltip} ({command.keys})", run)
        yield SystemCommand("Theme", "Choose from all the themes", self.action_change_theme)
