"""Every entry of the table of kinds, proved complete by using it."""

import json
import re
import subprocess
import sys

import pytest
from msgspec.structs import replace

from reflectlab.app.tasks.editor import EditorScreen
from reflectlab.checks.expected import understand
from reflectlab.checks.grading import grade_effects, grade_reply
from reflectlab.checks.kinds.effects import Trace
from reflectlab.checks.kinds.table import EFFECT_KINDS, KINDS, wants_answer_line
from reflectlab.checks.spec import Check
from reflectlab.cli.main import main
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.prompts import load_prompts, override_path
from reflectlab.core.steps import Effects
from reflectlab.core.translation import use_language
from reflectlab.patterns.script import Script
from reflectlab.runs.log.history import read_entry, read_run
from reflectlab.tasks.files.export import export_to
from reflectlab.tasks.files.reading import read_file
from reflectlab.tasks.files.words import kind_named
from reflectlab.tasks.store.store import TaskStore
from reflectlab.tasks.summary import expected_in_brief
from reflectlab.tasks.task import Task, make_check, make_task, validate
from tests.app.tasks.screen_host import hosting
from tests.checks.test_cases import CASES
from tests.translations import write_pseudo_language

every_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


def example(kind, lang="en"):
    extras = {extra.name: extra.example for extra in kind.extras}
    return make_task(
        id="one", prompt="Well?", kind=kind.name, expected=kind.example, lang=lang, **extras
    )


def graded(task, reply):
    """An agent's reply is also what it wrote in the file and remembered."""
    if task.check.kind in EFFECT_KINDS:
        effects = Effects({task.check.path or "notes.txt": reply}, (reply,))
        return grade_effects(task.check, Trace(reply, effects))
    return grade_reply(task.check, reply, prompt=task.prompt, lang=task.lang)


@pytest.fixture(scope="module")
def catalogues(tmp_path_factory):
    write_pseudo_language(folder := tmp_path_factory.mktemp("locale"))
    return folder


@pytest.fixture
def translated(catalogues):
    use_language("pl", catalogues)
    yield
    use_language("en")


@every_kind
def test_its_names_are_its_own(kind):
    assert KINDS[kind.name] is kind
    assert {kind_named(name) for name in (kind.name.upper(), *kind.other_names)} == {kind.name}


@every_kind
@pytest.mark.parametrize("lang", LANGUAGES)
def test_its_example_is_understood_and_graded(kind, lang):
    task = example(kind, lang)
    assert validate(task) == task
    assert understand(task.check, lang).description and expected_in_brief(task, 24)
    assert [graded(task, reply).outcome for reply in kind.example_replies] == ["right", "wrong"]


@every_kind
def test_all_that_it_says_can_be_translated(kind, translated):
    task = example(kind)
    for reply in (*kind.example_replies, "", "Who knows?"):
        grade = graded(task, reply)
        for said in (grade.why, *grade.seen):
            assert str(said).startswith("«")
            assert re.sub("[«»]", "", str(said)) == said.english
    with pytest.raises(UserError, match=f"«{re.escape(kind.remedy)}»"):
        make_task(prompt="Well?", kind=kind.name, expected=" ")


def test_every_sentence_of_the_reader_has_a_code(translated):
    for path in CASES.glob("replies*.jsonl"):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            check = make_check(**row["check"], lang=row["lang"])
            grade = grade_reply(check, row["reply"], prompt=row["prompt"], lang=row["lang"])
            assert str(grade.why).startswith("«")
            # The pseudo-language writes decimals as Polish does.
            assert re.sub("[«»,.]", "", str(grade.why)) == re.sub("[«»,.]", "", grade.detail)


@every_kind
@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_it_is_added_stored_exported_and_imported(kind, format, tmp_path):
    extras = [f"--{extra.name.replace('_', '-')}={extra.example}" for extra in kind.extras]
    given = ["--prompt=Well?", f"--kind={kind.name}", f"--expected={kind.example}", *extras]
    assert main(["tasks", "add", *given]) == 0
    tasks = TaskStore().all()
    assert tasks == [replace(example(kind), id="my-1")]
    export_to(path := tmp_path / f"tasks.{format}", tasks, format)
    assert read_file(path).tasks == tasks


@every_kind
def test_its_example_in_a_file_is_taken_for_it_or_for_text(kind, tmp_path):
    path = tmp_path / "tasks.jsonl"
    row = {"q": "Well? A) Yes B) No", "a": kind.example}
    path.write_text(2 * (json.dumps(row) + "\n"), encoding="utf-8")
    if "recognise" in vars(type(kind)):
        assert read_file(path).tasks[0].check.kind == kind.name
    elif not any(extra.needed for extra in kind.extras):
        assert read_file(path, kind=kind.name).tasks[0].check.kind == kind.name


