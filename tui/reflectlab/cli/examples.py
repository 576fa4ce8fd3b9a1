"""`reflectlab examples`: the files that the manual uses, for someone who has no clone."""

import argparse
from pathlib import Path

from reflectlab.cli import exits
from reflectlab.cli.output import print_text
from reflectlab.core.translation import tr

_FOLDER = Path("examples")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(handler=_copy)


def _copy(args: argparse.Namespace) -> int:
    from importlib import resources

    from reflectlab.core.files import replace_file

    shipped = Path(str(resources.files("reflectlab_examples")))
    for source in sorted(shipped.rglob("*.*")):
        if source.suffix == ".pyc" or source.name == "__init__.py":
            continue
        if (path := _FOLDER / source.relative_to(shipped)).exists():
            print_text(tr("{path} is already there, and was left as it is.", path=path))
        else:
            replace_file(path, source.read_bytes(), private=False)
            print_text(tr("Wrote {path}.", path=path))
    return exits.FINISHED
