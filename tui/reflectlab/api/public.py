"""The public functions, which `import reflectlab` offers. See docs/reference/python.md."""

import os
import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack, overload

from msgspec.structs import replace

from reflectlab.api.downloads import consent_needed, not_yet_downloaded
from reflectlab.api.grading import grade_given
from reflectlab.api.keywords import (
    CheckerFunction,
    ModelFunction,
    Named,
    RunKeywords,
    as_keywords,
    public_errors,
    read_keywords,
    spelled_out,
    with_defaults,
)
from reflectlab.api.options import split_model
from reflectlab.api.progress import Messages, not_logged, result_lines
from reflectlab.api.regrading import regrade_run
from reflectlab.api.results import Run, Runs, open_run
from reflectlab.api.several_models import for_each_model
from reflectlab.api.sources import What, gather_tasks, name_or_path, read_rows, sources_of
from reflectlab.api.start import PythonOnly, models_needed, save_winner, start
from reflectlab.api.threads import Caller
from reflectlab.api.unused_options import refuse_unused_strictness
from reflectlab.checks.kinds.table import EXTRAS, KINDS
from reflectlab.core.errors import UserError
from reflectlab.core.events import Event, StepEnded
from reflectlab.core.languages import LANGUAGES
from reflectlab.core.outcomes import Grade, Outcome
from reflectlab.core.paths import exists
from reflectlab.core.settings import is_built_in
from reflectlab.core.steps import Role
from reflectlab.core.text import escape_controls
from reflectlab.core.translation import tr
from reflectlab.models.builtin.download import download
from reflectlab.models.function import FunctionModel, Place
from reflectlab.patterns.own_checker.function import FunctionChecker
from reflectlab.reports.replies import Texts
from reflectlab.runs.experiment.experiment import Experiment
from reflectlab.tasks.files.rows import RowError
from reflectlab.tasks.prompts.instructions import INSTRUCTIONS, load_instruction
from reflectlab.tasks.task import Task

__all__ = [
    "Grade",
    "Outcome",
    "Run",
    "Runs",
    "Task",
    "UserError",
    "grade",
    "load_prompt",
    "load_tasks",
    "read_run",
    "regrade",
    "run",
]

Models = list[Any] | tuple[str | ModelFunction, ...]
_LIKE_A_FILE = re.compile(r".*\w\.[A-Za-z]{1,4}")


@overload
def run(what: What | None = None, *, model: Models, **given: Unpack[RunKeywords]) -> Runs: ...
@overload
def run(
    what: What | None = None,
    *,
    model: str | ModelFunction | None = None,
    **given: Unpack[RunKeywords],
) -> Run: ...
def run(
    what: What | None = None,
    *,
    model: str | ModelFunction | Models | None = None,
    **given: Unpack[RunKeywords],
) -> Run | Runs:
    """Run tasks through the arms, log the run, and return its results, as `reflectlab run` does.

        run = reflectlab.run("quiz.csv", base_url="127.0.0.1:8000", arms=["none", "critic"])
        run = reflectlab.run("calendar", model=lambda prompt: "ANSWER: Monday", limit=4)

    `what` is a suite, "mine", a task's id, a path, a Task, a dict such as
    {"prompt": "What is 17 times 3?", "expected": 51}, a list of those, or a DataFrame.
    The keywords are the command's options, with underscores. Besides:

    - `model` and `critic` take a name, or a function from the prompt to the reply.
    - A list as `model` gives `Runs`: a list with a run for each.
    - `from_run` is --from: it reuses that run's tasks and first answers.
    - `checker` takes a command, or a function of `reply` that returns a bool or a Grade. It may
      also name `prompt`, `task` and `expected`, and may use `assert`.
    - `prompt` takes a saved prompt's name, a file, or the instruction itself.
    - `api_key` goes only to the server that you named, and is never logged.
    - `progress` prints a line for each result to stderr.

    Bad input raises UserError. A server or a function that fails raises nothing: those results
    are "down", count in no score, and are tried again by `resume`.
    """
    keywords = with_defaults(given) | {"what": what, "model": model}
    caller = Caller()
    tell = Messages(lambda message: _say(as_keywords(message)) if given.get("progress") else None)
    with public_errors():
        started = [(start(it, tell, extras), it) for it, extras in _each_model(keywords, caller)]
        for experiment, options in started:
            _download(experiment, options.yes, caller)
    runs = Runs(_carry_out(experiment, options, tell, caller) for experiment, options in started)
    return runs if isinstance(model, list | tuple) else runs[0]


run.__signature__ = spelled_out(run)  # type: ignore[attr-defined]


