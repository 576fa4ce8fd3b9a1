"""Starting a run: the one path from options, as flags or as keywords, to an experiment."""

import dataclasses
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from reflectlab.api.options import (
    checker_for_a_past_run,
    read_agent,
    read_flags,
    read_own_prompts,
    read_plan,
    read_settings,
)
from reflectlab.api.sources import gather_tasks, names_in
from reflectlab.api.threads import Caller
from reflectlab.api.unused_options import (
    does_nothing,
    refuse,
    refuse_unused_in_plan,
    refuse_unused_in_setup,
    was_given,
)
from reflectlab.checks.kinds.table import EFFECT_KINDS
from reflectlab.core.config import config_path
from reflectlab.core.errors import UserError
from reflectlab.core.prompts import OwnPrompts
from reflectlab.core.settings import MODEL_ROLES, RoleSettings, Settings, check_key
from reflectlab.core.steps import Arm, Role
from reflectlab.core.text import one_line
from reflectlab.core.translation import tr
from reflectlab.models.function import FunctionModel
from reflectlab.models.server.discovery import discover, first_usable
from reflectlab.patterns.arms.table import arm_kind
from reflectlab.patterns.roles import missing_checker
from reflectlab.reports.optimise.report import OptimiseReport
from reflectlab.reports.saved_prompts import save_prompt
from reflectlab.runs.authorship import is_given
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.runs.experiment.resume import CHECKER_NEEDED, resume
from reflectlab.runs.experiment.reuse import FirstAnswers
from reflectlab.runs.log.history import find_run
from reflectlab.runs.log.records import Header, Plan
from reflectlab.runs.model_slots import arm_slots, called_slots, model_slots
from reflectlab.runs.setup import Setup
from reflectlab.tasks.files.options import FileOptions
from reflectlab.tasks.lookup import Tell, agent_beside
from reflectlab.tasks.prompts.instructions import FIELDS, instructed, under_prompt
from reflectlab.tasks.prompts.placeholders import with_known_fields
from reflectlab.tasks.task import Task

_PART_OF_THE_PLAN = ("limit", "lang", "seed", "repeat", "rounds", "revise", "prompt", "prompts")
_PART_OF_THE_ANSWERS = ("--lang", "--seed", "--prompt", "--agent", "--python", "--no-guard")
_CRITICS_TEMPLATES = {"review", "revise"}
_MAY_CHANGE = {"base_url", "timeout"}
_CHECKER_OPTIONS = ("--checker", "--checker-timeout")
_FUNCTION_OPTIONS = {Role.AUTHOR: "--model", Role.CRITIC: "`critic`"}
Given = Mapping[Role, Mapping[str, object]]


@dataclasses.dataclass(frozen=True)
class PythonOnly:
    """What a Python caller can give, and a command line cannot."""

    functions: Mapping[Role, FunctionModel] = dataclasses.field(default_factory=dict)
    keys: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)
    """By keyword: api_key and critic_api_key."""
    instruction: str | None = None
    """The text of a prompt, given in place of its name."""


def start(args: Namespace, tell: Tell, python: PythonOnly | None = None) -> Experiment:
    """The experiment, new or taken up again, before any model is called."""
    python = python or PythonOnly()
    if args.resume or args.from_run:
        FileOptions.of(args).refuse_without_a_file()
    if args.resume and args.from_run:
        raise UserError(tr("--resume finishes a run, and --from starts a new one. Give only one."))
    experiment = (_resumed if args.resume else _reusing if args.from_run else _new)(
        args, tell, python
    )
    refuse_unused_in_setup(args, experiment.setup)
    if experiment.tally.open and experiment.header.plan.own_checker and args.checker is None:
        tell(
            tr(
                "The checker in {path} grades this run, in place of the tasks' own checks. For a "
                'run without it, add: --checker ""',
                path=config_path(),
            )
        )
    return experiment


