"""What a seat is refused: every action and screen there is, and whatever can be typed."""

import pkgutil
from importlib import import_module

import pytest
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

import reflectlab.app
from reflectlab.app.bench.screen import BenchScreen
from reflectlab.app.commands import commands_of
from reflectlab.app.plain_app import definer_of
from reflectlab.app.seat.allowed import ACTIONS, NEEDS
from reflectlab.app.seat.wording import REWORDED
from reflectlab.app.widgets.key_bar import KeyBar
from reflectlab.app.widgets.writing import WritingScreen
from reflectlab.core.errors import UserError
from reflectlab.core.permissions import Permissions, Power
from reflectlab.core.translation import tr
from reflectlab.models.live import live_models
from reflectlab.patterns.agent.own_agent import OwnAgent
from reflectlab.runs.log.history import find_run, recordings
from reflectlab.runs.model_slots import model_slots
from reflectlab.tasks.lookup import find_tasks
from reflectlab.tasks.prompts.instructions import INSTRUCTIONS
from reflectlab.tasks.prompts.rubrics import RUBRICS
from reflectlab.tasks.typed_paths import completions
from tests.app.bench_driver import notices, run_to_end, screen_of, until
from tests.app.seat.conftest import KEY
from tests.loopback import refuses
from tests.translations import extracted

SECRET = "the-exam-answers"
SCREENS = {
    "bench": "",
    "tasks": "2",
    "experiments": "3",
    "prompts": "4",
    "lessons": "5",
    "editor": "n",
    "inspector": "space i",
    "presenter": "P",
    "writing": "j",
}


def our_classes():
    for module in pkgutil.walk_packages(reflectlab.app.__path__, "reflectlab.app."):
        if not module.name.endswith(("driver", "__main__")):
            for it in vars(import_module(module.name)).values():
                if (
                    isinstance(it, type)
                    and issubclass(it, DOMNode)
                    and it.__module__ == module.name
                ):
                    yield it


def actions_of(kind):
    names = (name.removeprefix("_") for name, it in vars(kind).items() if callable(it))
    return {name.removeprefix("action_") for name in names if name.startswith("action_")}


def test_each_screen_and_action_is_allowed_or_refused_on_purpose():
    """What this lists is refused in a seat. Name it in app/seat/allowed.py, either way."""
    kinds = list(our_classes())
    undecided = [
        f"{kind.__name__}.{action}"
        for kind in kinds
        for action in actions_of(kind) - ACTIONS.get(kind.__name__, set())
        if not {kind.__name__, f"{kind.__name__}.{action}"} & NEEDS.keys()
    ]
    undecided += [
        kind.__name__
        for kind in kinds
        if issubclass(kind, Screen) and not kind.__subclasses__()
        if kind.__name__ not in ACTIONS | NEEDS
    ]
    assert not undecided, " ".join(sorted(undecided))


def test_the_list_names_only_what_there_is_and_each_name_means_one_class():
    kinds = list(our_classes())
    listed = [it for it in kinds if it.__name__ in ACTIONS]
    assert len({it.__name__ for it in listed}) == len(listed)
    there = {
        (base.__name__, it) for kind in kinds for base in kind.__mro__ for it in actions_of(base)
    }
    named = {(it.__name__, action) for it in listed for action in ACTIONS[it.__name__]}
    named |= {tuple(it.split(".")) for it in NEEDS if "." in it}
    assert named <= there, sorted(named - there)


def test_each_reworded_text_is_still_said_somewhere():
    assert REWORDED.keys() - {message.id for message in extracted()} == set()


def test_permissions_grant_nothing_unless_told_to(tmp_path):
    nothing = Permissions()
    assert [power for power in Power if nothing.allows(power)] == []
    assert not nothing.may_read(tmp_path)
    assert nothing.refusal("BenchScreen")
    assert nothing.refusal("SessionScreen", "step")