def _carry_out(experiment: Experiment, options: Namespace, tell: Messages, caller: Caller) -> Run:
    with public_errors():
        had_work = bool(experiment.tally.open)
        texts = Texts.of_log(experiment.log.path) if options.resume else Texts()
        show = result_lines(experiment, tell, _say if options.progress else None)

        def watch(event: Event) -> None:
            show(event)
            if isinstance(event, StepEnded):
                texts.take(event.step)

        try:
            caller.wait_for(partial(experiment.run, watch, tell, options.concurrency))
        except KeyboardInterrupt as interrupt:
            note = tr(
                'The results so far are logged. To go on, use resume="{id}".', id=experiment.log.id
            )
            interrupt.add_note(note)
            raise
        if had_work:
            save_winner(experiment, tell)
    if experiment.log.failure:
        warnings.warn(not_logged(experiment), RuntimeWarning, stacklevel=4)
    results = experiment.results.values()
    header, overrules = experiment.header, experiment.log.overrules
    return Run(experiment.log.path, header, experiment.tasks, results, texts, overrules)


def _each_model(keywords: dict[str, Any], caller: Caller) -> list[tuple[Namespace, PythonOnly]]:
    what, model = keywords["what"], keywords["model"]
    keywords = keywords | {"what": [] if what is None else sources_of(what)}
    models = list(model) if isinstance(model, list | tuple) else [model]
    if not models or (len(models) > 1 and None in models):
        raise UserError(tr("`model` must list names or functions, and at least one."))
    read = [_options(keywords | {"model": it}, caller) for it in models]
    shared = Namespace(**vars(read[0][0]) | {"model": [it.model for it, _ in read]})
    each = []
    for place, (own, (_, extras)) in enumerate(zip(for_each_model(shared), read, strict=True)):
        function = extras.functions.get(Role.AUTHOR)
        if len(models) > 1 and (function or is_built_in(own.model) or split_model(own.model)[1]):
            # The address and its key are for the models that name no place of their own.
            extras.keys.pop("api_key", None)
            own.base_url = None if function and not own.critic_model else own.base_url
        if function and any(
            it.info == function.info for _, other in read[:place] for it in other.functions.values()
        ):
            # Two lambdas are not one model.
            function.info = replace(function.info, model=f"{function.info.model} ({place + 1})")
        each.append((own, extras))
    return each


def _options(keywords: dict[str, Any], caller: Caller) -> tuple[Namespace, PythonOnly]:
    what, critic = keywords.pop("what"), keywords.pop("critic")
    if critic is not None:
        if keywords["critic_model"] is not None:
            raise UserError(tr("`critic` and `critic_model` are the same thing. Give one of them."))
        keywords["critic_model"] = critic
    for name in ("resume", "from_run"):
        if isinstance(keywords[name], Run):
            keywords[name] = keywords[name].path
    if callable(keywords["checker"]):
        keywords["checker"] = FunctionChecker(keywords["checker"], caller.call)
    functions = {
        role: keywords.pop(name)
        for role, name in ((Role.AUTHOR, "model"), (Role.CRITIC, "critic_model"))
        if callable(keywords[name])
    }
    options = read_keywords(keywords)
    options.what = what
    if not (what or options.resume or options.from_run):
        raise UserError(tr('There are no tasks to run. Name some, such as "calendar" or a file.'))
    place: Place = caller.call_in_a_thread if (options.concurrency or 1) > 1 else caller.call
    models = {role: FunctionModel(function, place) for role, function in functions.items()}
    if len(models) == 2 and functions[Role.AUTHOR] != functions[Role.CRITIC]:
        own = models[Role.CRITIC].info
        if own == models[Role.AUTHOR].info:
            # Two lambdas are not one model.
            models[Role.CRITIC].info = replace(own, model=f"{own.model} (critic)")
    keys = {name: key for name in ("api_key", "critic_api_key") if (key := vars(options).get(name))}
    return options, PythonOnly(models, keys, _instruction_in(options.prompt))


def _instruction_in(prompt: str | None) -> str | None:
    """Words are the instruction itself, unless they could be the name of a file."""
    if prompt is None or len(prompt.split()) < 2 or exists(prompt):
        return None
    return None if _LIKE_A_FILE.fullmatch(prompt) else prompt


def _say(message: str) -> None:
    print(escape_controls(message), file=sys.stderr, flush=True)


def _download(experiment: Experiment, yes: bool, caller: Caller) -> None:
    for source in not_yet_downloaded(models_needed(experiment)):
        if not yes:
            raise consent_needed(source)
        caller.wait_for(partial(download, source, lambda fetched: None))


