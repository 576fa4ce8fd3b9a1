"""The names of the shipped suites' groups and facts, which files and logs keep in English."""

from collections.abc import Mapping

from reflectlab.core.translation import tr_in, tr_number

_LISTING_FACTS = ("facts.missing", "facts.decoys", "check_fault.missing", "check_fault.decoy")
_WITH_DIGITS = ("number.low", "number.high")


def tr_name(name: str) -> str:
    """As it is shown. Any other name stays as it is."""
    return {
        "working days": tr_in("group of tasks", "working days"),
        "days between": tr_in("group of tasks", "days between"),
        "day of the week": tr_in("group of tasks", "day of the week"),
        "add days": tr_in("group of tasks", "add days"),
        "lists": tr_in("group of tasks", "lists"),
        "numbers": tr_in("group of tasks", "numbers"),
        "text": tr_in("group of tasks", "text"),
        "training": tr_in("group of tasks", "training"),
        "unseen": tr_in("group of tasks", "unseen"),
        "date": tr_in("fact of an outage", "date"),
        "start": tr_in("fact of an outage", "start"),
        "end": tr_in("fact of an outage", "end"),
        "ticket": tr_in("fact of an outage", "ticket"),
        # Translators: of a bank.
        "branches": tr_in("fact of an outage", "branches"),
        "earlier date": tr_in("fact of an outage", "earlier date"),
        "earlier ticket": tr_in("fact of an outage", "earlier ticket"),
    }.get(name, name)


def shown_values(code: str, values: Mapping[str, object]) -> dict[str, object]:
    """Those of a reason, with its digits and any facts that it lists in the language."""
    if code in _WITH_DIGITS:
        return {name: tr_number(str(value), "") for name, value in values.items()}
    if code not in _LISTING_FACTS:
        return dict(values)
    listed = {name: str(value).split(", ") for name, value in values.items()}
    return {name: ", ".join(map(tr_name, facts)) for name, facts in listed.items()}
