"""The lesson format, the progress file, the command and the quick suite."""

import re
from datetime import date, timedelta
from pathlib import Path

import pytest

from reflectlab.cli.main import main
from reflectlab.core.errors import UserError
from reflectlab.core.files import decode
from reflectlab.core.languages import LANGUAGES
from reflectlab.lessons.facts import KNOWN, Figure, holds
from reflectlab.lessons.lesson import parse_lesson
from reflectlab.lessons.library import all_lessons
from reflectlab.lessons.progress import Progress, load_progress, progress_path
from reflectlab.patterns.arms.table import ARMS, SCORED_ARMS
from reflectlab.runs.log.history import recordings
from reflectlab.tasks.suites.shipped import load_suite
from reflectlab.tasks.task import validate

HEAD = "format = 1\ntitle = 'T'\n[[step]]\nsay = 'Fine.'\n[[step]]\n"
CHOICES = "choice = [{ say = 'a', right = true }, { say = 'b' }]"
MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "teaching.md"


def test_eight_lessons_ship_in_three_languages_with_their_recordings():
    lessons = [it.lesson for it in all_lessons()]
    assert [it.languages for it in lessons] == [["en", "pl", "pt"]] * 8
    shipped = {entry.path.stem for entry in recordings()}
    assert all(lesson.recordings <= shipped for lesson in lessons)


def test_the_manual_has_a_lesson_that_loads_and_names_every_fact():
    manual = MANUAL.read_text(encoding="utf-8")
    assert parse_lesson(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], "manual").steps
    assert [name for name in KNOWN if f"{name.split('.')[-1]}`" not in manual] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title = 'T'", "x.toml: It does not say its format. Begin it with"),
        ("format = 2\nnovelty = 1", "newer reflectlab. Upgrade"),
        ("format = 1\ntitle = T", "not valid TOML: Invalid value (at line 2"),
        ("format = 1\ntitle = 'T'", "It has no steps. Add [[step]]"),
        ("format = 1\ntitle = 'T'\nstep = 3", "x.toml: Expected `array`"),
        (HEAD + "sya = 'x'", "x.toml, step 2: It contains unknown field `sya`"),
        (HEAD + "say = '{anwser}'", "step 2: There is no fact “anwser”. Did you mean answer"),
        (HEAD + "say = 'x'\nwhen = 'first = worng'", "first is never “worng”. Use one of: right"),
        (HEAD + "say = 'x'\nwhen = 'open(1)'", "step 2: “open(1)” is not a condition"),
        (HEAD + "say = 'x'\npress = 'space'", "step 2: press and until go together"),
        (HEAD + "say.pl = 'x'", "step 2: The title is in en too. Add say.en."),
        (HEAD + "say = { en = 'x', de = 'x' }", "say.de is no language"),
        (HEAD + "say = 'x'\nexplain = 'y'", "step 2: A question needs two"),
        (HEAD + f"say = 'x'\n{CHOICES}", "step 2: No later step presses a key"),
        (HEAD + "say = 'x'\nopen.screen = 'prompts'", "step 2: The prompts screen needs a run"),
        (HEAD + "say = 'x'\nagain = true", "step 2: again repeats an earlier step's open"),
        (HEAD + "say = 'x'\nopen.arm = 'poll'", "step 2: There is no arm “poll”. Set open.arm to"),
        (HEAD + "say = 'x'\nopen.arm = 'critic:big'", "one of: none, critic"),
        (HEAD + "say = '{poll.right}'", "step 2: There is no fact “poll.right”"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=range(20),
)
def test_a_fault_is_named_with_its_place_and_its_remedy(text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        parse_lesson(text, "x.toml")


@pytest.mark.parametrize("arm", ARMS)
def test_a_lesson_may_open_any_arm_and_name_its_figures(arm):
    say = f"{{{arm}.right}}" if arm in SCORED_ARMS else "x"
    step = parse_lesson(f"{HEAD}say = '{say}'\nopen.arm = '{arm}'", "x").steps[1]
    assert step.open.arm == arm


def test_a_figure_is_ordered_by_its_value_however_it_is_written():
    facts = {"test.tokens": Figure.of(19883, "19.883"), "answer": "1,200"}
    assert holds("test.tokens > 19,000 and answer > 1000 and answer < test.tokens", facts)


def test_a_file_saved_on_windows_is_the_same_lesson():
    text = HEAD + "say = '''two\nlines'''"
    saved = text.replace("\n", "\r\n").encode("utf-8-sig")
    assert parse_lesson(decode(saved, "x"), "x") == parse_lesson(text, "x")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("", True),
        ("first", True),
        ("not first", False),
        ("not done and first = right|wrong", True),
        ("first != wrong", False),
        ("critic != missed", False),
        ("test.p<0.05", True),
        ("test.fixed > retry.fixed", True),
        ("test.fixed <= 9", False),
        ("test.fixed > none.right", False),
        ("first > 1", False),
    ],
)
def test_conditions(condition, expected):
    facts = {"first": "wrong", "test.p": "5e-05", "test.fixed": "12", "retry.fixed": "9"}
    assert holds(condition, facts) is expected


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff", b'{"format":1,"lang":"xx"}'])
def test_damaged_progress_is_no_progress(home, damage):
    home.mkdir()
    progress_path().write_bytes(damage)
    assert load_progress() == Progress()


def test_progress_of_a_newer_release_is_left_alone(home):
    home.mkdir()
    progress_path().write_bytes(newer := b'{"format":2,"finished":{"a":1}}')
    load_progress().save()
    assert progress_path().read_bytes() == newer


@pytest.mark.parametrize(
    ("words", "message"),
    [(["9"], "Give a number from 1 to 8"), (["1", "--live"], "--live needs a model")],
)
def test_the_command_refuses_with_a_remedy(capsys, words, message):
    assert main(["lessons", *words]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_keys_of_the_quick_suite(lang):
    tasks = {task.id.removeprefix("quick-"): task for task in load_suite("quick", lang)}
    numbers = {id: list(map(int, re.findall(r"\d+", it.prompt))) for id, it in tasks.items()}
    letter, word = re.search(
        r'(?:letter|letra|litera) (\w) .*"(\w+)"', tasks["letters"].prompt
    ).groups()
    friday, (first, year, last, _) = date(2027, 1, 1), numbers["leap"]
    assert friday.weekday() == 4
    assert {id: task.check.value for id, task in tasks.items()} == {
        "product": numbers["product"][0] * numbers["product"][1],
        "sisters": numbers["sisters"][1] + 1,
        "plank": numbers["plank"][0] * (numbers["plank"][1] - 1),
        "letters": word.count(letter),
        "ten-days": f"{friday + timedelta(numbers['ten-days'][0]):%A}",
        "pen": (numbers["pen"][0] - numbers["pen"][1]) / 2,
        "leap": (date(year, 3, last) - date(year, 2, first)).days,
        "weekday": f"{date(numbers['weekday'][1], 7, numbers['weekday'][0]):%A}",
    }
    assert all(validate(task).lang == lang for task in tasks.values())


def test_the_figures_that_lesson_6_quotes_are_the_recordings(capsys):
    assert main(["runs", "show", "sms-en-granite-3.3-8b"]) == 0
    assert re.search(r"anchored .* 4\.39 \(9\) +4\.32 \(15\)", capsys.readouterr().out)
