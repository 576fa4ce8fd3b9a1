"""The teacher's own bench replays the handout that the seats have."""

import asyncio

import reflectlab
from reflectlab.handouts import archive
from reflectlab.handouts.contents import Handout
from reflectlab.runs.log.history import own_runs
from reflectlab.tasks.store.store import TaskStore
from tests.app.bench_driver import until
from tests.app.classroom.teaching import teaching
from tests.samples import TASK


async def test_with_no_model_the_handouts_answer_is_put_to_a_vote(server, tmp_path):
    task, server.script = TaskStore().add(TASK), ["A zebra, surely."]
    await asyncio.to_thread(reflectlab.run, task.id, arms="none", base_url=server.url)
    files = {"recordings/demo.jsonl": next(own_runs()).path.read_bytes()}
    contents = archive.members_of(Handout("Week 1", None, [task], files))
    (handout := tmp_path / "week-1.zip").write_bytes(archive.zipped(contents))
    async with teaching(tmp_path / "class", handout=handout) as class_:
        await class_.pilot.press("1")
        class_.app.bench.open_task(task)
        await class_.pilot.press("P", "space")
        learner = class_.room.add("Ana", "en")
        await until(lambda: "A zebra" in class_.room.ballot.seen_by(learner).about)
