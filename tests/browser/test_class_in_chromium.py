"""A class from the learners' browsers, with the teacher's app beside it."""

import json
import zipfile

from playwright.async_api import expect

from reflectlab.app.bench.presenter import PresenterScreen
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.classroom.join import JoinScreen
from reflectlab.app.classroom.screen import ClassScreen
from reflectlab.app.classroom.start import teach
from tests.app.bench_driver import make_app, screen_of
from tests.app.classroom.teaching import on_screen
from tests.classroom.held_class import eventually, held_class
from tests.samples import REVIEW, WRONG

TABLET, PHONE = "iPad (gen 7)", "Pixel 7"


async def take_a_lesson_step(learner):
    await learner.press("5", then="who was right?")
    await learner.press("Enter", then="Will it be right?")
    await learner.press("Enter", then="Let's see.")
    await learner.press("Space", then="Not as you predicted")


async def hand_in(learner, prompt):
    await learner.press("5", then="Lessons · finished")
    await learner.press("2", then="A task that you save is handed in")
    await learner.press("n", then="New task")
    await learner.page.keyboard.type(prompt)
    for _ in range(2):
        await learner.page.keyboard.press("Tab")
    await learner.page.keyboard.type("42")
    await learner.sees("the number 42")
    await learner.press("Control+s", then="my-1")


async def test_three_learners_join_step_vote_reload_and_hand_in(person, tmp_path, server):
    server.script = [WRONG, REVIEW]
    app = make_app(server.url)
    async with held_class(tmp_path / "class") as held:
        room = held.room
        app.opening = lambda app: teach(app, room, held.shared)
        async with app.run_test(size=(120, 36)) as pilot:
            await screen_of(pilot, JoinScreen)
            await pilot.press("enter")
            table = await screen_of(pilot, ClassScreen)

            async def class_screen_shows(wanted):
                await eventually(lambda: list(map(wanted, table.rows.items)) == [True] * 3)
                await pilot.pause()
                return on_screen(app)

            ana = await person(room.addresses[0], color_scheme="dark")
            await ana.page.fill("#code", room.code.lower())
            await ana.picture("laptop-join")
            bo, cy = await person(room.join_address, TABLET), await person(room.join_address)
            learners = {"Ana": ana, "Bo Łęcki": bo, "<b>Cy</b>": cy}
            for name, learner in learners.items():
                await learner.join(name)
                await learner.sees("Author")
            shown = await class_screen_shows(lambda row: row.presence == "here")
            assert all(name in shown for name in learners)

            for learner in learners.values():
                await take_a_lesson_step(learner)
            shown = await class_screen_shows(lambda row: row.predictions == (0, 1))
            assert shown.count("0 of 1") >= 3, shown
            await ana.picture("laptop-lesson")
            await bo.picture("tablet-lesson")

            await pilot.press("1")
            await screen_of(pilot, BenchScreen)
            await pilot.press("P")
            await screen_of(pilot, PresenterScreen)
            await pilot.press("space")
            for learner in learners.values():
                await learner.sees("It is wrong")
            await ana.page.keyboard.press("1")
            await bo.page.touchscreen.tap(*await bo.place_of("It is wrong"))
            await cy.page.mouse.click(*await cy.place_of("It is wrong"))
            await eventually(lambda: "3 of 3 have voted" in on_screen(app))
            assert [room.ballot.seen_by(it).chosen for it in room.learners.values()] == [0, 1, 1]
            await pilot.press("enter")
            await ana.sees("It is wrong: 2")
            await pilot.press("escape", "6")
            table = await screen_of(pilot, ClassScreen)
            await class_screen_shows(lambda row: row.votes == 1)

            links = [it.link for it in room.learners.values()]
            for learner in learners.values():
                await learner.page.reload()
                await learner.sees("Not as you predicted")
            assert [it.link for it in room.learners.values()] == links
            await class_screen_shows(lambda row: row.presence == "here")

            for number, learner in enumerate(learners.values()):
                await hand_in(learner, f"Ile to {number} + {42 - number}? Żółć")
            await class_screen_shows(lambda row: len(row.tasks) == 1)
            prompts = {row.name: row.tasks[0].prompt for row in table.rows.items}
            assert prompts["Bo Łęcki"] == "Ile to 1 + 41? Żółć" and len(set(prompts.values())) == 3


