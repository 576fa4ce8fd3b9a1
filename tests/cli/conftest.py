import json
from dataclasses import dataclass

import pytest

from reflectlab.cli.main import main


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(capsys):
    def run(*argv):
        try:
            code = main([str(word) for word in argv])
        except SystemExit as leaving:
            code = leaving.code
        return Ran(code, *capsys.readouterr())

    return run
