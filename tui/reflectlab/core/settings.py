"""Settings: which model fills each role, and how it is asked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from reflectlab.core.errors import UserError
from reflectlab.core.steps import Role
from reflectlab.core.translation import tr, tr_later
from reflectlab.core.urls import normalise_url

MODEL_ROLES = (Role.AUTHOR, Role.CRITIC, Role.JUDGE)
_KEY_VARIABLE = re.compile(r"REFLECTLAB_(\w+_)?API_KEY")
BUILT_IN = "local:"
CLASS_URL = "class:"
"""Stands for the address of a teacher's model, which a seat is never told."""
SAMPLING_TEMPERATURE = 0.7
"""For a call that should come out differently each time: a retry, a vote or a proposal."""
SEEDS = 2**31
"""Every server takes a seed below this, and none of them for "choose one at random"."""


def is_built_in(model: str | None) -> bool:
    return model is not None and model.startswith(BUILT_IN)


class RoleSettings(Struct, frozen=True):
    """Logs store this, so it holds no key."""

    base_url: str | None = None
    model: str | None = None
    max_tokens: Annotated[int, Meta(ge=1, le=10_000_000)] = 8192
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    think: bool = False
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300.0
    """The longest that a server may send nothing, in seconds."""
    system: Annotated[str, Meta(max_length=100_000)] = ""
    top_p: Annotated[float, Meta(gt=0, le=1)] | None = None
    stop: Annotated[
        tuple[Annotated[str, Meta(min_length=1, max_length=1000)], ...], Meta(max_length=16)
    ] = ()
    sampling_seed: Annotated[int, Meta(ge=0, lt=SEEDS)] | None = None
    extra_body: str = ""
    """A JSON object, as text."""

    @property
    def is_filled(self) -> bool:
        return self.base_url is not None or is_built_in(self.model)


_ALLOWED = {
    "base_url": tr_later("{source} must be a URL."),
    "model": tr_later("{source} must be a name."),
    "max_tokens": tr_later("{source} must be a whole number from 1 to 10,000,000."),
    "temperature": tr_later("{source} must be a number from 0 to 2."),
    "think": tr_later("{source} must be true or false."),
    "timeout": tr_later("{source} must be a number of seconds above 0, up to 86,400."),
    "system": tr_later("{source} must be a text of at most 100,000 characters."),
    "top_p": tr_later("{source} must be a number above 0, up to 1."),
    "stop": tr_later("{source} takes up to 16 texts, each of 1 to 1,000 characters."),
    "sampling_seed": tr_later("{source} must be a whole number from 0 to 2,147,483,647."),
}
_ALLOWED_IN_A_FORM = {
    "max_tokens": tr_later("The token limit must be a whole number from 1 to 10,000,000."),
    "temperature": tr_later("The temperature must be a number from 0 to 2."),
}
SETTING_NAMES = RoleSettings.__struct_fields__
FINER_SETTINGS = ("system", "top_p", "stop", "sampling_seed", "extra_body")
"""Those that are sent only when they are set."""


def check_option(name: str, value: object, source: str | None = None) -> Any:
    """The value as the setting takes it.

    `source` is the flag, variable or config entry that gave it. A field of a form has none.
    """
    allowed = _ALLOWED if source else _ALLOWED | _ALLOWED_IN_A_FORM
    source = source or name
    if name == "extra_body":
        from reflectlab.core.extra_body import read_extra_body

        return read_extra_body(value, source)
    if name == "stop" and isinstance(value, str | list | tuple):
        stops = [value] if isinstance(value, str) else list(value)
        value = [] if stops == [""] else stops
    try:
        checked = getattr(msgspec.convert({name: value}, RoleSettings, strict=False), name)
        # Half a surrogate pair could be neither logged nor sent.
        msgspec.json.encode(checked)
    except (msgspec.ValidationError, UnicodeError):
        raise UserError(tr(allowed[name], source=source)) from None
    if checked is None:
        raise UserError(tr(allowed[name], source=source))
    if name == "system":
        return checked if checked.strip() else ""
    if isinstance(checked, str) and not checked.isprintable():
        raise UserError(
            tr(
                "{source} holds a character that cannot be part of it. Type it again.",
                source=source,
            )
        )
    return normalise_url(checked) if name == "base_url" else checked


@dataclass(frozen=True)
class OwnChecker:
    """Only a flag or the config can name one."""

    command: str
    timeout: float


@dataclass(frozen=True)
class Layer:
    """What one source sets: the flags, the environment or the config file."""

    shared: Mapping[str, Any] = field(default_factory=dict)
    roles: Mapping[Role, Mapping[str, Any]] = field(default_factory=dict)
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    handout_servers: frozenset[str] = frozenset()
    """URLs that a handout named, and the user only accepted. They get no key from a variable."""

    @property
    def urls(self) -> set[str]:
        return {it["base_url"] for it in (self.shared, *self.roles.values()) if "base_url" in it}