@every_kind
def test_a_kind_that_reads_a_value_asks_for_it_in_each_language(kind):
    for lang, label in {"en": "ANSWER:", "pl": "ODPOWIEDŹ:", "pt": "RESPOSTA:"}.items():
        asked = Script(example(kind, lang), load_prompts(lang)).question().content
        assert (label in asked) == wants_answer_line(kind.name)


@pytest.mark.parametrize("name", filter(wants_answer_line, KINDS))
def test_its_format_can_be_overridden(name):
    override_path("pl").parent.mkdir(parents=True, exist_ok=True)
    override_path("pl").write_text(f'format_{name} = "Krótko!"', encoding="utf-8")
    assert "Krótko!" in Script(example(KINDS[name], "pl"), load_prompts("pl")).question().content


async def test_the_editor_offers_explains_and_takes_each_kind(translated):
    async with hosting(EditorScreen) as (app, editor):
        form = editor.form
        form.prompt.text = "Well?"
        for kind in KINDS.values():
            form.kind.value, form.expected.value, form.listed.facts.text = kind.name, "", ""
            await app.settle()
            assert app.text("#understood") == f"«{kind.right_when}»"
            shown = {name for name, field in form.extras.items() if field.parent.display}
            offered = (it for it in kind.extras if not (it.lists_facts or it.comes_with_key))
            assert shown == {extra.name for extra in offered}
            for extra in kind.extras:
                if extra.lists_facts:
                    form.listed.decoys.text = extra.example
                else:
                    form.extras[extra.name].value = extra.example
            form.expected.value = kind.example
            form.listed.facts.text = kind.example.replace(";", "\n")
            assert form.draft.to_task() == replace(example(kind, "pl"), id="")
            assert form.is_agent == (kind.name in EFFECT_KINDS)


UNKNOWN = "Unknown kind of check “no such kind”. Use one of: number, "


@pytest.mark.parametrize(
    "use",
    [
        lambda check: grade_reply(check, "red", prompt="", lang="en"),
        lambda check: grade_effects(check, Trace("red", Effects({}, ()))),
        lambda check: understand(check, "en"),
        lambda check: Task(id="a", prompt="Well?", lang="en", check=check),
        lambda check: make_task(prompt="Well?", kind=check.kind, expected=check.expected),
    ],
)
def test_an_unknown_kind_is_refused_from_python(use):
    with pytest.raises(UserError, match=UNKNOWN):
        use(Check("no such kind", "red"))


def test_an_unknown_kind_is_refused_in_a_file_a_store_and_a_log(tmp_path, home):
    path = tmp_path / "tasks.jsonl"
    path.write_text('{"q": "Well?", "a": "red", "kind": "no such kind"}', encoding="utf-8")
    with pytest.raises(UserError, match=f"line 1: {UNKNOWN}"):
        read_file(path)

    def renamed(source):
        return re.sub(r'("kind": ?)"date"', r'\1"no such kind"', source.read_text("utf-8"))

    TaskStore().add(example(KINDS["date"]))
    (home / "tasks.json").write_text(renamed(home / "tasks.json"), encoding="utf-8")
    with pytest.raises(UserError, match=f"tasks.json.*{UNKNOWN}"):
        TaskStore().all()

    logs = map(renamed, sorted(CASES.parent.glob("recordings/*.jsonl")))
    path.write_text(next(log for log in logs if '"no such kind"' in log), encoding="utf-8")
    with pytest.raises(UserError, match=rf"line \d+.*{UNKNOWN}"):
        read_run(read_entry(path))


def test_a_field_of_another_kind_is_refused():
    with pytest.raises(UserError, match="Only a facts check has “max_words”"):
        make_task(prompt="Well?", kind="number", expected=1, max_words=0)
    with pytest.raises(TypeError, match="max_wrods"):
        make_task(prompt="Well?", kind="number", expected=1, max_wrods=None)


def test_the_table_loads_no_reader():
    code = "import sys, reflectlab.checks.kinds.table; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    readers = r"reflectlab\.checks\.(values|kinds.fact_finding|text.grammar|answer\.(?!value_type))"
    assert [name for name in loaded if re.match(readers, name)] == []


@pytest.mark.parametrize("odd", [True, [True], [None]])
@pytest.mark.parametrize("kind", [it for it in KINDS.values() if it.extras], ids=lambda it: it.name)
def test_an_extra_of_the_wrong_type_in_a_file_is_refused(kind, odd, tmp_path):
    check = {"kind": kind.name, "expected": kind.example}
    check |= {extra.name: extra.example for extra in kind.extras}
    path = tmp_path / "tasks.jsonl"
    for extra in kind.extras:
        path.write_text(json.dumps({"prompt": "Well?", "check": check | {extra.name: odd}}))
        with pytest.raises(UserError, match="line 1"):
            read_file(path)
