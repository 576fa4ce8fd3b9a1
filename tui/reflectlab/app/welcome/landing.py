"""Landing in what a handout holds: its lesson, or else its tasks, or else its replay."""

from reflectlab.app.lessons.runner import LessonHost
from reflectlab.app.lessons.screen import go_to_lesson
from reflectlab.core.handout_folders import handouts_dir
from reflectlab.core.handout_receipts import Receipt, receipt_in
from reflectlab.core.paths import data_dir
from reflectlab.lessons.library import all_lessons
from reflectlab.lessons.progress import load_progress
from reflectlab.runs.log.history import recordings
from reflectlab.tasks.store.store import TaskStore


async def land_in(host: LessonHost, handout: str) -> None:
    """`handout` is its name on this computer. The bench must be on screen."""
    receipt = receipt_in(handouts_dir() / handout) or Receipt(handout)
    files = {data_dir() / claim.place for claim in receipt.files.values()}
    if lessons := [it for it in all_lessons() if it.path in files and it.lesson]:
        finished = load_progress().finished
        await go_to_lesson(host, next((it for it in lessons if it.id not in finished), lessons[0]))
        return
    if host.lesson_runner:
        await host.lesson_runner.end()
    stored = {task.id: task for task in TaskStore().all()}
    if tasks := [stored[it.place] for it in receipt.tasks.values() if it.place in stored]:
        if host.bench_state.live:
            host.bench_state.go_live()
        host.bench.open_task(tasks[0], tasks)
    elif entry := next((it for it in recordings() if it.path in files), None):
        host.bench_state.open_past(entry)
        host.bench.action_start_over()
