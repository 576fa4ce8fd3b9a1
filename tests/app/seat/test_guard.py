"""The guard cannot be taken off, so it is tried in a process of its own."""

import json
import os
import subprocess
import sys

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from reflectlab.app.seat.guard import Guard

PROGRAM = """
import json, os, shutil, socket, subprocess, sys, tempfile
from pathlib import Path
from reflectlab.app.seat.preload import preload

preload()
heavy = {"openai", "sympy", "holidays", "jinja2", "pydantic_monty", "aiohttp", "babel"}
loaded = sorted(heavy & sys.modules.keys())

import reflectlab
from reflectlab.app.seat.confinement import enforce, restrict
from reflectlab.patterns.agent.task_folder import fresh_folder
from reflectlab.tasks.lookup import find_tasks
from reflectlab.tasks.suites.shipped import SUITES

seat, other, port = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
restrict(seat, print)
enforce(seat)
tries = {
    "read": lambda: (other / "tasks.json").read_text(),
    "read by ..": lambda: Path("../../other/tasks.json").read_text(),
    "list": lambda: os.listdir(other),
    "write": lambda: (other / "tasks.json").write_text("gone"),
    "make": lambda: (other / "new").mkdir(),
    "delete": lambda: (other / "tasks.json").unlink(),
    "delete all": lambda: shutil.rmtree(other),
    "move in": lambda: (other / "tasks.json").rename("mine.json"),
    "link": lambda: os.symlink(other, "door"),
    "program": lambda: subprocess.run([sys.executable, "-c", "pass"]),
    "shell": lambda: os.system("exit 0"),
    "connect": lambda: socket.socket().connect(("127.0.0.1", port)),
}
allowed = []
for name, attempt in tries.items():
    try:
        attempt()
        allowed.append(name)
    except PermissionError:
        pass

with fresh_folder(find_tasks(["agent"])[0]) as folder:
    agent = folder.root.is_relative_to(seat.resolve()) and folder.work.is_dir()
code = "```python\\ndef f(): return 5\\n```"
grades = [
    reflectlab.grade("ANSWER: 2\\\\sqrt{2}", kind="math", expected="\\\\sqrt{8}"),
    reflectlab.grade(code, kind="python", expected="assert f() == 5"),
    reflectlab.grade("ANSWER: 3 May 2026", kind="date", expected="2026-05-03"),
]
print(json.dumps({
    "heavy": loaded,
    "allowed": allowed,
    "agent": agent,
    "grades": [it.outcome for it in grades],
    "suites": all(find_tasks([it], lang=lang) for it in SUITES for lang in ("en", "pl", "pt")),
    "rows": len(find_tasks(["rows.parquet"])) > 0,
}))
"""


def test_a_seat_keeps_to_its_folder_and_its_checks_still_work(tmp_path, server):
    seat, other = tmp_path / "seat", tmp_path / "other"
    (seat / "files").mkdir(parents=True)
    other.mkdir()
    (other / "tasks.json").write_text("theirs")
    columns = {"question": "What is 6 x 7?", "answer": "42"}
    table = Table.from_pydict(
        {name: Array([it], DataType.string()) for name, it in columns.items()}
    )
    write_parquet(table, seat / "files" / "rows.parquet")
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, seat, other, str(server.server_port)],
        env=os.environ | {"REFLECTLAB_HOME": str(seat)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stderr == ""
    assert json.loads(done.stdout) == {
        "heavy": [],
        "allowed": [],
        "agent": True,
        "grades": ["right"] * 3,
        "suites": True,
        "rows": True,
    }
    assert [(it.name, it.read_text()) for it in other.iterdir()] == [("tasks.json", "theirs")]


def test_a_full_seat_says_so_and_takes_more_once_there_is_room(tmp_path):
    folder = tmp_path.resolve()
    guard = Guard(folder, (), disk_bytes=2_000_000)
    (folder / "large").write_bytes(bytes(2_000_000))

    def write(name):
        guard("open", (folder / name, "w", os.O_WRONLY))

    with pytest.raises(OSError, match="has used its 2 MB"):
        write("run.jsonl")
    write("lesson-progress.json")
    (folder / "large").unlink()
    write("run.jsonl")
