"""Signals: ending tidily when the terminal is closed, or another program asks."""

import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager


@contextmanager
def ending_as_on_ctrl_c(end: Callable[..., None] | None = None) -> Iterator[None]:
    """So agents are stopped and their folders removed. What `nohup` ignores stays ignored."""
    endings = (it for it in signal.Signals if it.name in ("SIGTERM", "SIGHUP"))
    taken = [it for it in endings if signal.getsignal(it) is signal.SIG_DFL]
    for ending in taken:
        signal.signal(ending, end or _interrupt)
    try:
        yield
    finally:
        for ending in taken:
            signal.signal(ending, signal.SIG_DFL)


def run_until_ended(work: Awaitable[int]) -> int:
    """A signal cancels this task alone, so that it can close the others in their order."""
    import asyncio

    async def main() -> int:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task

        def end(*_: object) -> None:
            loop.call_soon_threadsafe(lambda: task.cancelling() or task.cancel())

        with ending_as_on_ctrl_c(end):
            return await work

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def _interrupt(*_: object) -> None:
    # A script starts its background jobs with Ctrl+C ignored, and they must still end when asked.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        raise KeyboardInterrupt
    signal.raise_signal(signal.SIGINT)
