from datetime import date
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from reflectlab.checks.expected import understand
from reflectlab.checks.grading import grade_reply
from reflectlab.checks.reviews.verdict import read_verdict
from reflectlab.checks.spec import Check
from reflectlab.checks.text.review_steps import step_start, step_tag
from reflectlab.core.errors import UserError
from reflectlab.core.languages import LANGUAGES

CHECKS = [
    Check("number", 5),
    Check("date", "2027-02-24"),
    Check("weekday", "monday"),
    Check("choice", "B"),
    Check("text", "Paris"),
    Check("contains", "15"),
    Check("regex", "a+"),
]
WORDS = r"""ANSWER: VERDICT: A: #### \boxed{ \frac{ } ** $ ( ) [holds] 1. 5 0 24 2027 1,234 / - =
. , e ^ ² ½ ٣ or not is after one million February II Monday segunda B é İ correct <date>"""

languages = st.sampled_from(list(LANGUAGES))
dates = st.dates(date(1900, 1, 1), date(2199, 12, 31))
decimals = st.decimals(-(10**12), 10**12, places=3)
pieces = st.sampled_from([*WORDS.split(), " ", " ", " ", "\n", "\u0301"]) | st.characters()
noise = st.builds(str.join, st.sampled_from(["", " "]), st.lists(pieces, max_size=25))
frames = st.sampled_from(
    [
        "ANSWER: {}",
        "**ODPOWIEDŹ:** {}.",
        "Resposta:\r\n\r\n**{}**",
        r"\boxed{{\text{{{}}}}}",
        "{}",
    ]
)


@given(dates, languages, st.sampled_from(["full", "long", "medium", "yyyy-MM-dd"]), frames)
def test_dates_as_babel_writes_them(day, lang, style, frame):
    reply = frame.format(format_date(day, style, lang))
    assert grade_reply(CHECKS[1], reply, prompt="", lang=lang).answer == day.isoformat()


@given(decimals, languages, frames)
def test_numbers_as_babel_writes_them(number, lang, frame):
    reply = frame.format(format_decimal(number, locale=lang))
    assert Decimal(grade_reply(CHECKS[0], reply, prompt="", lang=lang).answer) == number


@given(noise, noise, languages)
def test_any_reply_is_graded_and_spans_lie_within_it(reply, prompt, lang):
    spans = [grade_reply(check, reply, prompt=prompt, lang=lang).span for check in CHECKS]
    spans.append(read_verdict(reply).span)
    spans.append((tag := step_tag(reply, finished=True)) and tag.span)
    spans.append((step := step_start(reply)) and (0, step.end))
    assert all(0 <= start < end <= len(reply) for start, end in filter(None, spans))


@given(noise, st.integers(-30, 30))
def test_the_key_does_not_sway_the_reading(reply, key):
    first, second = (
        grade_reply(Check("number", each), reply, prompt="", lang="en") for each in (5, key)
    )
    assert (first.answer, first.span) == (second.answer, second.span)


@given(st.sampled_from(CHECKS), noise | st.floats() | st.integers(), languages)
def test_a_key_is_refused_or_survives_being_stored(check, typed, lang):
    try:
        expected = understand(Check(check.kind, typed), lang)
    except UserError:
        return
    assert understand(Check(check.kind, expected.stored), lang).value == expected.value
