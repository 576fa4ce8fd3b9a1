import pytest

from reflectlab.checks.kinds.fact_finding.grading import grade_facts
from reflectlab.cli.main import main
from reflectlab.core.explanations import Explanation
from reflectlab.core.shipped_names import tr_name
from reflectlab.core.translation import use_language
from reflectlab.tasks.suites.shipped import SUITES, load_suite
from tests.translations import write_pseudo_language


@pytest.fixture
def marked(tmp_path):
    write_pseudo_language(tmp_path)
    return tmp_path


@pytest.mark.parametrize("lang", ["pl", "pt"])
def test_every_shipped_group_and_fact_is_shown_in_the_language(lang, marked):
    tasks = [task for suite in SUITES for task in load_suite(suite, lang, None)]
    names = {task.group for task in tasks if task.group}
    names |= {fact.name for task in tasks for fact in (*task.check.facts, *task.check.decoys)}
    assert {tr_name(name) for name in names} == names
    use_language("pl", marked)
    assert {tr_name(name) for name in names} == {f"«{name}»" for name in names}
    assert tr_name("my own") == "my own"


def test_a_grade_shows_the_facts_in_the_language_and_keeps_them_in_english(marked):
    use_language("pl", marked)
    grade = grade_facts(load_suite("sms", "pt", None)[0].check, "Olá.", "pt")
    fault = grade.faults[-1]
    assert "branches" in grade.detail and fault.as_json["text"] == "lacks branches"
    assert all("«branches»" in str(shown) for shown in (grade.why, fault.text, fault.label))


@pytest.mark.parametrize("argv", [[], ["run"], ["judge"]])
def test_the_usage_is_in_the_language(argv, capsys):
    use_language("pl")
    with pytest.raises(SystemExit):
        main([*argv, "--help"])
    assert "[opcje]" in capsys.readouterr().out


def test_an_old_log_names_its_missing_facts_in_the_language():
    use_language("pt")
    old = Explanation("3 of 5 facts in 14 words; missing: ticket, branches.")
    assert str(old).endswith("chamado, agências.")
