"""Taking up an experiment where it stopped, with its own settings."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.settings import RoleSettings, Settings
from reflectlab.core.steps import MAIN_BRANCH, Arm, Role, was_down
from reflectlab.models.model import LiveModel
from reflectlab.patterns.chain import Memory
from reflectlab.runs.experiment import Experiment, is_unsettled
from reflectlab.runs.history import Entry, read_run
from reflectlab.runs.log import RunLog, Warn, runs_dir
from reflectlab.runs.records import Header
from reflectlab.runs.setup import Setup


def resume(
    entry: Entry,
    own: Settings,
    warn: Warn,
    moved: Mapping[Role, Mapping[str, object]] | None = None,
    loaded: Mapping[str, LiveModel] | None = None,
) -> Experiment:
    """`own` gives the keys and the checker, which no log holds. `moved` overrides addresses."""
    past = read_run(entry, steps=False)
    header = past.header
    _refuse_unfit(entry, past.is_own, own)
    arms = {Arm.NONE, *header.plan.arms}
    steps = read_run(
        entry,
        lambda at: any(is_unsettled(past.results.get((at.task, at.sample, arm))) for arm in arms),
    ).steps
    memory = Memory(step for step in steps if step.branch == MAIN_BRANCH and not was_down(step))
    roles = {role: _reached(header, role, (moved or {}).get(role, {})) for role in header.roles}
    checker = own.checker if header.plan.own_checker else None
    live = Setup.live(Settings(roles, own.keys, checker), header.plan, loaded)
    # Requests are built from the logged settings, so that they match the logged steps.
    actors = {role: replace(it, settings=header.roles[role]) for role, it in live.actors.items()}
    setup = replace(live, actors=actors, prompts=Setup.replay(header).prompts)
    log = RunLog.reopen(entry.path, warn)
    return Experiment(header, past.tasks, setup, log, past.results.values(), memory)


def _reached(header: Header, role: Role, moved: Mapping[str, object]) -> RoleSettings:
    """A model that the server chose at first is now asked for by name."""
    logged, served = header.roles[role], header.servers.get(role)
    model = logged.model or (served.model if served else None)
    return msgspec.structs.replace(logged, model=model, **(moved if logged.base_url else {}))


def _refuse_unfit(entry: Entry, is_own: bool, own: Settings) -> None:
    header = entry.header
    if header.by_hand:
        raise UserError(
            f"{header.id} was run by hand. Open it with: reflectlab --replay {header.id}"
        )
    if not is_own:
        raise UserError(
            f"{entry.path} is not one of your runs, and resuming would contact the server that "
            f"it names. If you trust it, copy it into {runs_dir()} first."
        )
    if header.plan.own_checker and not own.checker:
        raise UserError("This run was graded by your own command. Give it again with --checker.")
