"""The app: its tabs, help, palette and themes."""

import asyncio
import gc
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Any

from textual import events, work
from textual.app import SystemCommand
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.reactive import var
from textual.screen import Screen
from textual.theme import Theme, ThemeProvider
from textual.worker import WorkerError

from reflectlab.app import themes
from reflectlab.app.app_keys import APP_KEYS
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.commands import Command, commands_of
from reflectlab.app.connect.connection import Connection
from reflectlab.app.experiment_runner import ExperimentRunner
from reflectlab.app.keys import key_name, working_key
from reflectlab.app.messages import ModelWanted, RunTask, ServerHeard, TasksChanged, ViewChanged
from reflectlab.app.palette import CommandPalette
from reflectlab.app.plain_app import PlainApp
from reflectlab.app.status import describe_source
from reflectlab.app.welcome.offer import Welcome
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.config import load_config, save_config
from reflectlab.core.errors import UserError
from reflectlab.core.languages import prefer_lang
from reflectlab.core.steps import ArmLabel
from reflectlab.core.translation import current_language, tr, use_language
from reflectlab.runs.bench.newcomer import has_history, shows_example
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.history import Entry
from reflectlab.tasks.task import Task

if TYPE_CHECKING:
    from reflectlab.app.lessons.runner import LessonRunner
    from reflectlab.classroom.ballot_box import BallotBox
    from reflectlab.handouts.opening import Opening

_NEEDED_SOON = (
    "reflectlab.runs.dispatch",
    "reflectlab.checks.reviews.rating",
    "reflectlab.checks.grading",
    "reflectlab.app.bench.panes.review",
    "reflectlab.app.bench.pickers",
    "reflectlab.app.tasks.editor",
    "reflectlab.app.bench.by_hand",
    "reflectlab.app.bench.evaluators",
    "reflectlab.app.experiments.screen",
    "reflectlab.app.prompts.screen",
    "reflectlab.app.lessons.screen",
    "reflectlab.app.connect.screen",
    "reflectlab.app.tasks.screen",
    "reflectlab.app.bench.presenter",
)
_SECONDS_TO_REPEAT = 3
_PRESSES = events.Key, events.MouseDown, events.MouseScrollDown, events.MouseScrollUp


