"""Which facts a message states. No stretch of it counts for two."""

import re
from collections.abc import Iterable, Sequence

from reflectlab.checks.brief_dates import claim_dates
from reflectlab.checks.clock import claim_marked_times, claim_times
from reflectlab.checks.codes import claim_other_codes, claim_phone_numbers, find_text
from reflectlab.checks.expected import understand
from reflectlab.checks.folding import View
from reflectlab.checks.hour_ranges import claim_hour_ranges
from reflectlab.checks.mentions import Mention, Passage, Question, merged
from reflectlab.checks.message import CLAIMED, Meaning, Message, Stretch
from reflectlab.checks.number_words import number_phrases
from reflectlab.checks.numbers import numbers_in_digits
from reflectlab.checks.spec import Check, Fact
from reflectlab.checks.units import unit_of, units_named
from reflectlab.core.languages import Lang


def stated(facts: Sequence[Fact], reply: str, lang: Lang) -> list[bool]:
    """For each settled fact, whether the reply has it. Earlier facts get a contested stretch."""
    places: dict[Meaning, list[int]] = {}
    for place, stretch in enumerate(_stretches(facts, Message(reply, lang))):
        for reading in stretch.readings:
            places.setdefault(reading, []).append(place)
    options = [
        [place for meaning in _meanings(fact, lang) for place in places.get(meaning, ())]
        for fact in facts
    ]
    holders: dict[int, int] = {}
    return [_seat(fact, options, holders, set()) for fact in range(len(facts))]


def _meanings(fact: Fact, lang: Lang) -> list[Meaning]:
    if fact.kind == "number":
        number = understand(Check("number", fact.value), lang).value
        return [_quantity(number, unit) for unit in (None, *units_named(fact.name))]
    value = str(fact.value)
    without_year: list[Meaning] = [("date", f"-{value[4:]}")] if fact.kind == "date" else []
    return [(fact.kind, value), *without_year]


def _quantity(number: str, unit: str | None) -> Meaning:
    return "number", f"{number} {unit}" if unit else number


def _seat(fact: int, options: list[list[int]], holders: dict[int, int], tried: set[int]) -> bool:
    """Give the fact a stretch, moving another fact to a stretch that suits it too if need be."""
    for place in options[fact]:
        if place not in tried:
            tried.add(place)
            if place not in holders or _seat(holders[place], options, holders, tried):
                holders[place] = fact
                return True
    return False


def _stretches(facts: Sequence[Fact], message: Message) -> list[Stretch]:
    """From the surest form to the loosest, so that a count is only ever what is left over."""
    texts = {str(fact.value) for fact in facts if fact.kind == "text"}
    with_digits = {text for text in texts if re.search(r"\d", text)}
    found = _claim_texts(message, with_digits)
    found += claim_phone_numbers(message)
    marked = claim_marked_times(message)
    found += claim_hour_ranges(message, has_times=bool(marked))
    found += claim_dates(message)
    found += claim_times(message, marked)
    found += _claim_texts(message, texts - with_digits)
    found += claim_other_codes(message)
    return found + _numbers(message)


def _claim_texts(message: Message, texts: Iterable[str]) -> list[Stretch]:
    found: list[Stretch] = []
    for text in sorted(texts, key=lambda text: (-len(text), text)):
        spans = find_text(message, text)
        found += message.take(Stretch(*span, (("text", text),)) for span in spans)
    return found


def _numbers(message: Message) -> list[Stretch]:
    # A hyphen straight after a time or a code is no minus sign, and "32/120" is two counts.
    text = message.text.replace(f"{CLAIMED}-", f"{CLAIMED} ").replace("/", ";")
    passage = Passage(View(text, text), Question("", message.task_lang))
    cardinals = [number for number in numbers_in_digits(passage) if not number.weak]

    def unit(number: Mention) -> str | None:
        return unit_of(passage.before(number), passage.after(number))

    return [
        Stretch(number.start, number.end, (_quantity(number.value, unit(number)),))
        for number in merged(cardinals, list(number_phrases(passage)))
        if number.value
    ]
