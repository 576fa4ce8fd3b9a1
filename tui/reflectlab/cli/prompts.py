"""`reflectlab prompts`: the prompts that ship, as a file to start an override from."""

import argparse

from reflectlab.cli import exits
from reflectlab.cli.output import say
from reflectlab.core.languages import LANGUAGES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lang", choices=LANGUAGES, default="en", type=str.lower)
    parser.set_defaults(handler=show)


def show(args: argparse.Namespace) -> int:
    from reflectlab.core.prompts import override_path, shipped_prompts

    print(shipped_prompts(args.lang), end="", flush=True)
    path = override_path(args.lang)
    say(f"\nOverridden by {path}" if path.exists() else f"\nTo override any, put them in {path}")
    return exits.FINISHED
