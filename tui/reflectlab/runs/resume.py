"""Taking up an experiment where it stopped, with its own settings."""

import os
from collections.abc import Mapping
from dataclasses import replace

import msgspec

from reflectlab.core.errors import UserError
from reflectlab.core.settings import RoleSettings, Settings
from reflectlab.core.steps import MAIN_BRANCH, Role, was_down
from reflectlab.models.model import LiveModel
from reflectlab.models.served import ServedModel
from reflectlab.patterns.chain import Memory
from reflectlab.runs.experiment import Experiment, is_unsettled
from reflectlab.runs.history import Entry, read_run
from reflectlab.runs.log import RunLog, Warn, runs_dir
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
    arms = header.plan.scored_arms
    steps = read_run(
        entry,
        lambda at: any(is_unsettled(past.results.get((at.task, at.sample, arm))) for arm in arms),
    ).steps
    memory = Memory(step for step in steps if step.branch == MAIN_BRANCH and not was_down(step))
    roles = {role: _moved(it, (moved or {}).get(role, {})) for role, it in header.roles.items()}
    checker = own.checker if header.plan.own_checker else None
    settings = replace(
        own.with_keys_as_before(header.key_sources, os.environ), roles=roles, checker=checker
    )
    setup = replace(Setup.live(settings, header.plan, loaded), prompts=Setup.replay(header).prompts)
    for role, model in setup.models.items():
        if isinstance(model, ServedModel):
            model.kept_to = header.servers.get(role)
    log = RunLog.reopen(entry.path, warn)
    return Experiment(header, past.tasks, setup, log, past.results.values(), memory)


def _moved(logged: RoleSettings, changes: Mapping[str, object]) -> RoleSettings:
    return msgspec.structs.replace(logged, **changes) if logged.base_url else logged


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
