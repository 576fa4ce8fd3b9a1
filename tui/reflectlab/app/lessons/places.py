"""Places: where the app stood at one moment. Going back, returning and leaving restore one."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from typing import Any, Protocol

from textual.screen import Screen

from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.experiment_runner import PromptsPlace
from reflectlab.app.experiments.run_screen import RunHost
from reflectlab.app.experiments.screen import ExperimentsScreen
from reflectlab.app.experiments.shown_run import ShownRun
from reflectlab.app.lessons.facts import bench_facts, report_facts
from reflectlab.app.prompts.listing import BOARD
from reflectlab.app.prompts.screen import PromptsScreen
from reflectlab.lessons.facts import Facts
from reflectlab.runs.bench.session import BenchSession
from reflectlab.runs.bench.state import Selection
from reflectlab.runs.log.history import Entry
from reflectlab.runs.log.tree import Track


class PlaceHost(RunHost, Protocol):
    """What it takes of the app to look at a place, and to go there."""

    bench: BenchScreen

    @property
    def screen(self) -> Screen[Any]: ...

    def push_screen(self, screen: Screen[None], /) -> Awaitable[object]: ...

    async def back_to_bench(self) -> bool: ...


@dataclass(frozen=True)
class BenchPlace:
    selection: Selection
    guessing: bool
    session: BenchSession
    track: Track
    seen: frozenset[str]

    @classmethod
    def of(cls, host: PlaceHost) -> "BenchPlace":
        session, guessing = host.bench.session, host.bench.guesses.on
        return cls(
            host.bench_state.selection, guessing, session, session.track, frozenset(session.seen)
        )

    def now(self, host: PlaceHost) -> "BenchPlace":
        return self.of(host)

    def is_near(self, host: PlaceHost) -> bool:
        return host.screen is host.bench

    def is_shown(self, host: PlaceHost) -> bool:
        session = host.bench.session
        return self.is_near(host) and session is self.session and session.track == self.track

    def facts(self, host: PlaceHost) -> Facts:
        return bench_facts(host.bench)

    async def restore(self, host: PlaceHost) -> None:
        host.bench.session_worker.cancel()
        host.bench_state.selection = self.selection
        host.bench.guesses.on = self.guessing
        self.session.track, self.session.seen = self.track, set(self.seen)
        host.bench.take_over(self.session)


@dataclass(frozen=True)
class RunPlace:
    """A recording on the Experiments or the Prompts screen."""

    run: ShownRun
    figures: Facts
    enlarged: bool = False

    @classmethod
    async def opened(cls, host: PlaceHost, entry: Entry) -> "RunPlace":
        run = await asyncio.to_thread(ShownRun.past, entry)
        return cls(run, report_facts((await _show(host, run)).report_of(run), entry.path))

    def now(self, host: PlaceHost) -> "RunPlace":
        return replace(self, enlarged=host.screen.has_class("report-only"))

    def is_shown(self, host: PlaceHost) -> bool:
        screen = host.screen
        shown = screen.shown if isinstance(screen, ExperimentsScreen | PromptsScreen) else None
        return shown is not None and shown.entry.path == self.run.entry.path

    is_near = is_shown

    def facts(self, host: PlaceHost) -> Facts:
        return {**self.figures, "view": "report" if self.now(host).enlarged else "list"}

    async def restore(self, host: PlaceHost) -> None:
        screen = await _show(host, self.run)
        if self.enlarged:
            screen.action_report()


async def _show(host: PlaceHost, run: ShownRun) -> ExperimentsScreen | PromptsScreen:
    """From the top, with no filter, whatever the screen was last left at."""
    host.runner.last_shown = None
    if run.header.is_judged:
        host.runner.prompts_place = PromptsPlace(run.entry, BOARD)
    screen = (PromptsScreen if run.header.is_judged else ExperimentsScreen)(host, run.entry)
    await host.push_screen(screen)
    # The run has been read already.
    screen.workers.cancel_group(screen, "loading")
    screen.show(run)
    return screen


Place = BenchPlace | RunPlace
