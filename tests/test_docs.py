"""The manual stays true: its commands run, its flags exist and its links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from reflectlab.cli.main import COMMANDS
from reflectlab.patterns.arms import table
from tests import keys_page
from tests.cli.conftest import command  # noqa: F401
from tests.samples import RIGHT, WRONG, task_file

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "tui" / "reflectlab"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PYTHON_PAGE = ROOT / "docs" / "reference" / "python.md"
ROW = {"prompt": "What is 2 and 2?", "check": {"kind": "number", "expected": 4}}
FILES = {
    "tasks.jsonl": json.dumps(ROW),
    "replies.jsonl": json.dumps(ROW | {"reply": "4"}),
    "rated.csv": "prompt,reply,rating\nWhat is 2 and 2?,4,5\n",
    "quiz.csv": "question,answer\nWhat is 2 and 2?,4\n",
    "medir.py": 'TAREFAS = [("quanto é 2 mais 2?", {}, ("resposta", "4"))]',
    "agente.py": 'def responder(pedido, mostrar):\n    return "4", 1\n',
}


def text_of(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def shell_lines(page):
    blocks = re.findall(r"```sh\n(.*?)```", text_of(page), re.DOTALL)
    return [line.strip() for it in blocks for line in it.replace("\\\n", " ").strip().split("\n")]


def commands_in(page):
    lines = (shlex.split(it, comments=True) for it in shell_lines(page))
    return [words[1:] for words in lines if words[:1] == ["reflectlab"]]


def files_in(page):
    """Those that the page tells its reader to save."""
    return dict(re.findall(r"ave this as `(\S+)`:\n\n```\w*\n(.*?)```", text_of(page), re.DOTALL))


def on_loopback(words, url):
    """Every address becomes the test's own server, and nothing is downloaded or takes long."""
    words = words[: words.index(">")] if ">" in words else words
    words = [url if re.search(r"^http|:\d{4}$", it) else it for it in words]
    words = ["stand-in" if it.startswith("local:") else it for it in words]
    smaller = {"run": ["--limit", "2"], "optimize": ["--variants", "1", "--best-of", "0"]}
    extra = smaller.get(words[0], []) if words and "--resume" not in words else []
    for option in set(extra[::2]) & set(words):
        del words[(at := words.index(option)) : at + 2]
    return words + extra


@pytest.mark.parametrize("page", filter(commands_in, PAGES), ids=name_of)
def test_the_commands_of_a_page_run_in_order(page, command, server, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REFLECTLAB_BASE_URL", server.url)
    shutil.copytree(ROOT / "examples", "examples")
    for name, text in (FILES | files_in(page)).items():
        Path(name).write_text(text, encoding="utf-8")
    for prompt in ("One?", "Two?"):
        command("tasks", "add", "--prompt", prompt, "--kind", "number", "--expected", 1)
    first = None
    for words in commands_in(page):
        ran = command(
            *(first if it == "ID_OF_THE_FIRST" else it for it in on_loopback(words, server.url))
        )
        # The app gets as far as wanting a terminal only once its options and tasks are good.
        assert ran.code == 0 or "The app needs a terminal" in ran.err, (words, ran.err)
        first = first or next(iter(re.findall(r"--replay (\S+)", ran.err)), None)


def python_in(page):
    return re.findall(r"```python\n(.*?)```", text_of(page), re.DOTALL)


def test_the_python_page_runs_and_prints_what_its_comments_say(
    server, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("quiz.csv").write_text(FILES["quiz.csv"], encoding="utf-8")
    names = {}
    for block in python_in(PYTHON_PAGE):
        exec(block.replace("127.0.0.1:8000", server.url), names)
        promised = re.findall(r"^print\(.*\)  # (.*)", block, re.MULTILINE)
        printed = capsys.readouterr().out.splitlines()
        assert [line for line in printed if line in promised] == promised, printed
        for test in re.findall(r"^def (test_\w+)", block, re.MULTILINE):
            names[test]()
    assert server.requests


def test_the_python_page_leads_with_the_example():
    assert python_in(PYTHON_PAGE)[0] in text_of(ROOT / "examples" / "function.py")


@pytest.mark.parametrize(
    ("name", "printed"), [("function.py", "1.0"), ("stand_in.py", "right incorrect wrong")]
)
def test_the_examples_run(name, printed):
    argv = [sys.executable, ROOT / "examples" / name]
    assert subprocess.run(argv, capture_output=True, text=True).stdout.strip() == printed


def test_commands_named_in_the_text_exist_with_their_flags(command):  # noqa: F811
    named = {it for page in PAGES for it in re.findall(r"`reflectlab ([^`]+)`", text_of(page))}
    for line in named:
        words = re.split(r"[ \[\]\\|]+", line)
        depth = 0 if words[0] not in COMMANDS else 2 if words[0] in ("runs", "tasks") else 1
        shown = command(*words[:depth], "--help")
        flags = [word for word in words if word.startswith("--")]
        assert shown.code == 0 and all(flag in shown.out for flag in flags), line


def test_every_page_installs_it_as_the_readme_does():
    installs = {
        it for page in PAGES for it in shell_lines(page) if it.startswith("python3 -m venv")
    }
    assert installs == {it for it in shell_lines(PAGES[0]) if it.startswith("python3 -m venv")}


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            broken.append(f"{path}#{anchor}".rstrip("#"))
    assert not broken, " ".join(broken)


def test_the_architecture_guide_names_only_paths_that_exist():
    guide = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w.]+/[\w./]*)`", guide)
    inside = (it for it in paths if not it.startswith((".", "tui/")))
    found = [*(ROOT / it for it in paths if it.startswith(".")), *(PACKAGE / it for it in inside)]
    assert len(found) > 50
    assert [path for path in found if not path.exists()] == []


def test_the_guides_arm_works_as_written(command, server, tmp_path, monkeypatch):  # noqa: F811
    guide = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    exec(re.search(r'```python\n("""The arm.*?)```', guide, re.DOTALL)[1], module := {})
    monkeypatch.setitem(table.ARMS, "doubt", module["ARM"])
    for name in ("patterns.arms.table", "reports.arms.report"):
        monkeypatch.setattr(import_module(f"reflectlab.{name}"), "SCORED_ARMS", tuple(table.ARMS))
    server.script = [WRONG, RIGHT]
    ran = command("run", task_file(tmp_path), "--base-url", server.url, "--arms", "doubt", "--json")
    assert ran.json["arms"]["doubt"]["fixed"] == 1
    assert re.match(r"Are you sure\?\n\n.*ANSWER", server.requests[1]["messages"][-1]["content"])


def test_the_page_of_keys_is_up_to_date():
    assert text_of(keys_page.PAGE) == keys_page.page(), "Run: python -m tests.keys_page"
