from types import SimpleNamespace

from reflectlab.core.translation import use_language
from reflectlab.reports.judges.trust_content import kinds_of_score


def test_thousands_of_scores_are_not_written_as_a_polish_decimal():
    judge = SimpleNamespace(judge="generic", mean=3.5, weighted=12_000, plain=0, missing=0)
    report = SimpleNamespace(trials=[None], agreements=[judge], down=0)
    use_language("pl")
    [row] = next(kinds_of_score(report)).rows
    assert [" ".join(it.split()) for it in row.cells[1:3]] == ["3,50", "12 000"]
