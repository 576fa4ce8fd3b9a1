import json

import pytest

from reflectlab.classroom.folder import held_folder, put_away
from reflectlab.classroom.room import Room
from reflectlab.core.errors import UserError

CHOICES = ("It is right", "It is wrong")


@pytest.fixture
def room(tmp_path):
    room = Room(tmp_path)
    for name in ("Ana", "Bo", "Cy"):
        room.add(name, "en")
    return room


def test_a_restart_keeps_the_code_and_everyone(room):
    ana, bo, _ = room.learners.values()
    ana.tokens, ana.extra_tokens, ana.connected = 12, 5, True
    room.remove(bo)
    again = Room(room.folder)
    assert again.code == room.code
    assert [it.name for it in again.learners.values()] == ["Ana", "Cy"]
    assert vars(again.learners[ana.id]) == vars(ana) | {"connected": False}


@pytest.mark.parametrize("stored", ["{", json.dumps({"version": 2, "code": "B", "learners": []})])
def test_a_room_that_cannot_be_read_is_left_alone(tmp_path, stored):
    (file := tmp_path / "room.json").write_text(stored, encoding="utf-8")
    with pytest.raises(UserError, match="--new"):
        Room(tmp_path)
    assert file.read_text(encoding="utf-8") == stored


def test_one_class_holds_the_folder_and_a_new_one_deletes_nothing():
    with held_folder() as folder:
        assert put_away(folder) is None
        (old := Room(folder)).save()
        with pytest.raises(UserError, match="already going on"), held_folder():
            pass
        assert Room(put_away(folder)).code == old.code
        assert not any(folder.iterdir())


def test_each_has_one_vote_and_sees_only_that_until_the_reveal(room):
    ana, bo, cy = room.learners.values()
    room.ballot.open("Right?", CHOICES)
    for learner, choice in ((ana, 0), (ana, 1), (bo, 1), (cy, 2), (cy, -1)):
        room.ballot.cast(learner, choice)
    assert room.ballot.cast_count == 2
    assert [room.ballot.seen_by(it).chosen for it in (ana, bo, cy)] == [1, 1, None]
    assert room.ballot.seen_by(ana).counts is None
    assert room.ballot.reveal() == [0, 2]
    room.ballot.cast(cy, 0)
    assert room.ballot.reveal(right=1) == [0, 2]
    assert room.ballot.seen_by(cy).counts == (0, 2)


def test_a_late_vote_and_a_removed_learners_do_not_count(room):
    ana, bo, _ = room.learners.values()
    room.ballot.open("First?", CHOICES)
    first = room.ballot.seen_by(ana).number
    room.ballot.open("Second?", CHOICES)
    room.ballot.cast(ana, 0, first)
    room.ballot.cast(bo, 0)
    room.remove(bo)
    assert room.ballot.reveal() == [0, 0]


def test_a_poll_that_was_left_keeps_its_votes_and_a_revealed_one_does_not(room):
    ana, bo, _ = room.learners.values()
    bo.connected = True
    room.ballot.open("Right?", CHOICES)
    room.ballot.cast(ana, 1)
    room.ballot.open("Right?", CHOICES)
    room.ballot.close()
    assert room.ballot.cast_count == 0
    room.ballot.open("Right?", CHOICES)
    assert (room.ballot.voter_count, room.ballot.reveal()) == (2, [0, 1])
    room.ballot.open("Right?", CHOICES)
    assert room.ballot.cast_count == 0
