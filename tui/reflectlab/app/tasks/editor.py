"""The editor: writing or changing one of the user's tasks."""

import asyncio
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input, Static

from reflectlab.app.keys import with_second
from reflectlab.app.messages import RunTask, TasksChanged
from reflectlab.app.tasks.form import TaskForm
from reflectlab.app.tasks.trial import ReplyTrial
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.inputs import FIELD_KEYS, hint, problem
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.checks.kinds.table import EFFECT_KINDS
from reflectlab.core.errors import UserError
from reflectlab.core.languages import usual_lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_later
from reflectlab.tasks.draft import Draft
from reflectlab.tasks.fields import FieldError
from reflectlab.tasks.prompts.instructions import instructed
from reflectlab.tasks.store.store import ConflictError, TaskStore
from reflectlab.tasks.task import Task

if TYPE_CHECKING:
    from reflectlab.tasks.suites.calendar_key import CalendarEntry


class Unsaved(Struct, frozen=True):
    """All that an editor needs to open again as it was left."""

    draft: Draft
    kind_chosen: bool
    task: Task | None
    copy: bool
    to_bench: bool
    instruction: str | None


class EditorScreen(Screen[Task | None]):
    """Closes with the task that it saved, or with None. `to_bench` then opens that task there.

    With an `instruction`, what is typed is only the material, and is saved under it.
    """

    CSS_PATH = "editor.tcss"
    AUTO_FOCUS = "#prompt"
    BINDINGS = [
        Binding(
            "ctrl+s",
            "save(False)",
            tr_later("Save"),
            tooltip=tr_later("Save the task and close the editor"),
        ),
        Binding(
            "ctrl+r",
            "save(True)",
            tr_later("Save and run"),
            tooltip=tr_later("Save, and run it on the bench"),
        ),
        Binding(
            with_second("ctrl+g"),
            "calendar",
            tr_later("Calendar"),
            tooltip=tr_later("Work out the expected answer from dates"),
        ),
        Binding(
            "ctrl+o",
            "agent",
            tr_later("Agent"),
            tooltip=tr_later("Make it an agent task, with files and memories, or a plain one"),
        ),
        Binding(
            "escape",
            "leave",
            tr_later("Close"),
            tooltip=tr_later("Close the editor, asking if there are changes"),
        ),
        *FIELD_KEYS,
    ]

    def __init__(
        self,
        task: Task | None = None,
        *,
        copy: bool = False,
        to_bench: bool = True,
        instruction: str | None = None,
    ) -> None:
        super().__init__()
        self._to_bench, self._instruction = to_bench, instruction
        self._heading = _heading(task, copy)
        self._stored = None if copy else task
        # A copy is a new question, so the saved reply to the old one does not go with it.
        self._original = replace(task, reply=None, finish_reason=None) if task and copy else task
        self._clean = Draft.of(task) if task else Draft(usual_lang=usual_lang())
        self._saving = asyncio.Lock()
        self._calendar_entry: CalendarEntry | None = None
        self._calendar_prompt = ""
        self.form = TaskForm(self._clean, infer_kind=task is None)
        self._trial = ReplyTrial(self._clean)
        self._state = Static(id="state")
        self._failure = Static(id="failure")

    @classmethod
    def reopened(cls, left: Unsaved) -> "EditorScreen":
        editor = cls(
            left.task, copy=left.copy, to_bench=left.to_bench, instruction=left.instruction
        )
        editor.form = TaskForm(left.draft, infer_kind=not left.kind_chosen)
        return editor

    @property
    def unsaved(self) -> Unsaved | None:
        if (draft := self.form.draft) == self._clean:
            return None
        task, chosen = self._stored or self._original, bool(self.form.kind.chosen)
        return Unsaved(draft, chosen, task, not self._stored, self._to_bench, self._instruction)

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(Static(Content(self._heading), id="heading"), self._state, id="bar")
        yield self.form
        yield self._trial
        yield self._failure
        yield KeyBar()

    @property
    def has_changes(self) -> bool:
        return self.form.draft != self._clean

    async def may_leave(self) -> bool:
        """Whether the typing is saved or may be dropped. Await it from a worker."""
        if not self.has_changes:
            return True
        question = tr("This task has changes that are not saved. Discard them?")
        ask = ConfirmScreen(
            tr("Leave the editor?"), question, yes=tr("Discard"), no=tr("Keep editing")
        )
        return await self.app.push_screen_wait(ask)

    @on(TaskForm.Changed)
    def _changed(self) -> None:
        self._failure.display = False
        self._trial.follow(self.form.draft)
        self._show_state()

    @on(Input.Submitted)
    def _next_field(self) -> None:
        self.focus_next()

    def _show_state(self) -> None:
        marks = Content.assemble(
            ("  " + tr("agent task") if self.form.is_agent else "", "$text-primary"),
            ("  ● " + tr("not saved") if self.has_changes else "", "$text-warning"),
        )
        missing = self.form.draft.missing
        state = hint(" · ".join(missing[:2])) + marks
        room = self.app.size.width - len(self._heading) - 2
        self._state.update(
            state if state.cell_length <= room else hint("".join(missing[:1])) + marks
        )

    @work
    async def action_leave(self) -> None:
        if self.is_active and await self.may_leave() and self.is_active:
            self.dismiss(None)

    @work
    async def action_save(self, run: bool) -> None:
        if self._saving.locked() or not self.is_active:
            return
        async with self._saving:
            draft = self.form.draft
            self._state.update(hint(tr("saving…")))
            try:
                saved = await self._save(await asyncio.to_thread(draft.to_task, self._original))
            except UserError as error:
                self._show_failure(error)
            else:
                self._finish(saved, draft, run)
            self._show_state()

    async def _save(self, task: Task) -> Task:
        store, stored = TaskStore(), self._stored
        task = instructed(task, self._instruction) if self._instruction else task
        if stored:
            try:
                return await asyncio.to_thread(store.update, stored, task)
            except ConflictError as conflict:
                question = f"{conflict} " + tr("Save your version as a new task?")
                ask = ConfirmScreen(
                    tr("Two versions"), question, yes=tr("Save as new"), no=tr("Keep editing")
                )
                if not await self.app.push_screen_wait(ask):
                    raise
        return await asyncio.to_thread(store.add, task)

    def _finish(self, saved: Task, draft: Draft, run: bool) -> None:
        self._stored, self._clean = saved, draft
        self.app.post_message(TasksChanged())
        if not run:
            self.notify(tr("Saved as {id}.", id=one_line(saved.id)), timeout=2)
        # What was typed during a slow save is not in it, so the editor then stays open.
        if self.is_active and not self.has_changes:
            self.dismiss(saved)
            if run or self._to_bench:
                self.app.post_message(RunTask(saved, run, _mine()))

    def _show_failure(self, error: UserError) -> None:
        self._failure.update(problem(tr("Not saved. {problem}", problem=error)))
        self._failure.display = True
        if isinstance(error, FieldError):
            self.form.focus_field(error.field)

    def action_agent(self) -> None:
        if (kind := self.form.check_kind.name) in EFFECT_KINDS:
            self.notify(
                tr("The {kind} check needs an agent. Choose another kind first.", kind=kind)
            )
        else:
            self.form.switch_agent()

    @work
    async def action_calendar(self) -> None:
        from reflectlab.app.tasks.calendar_key import CalendarKeyScreen

        if not self.is_active:
            return
        draft = self.form.draft
        typed = draft.prompt.strip() not in ("", self._calendar_prompt)
        calculator = CalendarKeyScreen(self._calendar_entry, draft.language, has_prompt=typed)
        if not (choice := await self.app.push_screen_wait(calculator)):
            return
        self._calendar_entry = choice.entry
        if choice.key:
            self.form.set_check(choice.key.check)
        if choice.key and choice.with_question:
            self._calendar_prompt = choice.key.prompt
            self.form.set_prompt(choice.key.prompt, choice.key.group)


def _heading(task: Task | None, copy: bool) -> str:
    if task is None:
        return tr("New task")
    id = one_line(task.id, 24)
    return tr("New task, from {id}", id=id) if copy else tr("Edit {id}", id=id)


def _mine() -> list[Task]:
    try:
        return TaskStore().all()
    except UserError:
        # The task is saved, and can run whatever has become of the others.
        return []
