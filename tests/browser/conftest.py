"""Real Chromium, which can reach nothing but loopback. These tests run only when named.

CHROMIUM names the program, if it is not on the PATH. PICTURES names a folder for screenshots.
"""

import os
import shutil
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from tests.classroom.held_class import PATIENCE

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Drawing with WebGL and no graphics card would take the seats' processors.
    "--disable-gpu",
    "--disable-software-rasterizer",
]
_SCREEN_TEXT = """() => Array.from({length: terminal.rows},
    (_, row) => terminal.buffer.active.getLine(row).translateToString(true)).join("\\n")"""


class Person:
    """At a browser of their own."""

    def __init__(self, page):
        self.page, self.asked_for, self.complaints = page, [], []
        page.on("request", lambda request: self.asked_for.append(request.url))
        page.on("websocket", lambda socket: self.asked_for.append(socket.url))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._note)

    def _note(self, message):
        if "Content Security Policy" in message.text:
            self.complaints.append(message.text)

    async def join(self, name):
        await self.page.fill("#name", name)
        await self.page.press("#name", "Enter")

    async def screen(self):
        return await self.page.evaluate(_SCREEN_TEXT)

    async def sees(self, text):
        await self.is_in_state("open")
        for _ in range(PATIENCE * 10):
            if text in (screen := await self.screen()):
                return
            await self.page.wait_for_timeout(100)
        pytest.fail(f"No {text!r} in:\n{screen}")

    async def is_in_state(self, state):
        await expect(self.page.locator("body")).to_have_attribute("data-state", state)

    async def press(self, key, then):
        await self.page.keyboard.press(key)
        await self.sees(then)

    async def place_of(self, text):
        """In pixels."""
        lines = (await self.screen()).split("\n")
        row = next(at for at, line in enumerate(lines) if text in line)
        box = await self.page.locator(".xterm-screen").bounding_box()
        columns = await self.page.evaluate("terminal.cols")
        return (
            box["x"] + (lines[row].index(text) + 1.5) / columns * box["width"],
            box["y"] + (row + 0.5) / len(lines) * box["height"],
        )

    async def picture(self, name):
        if folder := os.environ.get("PICTURES"):
            await self.page.screenshot(path=Path(folder) / f"{name}.png")


@pytest.fixture
async def person():
    """Opens an address on a laptop, or on a device that Playwright knows by name."""
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if not program:
        pytest.skip("needs Chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    people = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=_OFFLINE)

        async def at(address, device=None, **options):
            laptop = {"viewport": {"width": 1366, "height": 700}}
            kind = playwright.devices[device] if device else laptop
            context = await browser.new_context(**kind | options)
            context.set_default_timeout(PATIENCE * 1000)
            people.append(someone := Person(await context.new_page()))
            await someone.page.goto(address)
            return someone

        yield at
        await browser.close()
    for someone in people:
        assert not someone.complaints
        assert {it.split("/")[2].partition(":")[0] for it in someone.asked_for} == {"127.0.0.1"}
