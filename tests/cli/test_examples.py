"""`reflectlab examples`."""

from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "examples"


def test_the_examples_are_copied_and_an_edited_one_stays(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("examples").code == 0
    for name in ("tickets.csv", "pairs.jsonl", "agente/agente.py", "agente/instrucoes.md"):
        assert Path("examples", name).read_bytes() == (SHIPPED / name).read_bytes()
    (rubric := Path("examples/rubric.txt")).write_text("Mine.", encoding="utf-8")
    assert f"{rubric} is already there" in command("examples").out
    assert rubric.read_text(encoding="utf-8") == "Mine."
