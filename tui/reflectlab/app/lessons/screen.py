"""Lessons screen: the list, with the learner's progress, the language and who answers."""

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from reflectlab.app.lessons.pages import worded
from reflectlab.app.lessons.runner import LessonHost, LessonRunner
from reflectlab.app.widgets.badges import BAD, DOUBTFUL, GOOD, MUTED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.key_labels import clickable
from reflectlab.app.widgets.row_list import RowList
from reflectlab.app.widgets.top_bar import TopBar
from reflectlab.core.languages import LANGUAGES, Lang
from reflectlab.core.permissions import Power, permissions
from reflectlab.core.text import escape_controls, one_line
from reflectlab.core.translation import tr_later
from reflectlab.lessons.lesson import in_language
from reflectlab.lessons.library import LessonFile, all_lessons, words_in
from reflectlab.lessons.progress import load_progress

_LABEL_WIDTH = 12


def open_lessons(host: LessonHost, item: LessonFile | None, lang: Lang | None, live: bool) -> None:
    """As the command line asks."""
    progress, host.lessons_live = load_progress(), live
    if lang:
        progress.lang = lang
        progress.save()
    if item:
        LessonRunner(host, item, progress.lang, live).begin()
    else:
        host.action_tab("lessons")


async def go_to_lesson(host: LessonHost, item: LessonFile) -> None:
    """From any other lesson, and to where it was left. The bench must be on screen."""
    assert item.lesson
    if going := host.lesson_runner:
        if going.lesson_file.id == item.id:
            return
        await going.end()
    progress = load_progress()
    runner = LessonRunner(host, item, progress.lang, host.lessons_live)
    runner.begin(progress.resume_at(item.id, item.lesson))


