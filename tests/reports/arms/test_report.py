from datetime import UTC, datetime

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from reflectlab.api.summary import summary
from reflectlab.checks.spec import Check
from reflectlab.core.explanations import Reason
from reflectlab.core.outcomes import Grade, Outcome, Verdict
from reflectlab.core.settings import MODEL_ROLES, RoleSettings
from reflectlab.core.steps import MAIN_BRANCH, Arm, ArmResult, Origin, Role, Round, Usage
from reflectlab.reports.arms.report import Report
from reflectlab.reports.figures import amount, p_text, percent
from reflectlab.reports.kinds import json_of
from reflectlab.runs.log.records import FORMAT, Header, Plan
from reflectlab.tasks.task import Task

LETTERS = dict(zip("rwncd", Outcome, strict=True))
NASTY = "=1|<script>[/x] *b* ![i](http://x.test) \x1b[2J\n# end"


def header(*arms, model="small", **plan):
    roles = dict.fromkeys(MODEL_ROLES, RoleSettings(model=model))
    started = datetime(2027, 1, 2, tzinfo=UTC)
    plan = Plan((Arm.NONE, *arms), **plan)
    return Header(FORMAT, "run-1", started, "1", "sums", 0, plan, roles, {}, {"en": {"a": "?"}})


def tasks(number, **fields):
    return [
        replace(Task(id=f"t{n}", prompt=f"{n}+0?", lang="en", check=Check("number", n)), **fields)
        for n in range(number)
    ]


def results(first, sample=0, **arms):
    """Outcomes are a letter a task. Each result costs 10 tokens in and 5 out."""
    return [
        ArmResult(
            *(f"t{n}", arm, sample, MAIN_BRANCH, Origin.MODEL, LETTERS[first[n]]),
            *(Grade(LETTERS[letter], "Why."), False, None, 1, 1, Usage(10, 5), 0.1),
        )
        for arm, letters in {"none": first, **arms}.items()
        for n, letter in enumerate(letters)
    ]


def report(first, **arms):
    return Report(header(*arms), tasks(len(first)), results(first, **arms))


def said(report):
    return " ".join(summary(report).split())


def pick(fields, *names):
    return [fields[name] for name in names]


def test_down_is_in_no_score_and_no_pair():
    own = report("rwncdrw", critic="wrrcddd")
    critic = json_of(own)["arms"]["critic"]
    assert pick(critic, "right", "wrong", "cut_off", "down", "fixed", "broken") == [
        2,
        1,
        1,
        3,
        2,
        1,
    ]
    assert (own.share(Arm.CRITIC), own.share(Arm.NONE), own.any_down) == (0.5, 2 / 6, True)
    assert "critic 2/4 3 50%" in said(own)


def test_a_run_with_nothing_scored_has_no_share():
    for own in (Report(header("critic"), tasks(2), []), report("dd", critic="dd")):
        assert pick(json_of(own)["arms"]["critic"], "share", "interval") == [None, None]
        assert "no pair of answers" in said(own)


def test_only_the_models_own_latest_results_count():
    down, right = results("d")[0], results("r")[0]
    forked, by_hand = replace(down, branch="b"), replace(right, task="t1", unscored="by hand")
    stray = replace(right, arm=Arm.RETRY)
    own = Report(header("test"), tasks(2), [down, right, forked, by_hand, stray])
    assert list(own.arms) == ["none", "test", "retry"]
    assert (own.share(Arm.NONE), own.any_down, own.set_aside, own.unfinished) == (1, False, 2, 3)
    assert "Set aside: 2 results" in said(own)
    assert "not counted: 3 results" in said(own)


def repeated(*repeats):
    rows = [
        row for n, (first, last) in enumerate(repeats) for row in results(first, n, critic=last)
    ]
    return Report(header("critic", repeat=len(repeats)), tasks(len(repeats[0][0])), rows)


def test_identical_repeats_are_no_more_evidence_than_one():
    once, often = (json_of(repeated(*[("wwwwrrcd", "rrrrwrcd")] * n)) for n in (1, 7))
    for arm, fields in once["arms"].items():
        paid = {name: fields[name] * 7 for name in ("calls", "tokens_in", "tokens_out")}
        assert often["arms"][arm].items() >= (fields | paid).items()
    assert [row["repeat"] for row in often["results"][:14:2]] == [1, 2, 3, 4, 5, 6, 7]


def test_differing_repeats_share_their_tasks_one_vote():
    own = repeated(("wrw", "rww"), ("wwr", "rrr"), ("rww", "wwd"), ("www", "www"))
    critic = json_of(own)["arms"]["critic"]
    assert pick(critic, *Outcome) == [1, 1.75, 0, 0, 0.25]
    assert pick(critic, "fixed", "broken", "unsteady", "tokens_per_net_fix") == [1, 0, 3, 180]
    assert [it["right"] for it in critic["by_repeat"]] == [1, 3, 0, 0]
    assert "critic 0% 36% 100% 1 3" in said(own)


def test_a_task_that_stopped_keeps_its_outcome_in_later_rounds():
    *firsts, kept, quick, slow = results("rww", test="rrr")
    wrong, right = Round(Outcome.WRONG, Usage(7, 1)), Round(Outcome.RIGHT, Usage(9, 2))
    rows = [
        *firsts,
        kept,
        replace(quick, by_round=(right,)),
        replace(slow, by_round=(wrong, right)),
    ]
    own = Report(header("test", rounds=3), tasks(3), rows)
    rounds = json_of(own)["arms"]["test"]["by_round"]
    assert [pick(it, "right", "ran", "tokens_in") for it in rounds] == [[2, 2, 16], [3, 1, 9]]
    assert [it["outcome"] for it in json_of(own)["results"][-1]["by_round"]] == ["wrong", "right"]
    assert "test 1 2/3 0 2 16 3 2 3/3 0 1 9 2" in said(own)


