import pytest

from reflectlab.checks.expected import understand
from reflectlab.checks.spec import Check
from reflectlab.core.errors import UserError


@pytest.mark.parametrize(
    ("kind", "typed", "lang", "value", "description"),
    [
        ("number", "276,000", "en", "276000", "the number 276000"),
        ("number", "$18", "en", "18", "the number 18"),
        ("number", 1234.5, "pt", "1234.5", "the number 1234.5"),
        ("number", 1e-7, "en", "0.0000001", "the number 0.0000001"),
        ("number", "1.234", "pt", "1234", "the number 1234"),
        ("number", "1,234", "pl", "1.234", "the number 1.234"),
        ("number", "-0", "en", "0", "the number 0"),
        ("number", "1/3", "en", "0.333333333333333", "the number 0.333333333333333"),
        ("date", "24 lutego 2027", "pl", "2027-02-24", "Wednesday 24 February 2027"),
        ("date", "03/04/2027", "pt", "2027-04-03", "Saturday 3 April 2027"),
        ("weekday", "środa", "en", "wednesday", "Wednesday"),
        ("choice", "(B)", "en", "B", "option B"),
        ("choice", "i", "en", "I", "option I"),
        ("text", " São Paulo ", "en", "São Paulo", 'the text "São Paulo"'),
        ("contains", 15, "en", "15", 'a reply that holds "15"'),
    ],
)
def test_what_people_type(kind, typed, lang, value, description):
    expected = understand(Check(kind, typed), lang)
    assert (expected.value, expected.description) == (value, description)
    assert understand(Check(kind, expected.stored), lang) == expected


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        ("date", "03/04/2027", "day first or month first"),
        ("date", "30 February 2027", "not a date in the calendar"),
        ("date", "24 February", "no year"),
        ("date", "tomorrow", "not a date"),
        ("date", "Monday 24 February 2027", "wrong weekday"),
        ("number", "5 or 6", "not one number"),
        ("number", "more than 5", "not one number"),
        ("number", "NaN", "not a number"),
        ("number", float("nan"), "finite"),
        ("number", float("inf"), "finite"),
        ("number", "1e999999", "exponent"),
        ("weekday", "not Monday", "not one weekday"),
        ("choice", "AB", "not a choice"),
        ("text", " \u200b", "empty"),
        ("regex", "(", "not valid"),
        ("regex", "(a{9999}){9999}", "repeats"),
    ],
)
def test_refusals_name_their_cause(kind, typed, cause):
    with pytest.raises(UserError, match=cause):
        understand(Check(kind, typed), "en")