def _new(args: Namespace, tell: Tell, python: PythonOnly) -> Experiment:
    if not args.what:
        raise UserError(
            tr("Name what to run, such as calendar or a task file, or give --resume last.")
        )
    settings, agent = read_settings(args), read_agent(args)
    left_out: list[str] = []
    tasks = gather_tasks(
        args.what,
        args.lang,
        args.seed,
        tell,
        for_own_agent=bool(agent),
        need_key=not args.checker,
        options=FileOptions.of(args),
        limit=args.limit,
        left_out=left_out.extend,
    )
    tasks = _under_prompt(tasks[: args.limit], args.prompt, python.instruction)
    plan = replace(read_plan(args), repeat=args.repeat or 1)
    plan = replace(plan, arms=args.arms or plan.arms, agent=agent and agent.name)
    if python.instruction:
        plan = replace(plan, prompt=one_line(python.instruction, 40))
    refuse_unused_in_plan(args, plan, tasks)
    if settings.checker and args.checker is None:
        _refuse_blind_checker(tasks)
    if agent:
        _refuse_beside_an_agent(python)
        setup = Setup.of_agent(agent, settings, plan)
    elif _needs_no_model(tasks, plan) and not (
        settings.author.is_filled or python.functions or python.keys
    ):
        setup = Setup.without_model(plan).with_checker(settings)
    else:
        _tell_of_agent_tasks(args, tasks, tell)
        arms = list(dict.fromkeys(arm for task in tasks for arm in plan.arms_of(task)))
        setup = _live_setup(args, settings, plan, arms, python)
    if callable(args.checker):
        setup = setup.graded_by(args.checker)
    # It is logged, so it does not depend on the language.
    what = names_in(args.what) or ["python"]
    setup = dataclasses.replace(setup, own_prompts=_own_prompts(args, plan, tasks))
    experiment = Experiment.new(what, tasks, setup, tell)
    experiment.header = replace(experiment.header, columns_left_out=tuple(dict.fromkeys(left_out)))
    return experiment


def _own_prompts(args: Namespace, plan: Plan, tasks: Sequence[Task]) -> OwnPrompts | None:
    if not (own := read_own_prompts(args)):
        return None
    own.refuse_unless_for(task.lang for task in tasks)
    names = {name for templates in own.templates.values() for name in templates}
    if (
        names
        and names <= _CRITICS_TEMPLATES
        and not any(arm_kind(it).has_critic for it in plan.arms)
    ):
        raise does_nothing("--prompts", tr("This run has no critic."))
    return own


def _reusing(args: Namespace, tell: Tell, python: PythonOnly) -> Experiment:
    first = FirstAnswers.read(find_run(args.from_run, experiments_only=True), args.limit)
    was, tasks = first.past.header.plan, first.past.tasks
    _refuse_other_answers(args, first, python)
    own = checker_for_a_past_run(args, was)
    has_checker = bool(own.checker or args.checker)
    plan = replace(
        was,
        arms=args.arms or first.arms or (Arm.NONE,),
        rounds=args.rounds or was.rounds,
        revise_always=args.revise == "always" if args.revise else was.revise_always,
        strict_answer=(args.strict_answer or was.strict_answer) and not has_checker,
        own_checker=False,
    )
    refuse_unused_in_plan(args, plan, tasks)
    settings = first.settings(own, read_flags(args))
    if plan.scored_arms == [Arm.NONE] and first.are_all_there and not python.functions:
        setup = Setup.replay(replace(first.past.header, plan=plan)).with_checker(settings)
    else:
        if Role.AUTHOR not in python.functions:
            first.refuse_without_its_function()
        setup = _live_setup(args, settings, plan, plan.arms, python)
    if callable(args.checker):
        setup = setup.graded_by(args.checker)
    setup = dataclasses.replace(setup, own_prompts=_own_prompts(args, plan, tasks))
    return Caller().wait_for(partial(first.experiment, setup, tell))


def _refuse_other_answers(args: Namespace, first: FirstAnswers, python: PythonOnly) -> None:
    if args.what:
        raise UserError(tr("--from takes that run's tasks. Leave out the tasks."))
    changed = [option for option in _PART_OF_THE_ANSWERS if was_given(args, option)]
    changed += ["--repeat"] if args.repeat not in (None, first.past.header.plan.repeat) else []
    if changed:
        raise UserError(
            tr(
                "{option} would change the first answers, which this run reuses. Leave it out.",
                option=changed[0],
            )
        )
    function = python.functions.get(Role.AUTHOR)
    if first.author and function and function.info != first.past.header.servers.get(Role.AUTHOR):
        raise first.another_author(function.info.model)


def _needs_no_model(tasks: Sequence[Task], plan: Plan) -> bool:
    return plan.scored_arms == [Arm.NONE] and all(is_given(it) and not it.is_agent for it in tasks)


