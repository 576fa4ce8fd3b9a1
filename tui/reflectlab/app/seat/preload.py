"""Preloading: what every seat needs, loaded once in the process that seats are forked from."""

import gc
from importlib import import_module

_MODULES = (
    "reflectlab.app.seat.start",
    "reflectlab.app.help",
    "reflectlab.app.bench.by_hand",
    "reflectlab.app.bench.evaluators",
    "reflectlab.app.bench.panes.review",
    "reflectlab.app.bench.pickers",
    "reflectlab.app.lessons.screen",
    "reflectlab.app.tasks.screen",
    "reflectlab.checks.grading",
    "reflectlab.checks.reviews.rating",
    "reflectlab.handouts.archive",
    "reflectlab.handouts.installing",
    "reflectlab.runs.dispatch",
)


def preload() -> None:
    """It starts no thread, and reads nothing of any seat's."""
    for module in _MODULES:
        import_module(module)
    gc.collect()
    gc.freeze()
