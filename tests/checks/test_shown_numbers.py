"""In Portuguese, 1251.045 would be read as over a million."""

import pytest

from reflectlab.checks.grading import grade_reply
from reflectlab.core.translation import in_language
from reflectlab.tasks.summary import expected_as_understood, expected_in_brief
from reflectlab.tasks.task import make_task


@pytest.mark.parametrize(("language", "mark"), [("en", "."), ("pl", ","), ("pt", ",")])
def test_a_key_and_a_gap_have_the_readers_decimal_mark(language, mark):
    task = make_task(prompt="How much?", kind="number", expected=1252.5, tolerance=0.25)
    grade = grade_reply(task.check, "ANSWER: 1.455", prompt=task.prompt, lang="en")
    with in_language(language):
        assert f"1251{mark}045" in str(grade.why)
        assert f"1252{mark}5 ± 0{mark}25" in expected_as_understood(task)
        assert expected_in_brief(task, 20) == f"1252{mark}5"
    assert "1251.045" in grade.detail