@pytest.mark.parametrize(("last", "price"), [("rrr", 22.5), ("rww", None), ("www", None)])
def test_only_a_net_fix_has_a_price(last, price):
    own = report("wwr", critic=last)
    assert json_of(own)["arms"]["critic"]["tokens_per_net_fix"] == price
    assert ("no net fix" in said(own)) == (price is None)


def test_estimated_tokens_are_marked():
    rows = [replace(row, usage=Usage(10, 5, True)) for row in results("w", test="r")]
    assert "test +1 +~10 +~5 ~15" in said(Report(header("test"), tasks(1), rows))


@pytest.mark.parametrize(
    ("cut", "wrong", "warned"), [(13, 17, True), (7, 2, True), (7, 30, False), (1, 0, False)]
)
def test_many_cut_offs_mean_that_the_limit_was_measured(cut, wrong, warned):
    own = report(("c" * cut + "w" * wrong).ljust(60, "r"))
    assert ("mostly measured its token limit (8,192)" in said(own)) == warned


@pytest.mark.parametrize(("rounds", "luck"), [(1, "2.1"), (3, "4.4"), (9, "8.0")])
def test_what_guessing_weekdays_would_score(rounds, luck):
    days = tasks(9, check=Check("weekday", "Monday"))
    own = Report(header("test", rounds=rounds), days, results("rwwwwwwcw", test="rrrwwwwwd"))
    assert f"about {luck} of 8; test scored 3 (1 down)" in said(own)
    assert "guessing" not in said(report("rw", test="rr"))


def test_the_report_says_who_wrote_reviewed_and_graded():
    rows = [replace(it, reviewed=True, verdict=Verdict.CORRECT) for it in results("w", critic="w")]
    same = header("critic", own_checker=True)
    other = replace(same, roles={**same.roles, Role.CRITIC: RoleSettings(model="large")})
    given = said(Report(same, tasks(1, reply="5"), rows))
    assert "the author's own model" in said(Report(same, tasks(1), rows))
    assert "The critic is large" in said(Report(other, tasks(1), rows))
    assert "given in the task file" in given
    assert "custom checker graded" in given
    assert "the author's own model" not in given


def test_any_names_fit_the_terminal_harmlessly():
    odd = [replace(task, group=f"{NASTY} {'日本語' * 40} {task.id}"[::-1]) for task in tasks(40)]
    text = summary(Report(header(model=NASTY * 9), odd, results("r" * 40)))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "\x1b" not in text
    assert "And 10 more groups" in text


def test_rounding_never_hides_a_difference():
    assert [percent(share) for share in (0, 0.001, 0.125, 0.999, 1)] == [0, 1, 13, 99, 100]
    assert [amount(tasks) for tasks in (1200, 2 / 3, 0.02, 59.98)] == [
        "1,200",
        "0.7",
        "0.02",
        "59.98",
    ]
    assert [p_text(p) for p in (0.375, 0.04983, 0)] == ["p = 0.38", "p = 0.04983", "p < 0.0001"]


def test_part_scores_have_a_mean_without_what_was_down():
    rows = results("rwcd")
    rows[1] = replace(rows[1], grade=replace(rows[1].grade, part_score=0.5))
    own = Report(header(), tasks(4), rows)
    assert json_of(own)["arms"]["none"]["mean_score"] == 0.5
    assert "mean score none 1/3 1 33% 6–79% 0.50" in said(own)
    assert "mean score" not in said(report("rw"))


def test_a_persons_grade_is_shown_apart_and_changes_no_figure():
    own = Report(header(), tasks(3), results("rww"), {("t1", 0, Arm.NONE): Outcome.RIGHT})
    found = json_of(own)
    assert pick(found["arms"]["none"], "right", "overruled", "right_after_overrules") == [1, 1, 2]
    assert [it["overruled"] for it in found["results"]] == [None, "right", None]
    assert "by the checker by the person none 1 1/3 2/3" in said(own)


def test_a_loop_is_not_blamed_on_the_token_limit():
    loop = Grade(Outcome.CUT_OFF, "A loop.", reasons=(Reason("reply.loop"),))
    text = said(Report(header(), tasks(2), [replace(it, grade=loop) for it in results("cc")]))
    assert "in a loop: none 2." in text and "token limit" not in text


def test_a_run_that_is_going_on_shows_that_share_only_if_few_second_tries_are_missing():
    def going(right):
        so_far = results("r" * right + "ww", test="r" * right)
        return Report(header("test"), tasks(right + 2), so_far, is_live=True)

    assert (going(2).share(Arm.TEST), going(40).share(Arm.TEST)) == (None, 1)
    assert "Resume the run" not in said(going(2))


def test_an_arm_that_uses_the_key_has_no_share_while_a_second_try_is_missing():
    some = header("critic", "test"), tasks(4), results("rrww", critic="rr", test="rr")
    stopped = Report(*some)
    assert (stopped.share(Arm.TEST), stopped.share(Arm.CRITIC)) == (None, 1)
    assert "It may be as low as 2/4." in said(stopped)
    assert report("wrd", test="r").share(Arm.TEST) == 1
