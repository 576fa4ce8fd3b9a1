"""The app in a seat: the learner's name, files by way of the browser, and the teacher's votes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from textual import work
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input

from reflectlab.app import app as app_module
from reflectlab.app.app import ReflectApp
from reflectlab.app.classroom.following import is_writing
from reflectlab.app.classroom.reporting import report_to_teacher
from reflectlab.app.messages import ModelWanted, TasksChanged
from reflectlab.app.seat import my_work
from reflectlab.app.seat.place import SeatPlace, go_to, load_place, place_of
from reflectlab.app.seat.unsaved_task import UnsavedTask
from reflectlab.app.seat.vote import VoteScreen, outcome_of
from reflectlab.app.tasks.screen import TasksScreen
from reflectlab.app.welcome.landing import land_in
from reflectlab.app.widgets.badges import DOUBTFUL
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.path_input import PathInput
from reflectlab.classroom.ballot_box import Poll, Vote
from reflectlab.classroom.link import Link
from reflectlab.classroom.seats.uploads import Uploaded, UploadWanted
from reflectlab.core.config import load_config
from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.runs.bench.state import BenchState

ForTheApp = Poll | Uploaded | UserError
_NAME_COLUMNS = 14


class MessageBuffer:
    """The link listens before there is an app, and what comes by then must wait for one."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self._queue: asyncio.Queue[ForTheApp] = asyncio.Queue()
        self.put, self.get = self._queue.put_nowait, self._queue.get
        link.on(Poll, self.put)
        link.on(Uploaded, self.put)
        self.listening = asyncio.create_task(link.listen())


