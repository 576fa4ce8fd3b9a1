"""Redraws the pictures in this folder from the real app, replaying the recordings that ship.

python screenshots/make.py
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from reflectlab.app.app import ReflectApp
from reflectlab.core.settings import Layer, resolve
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan

SIZE = (112, 30)
FINISH, WAIT = object(), object()
SCENES = {
    "bench": (None, ["r", FINISH]),
    "editor": ("working-days-04", ["d"]),
    "experiments": (None, ["3"]),
    "agent": ("agent-secret", ["u", "space", "enter", "r", FINISH]),
    "prompts": (None, ["4"]),
    "lesson": (None, ["5", "enter", "enter", "space", WAIT]),
    "presenter": ("days-between-04", ["P", "space", WAIT, "space", WAIT, *"yyyyyyywww", "enter"]),
}


async def photograph(name, task, keys):
    bench_state = BenchState(resolve(Layer(), {}), Plan())
    bench_state.start(task)
    app = ReflectApp(bench_state)
    async with app.run_test(size=SIZE) as pilot:
        for key in keys:
            while key is FINISH and not app.bench.view.state.result:
                await pilot.pause(0.1)
            if key not in (FINISH, WAIT):
                await pilot.press(key)
            await pilot.pause(4 if key is WAIT else 0.4)
        picture = app.export_screenshot()
    # Without its web font, the picture fetches nothing.
    picture = re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)
    Path(__file__).with_name(f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(REFLECTLAB_HOME=home, REFLECTLAB_DISCOVER="")
        os.environ.pop("NO_COLOR", None)
        for scene, (task_id, presses) in SCENES.items():
            asyncio.run(photograph(scene, task_id, presses))
