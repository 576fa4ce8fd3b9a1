"""Preloading: what every seat needs, done once in the process that seats are forked from."""

import asyncio
import gc
import os
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

from textual.css.model import RuleSet
from textual.css.stylesheet import Stylesheet
from textual.pilot import Pilot

from reflectlab.app.app import ReflectApp
from reflectlab.app.seat.seat_app import SeatApp
from reflectlab.core.settings import MODEL_ROLES, RoleSettings, Settings
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan

_MODULES = (
    "reflectlab.app.seat.start",
    "reflectlab.app.help",
    "reflectlab.app.bench.by_hand",
    "reflectlab.app.bench.evaluators",
    "reflectlab.app.bench.panes.review",
    "reflectlab.app.bench.pickers",
    "reflectlab.checks.grading",
    "reflectlab.checks.reviews.rating",
    "reflectlab.runs.dispatch",
)


def preload() -> None:
    """It leaves no thread, and reads nothing of the teacher's or of any seat's."""
    for module in _MODULES:
        import_module(module)
    _share_parsed_styles()
    if hasattr(os, "fork"):
        _rehearse()
    gc.collect()
    gc.freeze()
    # Small, frequent collections, so that no key press waits for one.
    gc.set_threshold(3000, 5, 10)


def _share_parsed_styles() -> None:
    """Textual keeps them for one app, and has no public way to hand them to the next."""
    parse, parsed = Stylesheet._parse_rules, dict[object, list[RuleSet]]()

    def parse_once(sheet: Stylesheet, css: str, **options: Any) -> list[RuleSet]:
        key = (css, *options.items(), *sheet._variables.items())
        if key not in parsed:
            parsed[key] = parse(sheet, css, **options)
        return parsed[key]

    Stylesheet._parse_rules = parse_once  # type: ignore[method-assign, assignment]


class _Rehearsal(ReflectApp):
    CSS_PATH = SeatApp.CSS_PATH

    def _get_ready(self) -> None:  # type: ignore[override]
        """It looks for no server."""


def _rehearse() -> None:
    """Much is read, compiled and cached on first use, so an unseen app uses it first."""

    async def play(pilot: Pilot[object]) -> None:
        await pilot.press("space", "space", "2", "5", "1")
        pilot.app.exit()

    with TemporaryDirectory() as home:
        # Each seat sets its own.
        os.environ["REFLECTLAB_HOME"] = home
        bench_state = BenchState(Settings(dict.fromkeys(MODEL_ROLES, RoleSettings())), Plan())
        bench_state.start()
        app = _Rehearsal(bench_state)
        asyncio.run(app.run_async(headless=True, size=(120, 36), auto_pilot=play))
