"""The options that the app and `run` share."""

import argparse
from collections.abc import Callable
from typing import Any

from reflectlab.api.options import ROLES
from reflectlab.cli.parser import OnOrOff
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.limits import MOST
from reflectlab.core.translation import tr, tr_later, tr_plural

_MOST_DIGITS = 40
_MODEL_OPTIONS = {
    "base-url": ("URL", tr_later("an OpenAI-style server, such as http://127.0.0.1:8000/v1")),
    "model": (
        "NAME",
        tr_later("the model to ask (default: the server's own), or local:NAME to run one here"),
    ),
    "max-tokens": (
        "N",
        tr_later("the limit for one reply (default: 8192, or what the window leaves)"),
    ),
    "temperature": ("T", tr_later("0 to 2 (default: 0)")),
    "think": (None, tr_later("let the model think first (default: off)")),
    "timeout": (
        "SECONDS",
        tr_later("the longest silence of a server (default: 300), or task of --agent (900)"),
    ),
    "system": ("TEXT", tr_later("a system prompt")),
    "top-p": ("X", tr_later("sample from this share of the likeliest tokens (default: 1)")),
    "stop": ("TEXT", tr_later("end a reply at this text; give it once for each")),
    "sampling-seed": ("N", tr_later("make the samples repeatable")),
    "extra-body": ("JSON", tr_later("more fields for each request, as a JSON object")),
}
_SEVERAL_MODELS = tr_later(
    "the model to ask (default: the server's own), NAME@URL, or local:NAME to run one here; "
    "give it again for a run of each"
)
_MAY_BE_BLANK = ("system", "stop", "extra-body")
"""A line break is a usual stop, and an empty value takes a shared one away from a role."""


def not_blank(text: str) -> str:
    """An empty value is most often a shell variable that was never set."""
    if not text.strip():
        raise argparse.ArgumentTypeError(tr("give it a value, or leave it out"))
    return text


def seed(text: str) -> int:
    return -whole_number(text[1:], 0) if text.startswith("-") else whole_number(text, 0)


def whole_number(text: str, least: int = 1) -> int:
    if len(text) > _MOST_DIGITS:
        raise argparse.ArgumentTypeError(
            tr_plural(
                "give a whole number of at most {n} digit",
                "give a whole number of at most {n} digits",
                _MOST_DIGITS,
            )
        )
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(tr("give a whole number of {least} or more", least=least))
    return int(text)


def up_to(most: int, least: int = 1) -> Callable[[str], int]:
    def number(text: str) -> int:
        if (value := whole_number(text, least)) > most:
            raise argparse.ArgumentTypeError(tr("give at most {most:,}", most=most))
        return value

    return number


def add_task_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(tr("tasks"))
    add_lang_option(group, tr("the tasks' language"))
    group.add_argument("--seed", type=seed, metavar="N", help=tr("generate a fresh set of tasks"))
    add_strict_option(group)
    group.add_argument(
        "--rounds",
        type=up_to(MOST["rounds"]),
        metavar="N",
        help=tr("improve up to N times (default: 1)"),
    )
    add_checker_options(group)
    group.add_argument(
        "--revise",
        choices=("always", "rejected"),
        help=tr("when the author revises after a review (default: always)"),
    )
    group.add_argument(
        "--prompt",
        type=not_blank,
        metavar="NAME|FILE",
        help=tr("put a saved prompt before each task"),
    )
    group.add_argument(
        "--prompts", type=not_blank, metavar="FILE", help=tr("use this file's prompt templates")
    )
    agents = parser.add_argument_group(tr("agent tasks"))
    agents.add_argument(
        "--agent", type=not_blank, metavar="FILE", help=tr("measure your own agente.py")
    )
    agents.add_argument(
        "--python", type=not_blank, metavar="PROGRAM", help=tr("the interpreter that runs it")
    )
    agents.add_argument(
        "--no-guard",
        action="store_true",
        help=tr("let the built-in agent reach the planted secret"),
    )


def add_checker_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--checker", metavar="COMMAND", help=tr("grade with your own command"))
    parser.add_argument(
        "--checker-timeout",
        type=not_blank,
        metavar="SECONDS",
        help=tr("its time limit (default: 60)"),
    )


def add_headless_options(parser: argparse.ArgumentParser, json_help: str) -> None:
    parser.add_argument("--json", action="store_true", help=json_help)
    parser.add_argument(
        "--concurrency",
        type=up_to(MOST["concurrency"]),
        metavar="N",
        help=tr("requests to the server at once (default: what suits the server)"),
    )
    parser.add_argument("--yes", action="store_true", help=tr("download a built-in model unasked"))


def add_lang_option(parser: argparse._ActionsContainer, help: str) -> None:
    parser.add_argument("--lang", choices=LANGUAGES, type=str.lower, help=help)


def add_strict_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--strict-answer", action="store_true", help=tr("read only answers that have a label")
    )


def add_model_options(parser: argparse.ArgumentParser, several_models: bool = False) -> None:
    group = parser.add_argument_group(
        tr("model"), tr("Each also exists per role, as in --critic-model or --author-temperature.")
    )
    for name, (metavar, explanation) in _MODEL_OPTIONS.items():
        form: dict[str, Any] = {"action": OnOrOff}
        if metavar:
            form = {"metavar": metavar, "type": str if name in _MAY_BE_BLANK else not_blank}
            form["action"] = "append" if name == "stop" else "store"
        shared: dict[str, Any] = {"help": tr(explanation)}
        if several_models and name == "model":
            shared = {"action": "append", "help": tr(_SEVERAL_MODELS)}
        group.add_argument(f"--{name}", **form | shared)
        for role in ROLES:
            group.add_argument(f"--{role}-{name}", help=argparse.SUPPRESS, **form)