def _under_prompt(tasks: list[Task], name: str | None, instruction: str | None) -> list[Task]:
    if instruction is None:
        return under_prompt(tasks, name)
    text = with_known_fields(instruction.replace("{question}", "{notice}"), FIELDS, "--prompt")
    return [instructed(task, text) for task in tasks]


def _tell_of_agent_tasks(args: Namespace, tasks: Sequence[Task], tell: Tell) -> None:
    if beside := agent_beside(names_in(args.what), tasks):
        tell(
            tr(
                "This measures the built-in agent. To measure yours, add: --agent {path}",
                path=beside,
            )
        )
    if 0 < (plain := sum(not task.is_agent for task in tasks)) < len(tasks):
        if args.arms and args.arms != (Arm.NONE,):
            tell(tr("Agent tasks are answered only once."))
        tell(
            tr(
                "Not agent tasks, and so not in the agent's score: {tasks:,}. "
                "To make one, press ctrl+o in the editor, or give --agent-task to `tasks add`.",
                tasks=plain,
            )
        )


def _live_setup(
    args: Namespace, settings: Settings, plan: Plan, arms: Sequence[str], python: PythonOnly
) -> Setup:
    """`arms` are those that some task has."""
    functions, called = dict(python.functions), [Role.AUTHOR, *called_slots(arms)]
    if Role.CRITIC in functions and Role.CRITIC not in called:
        raise does_nothing("`critic`", tr("This run makes no call in that role."))
    if author := functions.get(Role.AUTHOR):
        # As a model that is named does, it fills each role that is given no other.
        functions[Role.JUDGE] = author
        if not (Role.CRITIC in called and (args.critic_model or args.critic_base_url)):
            functions.setdefault(Role.CRITIC, author)
    if Role.CRITIC in settings.unfilled and not any(arm_kind(it).has_critic for it in arms):
        settings = _with_roles(settings, {Role.CRITIC: settings.author})
    slots = model_slots(settings.roles, (), arms)
    served = {slot: slots[slot] for slot in called if slot not in functions}
    settings = _with_keys(args, settings, python, settings.roles, served.values())
    if not functions:
        return Setup.live(with_a_server(settings), plan)
    if unfilled := [own for own in served.values() if not own.is_filled]:
        settings = _with_found(settings, unfilled[0].model)
    for role, function in functions.items():
        # An arm that names a model still finds its server here.
        url = settings.roles[role].base_url if role in arm_slots(plan.arms).values() else None
        own = replace(settings.roles[role], model=function.info.model, base_url=url)
        settings = _with_roles(settings, {role: own})
    return Setup.live(settings, plan, functions=functions)


def _with_roles(settings: Settings, roles: Mapping[Role, RoleSettings]) -> Settings:
    return dataclasses.replace(settings, roles={**settings.roles, **roles})


def _with_keys(
    args: Namespace,
    settings: Settings,
    python: PythonOnly,
    roles: Mapping[Role, RoleSettings],
    served: Iterable[RoleSettings],
) -> Settings:
    """A key is for a server that the user named, never one that was found or handed out."""
    keys, urls = {}, {own.base_url for own in served}
    urls -= settings.handout_servers - read_flags(args).urls
    for name, key in python.keys.items():
        is_authors = name == "api_key" and Role.AUTHOR not in python.functions
        url = roles[Role.AUTHOR if is_authors else Role.CRITIC].base_url
        if url is None or url not in urls:
            why = tr("An API key goes only to a server that you name, and that the run calls.")
            raise does_nothing(f"`{name}`", why)
        keys[url] = check_key(key.strip(), f"`{name}`")
    sources = {url: name for url, name in settings.key_sources.items() if url not in keys}
    return dataclasses.replace(settings, keys={**settings.keys, **keys}, key_sources=sources)


def with_a_server(settings: Settings) -> Settings:
    if not settings.unfilled:
        return settings
    return _with_found(settings, settings.roles[settings.unfilled[0]].model)


def _with_found(settings: Settings, model: str | None) -> Settings:
    found = first_usable(Caller().wait_for(discover), model)
    return settings.with_found(found.url) if found else settings


def _refuse_beside_an_agent(python: PythonOnly) -> None:
    why = tr("Your agent reaches its own model, in its own way.")
    for role in python.functions:
        raise does_nothing(_FUNCTION_OPTIONS[role], why)
    for name in python.keys:
        raise does_nothing(f"`{name}`", why)


