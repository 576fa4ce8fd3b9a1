"""One task on the real engine and a real download. Start it with `pytest tests/live`."""

import json
import subprocess
import sys

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# No reply holds this key, so every arm has to take all its steps.
TASK = {"prompt": "What is 2 + 2?", "check": {"kind": "contains", "expected": "xyzzy"}}


def run(tasks, *flags):
    command = [sys.executable, "-m", "reflectlab", "run", str(tasks), "--model", f"local:{MODEL}"]
    done = subprocess.run(
        [*command, "--max-tokens", "48", "--json", *flags], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_task_runs_through_all_steps_and_then_offline(tmp_path, monkeypatch):
    tasks = tmp_path / "tasks.jsonl"
    tasks.write_text(json.dumps(TASK), encoding="utf-8")
    report = run(tasks, "--yes", "--arms", "none,critic,test,retry")
    assert report["model"] == MODEL
    calls = {name: arm["calls"] for name, arm in report["arms"].items()}
    assert calls["none"] == calls["test"] == calls["retry"] == 1 and calls["critic"] >= 1
    for arm in report["arms"].values():
        assert arm["down"] == 0 and arm["tokens_in"] > 0 and arm["tokens_out"] > 0
        assert not arm["tokens_estimated"]

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert run(tasks, "--arms", "none")["arms"]["none"]["calls"] == 1
