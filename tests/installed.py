"""Run by an installed copy's Python, outside the checkout, to show that all its data came along."""

import asyncio
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import reflectlab
from reflectlab.app.app import ReflectApp
from reflectlab.checks.grading import grade_reply
from reflectlab.cli.main import main
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.prompts import load_prompts
from reflectlab.core.settings import Layer, resolve
from reflectlab.lessons.library import all_lessons
from reflectlab.patterns.agent.own_agent import OwnAgent
from reflectlab.runs.bench.state import BenchState
from reflectlab.runs.log.records import Plan
from reflectlab.tasks.prompts.rubrics import load_rubric
from reflectlab.tasks.suites.shipped import SUITES, load_suite


async def replay_and_open_each_screen():
    bench_state = BenchState(resolve(Layer(), {}), Plan())
    bench_state.start()
    app = ReflectApp(bench_state)
    async with app.run_test() as pilot, asyncio.timeout(60):
        await pilot.press("r")
        while not app.bench.view.state.result:
            await pilot.pause(0.1)
        for key in "tnmbP2345":
            await pilot.press(key)
            while app.screen is app.bench:
                await pilot.pause(0.1)
            await app.pop_screen()


if __name__ == "__main__":
    assert "site-packages" in Path(reflectlab.__file__).parts
    for lang in LANGUAGES:
        assert "{question}" in load_prompts(lang).templates["answer"]
        for task in load_suite("calendar", lang) + load_suite("calendar", lang, seed=1):
            reply = f"ANSWER: {task.check.expected}"
            assert grade_reply(task.check, reply, prompt=task.prompt, lang=lang).outcome == "right"
        assert all(load_suite(name, lang) for name in SUITES)
        assert load_rubric("checklist", lang).criteria
    assert len([it for it in all_lessons() if it.lesson]) == 8
    with TemporaryDirectory() as folder, chdir(folder):
        assert main(["examples"]) == 0
        assert Path("examples/tickets.csv").exists()
        assert asyncio.run(OwnAgent("examples/agente/agente.py").connect()).model
    asyncio.run(replay_and_open_each_screen())
    print("The installed copy has all its data.")