class ReflectApp(PlainApp):
    TITLE = "reflectlab"
    CSS_PATH = ["app.tcss", "lessons/guide.tcss"]
    BINDINGS = APP_KEYS

    status = var(Content())
    """What answers on the bench, which may be a replay."""
    model_status = var(Content())

    def __init__(self, bench_state: BenchState, theme: str | None = None) -> None:
        super().__init__()
        self.bench_state = bench_state
        self.bench = BenchScreen(bench_state)
        self.runner = ExperimentRunner(self)
        self.connection = Connection(self.bench, self.runner, self._show_status)
        self.lesson_runner: LessonRunner | None = None
        """Of the lesson that is going on."""
        self.lessons_live = False
        self.opening: Callable[[ReflectApp], object] | None = None
        """Takes the app somewhere else than the bench, once that is there."""
        self.class_screen: Callable[[], Screen[None]] | None = None
        """Makes the Class tab, which is there only while a class is on."""
        self.ballot_box: BallotBox | None = None
        self.welcome: Welcome | None = None
        self._asked_to_quit = -inf
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = theme if theme and theme in self.available_themes else themes.DARK.name
        self._saved_theme = self.theme
        self.status = describe_source(bench_state)

    def _show_status(self, source: Content, model: Content) -> None:
        self.status, self.model_status = source, model

    def get_key_display(self, binding: Binding) -> str:
        shown = binding.with_key(working_key(binding.key), binding.key_display)
        return key_name(super().get_key_display(shown))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return (action, parameters) != ("tab", ("class",)) or self.class_screen is not None

    def offers(self, action: str, owner: DOMNode) -> bool:
        is_absent = action == "tab('class')" and self.class_screen is None
        return not is_absent and super().offers(action, owner)

    async def on_mount(self) -> None:
        await self.push_screen(self.bench)
        self.bench.call_after_refresh(self._get_ready)
        if self.opening:
            self.opening(self)
        self.theme_changed_signal.subscribe(self, self._save_theme)
        self.screen_change_signal.subscribe(self, self._tell_once_mounted)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, _PRESSES):
            self.runner.giving_way.key_pressed()
        if not await self._lesson_takes(event):
            await super().on_event(event)

    async def _lesson_takes(self, event: events.Event) -> bool:
        return self.lesson_runner is not None and await self.lesson_runner.takes(event)

    def _tell_once_mounted(self, screen: Screen[Any]) -> None:
        screen.call_later(self.post_message, ViewChanged())

    def welcome_newcomer(self) -> None:
        if shows_example(self.bench_state) and not has_history():
            self.welcome = Welcome()
            self.bench.mount(self.welcome, after=self.bench.query_one(TopBar))
            self.bench.set_focus(self.welcome)
            self.bench.clear()

    def _end_welcome(self) -> None:
        if welcome := self.welcome:
            self.welcome = None
            if self.bench.focused is welcome:
                self.bench.set_focus(self.bench.view.author)
            welcome.remove()

    def on_view_changed(self) -> None:
        if self.welcome and (self.bench.view.state.calls or not shows_example(self.bench_state)):
            self._end_welcome()
        if self.lesson_runner:
            self.lesson_runner.catch_up()

    async def on_unmount(self) -> None:
        await self.bench_state.role_models.change(None)

    @work
    async def _get_ready(self) -> None:
        """All that the first screen did not need, done before the first key press needs it."""
        await self.has_drawn.wait()
        connecting = self.run_worker(self.connection.start())
        for module in _NEEDED_SOON:
            await asyncio.to_thread(import_module, module)
        with suppress(WorkerError):
            await connecting.wait()
        # The libraries live to the end, so the collector need never walk them again.
        gc.freeze()

    def warn(self, message: str) -> None:
        self.notify(message, severity="warning", timeout=10)

    async def choose_model(self) -> None:
        await self.connection.choose()

    def on_server_heard(self, message: ServerHeard) -> None:
        self.connection.heard(message.step)
        self.on_view_changed()

    @work(group="leaving")
    async def on_model_wanted(self, message: ModelWanted) -> None:
        await self.connection.offer()

    def on_tasks_changed(self, message: TasksChanged) -> None:
        before = self.bench_state.task
        with suppress(UserError):
            self.bench_state.follow_edits()
        if self.bench_state.task != before:
            self.bench.action_start_over()

    @work(group="leaving")
    async def action_connect(self) -> None:
        if await self.back_to_bench():
            await self.connection.choose()

    @work(group="leaving")
    async def action_built_in(self) -> None:
        if await self.back_to_bench():
            await self.connection.choose_built_in()

    @work(group="leaving")
    async def action_first_lesson(self) -> None:
        from reflectlab.app.lessons.screen import go_to_lesson
        from reflectlab.lessons.library import find_lesson

        if await self.back_to_bench():
            self._end_welcome()
            await go_to_lesson(self, find_lesson("1"))

    @work(group="leaving")
    async def action_make_lesson(self) -> None:
        from reflectlab.app.lesson_maker.start import open_maker

        await open_maker(self)

    @work(group="leaving")
    async def action_open_handout(self) -> None:
        from reflectlab.app.welcome.handout import HandoutScreen, agrees_to

        opening = await self.push_screen_wait(HandoutScreen())
        if not (opening and await self.back_to_bench()):
            return
        try:
            await asyncio.to_thread(opening.install)
            if (offer := opening.offer) and not offer.is_saved and await agrees_to(self, offer):
                self.notify(" ".join(offer.accept()))
                await self.connection.use_saved()
        except (UserError, OSError) as error:
            self.warn(str(error))
        else:
            self.show_handout(opening)

    @work(group="leaving")
    async def show_handout(self, opening: "Opening") -> None:
        from reflectlab.app.welcome.landing import land_in

        self._end_welcome()
        try:
            await land_in(self, opening.planned.name)
        except UserError as error:
            self.warn(str(error))
        self.notify(opening.notice())

    def _save_theme(self, theme: Theme) -> None:
        if theme.name == self._saved_theme:
            return
        self._saved_theme = theme.name
        try:
            save_config(replace(load_config(), theme=theme.name))
        except UserError as error:
            self.bench.warn(str(error))

    @work(exclusive=True, group="leaving")
    async def on_run_task(self, message: RunTask) -> None:
        if await self.back_to_bench():
            if self.bench_state.live:
                self.bench_state.go_live()
            self.bench.open_task(message.task, message.among)
            if message.start:
                self.bench.action_run()

    async def _may_leave(self) -> bool:
        for screen in reversed(self.screen_stack):
            if hasattr(screen, "may_leave") and not await screen.may_leave():
                return False
        return True

    async def back_to_bench(self) -> bool:
        if not await self._may_leave():
            return False
        while self.screen is not self.bench:
            # Neither its mounting nor its workers may go on once its widgets are being removed.
            if not self.screen.is_mounted:
                await asyncio.sleep(0.005)
                continue
            self.workers.cancel_node(self.screen)
            # Dismissing, unlike popping, also answers whoever waits for the screen.
            await self.screen.dismiss(None)
        return True

    @work(group="leaving")
    async def action_tab(self, name: str) -> None:
        if not await self.back_to_bench():
            return
        if name == "tasks":
            from reflectlab.app.tasks.screen import TasksScreen

            with suppress(UserError):
                self.bench_state.note_own()
            self.push_screen(TasksScreen())
        elif name == "experiments":
            from reflectlab.app.experiments.screen import ExperimentsScreen

            self.push_screen(ExperimentsScreen(self))
        elif name == "prompts":
            from reflectlab.app.prompts.screen import PromptsScreen

            self.push_screen(PromptsScreen(self))
        elif name == "lessons":
            from reflectlab.app.lessons.screen import LessonsScreen

            if lesson_runner := self.lesson_runner:
                await lesson_runner.end()
            self.push_screen(LessonsScreen(self, lesson_runner))
        elif name == "class" and self.class_screen:
            self.push_screen(self.class_screen())

    @work(group="leaving")
    async def action_choose_language(self, code: str | None = None) -> None:
        from reflectlab.app.language import LanguageScreen, remember_language

        if not (code := code or await self.push_screen_wait(LanguageScreen())):
            return
        if code != current_language():
            bars = [bar for screen in self.screen_stack for bar in screen.query(TopBar)]
            tab = "lessons" if self.lesson_runner else bars[-1].active
            # Every screen but the bench is made anew when it is opened.
            if not await self.back_to_bench():
                return
            if self.lesson_runner:
                await self.lesson_runner.end()
            use_language(code)
            prefer_lang(None)
            self.clear_notifications()
            self.connection.heard()
            self.bench.follow_language()
            if self.welcome:
                self.welcome.follow_language()
            self.action_tab(tab)
        if problem := remember_language(code):
            self.warn(problem)

    def action_lesson_on(self) -> None:
        if self.lesson_runner:
            self.lesson_runner.act("skip")

    @work(group="leaving")
    async def open_result(self, entry: Entry, task: Task, sample: int, arm: ArmLabel) -> None:
        try:
            self.bench.open_result(entry, task, sample, arm)
        except UserError as error:
            self.bench.warn(str(error))
        else:
            await self.back_to_bench()

    async def action_quit(self) -> None:
        self._quit()

    @work(group="leaving")
    async def _quit(self) -> None:
        if await self._may_leave():
            self.exit()

    def action_help_quit(self) -> None:
        """ctrl+c copies, so once is not enough. Twice works where no other key gets through."""
        before, self._asked_to_quit = self._asked_to_quit, monotonic()
        if self._asked_to_quit - before < _SECONDS_TO_REPEAT:
            self.call_next(self.action_quit)
        else:
            how = tr("To quit, press ctrl+c again, or {key}.", key=working_key("ctrl+q"))
            self.notify(how, timeout=_SECONDS_TO_REPEAT)

    def action_help(self) -> None:
        from reflectlab.app.help import HelpScreen

        def when_closed(command: Command | None) -> None:
            if command:
                self.call_later(self._run_command, command)

        self.push_screen(HelpScreen(commands_of(self.screen)), when_closed)

    async def _run_command(self, command: Command) -> None:
        """A lesson that would hold its key back holds it back too."""
        if not await self._lesson_takes(events.Key(command.binding.key, None)):
            await self.run_action(command.binding.action, command.owner)

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, CommandPalette):
            self.push_screen(CommandPalette(placeholder=tr("Search for commands…")))

    def search_themes(self) -> None:
        self.push_screen(CommandPalette([ThemeProvider], placeholder=tr("Search for themes…")))

    def action_light_or_dark(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for command in commands_of(screen):
            binding = command.binding
            if binding.action != "command_palette":
                run = partial(self.run_action, binding.action, command.owner)
                meaning = f"{tr(binding.tooltip)} ({command.keys})"
                yield SystemCommand(tr(binding.description), meaning, run)
        if self.offers("make_lesson", self):
            meaning = tr("Tick tasks, record the answers, and save a file for your class")
            yield SystemCommand(tr("Make a lesson"), meaning, self.action_make_lesson)
        yield SystemCommand(tr("Theme"), tr("Choose from all the themes"), self.action_change_theme)
