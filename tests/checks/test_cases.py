import json
import sys
from pathlib import Path

import pytest

from reflectlab.checks.grading import grade_reply
from reflectlab.checks.reviews.verdict import read_verdict
from reflectlab.core.steps import Result
from reflectlab.core.thinking import split_thinking
from reflectlab.tasks.task import make_check

CASES = Path(__file__).parents[2] / "fixtures" / "cases"


def rows(pattern):
    return [
        pytest.param(row := json.loads(line), id=row.get("id", f"{path.stem}-{number}"))
        for path in sorted(CASES.glob(pattern))
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
    ]


@pytest.mark.parametrize("row", rows("replies*.jsonl"))
def test_reply(row):
    text, _ = split_thinking(row["reply"])
    check = make_check(**row["check"], lang=row["lang"])
    grade = grade_reply(check, text, prompt=row["prompt"], lang=row["lang"])
    if sys.platform != "linux" and "too busy" in grade.detail:
        pytest.skip("The system reported too little processor time for the sandbox, as Wine does.")
    failure = Result(text, finish_reason=row.get("finish_reason")).failure
    got = {"outcome": (failure or grade).outcome, "answer": grade.answer}
    assert {key: got[key] for key in row["want"]} == row["want"], grade


@pytest.mark.parametrize("row", rows("verdicts*.jsonl"))
def test_verdict(row):
    reading = read_verdict(row["review"])
    assert reading.verdict == row["want"]
    assert (reading.span is None) == (row["want"] is None)
