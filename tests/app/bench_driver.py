"""Opening the app for a test, and waiting on its state rather than on the clock."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

from reflectlab.app.app import ReflectApp
from reflectlab.core.settings import Layer, resolve
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan
from tests.samples import TASK


def make_app(url=None, what=None, replay=None, task=TASK, checker=None, example=False, **plan):
    """With no model it is on the calendar suite, whose replay has many tasks, unless `example`."""
    settings = resolve(Layer({"base_url": url} if url else {}), {})
    bench_state = BenchState(replace(settings, checker=checker), Plan(**plan))
    bench_state.start(what or (None if url or replay or example else "calendar"), replay)
    if url and task and not (what or replay):
        bench_state.open_task(task)
    return ReflectApp(bench_state)


@asynccontextmanager
async def open_bench(url=None, size=(120, 36), **options):
    app = make_app(url, **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield pilot, app.bench.view


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)
        # The panes follow the state a few messages later.
        await asyncio.sleep(0)
        while asyncio.get_running_loop()._ready:
            await asyncio.sleep(0)


async def run_to_end(pilot):
    await pilot.press("r")
    bench = pilot.app.bench
    # An error in the app is raised when the test leaves it, so there is no use in waiting on.
    await until(
        lambda: (
            pilot.app.return_code or (bench.view.state.result and not bench.session_worker.running)
        )
    )
    await pilot.pause()


def words(pane):
    return " ".join(pane.text.split())


async def screen_of(pilot, kind):
    await until(lambda: isinstance(pilot.app.screen, kind) and pilot.app.screen.is_mounted)
    await pilot.pause()
    return pilot.app.screen


def strip(pilot):
    return " ".join(symbol + name for name, symbol, _ in pilot.app.bench.strip.steps)


def visible(pane):
    rows = range(pane.scrollable_content_region.height)
    return "\n".join(pane.render_line(row).text.rstrip() for row in rows).rstrip()


def styled(pane, style):
    return [text for line in pane.document.lines for text, own, _ in line.runs if style in own]


def notices(pilot):
    return " ".join(notice.message for notice in pilot.app._notifications)