def grade(
    reply: str,
    expected: object = None,
    *,
    kind: str | None = None,
    task: Task | None = None,
    prompt: str | None = None,
    lang: str | None = None,
    max_words: int | None = None,
    decoys: object = None,
    labels: Sequence[str] | str | None = None,
    also: object = None,
    tolerance: float | str | None = None,
    hidden: str | None = None,
    date_order: str | None = None,
    finish_reason: str | None = None,
    strict_answer: bool = False,
) -> Grade:
    """Check one reply, with no model, as `reflectlab grade` does.

        reflectlab.grade("ANSWER: 51", kind="number", expected=51).outcome == "right"

    Give the `expected` value, or a `task` from `load_tasks`. Without `kind` and `lang`, they are
    inferred as in an import. The `prompt` helps to tell an answer from a repeated question.
    The Grade has the `outcome`, the `answer` that was read, and the reason in `detail`.
    """
    with public_errors():
        if not isinstance(reply, str):
            raise UserError(tr("`reply` must be a text."))
        options = read_keywords(
            {"lang": lang, "strict_answer": strict_answer, "finish_reason": finish_reason}
        )
        if task is None and isinstance(expected, Task):
            task, expected = expected, None
        row = {"prompt": prompt, "kind": kind, "expected": expected}
        row |= {"max_words": max_words, "decoys": decoys, "labels": labels, "also": also}
        row |= {"tolerance": tolerance, "hidden": hidden, "date_order": date_order}
        row = {name: value for name, value in row.items() if value is not None}
        if task is None and expected is not None:
            task = _task_of(row, options)
        elif not isinstance(task, Task) or row or lang:
            raise UserError(
                tr("Give either `expected` with the rest of its check, or a Task alone.")
            )
        refuse_unused_strictness(options, [task])
        return grade_given(replace(task, reply=reply, finish_reason=finish_reason), strict_answer)


def _task_of(row: dict[str, Any], options: Namespace) -> Task:
    if "kind" not in row and (extra := next((it for it in row if it in EXTRAS), None)):
        kinds = ", ".join(it.name for it in KINDS.values() if EXTRAS[extra] in it.extras)
        raise UserError(
            tr("`{name}` needs a `kind` that has it: {kinds}.", name=extra, kinds=kinds)
        )
    try:
        return read_rows([row], options.lang, lambda note: None, need_prompt=False)[0]
    except RowError as error:
        # With one row, its number says nothing.
        raise UserError(error.located.split(": ", 1)[-1]) from None


def load_tasks(
    what: What, *, lang: str | None = None, seed: int | None = None, limit: int | None = None
) -> list[Task]:
    """The tasks that `run` would take from `what`, to look at, filter or hand to `run`.

    Each has an `id`, a `prompt`, a `lang`, a `group`, and a `check` with a `kind` and `expected`.
    """
    with public_errors():
        options = read_keywords({"lang": lang, "seed": seed, "limit": limit})
        tasks = gather_tasks(sources_of(what), options.lang, options.seed, lambda note: None)
        return tasks[: options.limit]


def read_run(run: Named = "last") -> Run:
    """A past run of any kind: "last", its id or the start of that, a log file, or a recording."""
    with public_errors():
        return open_run(_name("run", run))


def regrade(
    run: Named | Run = "last",
    *,
    checker: str | CheckerFunction | None = None,
    checker_timeout: float | None = None,
    keys: What | None = None,
) -> Run:
    """A new run: this one graded again with no model, as `reflectlab runs regrade` does.

    `keys` has tasks with corrected keys, in any form that `run` takes. A result that would need
    a call that was never made is left unfinished, for `run(resume=…)` to finish.
    """
    caller = Caller()
    with public_errors():
        own = FunctionChecker(checker, caller.call) if callable(checker) else checker
        options = read_keywords({"checker": own, "checker_timeout": checker_timeout})
        options.run = _name("run", run.path if isinstance(run, Run) else run)
        options.keys = None if keys is None else sources_of(keys)
        return open_run(str(regrade_run(options, lambda note: None, caller).path))


def load_prompt(name: Named, *, lang: str | None = None) -> str:
    """The text of a saved prompt, by its name or from a file, with its {fields} still to fill.

    Without `lang` it is the English one, or else the one that there is.
    """
    with public_errors():
        name, chosen = _name("name", name), read_keywords({"lang": lang}).lang
        saved_in = [it for it in LANGUAGES if name.strip().lower() in INSTRUCTIONS.names(it)]
        return load_instruction(name, chosen or (saved_in or list(LANGUAGES))[0])[1]


def _name(parameter: str, given: Named) -> str:
    if not (isinstance(given, str | os.PathLike) and os.fspath(given).strip()):
        raise UserError(tr("`{name}` must be a name or a path.", name=parameter))
    return name_or_path(given)
