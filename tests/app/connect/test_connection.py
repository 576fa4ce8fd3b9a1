from textual.widgets import Input, Select

from reflectlab.app.connect.screen import ConnectionScreen
from reflectlab.core.config import Config, config_path, load_config, save_config
from reflectlab.core.settings import Layer, RoleSettings, resolve
from reflectlab.core.steps import Role
from reflectlab.handouts.server import Server, with_server
from tests.app.bench_driver import open_bench, run_to_end, until
from tests.loopback import listing, refuses
from tests.samples import REVIEW


async def open_form(pilot):
    await pilot.press("m")
    await until(lambda: isinstance(pilot.app.screen, ConnectionScreen))
    await until(lambda: pilot.app.screen.found.empty != "Looking…")
    await pilot.pause()
    return pilot.app.screen


async def type_into(pilot, field, text):
    field.focus()
    await pilot.pause()
    await pilot.press("ctrl+u", *text)


async def test_a_server_that_is_found_is_used_with_no_flags(server, monkeypatch):
    monkeypatch.setenv("REFLECTLAB_DISCOVER", server.url)
    async with open_bench() as (pilot, _):
        await until(lambda: "● vLLM · stand-in" in pilot.app.status.plain)
        await run_to_end(pilot)
        assert len(server.requests) == 3
        assert [found.url for found in (await open_form(pilot)).found.items] == [server.url]
    assert not config_path().exists()


async def test_each_role_gets_its_own_server_and_the_choices_are_saved(server, start_server):
    critic = start_server()
    critic.pages["/v1/models"], critic.script = listing(id="stern"), [REVIEW]
    async with open_bench(size=(80, 24)) as (pilot, _):
        form = await open_form(pilot)
        await type_into(pilot, form.author.server, f"127.0.0.1:{server.server_port}/")
        await type_into(pilot, form.author.key, "hush")
        await type_into(pilot, form.others[Role.CRITIC].server, str(critic.server_port))
        await type_into(pilot, form.query_one("#max_tokens"), "1,500")
        assert "hush" not in pilot.app.export_screenshot()
        await pilot.press("ctrl+s")
        await until(lambda: "stand-in, critic stern" in pilot.app.status.plain)
        await run_to_end(pilot)
    assert [sent["max_tokens"] for sent in server.requests + critic.requests] == [1500] * 3
    assert server.headers[-1]["Authorization"] == "Bearer hush"
    assert "hush" not in str(critic.headers)
    saved = resolve(Layer(), {}, load_config().choices)
    assert saved.roles[Role.CRITIC] == RoleSettings(critic.url, max_tokens=1500)
    assert saved.keys == {server.url: "hush"}


async def test_a_key_does_not_follow_to_another_address(server, start_server):
    other = start_server()
    async with open_bench() as (pilot, _):
        form = await open_form(pilot)
        await type_into(pilot, form.author.server, str(server.server_port))
        await type_into(pilot, form.author.key, "hush")
        await type_into(pilot, form.author.server, str(other.server_port))
        await pilot.press("enter")
        await until(lambda: other.headers)
        assert "hush" not in str(other.headers)


async def test_choices_that_do_not_work_are_explained_and_not_saved(server, dead_url):
    async with open_bench() as (pilot, _):
        form = await open_form(pilot)
        await type_into(pilot, form.author.server, dead_url)
        await pilot.press("ctrl+s")
        await until(lambda: "Start the server" in str(form.author.finding.content))
        await type_into(pilot, form.author.server, server.url)
        await type_into(pilot, form.query_one("#temperature"), "9")
        await pilot.press("ctrl+s")
        await until(lambda: "from 0 to 2" in str(form.query_one("#problem").content))
        assert pilot.app.screen is form
    assert not config_path().exists()


async def test_a_key_from_the_environment_stays_bound_when_the_connection_changes(server, dead_url):
    environ = {"REFLECTLAB_BASE_URL": server.url, "REFLECTLAB_API_KEY": "hush"}
    async with open_bench(server.url) as (pilot, _):
        bench_state = pilot.app.bench_state
        bench_state.settings = before = resolve(Layer(), environ)
        await open_form(pilot)
        await pilot.press("ctrl+s")
        await until(lambda: bench_state.settings is not before)
    # Resuming a run that once sent this variable elsewhere must not send it there again.
    for settings in (bench_state.settings, before.with_found(dead_url)):
        resumed = settings.with_keys_as_before({dead_url: "REFLECTLAB_API_KEY"}, environ)
        assert resumed.keys == {server.url: "hush"}


