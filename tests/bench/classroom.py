"""A whole class on this computer: how soon seats open, how soon keys are answered, and memory.

    python tests/bench/classroom.py [SEATS ...]        (default: 30 60; Linux only)

Everyone joins in the same moment. Each then steps through a task on a mock that gives every
reply at 30 tokens a second, and presses other keys while the text comes.
"""

import asyncio
import json
import random
import subprocess
import sys
import time
from contextlib import suppress

import aiohttp
import psutil
from rig import OURS, URL, load_server, now, own_home

TOKENS, RATE = 300, 30
SIZE = "width=120&height=36"
KEYS_WHILE_STREAMING = 4
STEPPED = "▶".encode()
FOCUS_MOVED = b"Bench"
"""A move of the focus draws the top bar again, and a reply's text never does."""


class Learner:
    def __init__(self, number):
        self.name, self.random = f"Learner {number}", random.Random(number)
        self.awaited = None

    async def open(self, address, code):
        began = now()
        self.http = aiohttp.ClientSession(address, cookie_jar=aiohttp.CookieJar(unsafe=True))
        await (await self.http.post("/join", data={"code": code, "name": self.name})).read()
        self.socket = await self.http.ws_connect(f"/ws?{SIZE}")
        self.reading = asyncio.create_task(self.read())
        await self.sees(b"Checker")
        return now() - began

    async def read(self):
        async for message in self.socket:
            if self.awaited and message.type is aiohttp.WSMsgType.BINARY:
                wanted, seen = self.awaited
                if not seen.done() and wanted in message.data:
                    seen.set_result(None)

    def sees(self, wanted):
        self.awaited = wanted, asyncio.get_running_loop().create_future()
        return asyncio.wait_for(self.awaited[1], 60)

    async def press(self, key, effect):
        """Until the key's own effect is on the screen, and not just any new text."""
        began, seen = now(), self.sees(effect)
        await self.socket.send_str(json.dumps(["stdin", key]))
        await seen
        return now() - began

    async def step(self, within):
        await asyncio.sleep(self.random.uniform(0, within))
        stepping, others = await self.press(" ", STEPPED), []
        for _ in range(KEYS_WHILE_STREAMING):
            await asyncio.sleep(self.random.uniform(0.5, 2))
            others.append(await self.press("\t", FOCUS_MOVED))
        return stepping, others

    async def leave(self):
        await self.socket.close()
        await self.http.close()


def family(server):
    return [teacher := psutil.Process(server.pid), *teacher.children(recursive=True)]


def cpu(server):
    return sum(sum(it.cpu_times()[:2]) for it in family(server))


def spread(seconds):
    ordered = sorted(seconds)
    half, most = ordered[len(ordered) // 2], ordered[round(0.95 * (len(ordered) - 1))]
    return f"median {half * 1e3:.0f} ms, 95% {most * 1e3:.0f} ms, worst {ordered[-1] * 1e3:.0f} ms"


async def measure(server, address, code, seats):
    async def timed(label, jobs):
        before = cpu(server)
        results = await asyncio.gather(*jobs)
        return results, f"  {label} ({(cpu(server) - before) / seats * 1e3:.0f} ms of CPU a seat):"

    learners = [Learner(number) for number in range(seats)]
    print(f"{seats} seats")
    opened, label = await timed("opening", (it.open(address, code) for it in learners))
    print(label, spread(opened))
    await asyncio.sleep(2)
    for label, within in (("all within a second", 1), ("all in one instant", 0)):
        steps, label = await timed(label, (it.step(within) for it in learners))
        print(label)
        print("    space:", spread([it for it, _ in steps]))
        print("    tab, while the text comes:", spread([it for _, own in steps for it in own]))
        print("    all keys:", spread([it for first, own in steps for it in (first, *own)]))
        await asyncio.sleep(TOKENS / RATE)
    memory = [it.memory_full_info() for it in family(server)]
    print(
        f"  memory of {len(memory)} processes: {sum(it.rss for it in memory) / 1e9:.2f} GB RSS, "
        f"{sum(it.pss for it in memory) / 1e9:.2f} GB PSS; "
        f"the last seat: {memory[-1].rss / 1e6:.0f} MB RSS, {memory[-1].uss / 1e6:.0f} MB its own"
    )
    await asyncio.gather(*(it.leave() for it in learners))


def hold_class(seats):
    with own_home() as env, load_server(TOKENS, RATE):
        command = [*OURS, "class", "--port=0", f"--seats={seats}", f"--base-url={URL}"]
        server = subprocess.Popen(
            command, env=env | {"REFLECTLAB_LANGUAGE": "en"}, stdout=subprocess.PIPE, text=True
        )
        try:
            address, code = (server.stdout.readline().split()[-1] for _ in range(2))
            # As long as it takes the quickest learner to type the address.
            time.sleep(5)
            asyncio.run(measure(server, address, code, seats))
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.communicate(timeout=30)


if __name__ == "__main__":
    for seats in map(int, sys.argv[1:] or (30, 60)):
        hold_class(seats)
