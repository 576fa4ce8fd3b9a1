"""A few whole screens, drawn from the recording that ships."""

import pytest

from reflectlab.models import recording
from tests.app.bench_driver import make_app, run_to_end


@pytest.mark.parametrize(("size", "theme"), [((80, 24), "light"), ((120, 36), "dark")])
def test_a_finished_run(snap_compare, monkeypatch, size, theme):
    monkeypatch.setattr(recording, "_LONGEST_SECONDS", 0)
    app = make_app(what="working-days-14")
    app.theme = f"reflect-{theme}"
    assert snap_compare(app, terminal_size=size, run_before=run_to_end)


def test_the_first_screen(snap_compare):
    assert snap_compare(make_app(), terminal_size=(80, 24))
