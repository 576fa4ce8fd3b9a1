import shutil
from pathlib import Path

import pytest

from reflectlab.core.config import Config, config_path, load_config, save_config
from reflectlab.core.errors import UserError
from reflectlab.core.settings import Layer, RoleSettings, resolve
from reflectlab.core.steps import Role
from reflectlab.core.urls import is_loopback, normalise_url

A, B = "http://a.test:1/v1", "http://b.test:2/v1"


@pytest.mark.parametrize(
    "typed",
    [
        "127.0.0.1:8000",
        "8000",
        " HTTP://127.0.0.1:8000/ ",
        "127.0.0.1:8000/v1/",
        "http://127.0.0.1:8000/v1/chat/completions",
    ],
)
def test_an_address_is_read_as_people_type_it(typed):
    assert normalise_url(typed) == "http://127.0.0.1:8000/v1"


@pytest.mark.parametrize(
    "typed", ["", "ftp://h", "h:port", "a b", "http://[::1", "http://me:hush@h", "h/v1?key=hush"]
)
def test_a_bad_address_is_refused_without_repeating_it(typed):
    with pytest.raises(UserError, match="address") as refusal:
        normalise_url(typed)
    assert "hush" not in str(refusal.value)


def test_loopback_is_told_from_lookalikes():
    assert all(is_loopback(f"http://{h}:1") for h in ("localhost", "[::1]", "127.1.2.3", "0.0.0.0"))
    assert not any(is_loopback(f"http://{h}") for h in ("localhost.test", "127.0.0.1.test"))


def test_flags_beat_the_environment_which_beats_the_config():
    config = Layer({"base_url": A, "model": "saved", "temperature": 1.0, "max_tokens": 5})
    settings = resolve(Layer({"max_tokens": 9}), {"REFLECTLAB_MODEL": "exported"}, config)
    assert settings.author == RoleSettings(A, "exported", 9, 1.0)
    assert resolve(Layer({"model": "x"}), {"REFLECTLAB_MODEL": "y"}, config).author.model == "x"


def test_a_role_inherits_what_it_does_not_set():
    flags = Layer({"base_url": A, "model": "m", "max_tokens": 9}, {Role.CRITIC: {"think": True}})
    assert resolve(flags, {}).roles[Role.CRITIC] == RoleSettings(A, "m", 9, think=True)


def test_a_saved_or_built_in_model_does_not_follow_to_another_server():
    saved = Layer({"base_url": A, "model": "saved"})
    assert resolve(Layer({"base_url": B}), {}, saved).author.model is None
    assert resolve(Layer({"base_url": A}), {}, saved).author.model == "saved"
    mixed = resolve(Layer({"model": "local:x"}, {Role.CRITIC: {"base_url": B}}), {}, saved)
    built_in = RoleSettings(None, "local:x")
    assert mixed.roles == {
        Role.AUTHOR: built_in,
        Role.CRITIC: RoleSettings(B),
        Role.JUDGE: built_in,
    }


def test_a_key_belongs_to_one_url():
    key = {"REFLECTLAB_API_KEY": "hush", "OPENAI_API_KEY": "other"}
    flags = Layer({"base_url": B}, {Role.CRITIC: {"base_url": A}})
    assert resolve(flags, key).keys == {B: "hush"}
    assert resolve(Layer({"base_url": B}), key | {"REFLECTLAB_BASE_URL": A}).keys == {A: "hush"}
    assert resolve(Layer(), key, Layer(keys={A: "saved"})).with_found(A).keys == {}
    assert "hush" not in repr(resolve(flags, key))


def test_a_roles_key_stays_with_its_server_when_a_flag_moves_the_role():
    keys = {"REFLECTLAB_API_KEY": "shared", "REFLECTLAB_CRITIC_API_KEY": "critic"}
    config = Layer({}, {Role.CRITIC: {"base_url": B}})
    assert resolve(Layer({"base_url": A}), keys, config).keys == {A: "shared", B: "critic"}
    assert resolve(Layer({"base_url": A}), keys).keys == {A: "shared"}


def test_a_key_goes_back_to_an_earlier_server_only_if_it_has_no_other_by_now():
    environ, earlier = {"REFLECTLAB_API_KEY": "hush", "HOME": "x"}, {A: "REFLECTLAB_API_KEY"}
    assert resolve(Layer(), environ).with_keys_as_before(earlier, environ).keys == {A: "hush"}
    moved_on = resolve(Layer({"base_url": B}), environ)
    assert moved_on.with_keys_as_before(earlier | {"x": "HOME"}, environ).keys == {B: "hush"}


def test_a_config_of_format_1_opens_whole_and_saves_unchanged(home):
    home.mkdir()
    shutil.copy(Path(__file__).with_name("config-format-1.toml"), config_path())
    shared = {"base_url": A, "model": "big", "max_tokens": 900, "temperature": 0.5, "think": True}
    roles = {Role.AUTHOR: {}, Role.CRITIC: {"base_url": B, "timeout": 60.0}, Role.JUDGE: {}}
    whole = Config(Layer(shared, roles, {B: "hush"}), "nord")
    assert load_config() == whole
    save_config(whole)
    assert load_config() == whole


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model = big", "not valid TOML"),
        ("modle = 'x'", "no setting modle"),
        ("[critic]\nmax_tokens = 0", "critic.max_tokens must be a whole number"),
        ("critic = 'x'", "must be a section"),
        ("format = 2", "newer reflectlab"),
    ],
)
def test_a_bad_config_is_named_with_its_cause(home, text, cause):
    home.mkdir()
    config_path().write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=f"config.toml.*{cause}"):
        load_config()
