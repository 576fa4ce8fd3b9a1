"""Preloading: what every seat needs, imported once in the process that seats are forked from."""

import gc
from importlib import import_module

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
    for module in _MODULES:
        import_module(module)
    gc.collect()
    gc.freeze()
    # Small, frequent collections, so that no key press waits for one.
    gc.set_threshold(3000, 5, 10)
