"""Preloading: what every seat needs, imported once in the process that seats are forked from."""

import gc
from importlib import import_module

from reflectlab.app.collector import collect_as_usual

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
    collect_as_usual()
