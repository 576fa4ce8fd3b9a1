"""A date with its time of day. Its standard form is `2027-01-03 14:30`, and then any zone."""

import re
from datetime import datetime

from msgspec.structs import replace

from reflectlab.checks.text.grammar import pattern
from reflectlab.checks.text.mentions import Mention, Passage, apart_from
from reflectlab.checks.values.dates import has_year, same_date

_GAP = r"(?: r\.| roku)?[ ,(-]*(?:<leads_a_date> (?:the )?|<names_an_hour>\.?:? )?"
_FINER = re.compile(
    r"(?:.*?:\d\d:\d\d(?P<fraction>\.\d{1,6})\d*|.*?:\d\d(?::\d\d)?)(?: ?[ap]\.?m\.?)?"
    r"(?P<zone>z\b|(?: \(?(?:utc|gmt)| ?(?=[-+]\d\d))(?:([-+])(\d\d?):?(\d\d)?)?)?"
)


def with_times(passage: Passage, dates: list[Mention], times: list[Mention]) -> list[Mention]:
    """Each date with the time that touches it. A lone time is the time of a lone date."""
    found = []
    for date in dates:
        beside = [it for it in times if _touch(passage, date, it)]
        if not beside and len(dates) == len(times) == 1:
            beside = times
        found.append(_joined(passage, date, beside[-1]) if beside else date)
    # A second time, as in "14:30 or 15:30", is a rival.
    rest = (it for it in apart_from(found, times) if found and it.value and not it.weak)
    others = [replace(it, value=f"- {it.value}") for it in rest]
    return sorted(found + others, key=lambda mention: mention.start)


def _touch(passage: Passage, date: Mention, time: Mention) -> bool:
    first, second = sorted((date, time), key=lambda it: it.start)
    return bool(pattern(_GAP).fullmatch(passage.text[first.end : second.start]))


def _joined(passage: Passage, date: Mention, time: Mention) -> Mention:
    start, end, clock = min(date.start, time.start), max(date.end, time.end), time.value
    if not (date.value and clock):
        return Mention(start, end, remark=time.remark if date.value else date.remark)
    finer = _FINER.match(passage.text, time.start)
    if finer and re.search(r":\d\d", passage.text[time.start : time.end]):
        if fraction := (finer["fraction"] or "").rstrip("0").rstrip("."):
            clock = f"{clock}:00"[:8] + fraction
        if finer["zone"]:
            clock += f"{finer[3] or '+'}{finer[4] or '':0>2}:{finer[5] or '00'}"
        end = max(end, finer.end())
    return replace(date, start=start, end=end, value=f"{date.value} {clock}", weak=False)


def same_timestamp(first: str, second: str) -> bool:
    """Zones count when both have one."""
    (day, _, clock), (other_day, _, other_clock) = first.partition(" "), second.partition(" ")
    (time, *zone), (other_time, *other_zone) = (re.split("[-+]", it) for it in (clock, other_clock))
    if not (zone and other_zone and has_year(day) and has_year(other_day)):
        return same_date(day, other_day) and time == other_time
    try:
        return datetime.fromisoformat(first) == datetime.fromisoformat(second)
    except ValueError:
        return False
