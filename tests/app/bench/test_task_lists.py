"""The arrows stay within the list that a task came from."""

from reflectlab.app.bench.pickers import TaskPicker
from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.tasks.store.store import TaskStore
from tests.app.bench_driver import open_bench, screen_of, until
from tests.app.tasks.screen_host import saved_task


async def ids_round_the_list(pilot):
    seen = []
    while (task_id := pilot.app.bench.view.state.task.id) not in seen:
        seen.append(task_id)
        await pilot.press("right")
    return seen


async def pick(pilot, words):
    await pilot.press("t")
    picker = await screen_of(pilot, TaskPicker)
    await pilot.press(*words)
    found = [task.id for task in picker.rows.items]
    await pilot.press("enter")
    await until(lambda: pilot.app.screen is pilot.app.bench)
    return found


async def test_a_search_is_the_list_until_a_task_is_picked_without_one(server):
    async with open_bench(server.url, what="quick") as (pilot, _):
        whole = pilot.app.bench_state.selection.tasks
        found = await pick(pilot, "quick many")
        assert 1 < len(found) < len(whole)
        await pilot.press("x")
        assert await ids_round_the_list(pilot) == found
        await pick(pilot, "")
        assert pilot.app.bench_state.selection.tasks == whole


async def test_a_task_saved_from_the_bench_opens_among_my_own(server):
    saved_task()
    async with open_bench(server.url, what="quick") as (pilot, view):
        await pilot.press("d")
        await screen_of(pilot, EditorScreen)
        await pilot.press("ctrl+s")
        await until(lambda: view.state.task.id == "my-2")
        assert sorted(await ids_round_the_list(pilot)) == [it.id for it in TaskStore().all()]
