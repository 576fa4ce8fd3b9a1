import csv
import shutil
from pathlib import Path
from zipfile import ZipFile

import msgspec
import openpyxl
import pytest

from reflectlab.core.translation import use_language
from reflectlab.lessons.progress import Progress, Spot
from tests.handouts.conftest import command, computers, teacher  # noqa: F401
from tests.handouts.school import everything_in
from tests.loopback import PROMPT_TOKENS

OLD_HANDOUT = Path(__file__).parents[1] / "handouts" / "format-1.zip"


@pytest.fixture
def hand_in(computers):  # noqa: F811
    def pack(who, file, *prompts, name=None, **progress):
        computer = computers(who)
        for prompt in prompts:
            computer.ok("tasks", "add", f"--prompt={prompt}", "--kind=number", "--expected=007")
        if progress:
            stored = msgspec.json.encode(Progress(**progress)).decode()
            computer.write("lesson-progress.json", stored)
        Path("in", file).parent.mkdir(parents=True, exist_ok=True)
        computer.ok("pack", Path("in", file), "--title=work", *([f"--name={name}"] if name else []))
        return computer

    return pack


@pytest.fixture
def collect(teacher):  # noqa: F811
    return lambda *argv: teacher("collect", *argv)


def rows(ran):
    assert ran.code == 0, ran.err
    return {row["name"]: row for row in ran.json["learners"]}


def test_a_real_folder_is_gathered_by_name_and_nothing_changes(hand_in, collect, tmp_path):
    at, made = Spot("2-blind-spots", 4, 12), {"1:2": True, "2:1": False}
    hand_in("a", "x.zip", "1?", "2?", name="Łucja", at=at, predictions=made, finished={"1-who"})
    hand_in("b", "ana.zip", "3?")
    hand_in("b", "ana (1).zip", "4?")
    hand_in("c", "one.zip", "5?", name="Zé")
    hand_in("d", "two.zip", "6?", name="Zé")
    shutil.copy(OLD_HANDOUT, "in/Álvaro.ZIP")
    shutil.copy(OLD_HANDOUT, "in/Álvaro (1).zip")
    Path("in/cut.zip").write_bytes(Path("in/x.zip").read_bytes()[:-30])
    Path("in/notes.txt").write_text("Hello", encoding="utf-8")
    Path("in/._ana.zip").write_text("Clutter", encoding="utf-8")
    before = everything_in(tmp_path)
    ran = collect("in", "--json")
    found = rows(ran)
    assert list(found) == ["Álvaro", "ana", "Łucja", "Zé", "Zé #2"]
    wanted = {"lesson": "2-blind-spots", "step": 4, "predictions": 2, "predictions_right": 1}
    assert found["Łucja"].items() >= (wanted | {"tasks": 2, "finished": ["1-who"]}).items()
    assert found["ana"]["tasks"] == 2 and found["ana"]["files"] == ["ana.zip", "ana (1).zip"]
    assert found["ana"]["predictions"] is None
    assert [it["file"] for it in ran.json["unreadable"]] == ["cut.zip"]
    assert ran.json["other_files"] == ["notes.txt"]
    text = collect("in")
    assert "Łucja Lesson 2 · 4/12 1 1 of 2 2 0 0" in " ".join(text.out.split())
    assert "cut.zip. It is damaged" in text.err and "“Zé #2” is from: two.zip" in text.err
    assert everything_in(tmp_path) == before


@pytest.mark.parametrize("as_one_zip", [False, True])
def test_a_platforms_subfolders_and_an_unzipped_handout(hand_in, collect, as_one_zip):
    hand_in("a", "Ana Souza_4711_assignsubmission_file_/mine.zip", "1?")
    hand_in("b", "Bruno/work.zip", "2?")
    hand_in("c", "Carla/work.zip", "3?")
    hand_in("d", "late/Davi.zip", "4?", "5?")
    with ZipFile("in/late/Davi.zip") as archive:
        archive.extractall("in/late/Davi")
    Path("in/late/Davi.zip").unlink()
    place = shutil.make_archive("all", "zip", "in") if as_one_zip else "in"
    found = {name: row["tasks"] for name, row in rows(collect(place, "--json")).items()}
    assert found == {"Ana Souza": 1, "Bruno": 1, "Carla": 1, "Davi": 2}


def test_the_later_version_is_known_by_its_progress_whatever_its_name(hand_in, collect):
    hand_in("a", "z (1).zip", "1?", name="Ana", predictions={"1:1": True})
    hand_in("a", "a.zip", name="Ana", predictions={"1:1": True, "1:2": True})
    Path("in/z (1).zip").touch()
    assert rows(collect("in", "--json"))["Ana"]["predictions"] == 2


def test_tokens_are_those_of_the_learners_own_calls(hand_in, collect, server):
    server.script = ["ANSWER: 7"]
    ana = hand_in("a", "a.zip", "3 + 4?", name="Ana")
    ana.ok("run", "mine", "--base-url", server.url, "--arms", "none")
    recorded = next(Path(__file__).parents[2].glob("fixtures/recordings/quick-en-*"))
    shutil.copy(recorded, ana.home / "runs" / "copied.jsonl")
    hand_in("a", "a (1).zip", name="Ana")
    row = rows(collect("in", "--json"))["Ana"]
    assert row["runs"] == 2 and PROMPT_TOKENS < row["tokens"] < PROMPT_TOKENS + 50


def test_names_and_tasks_stay_text_in_both_spreadsheets(hand_in, collect):
    name, prompt = '=HYPERLINK("x";"Żaneta")', "@SUM(1,5)\x1b[31m http://a.example"
    hand_in("a", "a.zip", prompt, name=name)
    assert collect("in", "-o", "class.xlsx").code == 0
    learners, tasks = openpyxl.load_workbook("class.xlsx")
    assert (learners["A2"].value, learners["A2"].data_type) == (name, "s")
    assert dict(zip(*learners.values, strict=True))["Tasks written"] == 1
    assert {cell.data_type for cell in tasks[2]} == {"s"} and not tasks["C2"].hyperlink
    assert tasks["C2"].value == prompt.replace("\x1b", "␛")
    use_language("pl")
    assert collect("in", "-o", "class.csv").code == 0
    [row] = csv.DictReader(Path("class.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["name"], row["tasks"]) == (f"'{name}", "1")


def test_refusals_say_what_to_do_and_replace_no_file(hand_in, collect):
    Path("empty").mkdir()
    hand_in("a", "a.zip", "1?")
    collect("in", "-o", "class.xlsx")
    before = Path("class.xlsx").read_bytes()
    for argv, words in {
        ("empty",): "pack work.zip --name",
        ("nowhere",): "Check the path",
        ("in", "-o", "class.xlsx"): "replaces nothing",
        ("in", "-o", "class.pdf"): ".xlsx, .csv",
    }.items():
        ran = collect(*argv)
        assert (ran.code, ran.out) == (2, "") and words in ran.err
    assert Path("class.xlsx").read_bytes() == before
