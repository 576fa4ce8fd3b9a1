"""A class in the test's own process, on loopback, and learners who use it without a browser."""

import asyncio
import json
import re
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp

from reflectlab.classroom.room import Room
from reflectlab.classroom.seats.seating import Seating
from reflectlab.classroom.shared_model.teacher_side import share_model
from reflectlab.classroom.web.addresses import addresses, listen
from reflectlab.classroom.web.site import serving

PATIENCE = 60
_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


async def eventually(condition):
    async with asyncio.timeout(PATIENCE):
        while not (found := condition()):
            await asyncio.sleep(0.01)
    return found


class Tab:
    """One websocket, with all that it has been sent."""

    def __init__(self, socket):
        self.socket, self.text, self.told = socket, "", []
        self.reading = asyncio.create_task(self._read())

    async def _read(self):
        async for message in self.socket:
            if message.type is aiohttp.WSMsgType.BINARY:
                self.text += _ESCAPE.sub("", message.data.decode())
            elif message.type is aiohttp.WSMsgType.TEXT:
                self.told.append(json.loads(message.data))

    async def sees(self, text):
        try:
            await eventually(lambda: text in self.text or self.reading.done())
        finally:
            assert text in self.text, (self.told, " ".join(self.text.split())[-2000:])

    async def hears(self, kind):
        return (await eventually(lambda: [it for it in self.told if it[0] == kind]))[-1][1]

    async def press(self, keys, then):
        self.text = ""
        await self.socket.send_json(["stdin", keys])
        await self.sees(then)


class Device:
    """A browser, with its own cookies."""

    def __init__(self, address, code, headers=None):
        jar = aiohttp.CookieJar(unsafe=True)
        self.http = aiohttp.ClientSession(address, cookie_jar=jar, headers=headers)
        self._code = code

    async def ask(self, path, data=None, **options):
        """The response, with its text as `body`."""
        method = "GET" if data is None else "POST"
        response = await self.http.request(method, path, data=data, **options)
        response.body = (await response.read()).decode(errors="replace")
        return response

    async def join(self, name, **fields):
        return await self.ask("/join", {"code": self._code, "name": name, **fields})

    async def tab(self, path="/ws?width=100&height=30", **options):
        return Tab(await self.http.ws_connect(path, **options))

    async def sit(self, name=None, sees="Checker"):
        if name:
            await self.join(name)
        await (tab := await self.tab()).sees(sees)
        return tab


class HeldClass:
    def __init__(self, room, seating, shared, stack):
        self.room, self.seating, self.shared, self._stack = room, seating, shared, stack

    def device(self, **headers):
        headers = {name.replace("_", "-"): it for name, it in headers.items()}
        device = Device(self.room.addresses[0], self.room.code, headers)
        self._stack.push_async_callback(device.http.close)
        return device

    def learner(self, name):
        return next(it for it in self.room.learners.values() if it.name == name)


@asynccontextmanager
async def held_class(folder, settings=None, port=0, **seating_options):
    folder.mkdir(parents=True, exist_ok=True)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(listen(port, share=False))
        room = Room(folder)
        room.addresses = addresses(listener.getsockname()[1], share=False)
        shared = await share_model(room, settings)
        stack.push_async_callback(shared.close)
        seating = Seating(room, **seating_options)
        await stack.enter_async_context(serving(room, seating, listener))
        yield HeldClass(room, seating, shared, stack)
