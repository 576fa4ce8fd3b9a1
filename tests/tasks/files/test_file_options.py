"""What a person says of a file, and rows that are left out."""

import pytest

from reflectlab.core.conversation import Message
from reflectlab.core.errors import UserError
from reflectlab.tasks.files.export import export_to, left_out
from reflectlab.tasks.files.faults import BadRows
from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.files.reading import read_file
from reflectlab.tasks.lookup import find_tasks
from reflectlab.tasks.task import make_task

SHEET = "Story,Ask,x,y,Truth,Said,Note\nAna has 2.,How many?,one,two,two,(B),easy"
DATES = "question,answer\nA?,2027-01-05\nB?,2027-01-06\nC?,March 3\nD?,2027-01-07,x\nE?,2027-01-08"


@pytest.fixture
def path(tmp_path):
    def path(text):
        (tmp_path / "rows.csv").write_text(text, encoding="utf-8")
        return tmp_path / "rows.csv"

    return path


def test_options_name_columns_that_nothing_would_find(path):
    options = FileOptions(
        template=r'{story}\n{Ask} {{x}} {"a": 1}',
        expected_from="truth",
        reply_from="Said",
        choices_from=("x", "y"),
    )
    file = read_file(path(SHEET), options=options)
    [task] = file.tasks
    assert task.prompt == 'Ana has 2.\nHow many? {x} {"a": 1}\n(A) one\n(B) two'
    assert (task.check.expected, task.reply, file.unused) == ("B", "(B)", ["Note"])


def test_naming_the_key_or_the_reply_settles_a_doubtful_answer(path):
    sheet = path("question,answer,target\n1 + 1?,3,2")
    with pytest.raises(UserError, match="--expected-from"):
        read_file(sheet)
    [asked] = read_file(sheet, options=FileOptions(expected_from="target")).tasks
    [given] = read_file(sheet, options=FileOptions(reply_from="answer")).tasks
    assert [(it.check.expected, it.reply) for it in (asked, given)] == [(2, None), (2, "3")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"template": "{Ask} {Truth}"}, "which is the expected answer"),
        ({"template": "{Asked}"}, "no column “Asked”. The file has Story"),
        ({"template": "Ask"}, "names no column"),
        ({"template": "{Ask}", "reply_from": "Truth"}, "named twice"),
        ({"template": "{Ask}", "first_index": 0}, "would do nothing"),
    ],
)
def test_a_mistaken_option_is_refused(path, options, cause):
    with pytest.raises(UserError, match=cause):
        read_file(path(SHEET), options=FileOptions(expected_from="Truth", **options))


def test_an_option_with_no_file_is_refused():
    with pytest.raises(UserError, match="--skip-bad would do nothing"):
        find_tasks(["quick"], options=FileOptions(skip_bad=True))


def test_bad_rows_are_offered_for_skipping_and_then_accounted_for(path):
    with pytest.raises(BadRows, match=r"line 4: .*no year.*--skip-bad") as refusal:
        read_file(path(DATES))
    file = read_file(path(DATES), options=FileOptions(skip_bad=True))
    assert [task.prompt for task in file.tasks] == ["A?", "B?", "E?"]
    assert refusal.value.count == len(file.skipped) == 2
    assert [note[:7] for note in file.notes] == ["Left ou", "Line 4:", "Line 5:"]


@pytest.mark.parametrize("limit", [2, 3, 9])
def test_odd_rows_do_not_block_a_limit_and_are_told(path, limit):
    told = []
    tasks = find_tasks([str(path(DATES))], limit=limit, tell=told.append)
    assert [task.prompt for task in tasks] == ["A?", "B?", "E?"]
    assert "Left out 2 bad rows" in told[0] and "no year" in told[1]


def test_a_limit_passes_over_no_rows_of_a_file_that_is_mostly_bad(path):
    text = "question,answer\nA?,2027-01-05\nB?,\nC?,\nD?,\nE?,2027-01-08"
    assert read_file(path(text), limit=1).tasks[0].prompt == "A?"
    with pytest.raises(BadRows):
        read_file(path(text), limit=2)


def test_columns_that_are_left_out_are_told(path):
    told, columns = [], []
    find_tasks([str(path("q,answer,hint\nA?,1,no"))], tell=told.append, left_out=columns.extend)
    assert columns == ["hint"] and "hint" in told[0]


CHAT = [Message("user", 'Say "hi"'), Message("assistant", "=hi\n")]
FIELDS = [
    {
        "kind": "text",
        "expected": "a",
        "also": ["b; c", "[d"],
        "system": "=Be brief",
        "history": CHAT,
    },
    {"kind": "number", "expected": 1.5, "also": [2.5, 1000], "tolerance": 0.001, "lang": "pl"},
    {"kind": "label", "expected": "true", "labels": ["true", "b, c", "7"]},
    {"kind": "date", "expected": "2027-02-03", "date_order": "month-first"},
    {"kind": "json", "expected": {"a": [1, None], "text": "ż"}, "also": [{"a": 2}]},
    {"kind": "python", "expected": "assert f(1)\nassert f(2)", "hidden": "assert f('#### 3')"},
    {"kind": "math", "expected": r"\frac{1}{2}"},
    {"kind": "exact", "expected": "#N/A"},
    {"kind": "time", "expected": "14:30"},
    {"kind": "choice", "expected": "B", "also": ["C"]},
]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_every_field_survives_an_export(tmp_path, format):
    tasks = [make_task(id=f"t{n}", prompt="Well?", **it) for n, it in enumerate(FIELDS)]
    export_to(tmp_path / f"out.{format}", tasks, format)
    file = read_file(tmp_path / f"out.{format}")
    assert (file.tasks, file.unused) == (tasks, [])


def test_a_tarefas_list_leaves_out_what_it_would_lose():
    tasks = [
        make_task(id="system", prompt="?", kind="contains", expected="a", system="Be brief"),
        make_task(id="also", prompt="?", kind="contains", expected="a", also=["b"]),
    ]
    assert list(left_out(tasks, "tarefas")) == ["system", "also"]
