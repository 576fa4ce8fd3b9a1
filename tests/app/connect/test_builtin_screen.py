import threading
from contextlib import asynccontextmanager

from filelock import FileLock

from reflectlab.app.connect.builtin import BuiltInScreen
from reflectlab.app.widgets.confirm import ConfirmScreen
from reflectlab.models.builtin.catalogue import is_ready, locate
from tests.app.tasks.screen_host import NASTY, SAFE, Host
from tests.models.builtin import builtin_rig
from tests.models.builtin.builtin_rig import WEIGHTS, until, write_model

engine, no_engine, hub = builtin_rig.engine, builtin_rig.no_engine, builtin_rig.hub


@asynccontextmanager
async def showing(name=None):
    app, results = Host(), []
    async with app.run_test(size=(80, 24)) as app.pilot:
        await app.push_screen(BuiltInScreen(name), results.append)
        await app.settle()
        yield app, results


async def answer(app, key):
    await app.pilot.press("enter")
    await until(lambda: isinstance(app.screen, ConfirmScreen))
    await app.pilot.pause()
    shown = app.on_screen()
    await app.pilot.press(key)
    return shown


async def test_the_list_shows_sizes_and_gives_a_downloaded_model(engine):
    write_model(locate("SmolLM2-1.7B").folder)
    async with showing() as (app, results):
        rows = [line for line in app.on_screen().splitlines() if "B   " in line]
        assert "726 MB" in rows[0] and "Polish" in rows[2]
        assert ["✓ downloaded" in row for row in rows] == [False, True, False, False]
        await app.press("down")
        await app.click("#go")
    assert results == ["SmolLM2-1.7B"]


async def test_nothing_is_contacted_without_consent(hub):
    async with showing() as (app, results):
        assert "726 MB" in await answer(app, "n")
        await app.settle()
        await app.press("escape")
    assert (results, hub.calls) == ([None], 0)


async def test_a_download_shows_progress_stops_and_resumes(hub):
    hub.held = threading.Event()
    async with showing("some/model") as (app, results):
        assert "2 MB" in await answer(app, "y")
        await until(lambda: locate("some/model").fetched > len(WEIGHTS) // 4)
        await until(lambda: "of 2 MB" in app.on_screen())
        await app.press("escape")
        assert "1 MB kept" in app.on_screen() and "Resume" in app.on_screen()
        hub.held.set()
        await app.pilot.press("enter")
        await until(lambda: results)
    assert results == ["some/model"] and is_ready("some/model")
    assert hub.sent[-1][1] > 0


async def test_quitting_ends_the_download(hub):
    hub.held, source = threading.Event(), locate("qwen3-1.7b")
    async with showing("qwen3-1.7b") as (app, _):
        assert "Qwen3-1.7B is a download" in await answer(app, "y")
        await until(lambda: source.fetched)
    with FileLock(f"{source.folder}+lock", timeout=30):
        assert source.missing


async def test_a_failed_download_says_why_and_can_be_tried_again(hub):
    hub.refusal = (401, "GatedRepo")
    async with showing() as (app, results):
        await answer(app, "y")
        await until(lambda: "is gated" in app.on_screen())
        hub.refusal = None
        await app.pilot.press("enter")
        await until(lambda: results)
    assert results == ["SmolLM2-360M"]


async def test_an_unknown_name_is_shown_harmlessly_and_cannot_be_used(engine):
    async with showing(NASTY) as (app, results):
        await app.press("enter")
        assert "✗ not found" in app.on_screen() and SAFE.fullmatch(app.on_screen())
        await app.click("#back")
    assert results == [None]


async def test_with_no_engine_it_says_what_to_use(no_engine):
    async with showing() as (app, results):
        assert "Ollama" in app.on_screen() and "Download" not in app.on_screen()
        await app.press("enter")
    assert results == [None]
