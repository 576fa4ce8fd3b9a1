import json

from msgspec.structs import replace

from reflectlab.core.steps import Role, ServerInfo
from reflectlab.reports.arms.report import Report
from reflectlab.reports.run_settings import what_differs
from tests.reports.arms.test_report import header, results, said, tasks
from tests.reports.rendering import render


def asked(role=None, **settings):
    usual = header("critic")
    roles = {it: replace(own, **settings) for it, own in usual.roles.items() if role in (it, None)}
    return replace(usual, roles=usual.roles | roles)


def test_runs_with_one_title_are_told_apart_by_what_differs():
    usual = header("critic")
    other = replace(header("tool"), title="other")
    assert what_differs([usual, usual, other]) == ["", "", ""]
    assert what_differs([usual, asked(top_p=0.9), asked(Role.CRITIC, model="big")]) == [
        "",
        "top-p 0.9",
        "critic model big",
    ]
    assert what_differs([usual, header("vote:5", rounds=2)]) == [
        "none,critic",
        "none,vote:5 · rounds 2",
    ]
    reused = replace(header("tool"), answers_from="run-0")
    assert what_differs([usual, reused]) == ["none,critic", "none,tool · answers from run-0"]


def test_a_run_with_no_server_lists_no_address():
    served = [ServerInfo("other", url, "small") for url in ("", "http://a/v1")]
    runs = [replace(header(), servers={Role.AUTHOR: it}) for it in served]
    assert what_differs(runs) == ["", "base url http://a/v1"]


def test_long_texts_that_differ_late_never_read_the_same():
    systems = [asked(system="Be careful. " * 9 + end) for end in "ab"]
    prompts = [replace(header(), prompts={"en": {"a": text}}) for text in "ab"]
    assert len({*what_differs(systems), *what_differs(prompts)}) == 4


def test_a_run_of_a_later_release_is_still_listed():
    assert what_differs([header(), header("debate:3")]) == ["none", "none,debate:3"]


def test_a_report_names_its_settings_and_the_columns_left_out():
    named = replace(asked(Role.CRITIC, system="Be harsh.", stop=("END",)), columns_left_out=("x",))
    own = Report(named, tasks(1), results("r", critic="r"))
    assert 'Settings used · critic: system prompt Be harsh. · stop at ["END"]' in said(own)
    assert "never saw this column of the task file: x." in said(own)
    found = json.loads(render(own, "json"))
    assert (found["settings"]["critic"]["stop"], found["columns_left_out"]) == (["END"], ["x"])
