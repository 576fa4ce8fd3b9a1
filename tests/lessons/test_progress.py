import shutil
from pathlib import Path

from reflectlab.lessons.library import find_lesson
from reflectlab.lessons.progress import load_progress, parse_progress, progress_path


def test_progress_of_format_1_is_read_and_survives_saving(home):
    home.mkdir()
    shutil.copy(Path(__file__).with_name("progress-format-1.json"), progress_path())
    load_progress().save()
    progress = load_progress()
    assert (progress.finished, progress.reached) == ({"own/whole"}, {"own/half": 1})


def test_a_place_in_an_earlier_edition_is_not_used():
    rewritten, kept = find_lesson("4"), find_lesson("7")
    progress = parse_progress(
        b'{"format":1,"reached":{"%s":7,"%s":4}}' % (rewritten.id.encode(), kept.id.encode())
    )
    assert progress.resume_at(rewritten.id, rewritten.lesson) == 0
    assert progress.resume_at(kept.id, kept.lesson) == 4
    progress.editions[rewritten.id] = rewritten.lesson.edition
    assert progress.resume_at(rewritten.id, rewritten.lesson) == 7