def _refuse_blind_checker(tasks: Sequence[Task]) -> None:
    if any(task.check.kind in EFFECT_KINDS for task in tasks):
        raise UserError(
            tr(
                "The checker in {path} would grade agent tasks by their replies, and not by what "
                'the agent did. Add --checker "" for the tasks\' own checks, or name a command.',
                path=config_path(),
            )
        )


def _resumed(args: Namespace, tell: Tell, python: PythonOnly) -> Experiment:
    entry, flags = find_run(args.resume, experiments_only=True), read_flags(args)
    header, settings = entry.header, read_settings(args)
    given = {role: {**flags.shared, **flags.roles[role]} for role in MODEL_ROLES}
    _refuse_changes(args, header, given)
    roles, moved = header.all_roles, {}
    for role, own in given.items():
        # A role on a server of its own does not move with the author.
        apart = roles[Role.AUTHOR].base_url not in (None, roles[role].base_url)
        stays = {"base_url"} if apart and "base_url" not in flags.roles[role] else set()
        moved[role] = {it: own[it] for it in own.keys() & (_MAY_CHANGE - stays)}
    now = {role: replace(own, **moved[role]) for role, own in roles.items() if own.base_url}
    settings = _with_keys(args, settings, python, roles | now, now.values())
    # Only resuming shows whether anything is left to grade. Until then, no checker is needed.
    lacking = None if settings.checker else missing_checker
    checker = args.checker if callable(args.checker) else lacking
    if agent := read_agent(args):
        _refuse_beside_an_agent(python)
    experiment = resume(entry, settings, tell, moved, None, agent, python.functions, checker)
    if not experiment.tally.open:
        _refuse_for_a_finished_run(args, header, moved)
    elif header.plan.own_checker and checker is missing_checker:
        raise UserError(tr(CHECKER_NEEDED))
    return experiment


def _refuse_changes(args: Namespace, header: Header, given: Given) -> None:
    if args.what:
        raise UserError(tr("A resumed run keeps its own tasks and settings. Leave out the tasks."))
    plan = header.plan
    changed = [name for name in _PART_OF_THE_PLAN if was_given(args, name)]
    changed += ["arms"] if args.arms and args.arms != plan.arms else []
    changed += ["strict_answer"] if args.strict_answer and not plan.strict_answer else []
    changed += ["no_guard"] if args.no_guard and plan.guard else []
    changed += ["agent"] if args.agent and not plan.agent else []
    changed += ["checker"] if args.checker and not plan.own_checker else []
    changed += ["checker_timeout"] if args.checker_timeout and not plan.own_checker else []
    for role, own in header.roles.items():
        same = {name for name, value in given[role].items() if value == getattr(own, name)}
        changed += sorted(given[role].keys() - same - _MAY_CHANGE)
    if changed:
        raise UserError(
            tr(
                "A resumed run keeps its own tasks and settings. Leave out {option}.",
                option=f"--{changed[0].replace('_', '-')}",
            )
        )


def _refuse_for_a_finished_run(args: Namespace, header: Header, moved: Given) -> None:
    # A notebook's cell is run again as it stands, functions and all.
    options = [] if callable(args.checker) else list(_CHECKER_OPTIONS)
    options += ["--concurrency"] if args.concurrency != header.concurrency else []
    for role, own in header.all_roles.items():
        changed = (name for name, value in moved[role].items() if value != getattr(own, name))
        options += [f"--{prefix}{name}" for name in changed for prefix in (f"{role}-", "")]
    why = tr("That run is finished, so nothing is called or graded again.")
    refuse(args, [option.replace("_", "-") for option in options], why)


def models_needed(experiment: Experiment) -> list[str]:
    """The names of the models that are still to be called."""
    return (
        experiment.setup.called_models
        if experiment.tally.open and not experiment.setup.agent
        else []
    )


def save_winner(experiment: Experiment, tell: Tell) -> None:
    """After an optimisation that was asked to keep its best prompt."""
    search = experiment.header.plan.search
    if not (search and search.save_as):
        return
    report = OptimiseReport(experiment.header, experiment.tasks, experiment.results.values())
    if report.trained:
        tell(save_prompt(report, None, search.save_as))
    else:
        tell(tr("No winner yet. Resuming this run will save it as {name}.", name=search.save_as))
