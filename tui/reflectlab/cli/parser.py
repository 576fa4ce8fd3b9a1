"""The parser of every command. It takes no abbreviation, and no second value for one option."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr, tr_later

# What argparse says by itself, listed so that it gets into the catalogues.
ARGPARSE_TEXTS = (
    tr_later("usage: "),
    tr_later("positional arguments"),
    tr_later("options"),
    tr_later("show this help message and exit"),
    tr_later("%(prog)s: error: %(message)s\n"),
    tr_later("argument %(argument_name)s: %(message)s"),
    tr_later("unrecognized arguments: %s"),
    tr_later("the following arguments are required: %s"),
    tr_later("invalid choice: %(value)r (choose from %(choices)s)"),
    tr_later("expected one argument"),
    tr_later("expected at least one argument"),
    tr_later("invalid %(type)s value: %(value)r"),
    tr_later("ignored explicit argument %r"),
    tr_later("not allowed with argument %s"),
    tr_later("one of the arguments %s is required"),
)


def translate_argparse() -> None:
    """It asks gettext by the name `_`, and has no setting for another catalogue."""
    vars(argparse)["_"] = tr


class Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"allow_abbrev": False, **options})
        for name in (None, "store"):
            self.register("action", name, _StoreOnce)
        self.register("type", Path, _path)

    def format_usage(self) -> str:
        return _with_options_translated(super().format_usage())

    def format_help(self) -> str:
        return _with_options_translated(super().format_help())

    def error(self, message: str) -> NoReturn:
        super().error(escape_controls(message))


def _with_options_translated(text: str) -> str:
    return text.replace("[options]", f"[{tr('options')}]")


def _path(typed: str) -> Path:
    """Neither cmd.exe nor Windows PowerShell expands a ~ for a program."""
    from reflectlab.core.paths import with_home

    return Path(with_home(typed))


class _StoreOnce(argparse.Action):
    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        if option_string:
            _refuse_another(self, namespace, values)
        setattr(namespace, self.dest, values)


class OnOrOff(argparse.BooleanOptionalAction):
    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        _refuse_another(self, namespace, option_string)
        super().__call__(parser, namespace, values, option_string)


def _refuse_another(action: argparse.Action, namespace: argparse.Namespace, value: Any) -> None:
    earlier = vars(namespace).setdefault("_first_values", {}).setdefault(action.dest, value)
    if earlier != value:
        raise argparse.ArgumentError(
            action, tr("it takes one value, and was given two. Give it once.")
        )
