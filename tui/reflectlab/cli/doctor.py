"""`reflectlab doctor`: the options. The work is in `checkup`, which is slower to import."""

import argparse

from reflectlab.cli.options import add_model_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.set_defaults(handler=_doctor)


def _doctor(args: argparse.Namespace) -> int:
    from reflectlab.cli.checkup import check_up

    return check_up(args)
