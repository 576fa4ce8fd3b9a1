"""Child process: it is silent, holds no API key, and cannot outlive the app."""

import asyncio
import os
import re
import subprocess
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from reflectlab.core.explanations import explain
from reflectlab.models.builtin.messages import Message, decode, encode

_SECRET = re.compile(r"^OPENAI_|(?:^|_)(?:API)?(?:KEY|TOKEN|SECRET|PASSWORD)(?:_|$)", re.IGNORECASE)
_ORPHAN_KILLER = Path(__file__).with_name("orphan_killer.py")
_PLAIN_ERRORS = {"RUST_BACKTRACE": "0", "RUST_LIB_BACKTRACE": "0"}
_LONGEST_LINE = 16_000_000


class ChildEnded(Exception):
    def __init__(self, code: int) -> None:
        super().__init__(code)
        self.how = (
            explain("builtin.signal", "Its process was ended by signal {signal}.", signal=-code)
            if code < 0
            else explain("builtin.exit_code", "Its process ended with exit code {code}.", code=code)
        )


class Child:
    def __init__(self, process: Process, killer: Process) -> None:
        self._process = process
        self._ending = asyncio.create_task(self._outlast(killer))

    @classmethod
    async def start(cls, module: str, secrets: Collection[str] = ()) -> "Child":
        """Run a module of this package. Of the environment's secrets it gets only those named."""
        # -P keeps the working folder's files from being imported.
        process = await _python("-P", "-m", f"{__package__}.{module}", secrets=secrets)
        try:
            return cls(process, await _python("-I", "-S", str(_ORPHAN_KILLER), str(process.pid)))
        except BaseException:
            await _end(process)
            raise

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    def send(self, message: Message) -> None:
        assert self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(encode(message))

    async def receive(self) -> Message:
        assert self._process.stdout
        while (line := await self._process.stdout.readline()).endswith(b"\n"):
            # Python's start-up files may print before the child has taken its output over.
            with suppress(ValueError):
                return decode(line)
        raise ChildEnded(await self._process.wait())

    async def end(self) -> None:
        _kill(self._process)
        await asyncio.wait([self._ending])

    async def _outlast(self, killer: Process) -> None:
        """The killer ends with its process, before the system can give that id to another."""
        try:
            await self._process.wait()
        finally:
            await _end(self._process, killer)


async def _python(*arguments: str, secrets: Collection[str] = ()) -> Process:
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in secrets or not _SECRET.search(name)
    }
    # Away from the terminal, Ctrl+C reaches only the app. Each system ignores the other's way.
    return await asyncio.create_subprocess_exec(
        sys.executable,
        *arguments,
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=environment | _PLAIN_ERRORS,
        limit=_LONGEST_LINE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _kill(process: Process) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            process.kill()


async def _end(*processes: Process) -> None:
    for process in processes:
        _kill(process)
    for process in processes:
        await process.wait()
