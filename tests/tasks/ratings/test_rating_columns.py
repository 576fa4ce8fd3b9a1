import json

import pytest

from reflectlab.checks.spec import NO_KEY
from reflectlab.core.errors import UserError
from reflectlab.tasks.files.faults import Undecided
from reflectlab.tasks.files.options import INFERRED, FileOptions
from reflectlab.tasks.files.reading import read_file, read_replies


@pytest.fixture
def read(tmp_path):
    def run(cells, name="mine", named=True, **options):
        rows = [{"prompt": f"Q{n}?", "reply": "A", name: it} for n, it in enumerate(cells)]
        (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
        return read_replies(path, human=name if named else None, options=FileOptions(**options))

    return run


def scores(file):
    return [it.provenance and it.provenance.rating.score for it in file.tasks]


def test_ratings_are_read_as_people_type_them(read):
    fours = [4, 4.0, " 4 ", "4/5", "4,0", "4 stars", "4 z 5", "4 out of five", "4 - Good", "4."]
    fours += ["★★★★☆", "⭐️⭐️⭐️⭐️", "4 gwiazdki", "4 estrelas", "4 (good)"]
    assert scores(read(fours)) == [4] * len(fours)
    assert scores(read([3.5, "3,5", "", None, "n/a", "-", 1])) == [3.5, 3.5, *[None] * 4, 1]


@pytest.mark.parametrize(
    "cells", [["yes", "No"], [1, 0], [True, False], ["tak", "nie"], ["Sim", "não"], ["1.0", "0"]]
)
def test_yes_and_no_are_stated_to_be_five_and_one(read, cells):
    file = read(cells)
    assert scores(file) == [5, 1]
    assert "read as ratings of 5 and 1" in file.notes[0]


@pytest.mark.parametrize(
    "cells", [[4, 8], [0, 3], [0.2, 1], ["4/10"], [-1, 1], ["yes", 4], ["★★☆"], ["0/5", "1/5"]]
)
def test_another_scale_is_refused_even_if_bad_rows_may_be_skipped(read, cells):
    with pytest.raises(UserError, match="not on a scale of 1 to 5"):
        read(cells, skip_bad=True)


def test_a_scale_in_the_header_counts_and_a_short_one_is_pointed_out(read):
    with pytest.raises(UserError, match="not on a scale of 1 to 5"):
        read([3, 4], "rating (1-10)")
    assert scores(read([3, 4], "rating (1-5)")) == [3, 4]
    assert "is over 3" in read([1, 2, 3] * 3).notes[0]


@pytest.mark.parametrize("cell", ["great", "3-4", "4 (or 5)", "80%", [4, 5], "2024-04-05"])
def test_a_cell_that_is_no_rating_is_a_bad_row(read, cell):
    with pytest.raises(UserError, match=r"line 2: .* is no rating"):
        read([4, cell])
    assert scores(read([4, cell], skip_bad=True)) == [4]


def test_an_empty_column_and_one_in_the_template_are_refused(read):
    with pytest.raises(UserError, match="is empty"):
        read(["", None])
    with pytest.raises(UserError, match="which is the rating"):
        read([4], template="{prompt} {mine}")


@pytest.mark.parametrize("name", ["label", "expected", "answer", "target", "result", "gold", "id"])
def test_the_named_column_is_never_the_key(read, name):
    file = read([4, 4], name)
    assert (scores(file), {it.check for it in file.tasks}) == ([4, 4], {NO_KEY})


@pytest.mark.parametrize("name", ["label", "Rating", "score", "human", "nota", "ocena"])
def test_nor_is_one_that_looks_like_ratings(read, name):
    file = read([4, "2/5"], name, named=False)
    assert (scores(file), {it.check for it in file.tasks}) == ([None, None], {NO_KEY})
    assert "--human" in file.notes[0]


def test_a_label_is_still_the_key_if_it_is_named_or_is_no_rating(read):
    assert read([4, 2], "label", False, expected_from="label").tasks[0].check.value == 4
    assert read([4, 51], "label", False).tasks[0].check.value == 4


def keys_of(folder, replies, options=INFERRED, **more):
    rows = [
        {"prompt": f"Q{n}?", "reply": it, "label": 4 - n, **more} for n, it in enumerate(replies)
    ]
    (path := folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    return [it.check.value for it in read_file(path, options=options).tasks]


def test_a_run_asks_what_1_to_5_beside_replies_are_unless_the_file_shows_it(tmp_path):
    prose = ["It is in Peru.", "1. Mix.\n2. Bake."]
    with pytest.raises(Undecided, match=r"--expected-from.*--human"):
        keys_of(tmp_path, prose)
    assert keys_of(tmp_path, prose, FileOptions(expected_from="label")) == [4, 3]
    assert keys_of(tmp_path, prose, reference=51) == [51, 51]
    assert keys_of(tmp_path, ["So ANSWER: 4", "2 stars"]) == [4, 3]