@pytest.mark.parametrize("keys", SCREENS.values(), ids=SCREENS)
async def test_each_action_of_the_palette_is_listed_if_allowed_and_else_refused(sit_down, keys):
    async with sit_down() as seat:
        app = seat.app
        await seat.pilot.press(*keys.split())
        await until(lambda: not keys or app.screen is not app.bench)
        screen = await screen_of(seat.pilot, Screen)
        listed = {it.binding.action for it in commands_of(screen)}
        in_palette = {it.title for it in app.get_system_commands(screen)}
        in_bar = {it.binding.action for it in screen.active_bindings.values()}
        refused, bar = [], " ".join(str(it.render()) for it in screen.query(KeyBar))
        for owner in (screen, app):
            for binding in Binding.make_bindings(owner.BINDINGS):
                target, name, _ = app._parse_action(binding.action, owner)
                if name in ACTIONS.get(definer_of(type(target), name).__name__, ()):
                    continue
                refused.append(name)
                assert binding.action not in listed | in_bar
                assert binding.description not in in_palette
                assert f"{binding.key} {binding.description}" not in bar
                app.clear_notifications()
                if await app.run_action(binding.action, owner):
                    await seat.pilot.pause()
                    assert notices(seat.pilot) in {tr(it.value) for it in Power}
                assert app.screen is screen
        assert "my_work" in listed
        assert {"": {"connect", "built_in"}, "space i": {"copy"}, "j": {"outside"}}.get(
            keys, set()
        ) <= set(refused)


async def test_an_action_or_a_screen_that_is_added_later_is_refused(sit_down, monkeypatch):
    done = []
    monkeypatch.setattr(BenchScreen, "action_novel", lambda _: done.append(1), raising=False)

    class Novel(WritingScreen):
        pass

    async with sit_down() as seat:
        app = seat.app
        for action in ("screen.novel", "screenshot", "suspend_process"):
            await app.run_action(action)
            await seat.pilot.pause()
            assert "not offered in a class" in notices(seat.pilot)
        waiting = app.run_worker(app.push_screen_wait(Novel("Heading", "")))
        assert (await waiting.wait(), done, app.screen) == (None, [], app.bench)


@pytest.fixture
def teachers(tmp_path):
    folder = tmp_path / "teacher"
    folder.mkdir()
    (folder / "exam.csv").write_text(f"question,answer\n{SECRET},1\n")
    (folder / "agente.py").write_text("def responder(pergunta): ...")
    (folder / "run.jsonl").write_bytes(recordings()[0].path.read_bytes())
    return folder


READERS = {
    "tasks": ("exam.csv", lambda name: find_tasks([name])),
    "prompt": ("exam.csv", lambda name: INSTRUCTIONS.read(name, "en")),
    "rubric": ("exam.csv", lambda name: RUBRICS.read(name, "en")),
    "run": ("run.jsonl", find_run),
    "agent": ("agente.py", OwnAgent),
}


@pytest.mark.parametrize(("file", "read"), READERS.values(), ids=READERS)
async def test_a_name_cannot_reach_a_file_outside_nor_tell_that_it_is_there(
    sit_down, teachers, file, read
):
    assert read(str(teachers / file))
    async with sit_down():
        names = [str(teachers / file), f"../../../../teacher/{file}"]

        def refusal(name):
            with pytest.raises(UserError) as refused:
                read(name)
            return str(refused.value)

        while_there = list(map(refusal, names))
        (teachers / file).unlink()
        assert list(map(refusal, names)) == while_there


async def test_the_importer_neither_lists_nor_reads_the_teachers_folder(sit_down, teachers):
    assert completions(f"{teachers}/")
    async with sit_down() as seat:
        assert completions(f"{teachers}/") == completions("../../") == []
        await seat.pilot.press("2", "i")
        seat.app.screen.query_one("#path").fill(str(teachers / "exam.csv"))
        await until(lambda: "only its own files" in seat.shown)
        assert SECRET not in seat.shown


@pytest.mark.parametrize("model", ["stand-in@{url}", "other", "local:SmolLM2-360M"])
async def test_no_label_names_a_model_but_the_teachers(sit_down, server, start_server, model):
    other = start_server()
    async with sit_down(server.url) as seat:
        arm = "critic:" + model.format(url=other.url)
        with pytest.raises(UserError, match="only its teacher's models"):
            live_models(model_slots(seat.app.bench_state.settings.roles, (), [arm]), {}, {})
    assert other.requests == []


async def test_a_fault_shows_no_key_address_or_path(sit_down, server, tmp_path):
    server.script = [refuses(401, f"{KEY} is no key for {server.url}")]
    async with sit_down(server.url) as seat:
        await run_to_end(seat.pilot)
        shown = seat.shown
        await seat.pilot.press("i")
        shown += seat.shown + tr("Cannot read {path}.", path=seat.learner.folder / "tasks.json")
        kept = "".join(it.read_text() for it in seat.learner.folder.rglob("*.json*"))
    assert "Cannot read tasks.json." in shown
    for private in (KEY, str(server.server_port), str(tmp_path)):
        assert private not in shown + kept
