from msgspec.structs import replace

from reflectlab.api.summary import plain_text
from reflectlab.core.outcomes import Verdict
from reflectlab.core.settings import RoleSettings
from reflectlab.core.steps import Role
from reflectlab.reports.arms.comparison import Comparison
from reflectlab.reports.arms.comparison_content import comparison_page
from reflectlab.reports.arms.comparison_json import comparison_json
from reflectlab.reports.arms.report import Report
from tests.reports.arms.test_report import header, pick, repeated, report, results, tasks


def said(comparison):
    return " ".join(plain_text(comparison_page(comparison)).split())


def test_gains_and_losses_leave_out_what_was_down_on_either_side():
    comparison = Comparison(report("wcrrdr", test="rrrrdr"), report("rrwrrd"))
    found = comparison_json(comparison)
    none = found["arms"]["none"]
    assert list(found["arms"]) == ["none"]
    assert pick(none, "gained", "lost", "pairs") == [2, 1, 4]
    assert [pick(none[side], "right", "down") for side in ("before", "after")] == [[2, 2], [3, 2]]
    assert [it["change"] for it in found["changed"]] == ["gained", "gained", "lost"]
    assert "t1 gained cut off right" in said(comparison)
    assert "Only before, 1 approach: test." in said(comparison)


def test_tasks_pair_by_what_they_ask_and_not_by_id():
    first, second, third = tasks(3)
    moved = [replace(second, id="t0"), replace(first, id="t1"), replace(third, prompt="New?")]
    found = comparison_json(Comparison(report("rwr"), Report(header(), moved, results("wrw"))))
    assert pick(found, "shared_tasks", "changed") == [2, []]
    assert pick(found, "only_before", "only_after") == [["t2"], ["t2"]]


def test_one_question_with_several_given_replies_pairs_by_reply():
    def run(replies, outcomes):
        own = [replace(tasks(1)[0], id=f"t{n}", reply=text) for n, text in enumerate(replies)]
        return Report(header(), own, results(outcomes))

    assert Comparison(run("ab", "rw"), run("ba", "wr")).shared == [("t0", "t1"), ("t1", "t0")]


def test_runs_with_nothing_in_common_say_so():
    other = Report(header(), tasks(1, prompt="Other?"), results("r"))
    assert "share no task" in said(Comparison(report("r"), other))


def test_repeats_add_no_evidence_and_pair_like_with_like():
    bad, good = [("www", "www")], [("rrr", "rrr")]
    once = comparison_json(Comparison(repeated(*bad), repeated(*good)))["arms"]
    assert comparison_json(Comparison(repeated(*bad * 5), repeated(*good * 5)))["arms"] == once
    assert comparison_json(Comparison(repeated(*good), repeated(*good, *bad)))["changed"] == []


def test_every_setting_that_differs_is_named():
    before = header()
    author = RoleSettings(model="large", max_tokens=99, think=True)
    after = replace(
        header(rounds=2), roles={**before.roles, Role.AUTHOR: author}, prompts={"en": {"a": "!"}}
    )
    comparison = Comparison(Report(before, [], []), Report(after, [], []))
    assert [tuple(it.values()) for it in comparison_json(comparison)["settings"]] == [
        ("author model", "small", "large"),
        ("author max_tokens", 8192, 99),
        ("author think", False, True),
        ("rounds", 1, 2),
        ("prompt en.a", "?", "!"),
    ]
    assert "author: think off on" in said(comparison)
    assert "templates that differ: en.a." in said(comparison)


def test_three_runs_are_scored_on_what_all_have_and_none_had_down():
    found = comparison_json(Comparison(report("wwwr"), report("rrdr"), report("wrr")))
    assert found["shared_tasks"] == 3
    assert [pick(it["arms"]["none"], "right", "down") for it in found["runs"]] == [
        [0, 1],
        [2, 1],
        [1, 1],
    ]
    assert [it["not_shared"] for it in found["runs"]] == [["t3"], ["t3"], []]
    steps = [pick(it, "before", "after", "gained", "lost") for it in found["comparisons"]]
    assert steps == [[0, 1, 2, 0], [0, 2, 1, 0]]


def test_an_arm_that_the_first_run_lacks_is_compared_between_the_others():
    def reviewed(verdict, outcomes):
        rows = results("wr", critic=outcomes)
        rows[2:] = [replace(it, reviewed=True, verdict=verdict) for it in rows[2:]]
        return Report(header("critic"), tasks(2), rows)

    kind, harsh = reviewed(Verdict.CORRECT, "wr"), reviewed(Verdict.INCORRECT, "rr")
    found = comparison_json(comparison := Comparison(report("wr"), kind, harsh))
    assert pick(found["comparisons"][-1], "arm", "before", "after", "gained") == ["critic", 1, 2, 1]
    critics = [it["arms"]["critic"] for it in found["runs"][1:]]
    assert [pick(it, "caught", "missed", "false_alarms") for it in critics] == [
        [0, 1, 0],
        [1, 0, 1],
    ]
    assert "critic run 2 0 1 0 1 0 run 3 1 0 1 0 0" in said(comparison)


def test_a_better_model_is_named_once_and_every_test_is_corrected_together():
    large = Report(header("tool", model="large"), tasks(9), results("r" * 9, tool="r" * 9))
    comparison = Comparison(report("w" * 9, tool="w" * 9), large)
    assert "beyond chance: large in place of small (9 gained, 0 lost). In" in said(comparison)
    none = comparison_json(comparison)["arms"]["none"]
    assert pick(none, "p_value", "p_value_corrected") == [1 / 256, 4 / 256]
