"""What a run was asked to do, from its header alone, and what tells runs apart in a list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import asdict

from reflectlab.core.errors import UserError
from reflectlab.core.settings import RoleSettings, is_built_in
from reflectlab.core.steps import ArmLabel, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr, tr_in, tr_later
from reflectlab.patterns.arms.table import arm_kind, named_model
from reflectlab.runs.log.records import Header, Plan
from reflectlab.runs.model_slots import arm_slots, called_slots

Settings = dict[tuple[str, str], Any]
"""By owner and name. An owner is a role, the label of an arm that names a model, or nothing."""

OWNERS = {"": "", Role.AUTHOR: tr_later("author"), Role.CRITIC: tr_later("critic")}
# Any other setting is shown by its name in JSON.
_NAMES = {
    "given first answers": tr_later("given first answers"),
    "model": tr_later("model"),
    "base_url": tr_later("base url"),
    "temperature": tr_later("temperature"),
    "max_tokens": tr_later("max tokens"),
    "think": tr_later("think"),
    "timeout": tr_later("timeout"),
    "system": tr_later("system prompt"),
    "top_p": tr_later("top-p"),
    "stop": tr_later("stop at"),
    "sampling_seed": tr_later("sampling seed"),
    "extra_body": tr_later("extra body"),
    "server": tr_later("server"),
    "window": tr_later("window"),
    "served_as": tr_later("served as"),
    "reviser": tr_later("reviser"),
    "arms": tr_later("approaches"),
    "strict_answer": tr_later("strict answer"),
    "revise_always": tr_later("revise always"),
    "rounds": tr_later("rounds"),
    "repeat": tr_later("repeat"),
    "own_checker": tr_later("own checker"),
    "guard": tr_later("guard"),
    "agent": tr_later("agent"),
    "agent_version": tr_later("agent version"),
    "instructions_version": tr_later("instructions version"),
    "prompt": tr_later("prompt"),
    "answers_from": tr_later("answers from"),
    "regraded_from": tr_later("regraded from"),
    "corrected_keys": tr_later("corrected expected answers"),
    "languages": tr_later("languages"),
    "reflectlab version": tr_later("reflectlab version"),
}
_USUAL = asdict(RoleSettings()) | asdict(Plan()) | {"arms": None}
# A list has these in its other columns, or they say nothing about a run's answers.
_NOT_LISTED = {"guard", "agent", "prompt", "languages", "timeout", "server", "served_as", "search"}
_SOURCES = {"answers_from", "regraded_from", "corrected_keys"}
_LONGEST_VALUE = 28


def role_settings(header: Header) -> dict[str, dict[str, Any]]:
    """How each model that the run calls was asked, by its role or the arm that names it."""
    arms, roles = _known_arms(header), header.all_roles
    named, asked = arm_slots(arms), {}
    for slot in (Role.AUTHOR, *called_slots(arms)):
        asked[slot] = own = asdict(roles[named.get(slot) or Role(slot)])
        if slot in named:
            model, _, url = (named_model(slot) or "").partition("@")
            own |= {
                "model": model,
                "base_url": None if is_built_in(model) else url or own["base_url"],
            }
    return asked


def _known_arms(header: Header) -> list[ArmLabel]:
    """A list has the runs of later releases too, and says why one cannot open only when asked."""
    known = []
    for arm in header.plan.arms:
        with suppress(UserError):
            arm_kind(arm)
            known.append(arm)
    return known


def settings_of(header: Header) -> Settings:
    settings: Settings = {}
    for slot, own in role_settings(header).items():
        if slot in OWNERS:
            own["model"] = header.model_name(Role(slot))
        if server := header.all_servers.get(slot):
            own |= {"model": server.model_name, "base_url": server.url or None}
            own |= {"server": server.kind, "window": server.window}
            own["served_as"] = server.model if server.weights else None
        settings |= {(slot, name): value for name, value in own.items()}
    whole = asdict(header.plan) | {"arms": ",".join(header.plan.arms)}
    whole |= {"languages": ",".join(sorted(header.prompts)), "reflectlab version": header.version}
    whole |= {"answers_from": header.answers_from, "regraded_from": header.regraded_from}
    whole |= {"corrected_keys": header.corrected_keys or None}
    return settings | {("", name): value for name, value in whole.items()}


def is_usual(name: str, value: object) -> bool:
    return bool(value == _USUAL.get(name))


def setting_name(name: str) -> str:
    return tr(_NAMES.get(name, name))


def setting_text(value: object, longest: int = 200) -> str:
    """A value that is cut short ends in a digest, so two that differ never read the same."""
    if isinstance(value, bool):
        return tr_in("setting", "on") if value else tr_in("setting", "off")
    is_plain = isinstance(value, str | int | float)
    text = str(value) if is_plain else msgspec.json.encode(value).decode()
    shown = one_line(text, longest)
    return shown if len(shown) < longest else f"{one_line(text, longest - 6)} #{_digest(text)}"


def _digest(value: object) -> str:
    return sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:4]


def templates_of(header: Header) -> dict[str, str]:
    return {
        f"{lang}.{name}": text for lang, own in header.prompts.items() for name, text in own.items()
    }


def what_differs(headers: Sequence[Header]) -> list[str]:
    """For each run, a line that tells it from the others with its title. The author is left out."""
    alike = defaultdict(list)
    for place, header in enumerate(headers):
        alike[header.title, header.kind, *header.prompts].append(place)
    lines: dict[int, str] = {}
    for places in alike.values():
        lines |= dict(zip(places, told_apart([headers[it] for it in places]), strict=True))
    return [lines[place] for place in range(len(headers))]


def told_apart(headers: Sequence[Header], arms: bool = True) -> Iterator[str]:
    settings = list(map(_listed, headers))
    templates = list(map(templates_of, headers))
    keys = dict.fromkeys(key for own in settings for key in own)
    varied = {key for key in keys if any(it.get(key) != settings[0].get(key) for it in settings)}
    varied -= set() if arms else {("", "arms")}
    # A later release has more templates, which is no difference.
    texts = defaultdict(set)
    for own in templates:
        for name, text in own.items():
            texts[name].add(text)
    edited = [name for name, seen in texts.items() if len(seen) > 1]
    for listed, own in zip(settings, templates, strict=True):
        marks = [
            _mark(*key, value)
            for key, value in listed.items()
            if key in varied or key[1] in _SOURCES
        ]
        if edited:
            marks.append(tr("prompts #{digest}", digest=_digest(list(map(own.get, edited)))))
        yield " · ".join(marks)


def _listed(header: Header) -> Settings:
    """Without what is usual, what a critic has from the author, and what an arm's label says."""
    settings = settings_of(header)
    settings["", "judges"] = ",".join(judge.name for judge in header.plan.judges) or None
    listed: Settings = {("", "arms"): settings["", "arms"]}
    for (owner, name), value in settings.items():
        if owner in ("", Role.AUTHOR):
            wanted = name != "model" and not is_usual(name, value)
        else:
            in_label = owner not in OWNERS and name in ("model", "base_url", "window")
            wanted = not in_label and value != settings.get((Role.AUTHOR, name))
        if wanted and value is not None and name not in _NOT_LISTED:
            listed[owner, name] = value
    return listed


def _mark(owner: str, name: str, value: object) -> str:
    if name == "arms":
        return one_line(str(value))
    whose = "" if owner == Role.AUTHOR else one_line(tr(OWNERS.get(owner, owner)), _LONGEST_VALUE)
    return f"{whose} {setting_name(name)} {setting_text(value, _LONGEST_VALUE)}".lstrip()
