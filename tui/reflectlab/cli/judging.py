"""What `judge` and `optimize` start."""

import argparse
from collections.abc import Mapping

from reflectlab.cli import exits
from reflectlab.cli.download import fetch_built_in
from reflectlab.cli.headless import carry_out, with_a_server
from reflectlab.cli.options import read_settings
from reflectlab.cli.output import print_json, print_text, say
from reflectlab.runs.experiment import Experiment
from reflectlab.runs.optimisation import most_calls
from reflectlab.runs.orders import Examples, JudgeOrder, Panel, SearchOrder
from reflectlab.runs.report.search_report import SearchReport
from reflectlab.runs.saved_prompts import save_prompt
from reflectlab.tasks.instructions import INSTRUCTIONS


def judge(args: argparse.Namespace) -> int:
    settings = read_settings(args)
    order = JudgeOrder.read(args.file, Panel(args.rubric, args.jury), args.lang, say)
    if not all(seat.is_filled for seat in order.called(settings)):
        settings = with_a_server(settings)
    return _carry_out(order.start(settings, say), order.calls, args)


def optimize(args: argparse.Namespace, sizes: Mapping[str, int | None]) -> int:
    settings = read_settings(args)
    examples = Examples(args.suite, args.lang, args.seed, args.max_words, args.prompt)
    order = SearchOrder.read(examples, sizes, Panel(args.rubric, args.jury), say)
    if args.save is not None:
        INSTRUCTIONS.path_of(args.save, order.tasks[0].lang)
    if args.dry_run:
        calls = most_calls(order.plan, order.tasks)
        if args.json:
            print_json({"calls": sum(calls.values()), **calls})
        else:
            print_text(order.calls)
        return exits.FINISHED
    experiment = order.start(with_a_server(settings), say)
    code = _carry_out(experiment, order.calls, args, args.wrapper)
    if args.save is not None:
        _save(experiment, args.save)
    return code


def _carry_out(
    experiment: Experiment, calls: str, args: argparse.Namespace, wrapper: bool = False
) -> int:
    say(calls)
    fetch_built_in(experiment.setup.called_models, args.yes)
    return carry_out(experiment, args, wrapper)


def _save(experiment: Experiment, name: str) -> None:
    report = SearchReport(experiment.header, experiment.tasks, experiment.results.values())
    if report.trained:
        say(save_prompt(report, None, name))
    else:
        say(f"No winner yet. Afterwards: reflectlab runs save {report.header.id} {name}")
