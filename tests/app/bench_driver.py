"""Opening the app for a test, and waiting on its state rather than on the clock."""

import asyncio
from contextlib import asynccontextmanager

from reflectlab.app.app import ReflectApp
from reflectlab.core.settings import Layer, resolve
from reflectlab.runs.records import Plan
from reflectlab.runs.workspace import Workspace
from tests.samples import TASK


def make_app(url=None, what=None, replay=None, task=TASK):
    workspace = Workspace(resolve(Layer({"base_url": url} if url else {}), {}), Plan())
    workspace.start(what, replay)
    if url and task and not (what or replay):
        workspace.open_task(task)
    return ReflectApp(workspace)


@asynccontextmanager
async def open_bench(url=None, size=(120, 36), **options):
    app = make_app(url, **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield pilot, app.bench.view


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


async def run_to_end(pilot):
    await pilot.press("r")
    await until(lambda: pilot.app.bench.view.state.result and not pilot.app.bench.running)
    await pilot.pause()


def strip(pilot):
    return " ".join(symbol + name for name, symbol, _ in pilot.app.bench.strip.steps)


def visible(pane):
    rows = range(pane.scrollable_content_region.height)
    return "\n".join(pane.render_line(row).text.rstrip() for row in rows).rstrip()


def styled(pane, style):
    return [text for line in pane.document.lines for text, own, _ in line.runs if style in own]


def notices(pilot):
    return " ".join(notice.message for notice in pilot.app._notifications)
