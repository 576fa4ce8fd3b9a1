"""The command `class`, in a process of its own and with no terminal."""

import asyncio
import os
import re
import signal
import sys
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest

from reflectlab.classroom.room import Room
from reflectlab.classroom.web.addresses import listen
from reflectlab.cli.classroom import _announcement
from reflectlab.cli.main import main
from tests.classroom.held_class import Device, eventually


@asynccontextmanager
async def class_command(*options):
    pipe = asyncio.subprocess.PIPE
    command = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "reflectlab", "class", "--port=0", *options, stdout=pipe, stderr=pipe
    )
    try:
        said = (await command.stdout.readuntil(b"ends the class")).decode()
        address, code = re.search(r"Address: (\S+)\s+Join code: (\w+)", said).groups()
        device = Device(address, code)
        async with device.http:
            yield SimpleNamespace(command=command, said=said, code=code, device=device)
    finally:
        with suppress(ProcessLookupError):
            command.terminate()
        await command.communicate()


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    "ending", ["SIGTERM"] if os.name == "nt" else ["SIGTERM", "SIGHUP", "SIGKILL"]
)
async def test_ending_the_class_leaves_no_process(ending):
    if signal.getsignal(getattr(signal, ending)) is signal.SIG_IGN:
        pytest.skip("the tests run under nohup")
    async with class_command() as held:
        assert "Only this computer" in held.said and "recordings" in held.said
        await held.device.sit("Ana")
        family = psutil.Process(held.command.pid).children(recursive=True)
        assert len(family) >= 2
        held.command.send_signal(getattr(signal, ending))
        _, errors = await held.command.communicate()
        assert b"Traceback" not in errors
        await eventually(lambda: all(map(is_gone, family)))


async def test_a_restart_brings_back_the_work_and_new_begins_again(server):
    server.script = ["It is plainly so. ANSWER: 1"]
    async with class_command("--base-url", server.url) as first:
        assert "share the model stand-in" in first.said
        tab = await first.device.sit("Ana")
        await tab.press(" ", then="plainly")
        await tab.press("n", then="New task")
        await tab.press("What is 6 times 7?\t\t42", then="42")
        await tab.press("\x13", then="handed in")
        cookies = {it.key: it.value for it in first.device.http.cookie_jar}
    async with class_command() as again:
        assert again.code == first.code and "1 learner from before" in again.said
        again.device.http.cookie_jar.update_cookies(cookies)
        tab = await again.device.sit(sees="Ana")
        await tab.press("2", then="6 times 7")
    async with class_command("--new") as new:
        new.device.http.cookie_jar.update_cookies(cookies)
        assert new.code != first.code and (await new.device.ask("/joined")).status == 403


def test_sharing_says_who_can_reach_it(tmp_path):
    room = Room(tmp_path)
    room.shared, room.addresses = True, ["http://192.0.2.3:8765"]
    said = _announcement(room, SimpleNamespace(info=None))
    assert "Anyone on this computer's networks" in said and "not encrypted" in said


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["missing.zip"], "Cannot open missing.zip"),
        (["--tokens", "5"], "--tokens would do nothing"),
        (["--recordings", "--temperature", "1"], "--temperature would do nothing"),
        (["--model", "big"], "no server"),
    ],
)
def test_bad_input_is_refused_before_anything_is_served(options, said, capsys):
    assert main(["class", "--port=0", *options]) == 2
    out, errors = capsys.readouterr()
    assert said in errors and not out


def test_a_port_in_use_is_explained(capsys):
    with listen(0, share=False) as taken:
        assert main(["class", f"--port={taken.getsockname()[1]}"]) == 2
    assert "is in use" in capsys.readouterr().err