async def test_saving_the_form_does_not_make_a_handouts_server_the_users_own(server):
    save_config(with_server(Config(), Server(server.url)))
    async with open_bench() as (pilot, _):
        form = await open_form(pilot)
        await type_into(pilot, form.author.server, server.url)
        await pilot.press("ctrl+s")
        await until(lambda: "max_tokens" in load_config().choices.shared)
    assert resolve(Layer(), {"REFLECTLAB_API_KEY": "hush"}, load_config().choices).keys == {}


async def test_finer_settings_are_folded_away_and_kept_for_each_role(server):
    given = Layer(
        {"base_url": server.url}, {Role.CRITIC: {"system": "Be\nstern.", "stop": ("\n",)}}
    )
    async with open_bench(server.url, size=(80, 24)) as (pilot, _):
        pilot.app.bench_state.settings = resolve(given, {})
        form = await open_form(pilot)
        finer = form.finer
        assert (finer.collapsed, finer.title) == (True, "More settings · System prompt · Stop at")
        finer.collapsed = False
        assert finer.fields["system"].placeholder == "differs by role"
        await type_into(pilot, finer.fields["top_p"], "0,5")
        finer.whose.value = (Role.AUTHOR,)
        await type_into(pilot, finer.fields["sampling_seed"], "0")
        await type_into(pilot, finer.fields["extra_body"], '{"n":2}')
        await pilot.press("ctrl+s")
        await until(lambda: "cannot set “n”" in str(form.query_one("#problem").content))
        await type_into(pilot, finer.fields["extra_body"], "")
        finer.whose.value = (Role.CRITIC,)
        await pilot.pause()
        assert finer.fields["stop"].value == '["\\n"]'
        await pilot.press("ctrl+s")
        await until(lambda: pilot.app.bench_state.settings.author.top_p == 0.5)
    saved = resolve(Layer(), {}, load_config().choices)
    assert saved.author == RoleSettings(server.url, top_p=0.5, sampling_seed=0)
    critic = RoleSettings(server.url, system="Be\nstern.", top_p=0.5, stop=("\n",))
    assert saved.roles[Role.CRITIC] == critic


def fields_shown(form):
    return [it for it in form.focus_chain if isinstance(it, (Input, Select))]


async def test_an_address_and_enter_are_all_that_it_takes(server):
    async with open_bench(size=(80, 24)) as (pilot, _):
        form = await open_form(pilot)
        assert fields_shown(form) == [form.focused] == [form.author.server]
        await pilot.press(*str(server.server_port), "enter")
        await until(lambda: "● vLLM · stand-in" in pilot.app.status.plain)
        assert load_config().choices.shared["base_url"] == server.url
        form = await open_form(pilot)
        await pilot.click("#rest > CollapsibleTitle")
        assert {form.author.key, form.others[Role.JUDGE].server} < {*fields_shown(form)}


async def test_it_asks_which_model_if_the_server_has_several(server):
    models = listing()["data"] + listing(id="other")["data"]
    server.pages["/v1/models"] = {**listing(), "data": models}
    async with open_bench(size=(80, 24)) as (pilot, _):
        form = await open_form(pilot)
        await pilot.press(*str(server.server_port), "enter")
        await until(lambda: form.focused is form.author.model)
        assert fields_shown(form) == [form.author.server, form.author.model]
        await pilot.press("enter", "end", "enter", "ctrl+s")
        await until(lambda: pilot.app.bench_state.settings.author.model == "other")


async def test_it_asks_for_an_api_key_if_the_server_wants_one(server):
    offered, server.pages["/v1/models"] = server.pages["/v1/models"], refuses(401, "no key")
    async with open_bench(size=(80, 24)) as (pilot, _):
        form = await open_form(pilot)
        await pilot.press(*str(server.server_port), "enter")
        await until(lambda: form.focused is form.author.key)
        assert "Type the API key beside the address." in str(form.author.finding.content)
        server.pages["/v1/models"] = offered
        await pilot.press(*"hush", "enter")
        await until(lambda: pilot.app.bench_state.live)
    assert load_config().choices.keys == {server.url: "hush"}
