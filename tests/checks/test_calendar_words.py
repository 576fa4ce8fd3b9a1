"""The names of months and weekdays that the readers know are those of the Unicode data."""

import pytest
from babel import Locale

from reflectlab.checks.text.calendar_words import month_names, month_numbers, weekday_names
from reflectlab.checks.text.folding import fold
from reflectlab.core.languages import LANGUAGES


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("width", ["wide", "abbreviated"])
def test_they_are_babels(lang, width):
    months, days = Locale(lang).months, Locale(lang).days["format"][width]
    assert weekday_names(lang, width) == tuple(days[day] for day in range(7))
    assert month_names(lang, width) == tuple(months["format"][width][n] for n in range(1, 13))
    for number, alone in months["stand-alone"][width].items():
        assert month_numbers(lang, width)[fold(alone).rstrip(".")] == number