class LessonsScreen(Screen[None]):
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "RowList"
    BINDINGS = [
        Binding(
            "enter",
            "start",
            tr_later("Start"),
            priority=True,
            tooltip=tr_later("Start the lesson, or carry on"),
        ),
        Binding(
            "x",
            "start(True)",
            tr_later("Start over"),
            tooltip=tr_later("Take the lesson from its beginning"),
        ),
        Binding(
            "l",
            "language",
            tr_later("Lesson language"),
            tooltip=tr_later("English, Polish or Portuguese"),
        ),
        Binding(
            "v", "live", tr_later("Live"), tooltip=tr_later("Use your model, or the recordings")
        ),
        Binding(
            "n",
            "app.make_lesson",
            tr_later("Make a lesson"),
            tooltip=tr_later("Make a lesson from your tasks, to hand out"),
        ),
        Binding(
            "m",
            "app.connect",
            tr_later("Model"),
            tooltip=tr_later("Choose the server and model for each role"),
        ),
        Binding(
            "b",
            "app.built_in",
            tr_later("Built-in"),
            tooltip=tr_later("Run a model on this computer"),
        ),
    ]

    def __init__(self, host: LessonHost, after: LessonRunner | None = None) -> None:
        """`after` is the lesson that has just been finished or left."""
        super().__init__()
        self.host = host
        self.progress = load_progress()
        self.rows = RowList[LessonFile](self._row)
        self._after = after

    def compose(self) -> ComposeResult:
        yield TopBar(active="lessons")
        yield Static(id="welcome")
        yield self.rows
        yield VerticalScroll(Static(id="summary"), id="about", can_focus=False)
        yield Static(id="switches")
        yield KeyBar()

    def on_mount(self) -> None:
        lessons, finished = all_lessons(), self.progress.finished
        cursor = next((at for at, it in enumerate(lessons) if it.id not in finished), 0)
        if after := self._after:
            cursor = after.lesson_file.number - (not after.walk.finished)
        self.rows.styles.height = len(lessons) + 2
        self.rows.show(lessons, cursor)
        self.watch(self.app, "model_status", self._draw)
        if after and after.after_preview:
            after.after_preview()

    def _row(self, item: LessonFile) -> Content:
        words, lesson = words_in(self.progress.lang), item.lesson
        if lesson is None:
            return Content.assemble(("✗", BAD), f" {item.number}  {one_line(item.path.name)}")
        lang = lesson.nearest(self.progress.lang)
        mark = ("✓", GOOD) if item.id in self.progress.finished else ("○", MUTED)
        mark = ("◐", DOUBTFUL) if item.id in self.progress.reached else mark
        notes = [words["own"]] if item.id.startswith("own/") else []
        notes += [LANGUAGES[lang]] if lang != self.progress.lang else []
        title = one_line(in_language(lesson.title, lang))
        return Content.assemble(mark, f" {item.number}  {title}  ", (" · ".join(notes), MUTED))

    @on(RowList.Highlighted)
    def _draw(self) -> None:
        lang, lessons = self.progress.lang, self.rows.items
        words = words_in(lang)
        done = sum(it.id in self.progress.finished for it in lessons)
        self.rows.border_title = f"{words['lessons']} · {words['done']}: {done}/{len(lessons)}"
        self.query_one("#welcome", Static).update(worded(words["welcome"], lang, {}))
        self.query_one("#summary", Static).update(self._summary())
        self.query_one("#switches", Static).update(self._switches())
        self.rows.refresh()

    def _summary(self) -> Content:
        item, words = self.rows.current, words_in(self.progress.lang)
        if item is None or item.lesson is None:
            return Content.styled(escape_controls(item.problem if item else ""), DOUBTFUL)
        summary = worded(item.lesson.summary, item.lesson.nearest(self.progress.lang), {})
        begun = self.progress.resume_at(item.id, item.lesson)
        start = Content.assemble(
            (" enter ", "bold reverse $accent"), f" {words['resume' if begun else 'start']}"
        )
        again = Content.assemble(("x", "bold $text-accent"), f" {words['restart']}")
        actions = [clickable(start, run="start")]
        actions += [clickable(again, run="start(True)")] if begun else []
        return Content("\n\n").join([summary, Content("  ").join(actions)])

    def _switches(self) -> Content:
        words, live = words_in(self.progress.lang), self.host.lessons_live

        def switch(key: str, name: str, options: dict[str, tuple[str, bool]]) -> Content:
            marked = (
                clickable(
                    Content.styled(f"{'●' if on else '○'} {label}", "" if on else MUTED), run=run
                )
                for run, (label, on) in options.items()
            )
            label = Content.assemble((key, "bold $text-primary"), f" {words[name]:<{_LABEL_WIDTH}}")
            return label + Content("  ").join(marked)

        languages = {
            f"language('{it}')": (name, it == self.progress.lang) for it, name in LANGUAGES.items()
        }
        sources = {
            "live(False)": (words["on_recordings"], not live),
            "live(True)": (words["on_model" if self.host.bench_state.live else "no_model"], live),
        }
        if not (self.host.bench_state.live or permissions().allows(Power.SERVERS)):
            del sources["live(True)"]
        rows = switch("l", "language", languages), switch("v", "answers", sources)
        make = Content.assemble(("n", "bold $text-primary"), f" {words['make']}")
        offered = [clickable(make, run="app.make_lesson")] if "n" in self.active_bindings else []
        return Content("\n").join([*rows, *offered])

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("run"):
            await self.run_action(action)

    def action_language(self, lang: Lang | None = None) -> None:
        order = list(LANGUAGES)
        self.progress.lang = lang or order[(order.index(self.progress.lang) + 1) % len(order)]
        self.progress.save()
        self._draw()

    def action_live(self, live: bool | None = None) -> None:
        wanted = not self.host.lessons_live if live is None else live
        if wanted and not self.host.bench_state.live:
            why = "connect_first" if permissions().allows(Power.SERVERS) else "replays_only"
            self.notify(words_in(self.progress.lang)[why])
        else:
            self.host.lessons_live = wanted
            self._draw()

    def on_row_list_selected(self) -> None:
        self.action_start()

    def action_start(self, afresh: bool = False) -> None:
        item, host = self.rows.current, self.host
        if item and item.lesson and not host.lesson_runner:
            step = 0 if afresh else self.progress.resume_at(item.id, item.lesson)
            LessonRunner(host, item, self.progress.lang, host.lessons_live).begin(step)
