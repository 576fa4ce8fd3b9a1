"""The config file: what the connection screen saves, and people may edit."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reflectlab.core.errors import UserError
from reflectlab.core.files import read_text, replace_file
from reflectlab.core.paths import config_dir
from reflectlab.core.settings import MODEL_ROLES, OPTIONS, Layer, check_key, check_option
from reflectlab.core.text import one_line
from reflectlab.core.urls import normalise_url

FORMAT = 1


@dataclass(frozen=True)
class Config:
    choices: Layer = field(default_factory=Layer)
    theme: str | None = None
    checker: str | None = None
    checker_timeout: float | None = None


def config_path() -> Path:
    return config_dir() / "config.toml"


def load_config() -> Config:
    path = config_path()
    if not path.exists():
        return Config()
    text = read_text(path)
    try:
        return _parse(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}. Mend it, or delete it.") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _parse(table: dict[str, Any]) -> Config:
    if table.pop("format", FORMAT) != FORMAT:
        raise UserError("it was written by a newer reflectlab. Upgrade, or delete the file.")
    theme = table.pop("theme", None)
    checker, seconds = table.pop("checker", None), table.pop("checker_timeout", None)
    if not isinstance(checker, str | None):
        raise UserError("checker must be a command, as one text in quotes.")
    seconds = None if seconds is None else check_option("timeout", seconds, "checker_timeout")
    keys = {
        normalise_url(url): check_key(str(key), "[keys]")
        for url, key in _section(table, "keys").items()
    }
    roles = {role: _options(_section(table, role), f"{role}.") for role in MODEL_ROLES}
    return Config(Layer(_options(table, ""), roles, keys), theme and str(theme), checker, seconds)


def _section(table: dict[str, Any], name: str) -> dict[str, Any]:
    section = table.pop(name, {})
    if not isinstance(section, dict):
        raise UserError(f"{name} must be a section. Start it with the line [{name}].")
    return section


def _options(table: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    options = {}
    for written, value in table.items():
        name = written.lower().replace("-", "_")
        if name not in OPTIONS:
            raise UserError(
                f"there is no setting {prefix}{one_line(written, 40)}. Use {', '.join(OPTIONS)}."
            )
        options[name] = check_option(name, value, prefix + name)
    return options


def save_config(config: Config) -> None:
    import tomli_w

    choices = config.choices
    sections = {**{str(role): own for role, own in choices.roles.items()}, "keys": choices.keys}
    table = {"format": FORMAT, **choices.shared}
    rest = {name: getattr(config, name) for name in ("theme", "checker", "checker_timeout")}
    table |= {name: value for name, value in (rest | sections).items() if value}
    try:
        replace_file(config_path(), tomli_w.dumps(table).encode("utf-8"))
    except OSError as error:
        raise UserError(
            f"Cannot save {config_path()}: {error.strerror}. The choice holds until you quit."
        ) from None
