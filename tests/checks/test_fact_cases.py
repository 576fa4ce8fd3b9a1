import tomllib
from pathlib import Path

import pytest

from reflectlab.checks.grading import grade_reply
from reflectlab.checks.spec import Check, Fact

CASES = Path(__file__).parents[2] / "fixtures" / "cases"
FACTS = {
    "d": ("date", "date"),
    "s": ("start", "time"),
    "e": ("end", "time"),
    "t": ("ticket", "text"),
    "b": ("branches", "number"),
}
DECOYS = {"D": ("earlier date", "date"), "T": ("earlier ticket", "text")}


def listed(notice, roles):
    return tuple(Fact(*role, notice[letter]) for letter, role in roles.items() if letter in notice)


def rows():
    for path in sorted(CASES.glob("facts*.toml")):
        for notice in tomllib.loads(path.read_text("utf-8"))["notice"]:
            check = Check("facts", listed(notice, FACTS), decoys=listed(notice, DECOYS))
            for key, marks in (("rows", ()), ("misread", pytest.mark.xfail(strict=True))):
                for row in notice.get(key, ()):
                    yield pytest.param(check, *row, id=f"{row[0]} {row[2]}", marks=marks)


@pytest.mark.parametrize(("check", "lang", "want", "message"), list(rows()))
def test_message(check, lang, want, message):
    tally = grade_reply(check, message, prompt="", lang=lang).facts
    found = [letter for letter, (name, _) in FACTS.items() if name not in tally.missing]
    found += [letter for letter, (name, _) in DECOYS.items() if name in tally.decoys]
    assert "".join(found) == want


@pytest.mark.parametrize(
    ("name", "message", "found"),
    [
        ("discount", "14% off", True),
        ("discount", "for 14 hours", False),
        ("duration_hours", "for 14 hours", True),
        ("czas trwania", "14 min", True),
        ("minutes", "14 min", True),
        ("minutes", "14 days", False),
        ("words", "14 words", True),
    ],
)
def test_a_unit_counts_for_a_fact_that_is_about_it(name, message, found):
    check = Check("facts", (Fact(name, "number", 14),))
    assert grade_reply(check, message, prompt="", lang="en").facts.share == found