class SeatApp(ReflectApp):
    CSS_PATH = [Path(app_module.__file__).parent / it for it in ReflectApp.CSS_PATH]
    BINDINGS = [
        *(it for it in ReflectApp.BINDINGS if getattr(it, "action", "") != "quit"),
        Binding(
            "W",
            "my_work",
            tr_later("My work"),
            tooltip=tr_later("Download your work, hand in a task, or leave"),
        ),
        Binding(
            "U",
            "upload",
            tr_later("Upload"),
            False,
            tooltip=tr_later("Bring in a file from your device"),
        ),
        Binding(
            "V", "vote", tr_later("Vote"), False, tooltip=tr_later("Vote, or change your vote")
        ),
    ]

    def __init__(
        self,
        bench_state: BenchState,
        learner: str,
        messages: MessageBuffer,
        new_handout: str | None,
    ) -> None:
        self.learner, self._messages, self._link = learner, messages, messages.link
        self.place_in_queue: int | None = None
        self._poll = Poll()
        self._place: SeatPlace | None = None
        """None until the learner is back where they were."""
        self._unsaved = UnsavedTask(self)
        super().__init__(bench_state, load_config().theme)
        self.animation_level = "none"
        self._show_status(self.status, self.model_status)
        self.opening = lambda _: self._open_seat(new_handout)

    def _open_seat(self, new_handout: str | None) -> None:
        report_to_teacher(self, self._link)
        self._link.on_close(self.exit)
        self._go_back(new_handout)

    @work(group="leaving")
    async def _go_back(self, new_handout: str | None) -> None:
        place = None if new_handout else load_place()
        with suppress(UserError):
            if place:
                await go_to(place, self)
            elif new_handout:
                await land_in(self, new_handout)
        await self._unsaved.reopen()
        self._place = place or place_of(self, None)
        self._place.save()
        self._read_messages()

    @work
    async def _get_ready(self) -> None:
        """There is no server to find, and the rest was imported before the seat was forked."""
        await self.connection.greet()

    def on_task_form_changed(self) -> None:
        if self._place:
            self._unsaved.keep()

    def on_view_changed(self) -> None:
        self.on_task_form_changed()
        if self._place and (place := place_of(self, self._place)) != self._place:
            self._place = place
            place.save()

    def _show_status(self, source: Content, model: Content) -> None:
        if self.place_in_queue:
            waiting = tr("number {place} in the queue", place=self.place_in_queue)
            source = model = Content.styled(f"◌ {waiting}", f"bold {DOUBTFUL}")
        name = Content.assemble((one_line(self.learner, _NAME_COLUMNS), "bold"), " · ")
        super()._show_status(name + source, name + model)

    def wait_at(self, place: int | None) -> None:
        self.place_in_queue = place
        self.connection.heard()

    def on_model_wanted(self, message: ModelWanted) -> None:  # type: ignore[override]
        message.prevent_default()
        self.refuse(tr("No replay has this step, and this class has no live model."))

    @work(group="messages")
    async def _read_messages(self) -> None:
        while True:
            match message := await self._messages.get():
                case Poll():
                    self._follow(message)
                case Uploaded():
                    self._take(message.name)
                case _:
                    self.warn(str(message))

    def _follow(self, poll: Poll) -> None:
        before, self._poll = self._poll, poll
        for screen in self.screen_stack:
            if isinstance(screen, VoteScreen):
                screen.close()
        if poll.counts is not None:
            self.clear_notifications()
            self.notify(outcome_of(poll), title=tr(poll.question), timeout=15)
        elif poll.chosen is not None:
            choice = one_line(tr(poll.choices[poll.chosen]))
            self.clear_notifications()
            self.notify(tr("Your vote: {choice}. Press V to change it.", choice=choice))
        elif poll.choices and poll.number != before.number:
            self._offer_vote(poll)

    @work(exclusive=True, group="vote")
    async def _offer_vote(self, poll: Poll) -> None:
        """Never under someone's fingers, where what they type would be taken for a vote."""
        told = False
        while self._poll == poll:
            is_typing = is_writing(self) or isinstance(self.focused, Input)
            if not (is_typing or isinstance(self.screen, VoteScreen)):
                self.action_vote()
                return
            if is_typing and not told:
                self.notify(tr("The class is voting. You can vote once you have finished here."))
                told = True
            await asyncio.sleep(0.3)

    def action_vote(self) -> None:
        poll = self._poll

        def cast(choice: int | None) -> None:
            if choice is not None:
                self._link.send(Vote(poll.number, choice))
            elif self._poll == poll and poll.chosen is None:
                self.notify(tr("Press V when you want to vote."))

        if not poll.is_open:
            self.notify(tr("No vote is open."))
        elif not isinstance(self.screen, VoteScreen):
            self.push_screen(VoteScreen(poll), cast)

    def download(self, name: str, content: bytes) -> None:
        """From any thread."""
        assert self._loop
        self._loop.call_soon_threadsafe(
            lambda: self.deliver_binary(
                BytesIO(content),
                save_directory=".",
                save_filename=name,
                mime_type="application/octet-stream",
            )
        )

    def action_upload(self) -> None:
        self._link.send(UploadWanted())

    @work(group="leaving")
    async def _take(self, name: str) -> None:
        """An upload goes to the form that is asking for a file, or else is imported."""
        focused = self.focused
        fields = [focused] if isinstance(focused, PathInput) else list(self.screen.query(PathInput))
        if name.lower().endswith(".zip"):
            await self._open_handout(Path(name))
        elif fields:
            # A file may be uploaded again under its name, mended.
            fields[0].fill("")
            fields[0].fill(name)
            fields[0].focus()
        elif self.screen.is_modal or is_writing(self):
            self.notify(tr("Uploaded. Where a file is asked for, type {name}", name=name))
        elif await self.back_to_bench():
            with suppress(UserError):
                self.bench_state.note_own()
            await self.push_screen(tasks := TasksScreen())
            tasks.action_import(name)

    async def _open_handout(self, upload: Path) -> None:
        try:
            self.notify(await asyncio.to_thread(my_work.take_in, upload))
        except UserError as error:
            self.warn(str(error))
        self.post_message(TasksChanged())

    async def action_quit(self) -> None:
        """A seat ends with its page, or with the class."""
        self.action_my_work()

    def action_help_quit(self) -> None:
        self.notify(tr("Your work is kept in the class. To leave, just close this page."))

    def action_my_work(self) -> None:
        if not isinstance(self.screen, my_work.WorkScreen):
            self.push_screen(my_work.WorkScreen(self.learner), self._do_chosen)

    def _do_chosen(self, choice: my_work.WorkChoice | None) -> None:
        actions: dict[my_work.WorkChoice | None, Callable[[], Any]] = {
            "download": self._download_work,
            "hand in": self._write_a_task,
            "upload": self.action_upload,
            "clear": self._clear,
        }
        if choice:
            actions[choice]()

    @work(exclusive=True, group="packing")
    async def _download_work(self) -> None:
        try:
            name, content = await asyncio.to_thread(my_work.packed, self.learner, self.warn)
        except UserError as error:
            self.warn(str(error))
        else:
            self.download(name, content)
            self.notify(tr("At home, open it with: reflectlab {name}", name=name), timeout=15)

    @work(group="leaving")
    async def _write_a_task(self) -> None:
        if await self.back_to_bench():
            self.bench.action_new_task()

    @work(group="leaving")
    async def _clear(self) -> None:
        question = tr("Your runs and uploads will be deleted for good. Your tasks stay.")
        ask = ConfirmScreen(tr("Clear them?"), question, yes=tr("Clear"), no=tr("Keep"))
        if await self.push_screen_wait(ask) and await self.back_to_bench():
            self.runner.stop()
            self.runner.last_shown = None
            self.bench_state.go_live()
            self.bench.action_start_over()
            await asyncio.to_thread(my_work.clear_runs_and_uploads)
            self.notify(tr("Your runs and uploads are gone."))

    def open_url(self, url: str, *, new_tab: bool = True) -> None:
        """No text from a model or a file may take a learner's browser anywhere."""