@dataclass(frozen=True)
class Settings:
    roles: Mapping[Role, RoleSettings]
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    """API keys by the one base URL that each may go to."""
    checker: OwnChecker | None = None
    key_sources: Mapping[str, str] = field(default_factory=dict)
    """For each URL whose key is from the environment, the name of that variable."""
    handout_servers: frozenset[str] = frozenset()

    @property
    def author(self) -> RoleSettings:
        return self.roles[Role.AUTHOR]

    @property
    def unfilled(self) -> list[Role]:
        return [role for role, own in self.roles.items() if not own.is_filled]

    def with_keys_as_before(
        self, sources: Mapping[str, str], environ: Mapping[str, str]
    ) -> "Settings":
        """A variable goes to the URL that it went to before, unless it now belongs to another."""
        free = {
            url: check_key(environ[name].strip(), name)
            for url, name in sources.items()
            if _KEY_VARIABLE.fullmatch(name)
            and url not in self.handout_servers
            and environ.get(name, "").strip()
            and name not in self.key_sources.values()
        }
        again = {url: sources[url] for url in free}
        return replace(self, keys={**free, **self.keys}, key_sources={**again, **self.key_sources})

    def as_layer(self) -> Layer:
        """The fewest choices that give these settings, without the keys."""

        def changes(own: RoleSettings, base: RoleSettings) -> dict[str, Any]:
            values = msgspec.structs.asdict(own).items()
            return {name: it for name, it in values if it not in (None, getattr(base, name))}

        # A file cannot say "none" for one role, so what only some roles have is not shared.
        unset = {
            name: None
            for name in ("top_p", "sampling_seed")
            if any(getattr(own, name) is None for own in self.roles.values())
        }
        shared = msgspec.structs.replace(self.author, **unset)
        roles = {role: changes(own, shared) for role, own in self.roles.items()}
        return Layer(changes(shared, RoleSettings()), roles)

    def with_found(self, url: str) -> "Settings":
        """A server that was only discovered fills the empty roles, and gets no key."""
        roles = {
            role: own if own.is_filled else msgspec.structs.replace(own, base_url=url)
            for role, own in self.roles.items()
        }
        named = {own.base_url for own in self.roles.values()}
        keys = {at: key for at, key in self.keys.items() if at in named}
        return replace(self, roles=roles, keys=keys)


def resolve(flags: Layer, environ: Mapping[str, str], config: Layer | None = None) -> Settings:
    """Flags beat the environment, which beats the config. A role inherits what it does not set."""
    config = config or Layer()
    layers = (config, _environment_layer(environ), flags)
    roles = {role: _role_settings(role, layers) for role in MODEL_ROLES}
    if not (judge := roles[Role.JUDGE]).is_filled:
        # Most runs have no judge, so naming the author and the critic one by one is enough.
        author = roles[Role.AUTHOR]
        roles[Role.JUDGE] = msgspec.structs.replace(
            judge, base_url=author.base_url, model=judge.model or author.model
        )
    sources = _key_sources(environ, layers, roles)
    keys = {url: check_key(environ[name].strip(), name) for url, name in sources.items()}
    return Settings(
        roles, {**config.keys, **keys}, key_sources=sources, handout_servers=config.handout_servers
    )


def _role_settings(role: Role, layers: Sequence[Layer]) -> RoleSettings:
    values: dict[str, Any] = {}
    own_server = saved_model = False
    for layer in layers:
        for is_own, given in ((False, dict(layer.shared)), (True, dict(layer.roles.get(role, {})))):
            if "base_url" in given:
                # A saved or built-in model's name means nothing to another server.
                moved = given["base_url"] != values.get("base_url")
                if (saved_model and moved) or is_built_in(values.get("model")):
                    values.pop("model", None)
                own_server = is_own
            elif own_server and not is_own:
                given.pop("model", None)
            if "model" in given:
                saved_model = layer is layers[0]
            values |= given
    if is_built_in(values.get("model")):
        values.pop("base_url", None)
    return RoleSettings(**values)


def _environment_layer(environ: Mapping[str, str]) -> Layer:
    def read(prefix: str) -> dict[str, Any]:
        variables = {name: f"{prefix}_{name.upper()}" for name in ("base_url", "model")}
        return {
            name: check_option(name, environ[variable], variable)
            for name, variable in variables.items()
            if environ.get(variable)
        }

    return Layer(
        read("REFLECTLAB"), {role: read(f"REFLECTLAB_{role.upper()}") for role in MODEL_ROLES}
    )


def _key_sources(
    environ: Mapping[str, str], layers: Sequence[Layer], roles: Mapping[Role, RoleSettings]
) -> dict[str, str]:
    """A key is for the URL beside it in the environment, else the one named at its level."""

    def named(role: Role | None) -> str | None:
        for layer in reversed(layers):
            if url := (layer.roles.get(role, {}) if role else layer.shared).get("base_url"):
                return None if url in layer.handout_servers else str(url)
        return None

    own = {f"REFLECTLAB_{role.upper()}": named(role) for role in roles}
    shared = named(None) or (roles[Role.AUTHOR].base_url and named(Role.AUTHOR))
    sources = {}
    for prefix, in_force in {"REFLECTLAB": shared, **own}.items():
        url = environ.get(f"{prefix}_BASE_URL") or in_force
        if url and environ.get(f"{prefix}_API_KEY", "").strip():
            sources[normalise_url(url)] = f"{prefix}_API_KEY"
    return sources


def check_key(key: str, source: str | None = None) -> str:
    if key.isascii() and key.isprintable():
        return key
    raise UserError(
        tr("{source} holds a character that no API key has. Copy the key again.", source=source)
        if source
        else tr("The key holds a character that no API key has. Copy the key again.")
    )
