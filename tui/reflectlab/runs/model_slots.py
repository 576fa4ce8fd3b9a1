"""Model slots: a role has one, and so has each model that a jury or an arm's label names."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from reflectlab.core.errors import UserError
from reflectlab.core.judging import Judge, Rubric
from reflectlab.core.limits import MOST
from reflectlab.core.settings import MODEL_ROLES, RoleSettings, check_option, is_built_in
from reflectlab.core.steps import ArmLabel, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.patterns.arms.table import arm_kind, named_model


def make_judges(rubrics: Sequence[Rubric], models: Sequence[str] = ()) -> tuple[Judge, ...]:
    """A model is a name on the judge's server, NAME@URL, or local:NAME."""
    places = [_place(model) for model in models] or [(None, None)]
    each = (Judge(it, *place, knows_notices=True) for it in rubrics for place in places)
    judges = tuple(dict.fromkeys(each))
    names = ["check", *(judge.name for judge in judges)]
    if len(judges) > MOST["judges"]:
        raise UserError(
            tr(
                "A jury has at most {most} judges. Name fewer rubrics or models.",
                most=MOST["judges"],
            )
        )
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UserError(
            tr("Two evaluators would be called {name}. Rename one's file.", name=one_line(twice))
        )
    return judges


def _place(typed: str) -> tuple[str | None, str | None]:
    name, _, url = typed.strip().partition("@")
    if not name:
        raise UserError(
            tr("“{typed}” names no model. Write NAME, or NAME@URL.", typed=one_line(typed))
        )
    model: str = check_option("model", name, "NAME")
    return model, check_option("base_url", url, "URL") if url else None


def model_slot_of(judge: Judge) -> str:
    return f"judge {judge.model}" if judge.model else Role.JUDGE


def judge_slots(
    roles: Mapping[Role, RoleSettings], judges: Sequence[Judge]
) -> dict[str, RoleSettings]:
    filled = model_slots(roles, judges)
    return {slot: filled[slot] for slot in map(model_slot_of, judges)}


def arm_slots(arms: Iterable[ArmLabel]) -> dict[ArmLabel, Role]:
    """An arm that names a model has a slot under its own label, in place of this role's."""
    return {arm: role for arm in arms if named_model(arm) and (role := arm_kind(arm).model_role)}


def called_slots(arms: Iterable[ArmLabel]) -> list[str]:
    """The slots that these arms call, apart from the author's and any judge's."""
    own = arm_slots(arms := list(arms))
    slots = (
        arm if own.get(arm) is role else role
        for arm in arms
        for role in arm_kind(arm).steps
        if role in MODEL_ROLES and (role is Role.CRITIC or own.get(arm) is role)
    )
    return list(dict.fromkeys(slots))


def role_of_slot(slot: str) -> Role:
    return (
        Role(slot)
        if slot in MODEL_ROLES
        else Role.JUDGE
        if slot.startswith("judge ")
        else arm_slots([slot])[slot]
    )


def model_slots(
    roles: Mapping[Role, RoleSettings], judges: Sequence[Judge], arms: Iterable[ArmLabel] = ()
) -> dict[str, RoleSettings]:
    """A model that is named inherits all else from its role."""

    def named(role: Role, model: str | None, url: str | None) -> RoleSettings:
        url = None if is_built_in(model) else url or roles[role].base_url
        return replace(roles[role], model=model, base_url=url)

    filled: dict[str, RoleSettings] = {role: roles[role] for role in roles}
    for judge in judges:
        filled.setdefault(model_slot_of(judge), named(Role.JUDGE, judge.model, judge.base_url))
    for arm, role in arm_slots(arms).items():
        filled[arm] = named(role, *_place(named_model(arm) or ""))
    return filled
