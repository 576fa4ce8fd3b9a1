"""Which model fills each role, and how it is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from reflectlab.core.errors import UserError
from reflectlab.core.steps import Role
from reflectlab.core.urls import normalise_url

MODEL_ROLES = (Role.AUTHOR, Role.CRITIC)


class RoleSettings(Struct, frozen=True):
    """Logs store this, so it holds no key."""

    base_url: str | None = None
    model: str | None = None
    max_tokens: Annotated[int, Meta(ge=1, le=10_000_000)] = 8192
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    think: bool = False
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300.0
    """The longest that a server may send nothing, in seconds."""


_ALLOWED = {
    "base_url": "a URL",
    "model": "a name",
    "max_tokens": "a whole number from 1 to 10,000,000",
    "temperature": "a number from 0 to 2",
    "think": "true or false",
    "timeout": "a number of seconds above 0, up to 86,400",
}
OPTIONS = tuple(_ALLOWED)


def check_option(name: str, value: object, source: str) -> Any:
    """The value as the setting takes it. `source` tells the user where they gave it."""
    try:
        checked = getattr(msgspec.convert({name: value}, RoleSettings, strict=False), name)
    except msgspec.ValidationError:
        raise UserError(f"{source} must be {_ALLOWED[name]}.") from None
    return normalise_url(checked) if name == "base_url" else checked


@dataclass(frozen=True)
class Layer:
    """What one source sets: the flags, the environment or the config file."""

    shared: Mapping[str, Any] = field(default_factory=dict)
    roles: Mapping[Role, Mapping[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    roles: Mapping[Role, RoleSettings]
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    """API keys by the one base URL that each may go to."""

    @property
    def author(self) -> RoleSettings:
        return self.roles[Role.AUTHOR]


def resolve(flags: Layer, environ: Mapping[str, str]) -> Settings:
    """Flags beat the environment, and a role inherits what it does not set."""
    layers = (_environment_layer(environ), flags)
    shared = {name: value for layer in layers for name, value in layer.shared.items()}
    roles = {}
    for role in MODEL_ROLES:
        own = {name: value for layer in layers for name, value in layer.roles.get(role, {}).items()}
        roles[role] = RoleSettings(**{**shared, **own})
    return Settings(roles, _keys(environ, shared.get("base_url"), roles))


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


def _keys(
    environ: Mapping[str, str], shared_url: str | None, roles: Mapping[Role, RoleSettings]
) -> dict[str, str]:
    """A key belongs to the URL beside it in the environment, else to the one in force."""
    in_force = {"REFLECTLAB": shared_url or roles[Role.AUTHOR].base_url}
    in_force |= {f"REFLECTLAB_{role.upper()}": roles[role].base_url for role in roles}
    keys = {}
    for prefix, url in in_force.items():
        key = environ.get(f"{prefix}_API_KEY", "").strip()
        url = environ.get(f"{prefix}_BASE_URL") or url
        if key and url:
            keys[normalise_url(url)] = check_key(key, f"{prefix}_API_KEY")
    return keys


def check_key(key: str, source: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{source} holds a character that no API key has. Copy the key again.")
    return key