async def test_a_page_finds_a_restarted_class_and_moves_files_both_ways(person, tmp_path):
    (quiz := tmp_path / "quiz.csv").write_text("question,answer\nA spider's legs?,8\n", "utf-8")
    async with held_class(tmp_path / "class") as held:
        ana = await person(held.room.join_address)
        await ana.join("Ana")
        await ana.sees("Author")
        await take_a_lesson_step(ana)
    await ana.is_in_state("away")
    await ana.picture("laptop-away")
    port = int(held.room.addresses[0].rpartition(":")[2])
    async with held_class(tmp_path / "class", port=port) as held:
        await ana.sees("Anna has 3 brothers")
        await hand_in(ana, "What is 6 times 7?")

        second = await ana.page.context.new_page()
        await second.goto(held.room.addresses[0])
        await ana.is_in_state("elsewhere")
        await ana.page.click("#reopen")
        await expect(second.locator("body")).to_have_attribute("data-state", "elsewhere")
        await second.close()

        await ana.sees("my-1")
        await ana.press("W", then="Download my tasks")
        async with ana.page.expect_download() as download:
            await ana.page.keyboard.press("Enter")
        assert (await download.value).suggested_filename.endswith(".zip")
        with zipfile.ZipFile(await (await download.value).path()) as archive:
            assert any(b"6 times 7" in archive.read(it) for it in archive.namelist())

        async with ana.page.expect_file_chooser() as chooser:
            await ana.page.click("#upload")
        await (await chooser.value).set_files(quiz)
        await ana.sees("A spider's legs?")

        await ana.page.click("#me")
        await expect(ana.page.locator("#seat-code")).to_have_text(held.learner("Ana").seat_code)
        await ana.picture("laptop-menu")
        held.room.remove(held.learner("Ana"))
        await expect(ana.page.locator("#code")).to_be_visible()


async def test_copying_works_and_no_link_opens_by_itself(person, tmp_path):
    async with held_class(tmp_path / "class") as held:
        ana = await person(held.room.join_address, permissions=["clipboard-read"])
        await ana.join("Ana")
        await ana.sees("Author")
        await ana.press("Space", then="ANSWER")
        await ana.press("c", then="Copied")
        assert "ANSWER" in await ana.page.evaluate("navigator.clipboard.readText()")

        page = held.seating.running(held.learner("Ana")).page
        for address in ("javascript:alert(1)", "http://127.0.0.1/elsewhere"):
            page.send(json.dumps(["open_url", {"url": address}]))
        await expect(ana.page.locator("#link[open] a")).to_have_text(address)
        assert len(ana.page.context.pages) == 1 and address not in ana.asked_for


async def test_a_tablet_needs_no_keyboard(person, tmp_path):
    async with held_class(tmp_path / "class") as held:
        bo = await person(held.room.join_address, f"{TABLET} landscape")
        await bo.join("Bo")
        await bo.sees("Author")
        await bo.page.tap("[data-key=space]")
        await bo.sees("first answer")
        await bo.picture("tablet-bench")

        field = bo.page.locator("#terminal textarea")
        await expect(field).to_have_attribute("inputmode", "none")
        await bo.page.tap("#keyboard")
        await expect(field).to_have_attribute("inputmode", "text")
        # As a keyboard on the screen types: with text, and no key.
        await bo.page.keyboard.insert_text("?")
        await bo.sees("First steps")

        touch = await bo.page.context.new_cdp_session(bo.page)
        for kind, y in [("touchStart", 550), *(("touchMove", y) for y in range(500, 100, -50))]:
            points = [{"x": 540, "y": y}]
            await touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        await touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        await bo.sees("Go to your own tasks")

        await bo.page.tap("[data-key=escape]")
        await bo.sees("first answer")
        await bo.page.tap("#ctrl")
        await bo.page.keyboard.insert_text("p")
        await bo.sees("Search for commands")


async def test_a_phone_has_big_buttons_and_no_process(person, tmp_path):
    async with held_class(tmp_path / "class") as held:
        room = held.room
        room.add("Dag", "en")
        dag = await person(room.join_address, PHONE)
        await dag.picture("phone-join")
        await dag.join("Dag")
        await expect(dag.page.locator("#refusal")).to_be_visible()
        await dag.picture("phone-name-taken")
        await dag.page.fill("#seat_code", held.learner("Dag").seat_code)
        await dag.page.tap("#join")
        await eventually(lambda: held.learner("Dag").votes_only)
        await dag.picture("phone-waiting")

        about = "Anna has 3 brothers and 2 sisters. How many sisters has her brother?\n\nANSWER: 2"
        room.ballot.open("Is the answer right?", ("It is right", "It is wrong"), about)
        button = dag.page.get_by_role("button", name="It is wrong")
        await button.tap()
        await expect(button).to_have_attribute("aria-pressed", "true")
        assert (await button.bounding_box())["height"] >= 80
        await dag.picture("phone-vote")
        for name, choice in (("Ana", 0), ("Bo", 1)):
            room.ballot.cast(room.add(name, "en"), choice)
        assert room.ballot.reveal(right=1) == [1, 2]
        await expect(dag.page.locator(".right b")).to_have_text("2")
        await dag.picture("phone-reveal")
        assert not held.seating.running(held.learner("Dag"))
