"""The lesson maker's screen: the lesson's tasks, and the five things to do with them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from textual import events, on, work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Checkbox, Input, Label, Static

from reflectlab.app.lesson_maker import publishing
from reflectlab.app.lesson_maker.answer_pane import AnswerPane, standing
from reflectlab.app.lesson_maker.answers import Answer, Offer, experiments, offers, read_answers
from reflectlab.app.lesson_maker.draft import Draft, Item
from reflectlab.app.lesson_maker.keys import MAKER_KEYS
from reflectlab.app.lesson_maker.next_step import next_step, step_strip
from reflectlab.app.lesson_maker.save_handout import SaveHandoutScreen
from reflectlab.app.lesson_maker.tick_tasks import TickTasksScreen
from reflectlab.app.lesson_maker.words import WordsScreen
from reflectlab.app.lessons.runner import LessonHost, LessonRunner
from reflectlab.app.widgets.badges import GOOD, MUTED
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.app.widgets.inputs import LineInput, Tick, good
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.checks.spec import NO_KEY
from reflectlab.core.errors import UserError
from reflectlab.core.languages import usual_lang
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural
from reflectlab.handouts.contents import LONGEST_TITLE, name_of
from reflectlab.lessons.library import all_lessons, own_lessons_dir
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.suites.shipped import load_suite
from reflectlab.tasks.task import Task

_TICK_SECONDS = 0.25
_SAVE_SECONDS = 0.5


class MakerScreen(Screen[None]):
    CSS_PATH = "screen.tcss"
    VERTICAL_BREAKPOINTS = [(0, "short"), (32, "tall")]
    AUTO_FOCUS = ""
    BINDINGS = MAKER_KEYS

    def __init__(self, host: LessonHost, draft: Draft, previewed: bool = False) -> None:
        super().__init__()
        self.host, self.draft, self._previewed = host, draft, previewed
        self.answers: dict[Item, Answer] = {}
        self.rows = RowList[Item](self._row, empty=tr("No tasks yet."))
        self.pane, self.news, self._steps = AnswerPane(), Static(id="news"), Static(id="steps")
        self._title = LineInput(draft.title, placeholder=tr("What your class will see in the list"))
        self._title.max_length = LONGEST_TITLE
        self._saving: Timer | None = None
        self._saved = ""
        """Where the handout went, until the lesson changes again."""
        self._seen: object = None
        self._is_deleted = False

    def compose(self) -> ComposeResult:
        yield TopBar(active="lessons")
        yield self._steps
        yield HorizontalGroup(Label(tr("Title")), self._title, id="title")
        yield Tick(tr("A critic reviews each answer"), self.draft.with_critic)
        yield from (self.rows, self.pane, self.news, KeyBar())

    def on_mount(self) -> None:
        self.rows.border_title = tr("Tasks")
        self.set_focus(self.rows if self.draft.title else self._title)
        self._clock = self.set_interval(_TICK_SECONDS, self._follow_recording)
        try:
            self.draft.follow_edits()
        except UserError as error:
            self.host.warn(str(error))
        self._reread()

    def _row(self, item: Item) -> Content:
        marks = [Content.styled(*standing(it)) for it in self.answers.values()]
        mark = Content.styled(*standing(self.answers.get(item, Answer())))
        width = max(it.cell_length for it in (mark, *marks))
        written = ("✎ ", GOOD) if item.sentence.strip() or item.explanation.strip() else "  "
        return Content.assemble(
            (f"{self.draft.items.index(item) + 1:>2} ", MUTED),
            mark.pad_right(width + 1 - mark.cell_length),
            written,
            one_line(item.task.bare_prompt),
        )

    @work(exclusive=True, group="reading")
    async def _reread(self) -> None:
        self._list()
        await self._read()

    async def _read(self) -> None:
        self.answers = await asyncio.to_thread(read_answers, self.draft)
        self._list()

    def _list(self, cursor: int | None = None) -> None:
        self.rows.styles.height = max(len(self.draft.items), 1) + 2
        self.rows.show(list(self.draft.items), self.rows.cursor if cursor is None else cursor)

    @on(RowList.Highlighted)
    def _draw(self) -> None:
        if item := self.rows.current:
            self.pane.following = True
            self.pane.draw(item.task, self.answers.get(item, Answer()))
        else:
            self.pane.retitle(tr("How it works"))
            self.pane.show_hint(
                tr(
                    "For each task, a learner reads your sentence, predicts how the model did, "
                    "sees its recorded answer, and reads your explanation. They need no model "
                    "and no network."
                )
            )
        self._draw_news()

    def _draw_news(self) -> None:
        step, advice = next_step(self.draft, self.answers, self._previewed)
        self._steps.update(step_strip(None if self._saved else step, self.app.size.width))
        runner = self.host.runner
        if self.is_recording and runner.experiment:
            done = sum(not it.lack for it in self.answers.values())
            going = tr(
                "Recording: {done} of {total} done. Press esc to stop; you can carry on later.",
                done=done,
                total=len(self.draft.items),
            )
            advice = Content.assemble((going, "bold"), (f" {one_line(runner.waiting)}", MUTED))
        elif self._saved:
            advice = good(
                tr(
                    "Saved {path}. Learners open it with O in the app, or type reflectlab and the "
                    "file's name.",
                    path=self._saved,
                )
            )
        self.news.update(advice)

    @property
    def is_recording(self) -> bool:
        runner, runs = self.host.runner, {item.run for item in self.draft.items}
        return runner.running and any(it.log.path.stem in runs for it in runner.batch)

    def _follow_recording(self) -> None:
        runner = self.host.runner
        going = runner.experiment if self.is_recording else None
        if (seen := going and (going, going.tally.done, runner.waiting)) != self._seen:
            self._seen = seen
            if not (going or runner.message):
                # The runner's own notice would cover what to do next.
                self.app.clear_notifications()
            self._reread()

    def _changed(self) -> None:
        self._saved = ""
        if not self._saving:
            self._saving = self.set_timer(_SAVE_SECONDS, self.keep)

    def keep(self) -> bool:
        self._saving = None
        try:
            if not self._is_deleted:
                self.draft.save()
        except UserError as error:
            self.host.warn(str(error))
            return False
        return True

    async def may_leave(self) -> bool:
        if not self.keep():
            question = tr("The lesson could not be saved. Leave, and lose your last changes?")
            return await self._confirm(question, tr("Leave"))
        # A lesson that is not ready keeps its last file, if it has one.
        with suppress(UserError):
            if not self._is_deleted:
                self._publish()
        return True

    def on_unmount(self) -> None:
        if self._saving:
            self.keep()

    async def _confirm(self, question: str, yes: str) -> bool:
        title = self.draft.title or tr("No title yet")
        return await self.app.push_screen_wait(
            ConfirmScreen(title, question, yes=yes, no=tr("Go back"))
        )

    @on(Input.Changed)
    def _retitled(self) -> None:
        if (title := " ".join(self._title.value.split())) != self.draft.title:
            self.draft.title = title
            self._changed()
            self._draw_news()

    @on(Input.Submitted)
    def _titled(self) -> None:
        self.set_focus(self.rows)
        if not self.draft.items:
            self.action_tick()

    @on(Checkbox.Changed)
    def _critic_toggled(self, event: Checkbox.Changed) -> None:
        self.draft.with_critic = event.value
        self._changed()
        self._reread()

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("run"):
            self.set_focus(self.rows)
            await self.run_action(action)

    @work(exclusive=True, group="dialogue")
    async def _hold(self, dialogue: Callable[[], Awaitable[None]]) -> None:
        try:
            await dialogue()
        except UserError as error:
            self.host.warn(str(error))
        self._reread()

    def action_tick(self) -> None:
        self._hold(self._tick)

    async def _tick(self) -> None:
        bench_state, draft = self.host.bench_state, self.draft
        mine, ticked = TaskStore().all(), [item.task for item in draft.items]
        quick = load_suite("quick", bench_state.lang)
        lists = ticked, mine, quick, *bench_state.suites(), bench_state.selection.tasks
        tasks = [
            it for it in dict.fromkeys(it for each in lists for it in each) if it.check != NO_KEY
        ]
        own = set(mine)

        def changed(now: list[Task]) -> None:
            draft.tick(now, own)
            self._changed()

        await self.app.push_screen_wait(TickTasksScreen(tasks, own, ticked, changed))

    def action_record(self) -> None:
        self._hold(self._record)

    async def _record(self) -> None:
        host, draft = self.host, self.draft
        if host.runner.running:
            raise UserError(tr("A run is going on. Let it finish, or stop it with esc."))
        await self._read()
        draft.refuse_empty()
        if not (lacking := {item: it for item, it in self.answers.items() if it.lack}):
            raise UserError(tr("Every answer is recorded. To record one anew, press x on it."))
        if found := await asyncio.to_thread(offers, draft, list(lacking)):
            labels: dict[Offer | bool, str] = {True: tr("Ask a model now")}
            labels |= {it: _describe(it, len(lacking)) for it in found}
            chooser = ListChooser(
                tr("Ask a model, or use answers that you already have"),
                labels,
                None if host.bench_state.live else found[0],
            )
            chooser.add_class("offers")
            if not (chosen := await self.app.push_screen_wait(chooser)):
                return
            if isinstance(chosen, Offer):
                for item in chosen.items:
                    item.run = chosen.entry.path.stem
                self._changed()
                return
        if not host.bench_state.live:
            await host.choose_model()
        if live := host.bench_state.live:
            batch = experiments(draft, lacking, host.bench_state.settings, live.built_in, host.warn)
            self._saved = ""
            self.keep()
            host.runner.start(batch)
            self._seen = batch

    def action_model(self) -> None:
        self._hold(self.host.choose_model)

    def action_forget(self) -> None:
        if (item := self.rows.current) and item.run and not self.is_recording:
            item.run = ""
            self._changed()
            self._reread()

    def action_shift(self, by: int) -> None:
        items, at = self.draft.items, self.rows.cursor
        if 0 <= at + by < len(items):
            items.insert(at + by, items.pop(at))
            self._changed()
            self._list(at + by)

    def on_row_list_selected(self) -> None:
        self.action_write()

    def action_write(self) -> None:
        self._hold(self._write if self.draft.items else self._tick)

    async def _write(self) -> None:
        words = WordsScreen(self.draft.items, self.rows.cursor, self.answers, self._changed)
        await self.app.push_screen_wait(words)

    def _publish(self) -> Path:
        draft = self.draft
        was_edited = (
            draft.file
            and (own_lessons_dir() / draft.file).exists()
            and not publishing.written_file(draft)
        )
        before, path = draft.file, publishing.publish(draft, self.answers)
        if was_edited:
            self.host.warn(
                tr(
                    "{old} was edited by hand, so it is left as it is. This lesson is now {new}.",
                    old=before,
                    new=path.name,
                )
            )
        return path

    async def _published(self) -> Path:
        """With the tasks and the logs as they are this moment."""
        self.draft.follow_edits()
        await self._read()
        if not self.draft.title and not any(it.lack for it in self.answers.values()):
            self.set_focus(self._title)
        return self._publish()

    def action_preview(self) -> None:
        self._hold(self._preview)

    async def _preview(self) -> None:
        host, draft, path = self.host, self.draft, await self._published()
        lesson_file = next(it for it in all_lessons() if it.path == path)
        runner = LessonRunner(host, lesson_file, usual_lang(), live=False)

        def come_back() -> None:
            host.push_screen(MakerScreen(host, draft, previewed=True))

        runner.after_preview = come_back
        runner.begin()

    def action_save(self) -> None:
        self._hold(self._save)

    async def _save(self) -> None:
        draft = self.draft
        handout = await asyncio.to_thread(publishing.handout_of, draft, await self._published())
        usual = draft.saved_to or f"{name_of(draft.title)}.zip"
        if path := await self.app.push_screen_wait(SaveHandoutScreen(handout, usual)):
            draft.saved_to = self._saved = str(path)
            self.keep()

    def action_delete(self) -> None:
        self._hold(self._delete)

    async def _delete(self) -> None:
        question = tr("Delete this lesson and your words in it? Its tasks and runs stay.")
        if await self._confirm(question, tr("Delete")):
            publishing.delete(self.draft)
            self._is_deleted = True
            self.host.action_tab("lessons")

    def action_leave(self) -> None:
        if self.is_recording:
            self.host.runner.stop()
        else:
            self.host.action_tab("lessons")


def _describe(offer: Offer, wanted: int) -> str:
    held = tr_plural(
        "{held} of {n:,} answer", "{held} of {n:,} answers", wanted, held=len(offer.items)
    )
    return f"{held} · {one_line(offer.model, 28)} · {one_line(offer.entry.header.label, 30)}"
