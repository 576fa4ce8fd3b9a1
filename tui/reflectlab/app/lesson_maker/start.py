"""Opening the lesson maker, on a new lesson or on one that was made earlier."""

from reflectlab.app.lesson_maker.draft import Draft, drafts
from reflectlab.app.lesson_maker.screen import MakerScreen
from reflectlab.app.lessons.runner import LessonHost
from reflectlab.app.widgets.choosers import ListChooser
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_plural


async def open_maker(host: LessonHost) -> None:
    """Await it from a worker."""
    if isinstance(host.screen, MakerScreen):
        host.screen.keep()
    draft: Draft | None = Draft()
    if earlier := list(drafts(host.warn)):
        labels = {Draft(): f"+ {tr('A new lesson')}"} | {it: _label(it) for it in earlier}
        chooser = ListChooser(tr("Make a lesson, or change one"), labels)
        draft = await host.bench.app.push_screen_wait(chooser)
    if draft and await host.back_to_bench():
        if host.lesson_runner:
            await host.lesson_runner.end()
        await host.push_screen(MakerScreen(host, draft))


def _label(draft: Draft) -> str:
    tasks = tr_plural("{n:,} task", "{n:,} tasks", len(draft.items))
    return f"{one_line(draft.title or tr('No title yet'), 36)} · {tasks}"
