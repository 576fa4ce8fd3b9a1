import asyncio

from reflectlab.app import giving_way
from reflectlab.app.giving_way import GivingWay


async def turns_of_the_loop(count):
    for _ in range(count):
        await asyncio.sleep(0)


async def test_a_crowd_of_steps_leaves_the_screen_its_turns():
    give_way = GivingWay()
    steps = [asyncio.create_task(give_way()) for _ in range(256)]
    await turns_of_the_loop(10)
    assert 0 < sum(step.done() for step in steps) < 64
    await asyncio.gather(*steps)


async def test_a_step_waits_while_a_key_is_being_answered(monkeypatch):
    monkeypatch.setattr(giving_way, "_ANSWERING_SECONDS", 3600)
    give_way = GivingWay()
    give_way.key_pressed()
    step = asyncio.create_task(give_way())
    await turns_of_the_loop(10)
    assert not step.done()
    step.cancel()
